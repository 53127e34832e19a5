package demo

import (
	"slices"

	"peekq/internal/result"
)

// expectedTypes returns the type that PostgreSQL would give each column, should
// SQLite fill it with integers or with text. SQLite has one kind of
// integer, for truth values too, so only the SQL can tell:
//
//   - bool for a comparison in the outermost select list;
//   - int8 for counts, sums, ranks, a bigint column or cast, and for a name that
//     may stand for one of these through a subquery or a UNION;
//   - int4 for the rest.
func expectedTypes(statement tokens, columns int) []result.TypeID {
	isInt8 := func(level tokens, i int) bool {
		return level[i].Is("count", "sum", "row_number", "rank", "dense_rank", "unixepoch") && level.at(i+1).Is("(") ||
			level.castType(i).Is("bigint", "int8") || level[i].typ == result.Int8
	}
	// A name may stand for any int8 that a subquery makes.
	namesAreInt8 := slices.ContainsFunc(statement, func(t token) bool {
		return t.inner.anywhere(func(level tokens, i int) bool { return level[i].Is("select", "values") && level.anywhere(isInt8) })
	})
	typeOf := func(expression tokens) result.TypeID {
		if known := expression.typ(); slices.Contains([]result.TypeID{result.Date, result.Timestamp, result.Bool, result.Text, result.JSONB}, known) {
			return known
		}
		for len(expression) == 1 && expression[0].Is("(") && !expression[0].inner.has("select") {
			expression = expression[0].inner
		}
		switch {
		case expression.has(comparisonSigns()...) || expression.at(0).Is("every", "some", "starts_with") ||
			expression.has("not like", "regexp", "not regexp", "is", "in", "like", "glob", "between", "and", "or", "not", "exists", "true", "false"):
			return result.Bool
		case len(expression) == 2 && expression.castType(0).Is("int", "integer", "int4"):
			return result.Int4
		case expression.anywhere(isInt8) || namesAreInt8 && expression.anywhere(isName):
			return result.Int8
		default:
			return result.Int4
		}
	}

	types := slices.Repeat([]result.TypeID{result.Int4}, columns)
	if statement.anywhere(isInt8) {
		types = slices.Repeat([]result.TypeID{result.Int8}, columns)
	}
	// A * stands for any number of columns, so the others are counted from either end.
	list := selectList(statement)
	isStar := func(i int) bool { return list[i].at(len(list[i]) - 1).Is("*") }
	for i := 0; i < min(len(list), columns) && !isStar(i); i++ {
		types[i] = typeOf(list[i])
	}
	for i := 1; i <= min(len(list), columns) && !isStar(len(list)-i); i++ {
		types[columns-i] = typeOf(list[len(list)-i])
	}
	return types
}

// isName takes keywords for names too, but not functions.
func isName(level tokens, i int) bool {
	return level[i].Name() != "" && !level.at(i+1).Is("(")
}

// selectList returns the result's expressions without their aliases, or nil unless one SELECT makes them.
func selectList(statement tokens) []tokens {
	if statement.has("union", "intersect", "except", "explain") {
		return nil
	}
	var list []tokens
	for _, item := range selectItems(statement) {
		expression, _ := cutAlias(statement[item.start:item.end])
		list = append(list, expression)
	}
	return list
}
