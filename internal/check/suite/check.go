package suite

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"peekq/internal/check/rules"
	"peekq/internal/result"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
	"peekq/internal/watch"
	"peekq/internal/yamlfile"
)

func settingKeys() []string {
	return []string{"limit", "db_read", "timeout", "eventually", "severity", "tenant", "profile"}
}

func checkKeys() []string {
	return slices.Concat([]string{"name", "sql", "file", "table", "cube", "where", "params"}, settingKeys(), []string{"expect"})
}

// checkLoader reads one check.
type checkLoader struct {
	*loader
	*definition
	usedParams []bool                   // by where and always
	ruleNodes  map[string]yamlfile.Node // by the rule's name
}

func (l *loader) check(node yamlfile.Node) *definition {
	fields := node.Fields(checkKeys()...)
	d := &definition{name: nonBlank(fields.Require("name")), file: l.file, line: node.Line(), settings: l.readSettings(fields, l.defaults)}
	c := checkLoader{loader: l, definition: d, ruleNodes: map[string]yamlfile.Node{}}
	params := l.vars.in(fields.Get("params"))
	for _, param := range params.List() {
		d.source.Params = append(d.source.Params, result.Cell(param.JSON()))
	}
	c.usedParams = make([]bool, len(d.source.Params))
	source := c.readSource(fields)
	c.readExpectations(fields.Get("expect"))

	if d.judgedByServer() {
		forbid(fields, "cannot go with table, always or references, since every row is judged", "limit")
		c.refuseLargeRules()
	}
	if (d.judgedByServer() || d.expect.comparesElsewhere()) && !fields.Get("limit").Exists() {
		d.limit = sqlstream.AllRows // a part of a result proves nothing here
	}
	var err error
	switch {
	case d.isTable():
		if i := slices.Index(c.usedParams, false); i >= 0 {
			params.Fail("params: neither where nor always uses $%d", i+1)
		}
		_, err = d.source.Select(1).Body()
	case d.request.SQL != "": // otherwise it is a cube's, or the reason is on record
		d.request.ID, d.request.Limit = sqlstream.NewRequestID(), cmp.Or(d.limit, sqlstream.DefaultLimit)
		d.request.Params = rules.JoinParams(d.source.Params)
		if _, err = d.request.Body(); err == nil && d.judgedByServer() {
			c.readSubquery(source)
		}
	}
	if err != nil {
		node.Fail("%w", err)
	}
	return d
}

func (l *loader) readSettings(fields yamlfile.Fields, s settings) settings {
	get := func(key string) yamlfile.Node { return l.vars.in(fields.Get(key)) }
	if limit := get("limit"); limit.IsScalar() && limit.Text() == "all" {
		s.limit = sqlstream.AllRows
	} else {
		s.limit = cmp.Or(limit.Int(1), s.limit)
	}
	s.dbRead = cmp.Or(oneOf(get("db_read"), sqlstream.DBReads...), s.dbRead)
	s.timeout = cmp.Or(get("timeout").Duration(), s.timeout)
	s.eventually = cmp.Or(get("eventually").Duration(), s.eventually)
	s.tenant = cmp.Or(readTenant(get("tenant")), s.tenant)
	s.profile = cmp.Or(nonBlank(get("profile")), s.profile)
	if severity := get("severity").OneOf("error", "warn"); severity != "" {
		s.warnOnly = severity == "warn" && !l.Strict
	}
	return s
}

func readTenant(node yamlfile.Node) string {
	tenant := nonBlank(node)
	if strings.ContainsFunc(tenant, func(r rune) bool { return r < ' ' || r == 0x7f }) {
		node.Fail("the tenant %q has a character that no header can hold", tenant)
	}
	return tenant
}

// readSource reads where the rows come from, and returns the node that says so.
func (c *checkLoader) readSource(fields yamlfile.Fields) yamlfile.Node {
	keys := slices.DeleteFunc([]string{"sql", "file", "table", "cube"}, func(key string) bool { return !fields.Get(key).Exists() })
	if len(keys) > 1 {
		fields.Get(keys[1]).FailKey("want %s or %s, got both", keys[0], keys[1])
	}
	key := cmp.Or(append(keys, "sql")...)
	node := fields.Require(key, "file", "table", "cube")
	switch key {
	case "sql":
		c.request.SQL = c.inlineSQL(node)
	case "file":
		c.request.SQL = c.withoutVariables(node, c.sqlFile(node))
	case "table":
		c.source.Table, _ = readName(c.vars.in(node), false)
		c.source.Table.Name = cmp.Or(c.source.Table.Name, "?") // the check stays a table's after a mistake
		c.source.Where = c.condition(fields.Get("where"))
		return node
	case "cube":
		c.cube = new(watch.ReadQuery(c.vars.in(node), yamlfile.Node.Text))
		forbid(fields, "cannot go with cube", "params", "limit", "db_read", "tenant")
	}
	forbid(fields, "goes only with table; a query or a cube has its own", "where")
	return node
}

// readName reads a table's name as SQL does, with the name of a column after it if one is wanted.
func readName(node yamlfile.Node, withColumn bool) (table sqltext.TableName, column string) {
	text := nonBlank(node)
	parts, want := sqltext.ParseName(text), `a table's name, such as orders or sales."Order Lines"`
	if withColumn {
		if want = "a table and its column, such as customers.id"; parts != nil {
			parts, column = parts[:len(parts)-1], parts[len(parts)-1]
		}
	}
	switch len(parts) {
	case 1:
		table.Name = parts[0]
	case 2:
		table.Schema, table.Name = parts[0], parts[1]
	default:
		if text != "" {
			node.Fail("want %s, got %q", want, text).WithHint(`a name with a space or a dash needs quotes of both kinds: '"Order Lines"'`)
		}
	}
	return table, column
}

// inlineSQL returns SQL that is written in the suite itself.
func (c *checkLoader) inlineSQL(node yamlfile.Node) string {
	node = node.Expanding(nil)
	sql := nonBlank(node)
	if hasLineComment(node.Code()) && node.JoinsLines() {
		node.Fail(`YAML joins the lines of this SQL, so "--" would comment out all that follows`).WithHint(`write "sql: |"`)
	}
	return c.withoutVariables(node, sql)
}

func (c *checkLoader) withoutVariables(node yamlfile.Node, sql string) string {
	if spelled, name := c.vars.firstIn(sql); name != "" {
		node.Fail("the SQL holds %s, but variables never go into SQL", spelled).
			WithHint(`write $1 in its place, and add params: ["${%s}"]`, name)
	}
	return sql
}

// condition returns the SQL of where, or of one item of always.
func (c *checkLoader) condition(node yamlfile.Node) string {
	if node.IsMapping() {
		node.Want("a SQL condition").WithHint(`quote a condition that holds ": "`)
		return ""
	}
	sql := c.inlineSQL(node)
	if sql == "" {
		return ""
	}
	sql, err := rules.ReadCondition(sql, c.usedParams)
	if err != nil {
		node.Fail("%w", err).WithHint(`inside [ ], YAML ends an item at each comma; quote the condition, or start each on a line of its own with "- "`)
	}
	return sql
}

// readSubquery prepares a query for the rules that the server judges on it.
func (c *checkLoader) readSubquery(node yamlfile.Node) {
	if _, err := sqltext.Subquery(c.request.SQL); err != nil {
		node.Fail("always and references need the SQL as a subquery: %w", err)
		return
	}
	c.source.SQL = sqltext.Split(c.request.SQL)[0].SQL
}

func hasLineComment(sql string) bool {
	for token := range sqltext.Tokens(sql) {
		if strings.HasPrefix(token.Text, "--") {
			return true
		}
	}
	return false
}

// resolve reads a path as relative to the suite.
func (l *loader) resolve(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(l.file), path)
}

func (l *loader) sqlFile(node yamlfile.Node) string {
	path := nonBlank(node)
	if path == "" {
		return ""
	}
	path = l.resolve(path)
	if sql, read := l.sqlFiles[path]; read {
		return sql
	}
	text, err := l.readFile(path)
	if err != nil {
		node.Fail("%w", err)
		return ""
	}
	if len(text) == 0 {
		node.Fail("%s is empty", path)
	}
	l.sqlFiles[path] = string(text)
	return l.sqlFiles[path]
}
