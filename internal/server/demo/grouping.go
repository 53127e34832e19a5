package demo

import (
	"slices"
	"strconv"

	"peekq/internal/sqltext"
)

// checkGrouping refuses a column that is neither grouped nor in an aggregate. SQLite
// would take it from any row. It looks only at plain columns, of a level with one SELECT.
func (tr *translator) checkGrouping(level tokens) {
	list := selectList(level)
	var grouping tokens
	for i := range level {
		if level[i].Is("group") && level.at(i+1).Is("by") {
			end := append(slices.Clone(level[i:]), level[i].text(";")).index("having", "window", "order", "limit", ";")
			grouping = level[i : i+end]
		}
	}
	aggregates := slices.ContainsFunc(list, func(e tokens) bool {
		return e.at(0).Is("count", "sum", "avg", "min", "max") && e.at(1).Is("(") && !e.has("over")
	})
	isGrouped := func(texts ...string) bool {
		return grouping.anywhere(func(level tokens, i int) bool {
			return slices.Contains(texts, level[i].Name()) || level[i].Kind == sqltext.Number && slices.Contains(texts, level[i].Text)
		})
	}
	if grouping == nil && !aggregates || isGrouped("id") { // a table's key stands for its other columns
		return
	}
	for i, item := range selectItems(level)[:len(list)] {
		column, alias := list[i].last(), level.at(item.end-1)
		isPlain := column.typ != 0 && column.Name() != "" && (len(list[i]) == 1 || len(list[i]) == 3 && list[i][1].Is("."))
		if isPlain && !isGrouped(column.Name(), alias.Name(), strconv.Itoa(i+1)) {
			tr.refuse(column, "42803", "", "column %q must appear in the GROUP BY clause or be used in an aggregate function", column.Name())
		}
	}
}
