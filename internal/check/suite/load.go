package suite

import (
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
	"peekq/internal/textfile"
	"peekq/internal/yamlfile"
)

// maxChecks limits the checks of one file.
const maxChecks = 10_000

// Selection says which checks to load, and with which variables.
type Selection struct {
	Paths []string          // files and directories
	Only  []string          // parts of names; none keeps every check
	Vars  map[string]string // these override the files' defaults
}

// Load returns the selected checks, at least one, in the order of their files.
// Its errors are of kind fault.Usage.
func Load(s Selection) ([]Check, error) {
	files, err := findFiles(s.Paths)
	if err != nil {
		return nil, err
	}
	l := newLoader(s.Vars, func(path string) ([]byte, error) { return textfile.ReadFile(path, sqlstream.MaxSQLBytes) })
	var (
		checks   []Check
		problems []error
	)
	for _, path := range files {
		file, err := yamlfile.Read(path)
		if err == nil {
			checks = append(checks, l.suite(file)...)
			err = file.Err()
		}
		if err != nil {
			problems = append(problems, err)
		}
	}
	if problems == nil {
		problems = l.unusedOverrides()
	}
	if problems != nil {
		return nil, errors.Join(problems...)
	}
	return filter(checks, s.Only)
}

func filter(checks []Check, only []string) ([]Check, error) {
	if len(only) == 0 {
		return checks, nil
	}
	names := make([]string, len(checks))
	for i, check := range checks {
		names[i] = check.name
	}
	contains := func(name, part string) bool { return strings.Contains(strings.ToLower(name), strings.ToLower(part)) }
	for _, part := range only {
		if !slices.ContainsFunc(names, func(name string) bool { return contains(name, part) }) {
			nearest := checks[slices.Index(names, human.Nearest(part, names))]
			return nil, fault.New(fault.Usage, "no check has %q in its name", part).
				WithHint("the nearest is %q, at %s:%d", nearest.name, nearest.file, nearest.line)
		}
	}
	return slices.DeleteFunc(checks, func(check Check) bool {
		return !slices.ContainsFunc(only, func(part string) bool { return contains(check.name, part) })
	}), nil
}

// loader turns parsed files into checks. It records their mistakes in the files.
type loader struct {
	overrides map[string]string
	mentioned map[string]bool // the variables that any file declares or uses
	readFile  func(path string) ([]byte, error)
	sqlFiles  map[string]string
	patterns  patterns

	vars *variables // of the file being loaded
}

func newLoader(overrides map[string]string, readFile func(path string) ([]byte, error)) *loader {
	return &loader{
		overrides: overrides, mentioned: map[string]bool{}, readFile: readFile, sqlFiles: map[string]string{},
		patterns: patterns{compiled: map[patternKey]*regexp.Regexp{}},
	}
}

// unusedOverrides catches a mistyped --var, which would leave the default in force.
func (l *loader) unusedOverrides() (problems []error) {
	for _, name := range slices.Sorted(maps.Keys(l.overrides)) {
		if l.mentioned[name] {
			continue
		}
		problem := fault.New(fault.Usage, "no suite has a variable %q", name)
		if nearest := human.Nearest(name, slices.Sorted(maps.Keys(l.mentioned))); nearest != "" {
			problem = problem.WithHint("did you mean %q?", nearest)
		}
		problems = append(problems, problem)
	}
	return problems
}

func (l *loader) suite(file *yamlfile.File) []Check {
	known := []string{"checks", "vars"}
	for _, entry := range file.Root().Entries() {
		if strings.HasPrefix(entry.Name, "x-") { // a home for anchors
			known = append(known, entry.Name)
		}
	}
	top := file.Root().Fields(known...)
	l.vars = newVariables(top.Get("vars"), l.overrides, l.mentioned)

	list := top.Require("checks")
	nodes := items(list, "check")
	if len(nodes) > maxChecks {
		list.Fail("%d checks, over the limit of %d in one file", len(nodes), maxChecks)
		return nil
	}
	checks := make([]Check, len(nodes))
	firstLines := make(map[string]int, len(nodes))
	for i, node := range nodes {
		checks[i] = l.check(node, file.Name)
		if first, repeated := firstLines[checks[i].name]; !repeated {
			firstLines[checks[i].name] = node.Line()
		} else if checks[i].name != "" {
			node.Fail("duplicate check name %q, first used on line %d", checks[i].name, first)
		}
	}
	return checks
}

func (l *loader) check(node yamlfile.Node, file string) Check {
	fields := node.Fields("name", "sql", "file", "params", "limit", "db_read", "timeout", "expect")
	check := Check{
		name:    nonBlank(fields.Require("name")),
		file:    file,
		line:    node.Line(),
		request: sqlstream.Request{ID: sqlstream.NewRequestID(), SQL: l.sql(fields, filepath.Dir(file)), Limit: sqlstream.DefaultLimit},
		dbRead:  oneOf(fields.Get("db_read"), sqlstream.DBReads...),
		timeout: fields.Get("timeout").Duration(),
		expect:  l.expectations(fields.Get("expect")),
	}
	if limit := fields.Get("limit").Int(1); limit > 0 {
		check.request.Limit = limit
	}
	if params := fields.Get("params"); params.List() != nil {
		check.request.Params = params.Expanding(l.vars.expand).JSON()
	}
	if check.request.SQL != "" { // otherwise the reason is on record
		if _, err := check.request.Body(); err != nil {
			node.Fail("%w", err)
		}
	}
	return check
}

// sql returns a check's statement, from its sql or its file.
func (l *loader) sql(fields yamlfile.Fields, dir string) string {
	var sql string
	source := fields.Get("file")
	switch {
	case !source.Exists():
		source = fields.Require("sql")
		if sql = nonBlank(source); hasLineComment(source.Code()) && source.JoinsLines() {
			source.Fail(`YAML joins the lines of this SQL, so "--" would comment out all that follows`).WithHint(`write "sql: |"`)
		}
	case fields.Get("sql").Exists():
		source.Fail("want sql or file, got both")
	default:
		sql = l.sqlFile(source, dir)
	}
	if spelled, name := l.vars.firstIn(sql); name != "" {
		source.Fail("the SQL holds %s, but variables never go into SQL", spelled).
			WithHint(`write $1 in its place, and add params: ["${%s}"]`, name)
	}
	return sql
}

func hasLineComment(sql string) bool {
	for token := range sqltext.Tokens(sql) {
		if strings.HasPrefix(token.Text, "--") {
			return true
		}
	}
	return false
}

func (l *loader) sqlFile(node yamlfile.Node, dir string) string {
	path := nonBlank(node)
	if path == "" {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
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

// nonBlank returns a node's text, which must be more than whitespace.
func nonBlank(node yamlfile.Node) string {
	text := node.Text()
	if node.IsScalar() && strings.TrimSpace(text) == "" {
		node.Fail("want text, got an empty string")
		return ""
	}
	return text
}

// items returns a list's items, of which there must be one at least.
func items(node yamlfile.Node, noun string) []yamlfile.Node {
	list := node.List()
	if node.IsList() && len(list) == 0 {
		node.Fail("want at least one %s, got an empty list", noun)
	}
	return list
}

// oneOrMore is items, where a single value counts as a list of one.
func oneOrMore(node yamlfile.Node, noun string) []yamlfile.Node {
	if node.IsList() {
		return items(node, noun)
	}
	return node.OneOrList()
}

func oneOf[T ~string](node yamlfile.Node, valid ...T) T { return T(node.OneOf(texts(valid)...)) }

func texts[T ~string](values []T) []string {
	out := make([]string, len(values))
	for i, value := range values {
		out[i] = string(value)
	}
	return out
}
