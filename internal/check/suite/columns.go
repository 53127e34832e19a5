package suite

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"peekq/internal/check/report"
	"peekq/internal/human"
	"peekq/internal/result"
	"peekq/internal/yamlfile"
)

// columnList names every column: in order, or in any order with their types.
type columnList struct {
	names []string
	types []columnType // nil, or one for each name
}

// columnType is a type as a suite or the catalogue writes it.
type columnType struct {
	text   string
	id     result.TypeID // 0 for a type that only the database knows, such as an enum
	name   string        // without the length
	length string        // what stands in parentheses, if anything
}

// needsCatalog reports whether t says more than the id that comes with a result.
func (t columnType) needsCatalog() bool { return t.id == 0 || t.length != "" }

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

func parseType(text string) columnType {
	t := columnType{text: text, name: text}
	if !strings.Contains(text, `"`) {
		t.name = strings.ToLower(text)
		before, rest, _ := strings.Cut(t.name, "(")
		if length, after, closed := strings.Cut(rest, ")"); closed {
			t.name, t.length = strings.TrimSpace(before)+after, strings.TrimSuffix(strings.ReplaceAll(length, " ", ""), ",0")
		}
	}
	if id, err := strconv.ParseUint(text, 10, 32); err == nil {
		t.id = result.TypeID(id)
	} else {
		t.id = typeIDs()[t.name]
	}
	return t
}

// shortest returns t under PostgreSQL's short name, such as varchar(20) for character varying(20).
func (t columnType) shortest() string {
	if t.id == 0 || t.id == result.BPChar {
		return t.text
	}
	name, isArray := strings.CutSuffix(t.id.String(), "[]")
	if _, rest, found := strings.Cut(t.text, "("); found {
		name += "(" + rest[:strings.IndexByte(rest, ')')+1]
	}
	if isArray {
		name += "[]"
	}
	return name
}

func (c *checkLoader) readColumns(node yamlfile.Node) columnList {
	if !node.IsMapping() {
		return columnList{names: node.Texts()}
	}
	list := columnList{types: []columnType{}}
	for _, entry := range node.Entries() {
		t := parseType(nonBlank(entry.Value))
		switch {
		case strings.Count(t.text, "(") != strings.Count(t.text, ")"):
			entry.Value.Fail("the type %q has an open parenthesis", t.text).WithHint("inside { }, YAML ends a value at each comma; quote the type")
		case t.needsCatalog() && !c.isTable() && t.text != "":
			entry.Value.FailUnknown("type", strings.ToLower(t.text), slices.Sorted(maps.Keys(typeIDs()))).
				WithHint("only a check on a table can give a length or the name of an enum; elsewhere, give such a type by its id")
		}
		list.names, list.types = append(list.names, entry.Name), append(list.types, t)
	}
	return list
}

// differences says how columns differ from the list. It looks up in declared
// the type that the catalogue gives a column, if the list needs that.
func (l columnList) differences(columns []result.Column, declared map[string]string, redact func(string) string) (found []string) {
	show := func(name string) string { return report.Name(redact(name)) }
	places, listed := make(map[string]int, len(columns)), make(map[string]bool, len(l.names))
	for i, column := range columns {
		places[column.Name] = i
	}
	for i, name := range l.names {
		place, present := places[name]
		switch {
		case listed[name]:
			found = append(found, show(name)+" is listed twice")
		case !present:
			found = append(found, show(name)+" is missing")
		case l.types != nil:
			if got, same := l.types[i].compare(columns[place].Type, parseType(declared[name])); !same {
				found = append(found, fmt.Sprintf("%s is %s, not %s", show(name), report.Brief(redact(got)), l.types[i].text))
			}
		}
		listed[name] = true
	}
	for i, column := range columns {
		if !listed[column.Name] {
			found = append(found, show(column.Name)+" is not in the list")
		} else if l.types == nil && len(columns) == len(l.names) && found == nil && l.names[i] != column.Name {
			return []string{fmt.Sprintf("column %d is %s, not %s", i+1, show(column.Name), show(l.names[i]))}
		}
	}
	return found
}

// compare reports whether a column has the type t, and names the type that it has.
func (t columnType) compare(id result.TypeID, declared columnType) (got string, same bool) {
	if got = id.String(); declared.text != "" {
		got = declared.shortest()
	}
	if t.id == 0 {
		return got, t.name == declared.name && t.length == declared.length
	}
	return got, t.id == id && (t.length == "" || t.length == declared.length)
}

func (v *verdict) judgeColumns(columns []result.Column, declared map[string]string) {
	const mostShown = 10
	want := v.want.columns
	if !want.stated() {
		return
	}
	if found := want.want.differences(columns, declared, v.redact); found != nil {
		v.fail(report.Mismatch{
			Assertion: "columns", Line: want.line, Rows: report.Lines(found[:min(len(found), mostShown)]),
			Expected: "the " + human.Count(int64(len(want.want.names)), "column") + " given",
			Actual:   human.Count(int64(len(columns)), "column") + ", with " + human.Count(int64(len(found)), "difference"),
		})
	}
}
