package gaq

import (
	"cmp"
	"maps"

	"peekq/internal/yamlfile"
)

// LoadQueries reads a file of named queries. Where a query has no cube, branch,
// sort or context value of its own, it takes that of defaults.
func LoadQueries(path string, defaults Query) ([]Query, error) {
	f, err := yamlfile.Read(path)
	if err != nil {
		return nil, err
	}
	var queries []Query
	lineOf := map[string]int{}
	list := f.Root().Fields("queries").Require("queries")
	for _, node := range list.List() {
		q := loadQuery(node, defaults)
		if line, taken := lineOf[q.Name]; taken && q.Name != "" {
			_ = node.Fail("the query on line %d is also named %q", line, q.Name)
		}
		lineOf[q.Name], queries = node.Line(), append(queries, q)
	}
	if len(queries) == 0 && list.IsList() {
		_ = list.Want("at least one query")
	}
	return queries, f.Err()
}

func loadQuery(node yamlfile.Node, defaults Query) Query {
	fields := node.Fields("name", "cube", "measures", "by", "where", "branch", "context", "sort")
	measures := fields.Require("measures")
	q := Query{
		Name:     fields.Require("name").Text(),
		Cube:     cmp.Or(fields.Get("cube").Text(), defaults.Cube),
		Measures: measures.Texts(),
		By:       fields.Get("by").Texts(),
		Branch:   cmp.Or(fields.Get("branch").Text(), defaults.Branch),
		Sort:     cmp.Or(fields.Get("sort").Text(), defaults.Sort),
		Context:  map[string]string{},
	}
	if q.Cube == "" {
		fields.Require("cube")
	}
	if len(q.Measures) == 0 && measures.IsList() {
		_ = measures.Want("at least one measure")
	}
	for _, item := range fields.Get("where").OneOrList() {
		if item.IsMapping() {
			_ = item.Want("LEVEL=MEMBER or LEVEL!=MEMBER")
			continue
		}
		condition, err := ParseCondition(item.Text())
		if err != nil {
			_ = item.Fail("%v", err)
		}
		q.Where = append(q.Where, condition)
	}
	maps.Copy(q.Context, defaults.Context)
	for _, entry := range fields.Get("context").Entries() {
		q.Context[entry.Name] = entry.Value.Text()
	}
	if err := q.Check(); err != nil {
		_ = node.Fail("%v", err)
	}
	return q
}
