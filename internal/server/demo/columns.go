package demo

import (
	"slices"

	"peekq/internal/sqltext"
)

// item is the place of an expression in a select list, with its alias.
type item struct{ start, end int }

// selectItems returns the items of each SELECT on a level.
func selectItems(level tokens) (items []item) {
	start := -1
	for i := 0; i <= len(level); i++ {
		t := level.at(i)
		ends := i == len(level) || t.Is("from") && !level.at(i-1).Is("distinct") || t.Is("group") && level.at(i+1).Is("by") ||
			t.Is("where", "having", "window", "order", "limit", "union", "intersect", "except", ";")
		switch {
		case t.Is("select"), i == start && t.Is("distinct", "all"):
			start = i + 1
		case start >= 0 && (ends || t.Is(",")):
			items = append(items, item{start, i})
			if start = i + 1; ends {
				start = -1
			}
		}
	}
	return items
}

// cutAlias returns an item's expression, and whether an alias follows it.
func cutAlias(item tokens) (tokens, bool) {
	last, before := item.last(), item.at(len(item)-2)
	switch {
	case before.Is("as"):
		return item[:len(item)-2], true
	case last.Name() != "" && last.endsOperand() && !last.Is("case", "precision", "zone") && before.endsOperand():
		return item[:len(item)-1], true
	case last.Kind == sqltext.String && before.endsOperand() && !before.Is("date", "timestamp", "timestamptz", "interval"):
		return item[:len(item)-1], true
	default:
		return item, false
	}
}

// nameColumns gives calls and casts the names that PostgreSQL gives them. The
// result's other expressions are named by their text, as the user wrote it.
func (tr *translator) nameColumns(level tokens, outermost bool) (out tokens) {
	done := 0
	for _, item := range selectItems(level) {
		expression, hasAlias := cutAlias(level[item.start:item.end])
		last := expression.last()
		if hasAlias || len(expression) == 0 || !last.endsOperand() || last.Is("(", "case") && last.closer.Text == "" {
			continue
		}
		name := columnName(expression)
		if name == "" && outermost {
			name = tr.sql[expression[0].Offset:last.end()]
		}
		if name != "" && (len(expression) > 1 || last.Is("(", "case")) && !expression.at(len(expression)-2).Is(".") {
			out = append(append(out, level[done:item.end]...), last.text("AS"), last.text(sqltext.QuoteName(name)))
			done = item.end
		}
	}
	return append(out, level[done:]...)
}

// columnName returns the name of a column or function, under any casts and parentheses, or else "".
func columnName(expression tokens) string {
	if cast := expression.index("::"); cast > 0 && !slices.ContainsFunc(expression, func(t token) bool { return t.Kind == sqltext.Operator }) {
		expression = expression[:cast]
	}
	first, last := expression.at(0), expression.last()
	switch before, _ := expression.cutOperand(); {
	case len(expression) == 5 && expression[2].Is("within"):
		return first.Name()
	case len(before) > 0:
		return ""
	case first.Is("("):
		return columnName(first.inner)
	case first.Is("cast") && last.inner.has("as"):
		return columnName(last.inner[:last.inner.index("as")])
	case expression.at(1).Is("("):
		return first.Name()
	default:
		return last.Name()
	}
}
