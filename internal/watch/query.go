package watch

import (
	"cmp"
	"maps"
	"slices"

	"peekq/internal/fault"
	"peekq/internal/gaq"
	"peekq/internal/human"
	"peekq/internal/yamlfile"
)

// Query is a query on a cube, with what only peekq sees of it.
type Query struct {
	gaq.Query
	Sort   string // a measure; see view.View.SortBy
	Alerts []Alert
}

// Check reports what is wrong with the measures that q names.
func (q *Query) Check() error {
	if err := q.Query.Check(); err != nil {
		return err
	}
	if q.Sort != "" && !slices.Contains(q.Measures, q.Sort) {
		return fault.New(fault.Usage, "cannot sort by %q: the measures of %s are %s", q.Sort, q.Name, human.List(q.Measures))
	}
	return nil
}

// filter spells q's conditions for the end of a sentence, as in " where Desk=fx, Region!=APAC". Without any it is empty.
func (q *Query) filter() (text string) {
	lead := " where "
	for _, condition := range q.Where {
		text, lead = text+lead+condition.String(), ", "
	}
	return text
}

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
	fields := node.Fields(append(queryKeys(), "name", "sort", "alerts")...)
	q := Query{Query: readQuery(fields, defaults.Query, yamlfile.Node.Text), Sort: cmp.Or(fields.Get("sort").Text(), defaults.Sort)}
	q.Name = fields.Require("name").Text()
	for _, item := range fields.Get("alerts").OneOrList() {
		if alert, err := ParseAlert(item.Text()); err != nil {
			_ = item.Fail("%v", err)
		} else if !q.addAlert(alert) {
			_ = item.FailUnknown("measure", alert.measure, q.Measures)
		}
	}
	if err := q.Check(); err != nil {
		_ = node.Fail("%v", err)
	}
	return q
}

// ReadQuery reads one query from a mapping in another kind of file, and names it
// after its cube. It gets each value from text, and records any problem in the file.
func ReadQuery(node yamlfile.Node, text func(yamlfile.Node) string) gaq.Query {
	q := readQuery(node.Fields(queryKeys()...), gaq.Query{}, text)
	if err := q.Check(); err != nil {
		_ = node.Fail("%v", err)
	}
	return q
}

func queryKeys() []string { return []string{"cube", "measures", "by", "where", "branch", "context"} }

func readQuery(fields yamlfile.Fields, defaults gaq.Query, text func(yamlfile.Node) string) gaq.Query {
	texts := func(list yamlfile.Node) (all []string) {
		for _, item := range list.OneOrList() {
			all = append(all, text(item))
		}
		return all
	}
	measures := fields.Require("measures")
	q := gaq.Query{
		Cube:     cmp.Or(text(fields.Get("cube")), defaults.Cube),
		Measures: texts(measures),
		By:       texts(fields.Get("by")),
		Branch:   cmp.Or(text(fields.Get("branch")), defaults.Branch),
		Context:  map[string]string{},
	}
	if q.Name = q.Cube; q.Cube == "" && fields.Require("cube").IsScalar() {
		_ = fields.Get("cube").Want("a cube's name")
	}
	if len(q.Measures) == 0 && measures.IsList() {
		_ = measures.Want("at least one measure")
	}
	for _, item := range fields.Get("where").OneOrList() {
		if item.IsMapping() {
			_ = item.Want("LEVEL=MEMBER or LEVEL!=MEMBER")
			continue
		}
		condition, err := gaq.ParseCondition(text(item))
		if err != nil {
			_ = item.Fail("%v", err)
		}
		q.Where = append(q.Where, condition)
	}
	maps.Copy(q.Context, defaults.Context)
	for _, entry := range fields.Get("context").Entries() {
		q.Context[entry.Name] = text(entry.Value)
	}
	return q
}
