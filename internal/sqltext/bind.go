package sqltext

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Placeholder stands for a value in a statement: $1, or a variable as :name or :'name'.
type Placeholder struct {
	Name       string // of a variable; empty for $1
	Number     int    // of $1; 0 for a variable
	Start, End int    // in bytes
	cast       string // the type in psql's idiom date :'day', which Start then includes
}

// Placeholders yields those of sql in order. None is inside a string, a comment or "::".
func Placeholders(sql string) iter.Seq[Placeholder] {
	return func(yield func(Placeholder) bool) {
		var colon, before Token // the two tokens before t
		for t := range Tokens(sql) {
			var found Placeholder
			if t.Kind == Param {
				found.Number, _ = strconv.Atoi(t.Text[1:]) // saturates
				found.Start = t.Offset
			} else if colon.Text == ":" && colon.End() == t.Offset {
				found.Name, found.Start = variableName(t), colon.Offset
				if before.Is("date", "time", "timestamp", "timestamptz", "interval") && before.End() < colon.Offset {
					found.cast, found.Start = before.Text, before.Offset
				}
			}
			if found.End = t.End(); (found.Name != "" || found.Number > 0) && !yield(found) {
				return
			}
			before, colon = colon, t
		}
	}
}

func variableName(t Token) string {
	if t.Kind == String && t.Text[0] == '\'' && !t.Unclosed {
		return t.Text[1 : len(t.Text)-1]
	} else if t.Kind == Word {
		return t.Text
	}
	return ""
}

// IsVariableName reports whether :name can be written in SQL.
func IsVariableName(name string) bool {
	for p := range Placeholders(":" + name) {
		return p.Name == name
	}
	return false
}

// Bound is a statement whose placeholders are the parameters $1, $2, … with no gap.
type Bound struct {
	SQL     string
	Sources []Placeholder // what each parameter was
	edits   []edit
}

// edit records where a placeholder was, and where its parameter is.
type edit struct{ oldStart, oldEnd, start, end int }

// Bind turns each $1 of sql, and each variable that isSet accepts, into a parameter. The uses of
// one variable share one, so that an expression in GROUP BY still matches its twin in the select list.
func Bind(sql string, isSet func(name string) bool) Bound {
	var b Bound
	var text strings.Builder
	done := 0
	for p := range Placeholders(sql) {
		if p.Number == 0 && !isSet(p.Name) {
			continue
		}
		i := slices.IndexFunc(b.Sources, func(s Placeholder) bool { return s.Name == p.Name && s.Number == p.Number })
		if i < 0 {
			i, b.Sources = len(b.Sources), append(b.Sources, p)
		}
		text.WriteString(sql[done:p.Start])
		start := text.Len()
		if p.Start > 0 && !strings.ContainsRune(" (\n", rune(sql[p.Start-1])) {
			text.WriteByte(' ') // or limit:n would become the one name limit$1
		}
		text.WriteString("$" + strconv.Itoa(i+1))
		if p.cast != "" {
			text.WriteString("::" + p.cast) // only a literal may follow a type's name
		}
		if p.End < len(sql) && !strings.ContainsRune(" ),:\n", rune(sql[p.End])) {
			text.WriteByte(' ')
		}
		b.edits, done = append(b.edits, edit{p.Start, p.End, start, text.Len()}), p.End
	}
	b.SQL = text.String() + sql[done:]
	return b
}

// SourceOffset returns where the byte at offset in b.SQL was in the statement as it was written.
func (b Bound) SourceOffset(offset int) int {
	for _, e := range slices.Backward(b.edits) {
		if offset >= e.end {
			return e.oldEnd + offset - e.end
		} else if offset >= e.start {
			return e.oldStart
		}
	}
	return offset
}

// LineAt returns the number, from 1, of the line that holds the byte at offset.
func LineAt(text string, offset int) int { return 1 + lineEnds(text[:offset]) }
