package shell

import (
	"iter"
	"os"
	"path/filepath"

	"peekq/internal/config"
	"peekq/internal/output"
	"peekq/internal/shell/complete"
	"peekq/internal/shell/editor"
	"peekq/internal/sqltext"
)

// language tells the editor about SQL and backslash commands.
type language struct{ sh *shell }

func (language) Ready(text string) bool {
	if steps := split(text); len(steps) > 0 {
		return steps[len(steps)-1].Ended
	}
	// A comment is more likely the start of a statement than all of it.
	for t := range sqltext.Tokens(text) {
		return t.Kind != sqltext.Comment
	}
	return true
}

func (language) Highlight(text string, from int) iter.Seq[editor.Span] {
	return func(yield func(editor.Span) bool) {
		var before sqltext.Token
		for t := range sqltext.Tokens(text) {
			if t.End() > from && !yield(editor.Span{Start: t.Offset, End: t.End(), Style: styleOf(t, before)}) {
				return
			}
			before = t
		}
	}
}

func styleOf(t, before sqltext.Token) editor.Style {
	switch {
	case t.Kind == sqltext.String:
		return editor.Literal
	case t.Kind == sqltext.Number:
		return editor.Number
	case t.Kind == sqltext.Comment:
		return editor.Faint
	case t.Kind == sqltext.Param, t.Text == `\`, before.Is(`\`, ":") && before.End() == t.Offset:
		return editor.Variable
	// Most other keywords, such as name and day, are more often columns.
	case t.Kind == sqltext.Word && before.Text != "." && (sqltext.IsReserved(t.Text) ||
		t.Is("by", "between", "exists", "over", "partition", "filter", "within", "values", "interval", "recursive", "explain", "show", "nulls")):
		return editor.Keyword
	}
	return ""
}

func (l language) Complete(text string, cursor int, asked bool) editor.Completions {
	// Only the text after the last command is SQL, unless the cursor is in that command.
	from := 0
	for {
		start, end := findCommand(text[from:cursor])
		if start == end {
			return shifted(l.sh.target.names.Load().Complete(text[from:], cursor-from, asked), from)
		}
		if from+end == cursor {
			command := text[from+start:]
			return shifted(l.completeCommand(command[:commandLength(command)], cursor-from-start, asked), from+start)
		}
		from += end
	}
}

func shifted(c editor.Completions, by int) editor.Completions {
	c.From, c.To = c.From+by, c.To+by
	return c
}

func (l language) completeCommand(line string, cursor int, asked bool) editor.Completions {
	name, typed := cutWord(line[:cursor])
	var items []editor.Item
	if len(name) == cursor {
		for _, c := range commands() {
			items = append(items, editor.Item{Text: c.name, Note: c.summary})
		}
		return complete.Among(items, name, cursor, asked)
	}

	start, names := cursor-len(typed), l.sh.target.names.Load()
	c, _ := findByName(name)
	switch c.argument {
	case tableOrSQLArgument:
		if sqltext.IsQuery(line[start:]) {
			return shifted(names.Complete(line[start:], len(typed), asked), start)
		}
		fallthrough
	case tableArgument, patternArgument:
		const lead = "table "
		return shifted(names.Complete(lead+line[start:], len(lead)+len(typed), asked), start-len(lead))
	case formatArgument:
		for _, format := range output.Formats() {
			items = append(items, editor.Item{Text: string(format)})
		}
	case profileArgument:
		if profiles, err := config.Load(l.sh.ConfigPath()); err == nil {
			for name := range profiles.All() {
				items = append(items, editor.Item{Text: name, Note: "profile"})
			}
		}
	case fileArgument, optionalFileArgument:
		if asked { // a folder may be huge, or on a slow mount
			var folder string
			folder, typed = filepath.Split(typed)
			items = files(expand(folder))
		}
	}
	return complete.Among(items, typed, cursor, asked)
}

func files(folder string) []editor.Item {
	entries, _ := os.ReadDir(filepath.Clean(folder)) // what cannot be listed is not offered
	items := make([]editor.Item, len(entries))
	for i, entry := range entries {
		if items[i].Text = entry.Name(); entry.IsDir() {
			items[i].Text += string(filepath.Separator)
		}
	}
	return items
}
