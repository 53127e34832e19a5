package suite

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/sqlstream"
	"peekq/internal/yamlfile"
)

// state reads an expectation, if its node is in the file.
func state[T any](node yamlfile.Node, read func(yamlfile.Node) T) at[T] {
	if !node.Exists() {
		return at[T]{}
	}
	return at[T]{read(node), node.KeyLine()}
}

func (l *loader) expectations(node yamlfile.Node) expectations {
	fields := node.Fields("outcome", "error_code", "rows", "columns", "values", "each", "served_by", "within")
	e := expectations{
		outcomes:   state(fields.Get("outcome"), readOutcomes),
		errorCodes: state(fields.Get("error_code"), readErrorCodes),
		servedBy:   state(fields.Get("served_by"), readServedBy),
		within:     state(fields.Get("within"), yamlfile.Node.Duration),
		rows:       state(fields.Get("rows"), readRowRange),
		columns:    state(fields.Get("columns"), readColumns),
		values:     state(fields.Get("values"), l.values),
		each:       l.each(fields.Get("each")),
	}
	switch {
	case e.outcomes.stated():
	case e.errorCodes.stated():
		e.outcomes = at[[]sqlstream.Outcome]{[]sqlstream.Outcome{sqlstream.OutcomeError}, e.errorCodes.line}
	default:
		e.outcomes = at[[]sqlstream.Outcome]{[]sqlstream.Outcome{sqlstream.OutcomeComplete}, node.Line()}
	}

	// An assertion that some permitted outcome leaves untested could pass by accident.
	if slices.Contains(e.outcomes.want, sqlstream.OutcomeError) {
		for _, key := range []string{"rows", "columns", "values", "each"} {
			if assertion := fields.Get(key); assertion.Exists() {
				assertion.Fail("%s cannot go with an expected error, which commits no result", key)
			}
		}
	} else if e.errorCodes.stated() {
		fields.Get("error_code").Fail("error_code needs the outcome error, which this check rules out")
	}
	return e
}

func readOutcomes(node yamlfile.Node) (outcomes []sqlstream.Outcome) {
	for _, item := range oneOrMore(node, "outcome") {
		outcomes = append(outcomes, oneOf(item, sqlstream.OutcomeComplete, sqlstream.OutcomeTruncated, sqlstream.OutcomeError))
	}
	return outcomes
}

func readErrorCodes(node yamlfile.Node) (codes []string) {
	for _, item := range oneOrMore(node, "code") {
		codes = append(codes, nonBlank(item))
	}
	return codes
}

func readServedBy(node yamlfile.Node) sqlstream.ServedBy {
	return oneOf(node, sqlstream.Primary, sqlstream.Replica)
}

func readRowRange(node yamlfile.Node) rowRange {
	if !node.IsMapping() {
		n := node.Int(0)
		return rowRange{n, n}
	}
	fields := node.Fields("min", "max")
	r := rowRange{min: fields.Get("min").Int(0), max: unbounded}
	if most := fields.Get("max"); most.Exists() {
		r.max = most.Int(r.min)
	}
	if len(node.Entries()) == 0 {
		node.Fail("rows: want min, max or both, got an empty mapping")
	}
	return r
}

func readColumns(node yamlfile.Node) columnList {
	list := columnList{typed: node.IsMapping()}
	if !list.typed {
		for _, name := range node.Texts() {
			list.columns = append(list.columns, result.Column{Name: name})
		}
		return list
	}
	for _, entry := range node.Entries() {
		list.columns = append(list.columns, result.Column{Name: entry.Name, Type: readType(entry.Value)})
	}
	return list
}

// typeIDs holds the catalog's names of types, and the SQL standard's.
var typeIDs = sync.OnceValue(func() map[string]result.TypeID {
	ids := result.BuiltinTypes()
	for alias, name := range map[string]string{
		"boolean": "bool", "smallint": "int2", "int": "int4", "integer": "int4", "bigint": "int8",
		"real": "float4", "double precision": "float8", "decimal": "numeric",
		"char": "bpchar", "character": "bpchar", "character varying": "varchar", "bit varying": "varbit",
		"time with time zone": "timetz", "time without time zone": "time",
		"timestamp with time zone": "timestamptz", "timestamp without time zone": "timestamp",
	} {
		ids[alias], ids[alias+"[]"] = ids[name], ids[name+"[]"]
	}
	return ids
})

func readType(node yamlfile.Node) result.TypeID {
	name := strings.ToLower(node.Text())
	if id, err := strconv.ParseUint(name, 10, 32); err == nil {
		return result.TypeID(id)
	}
	id, known := typeIDs()[name]
	if !known && node.IsScalar() {
		node.FailUnknown("type", name, slices.Sorted(maps.Keys(typeIDs()))).
			WithHint("give a type without its length or precision; give an enum or an extension's type by its id")
	}
	return id
}

func (l *loader) values(node yamlfile.Node) (rows [][]literal) {
	for _, row := range node.List() {
		if !row.IsList() {
			row.Want("a list for each row").WithHint("one row of one value is [[42]]")
			continue
		}
		rows = append(rows, l.literals(row.List()))
	}
	return rows
}

func (l *loader) each(node yamlfile.Node) (columns []columnRules) {
	for _, entry := range node.Entries() {
		columns = append(columns, l.columnRules(entry))
	}
	if node.IsMapping() && columns == nil {
		node.Fail("each: want at least one column, got an empty mapping")
	}
	return columns
}

func (l *loader) columnRules(entry yamlfile.Entry) columnRules {
	fields := entry.Value.Fields("not_null", "unique", "min", "max", "in", "matches", "max_age")
	rules := columnRules{
		name:    entry.Name,
		line:    entry.Key.Line(),
		notNull: state(fields.Get("not_null"), yamlfile.Node.Bool),
		unique:  state(fields.Get("unique"), yamlfile.Node.Bool),
		min:     state(fields.Get("min"), l.bound),
		max:     state(fields.Get("max"), l.bound),
		in:      state(fields.Get("in"), func(n yamlfile.Node) []literal { return l.literals(items(n, "value")) }),
		matches: state(fields.Get("matches"), l.pattern),
		maxAge:  state(fields.Get("max_age"), yamlfile.Node.Duration),
	}
	asserts := func(rule yamlfile.Entry) bool {
		return rule.Name != "not_null" && rule.Name != "unique" || rule.Value.Bool()
	}
	if entry.Value.IsMapping() && !slices.ContainsFunc(entry.Value.Entries(), asserts) {
		entry.Key.Fail("each asserts nothing about %q", entry.Name)
	}
	return rules
}

func (l *loader) bound(node yamlfile.Node) literal {
	bound := l.literal(node)
	_, isNumber := value.ParseNumber(bound.text)
	if _, isTime := value.ParseTime(bound.text); !isNumber && !isTime {
		node.Fail("want a number, a date or a timestamp as a bound, got %s", brief(string(bound.json)))
	}
	return bound
}

func (l *loader) pattern(node yamlfile.Node) *regexp.Regexp { return l.patterns.read(node, l.vars) }

func (l *loader) literal(node yamlfile.Node) literal {
	value := literal{json: result.Cell(node.Expanding(l.vars.expand).JSON())}
	if node.IsScalar() {
		value.text = []byte(l.vars.expand(node))
	}
	return value
}

func (l *loader) literals(nodes []yamlfile.Node) []literal {
	values := make([]literal, len(nodes))
	for i, node := range nodes {
		values[i] = l.literal(node)
	}
	return values
}
