package suite

import (
	"errors"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"peekq/internal/diff"
	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/sqlstream"
	"peekq/internal/textfile"
	"peekq/internal/yamlfile"
)

// The limits of one file.
const (
	maxChecks = 10_000
	maxRuns   = 100_000 // checks times tenants
)

// Selection says which checks to load, and what the command line overrides in their files.
type Selection struct {
	Paths           []string          // files and directories
	Only            []string          // parts of names; none keeps every check
	Vars            map[string]string // in place of the files' defaults
	Tenants         []string          // in place of the files' tenants
	NamesServer     bool              // the command line does, so a default profile does not apply
	Strict          bool              // every check can fail the run, whatever its severity
	UpdateSnapshots bool              // a damaged snapshot is then no mistake
}

// Load returns the selected checks, at least one, in the order of their files.
// Its errors are of kind fault.Usage. It passes warn the doubts about a file that loads.
func Load(s Selection, warn func(error)) ([]Check, error) {
	files, err := findFiles(s.Paths)
	if err != nil {
		return nil, err
	}
	l := newLoader(s, func(path string) ([]byte, error) { return textfile.ReadFile(path, sqlstream.MaxSQLBytes) })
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
			continue
		}
		for _, doubt := range file.Doubts() {
			warn(doubt)
		}
	}
	if problems == nil {
		problems = l.unusedOverrides()
	}
	if problems != nil {
		return nil, errors.Join(problems...)
	}
	if checks, err = filter(checks, s.Only); err != nil {
		return nil, err
	}
	return checks, checkSnapshots(checks, s.UpdateSnapshots)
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
		if slices.ContainsFunc(names, func(name string) bool { return contains(name, part) }) {
			continue
		}
		err := fault.New(fault.Usage, "no check has %q in its name", part)
		if i := slices.Index(names, human.Nearest(part, names)); i >= 0 {
			err = err.WithHint("the nearest is %q, at %s:%d", names[i], checks[i].file, checks[i].line)
		}
		return nil, err
	}
	return slices.DeleteFunc(checks, func(check Check) bool {
		return !slices.ContainsFunc(only, func(part string) bool { return contains(check.name, part) })
	}), nil
}

// checkSnapshots reports each snapshot that is damaged. One that is missing fails its check instead.
func checkSnapshots(checks []Check, update bool) error {
	var problems []error
	read := map[string]bool{}
	for _, check := range checks {
		if check.snapshot == "" || read[check.snapshot] {
			continue
		}
		if read[check.snapshot] = true; update {
			return nil
		}
		if _, err := diff.ReadSnapshot(check.snapshot); err != nil && !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, check.mistake(check.expect.snapshot.line, err))
		}
	}
	if update {
		return fault.New(fault.Usage, "--update-snapshots has nothing to write: no selected check has a snapshot")
	}
	return errors.Join(problems...)
}

// mistake ties err to a line of the check's file, and keeps its kind and hints.
func (d *definition) mistake(line int, err error) error {
	return &yamlfile.Mistake{File: d.file, Line: line, Err: err}
}

// loader turns parsed files into checks. It records their mistakes in the files.
type loader struct {
	Selection
	mentioned map[string]bool // the variables that any file declares or uses
	readFile  func(path string) ([]byte, error)
	sqlFiles  map[string]string
	patterns  patterns

	// Of the file being loaded.
	file     string
	vars     *variables
	defaults settings
	tenants  []string
}

func newLoader(s Selection, readFile func(path string) ([]byte, error)) *loader {
	return &loader{
		Selection: s, mentioned: map[string]bool{}, readFile: readFile, sqlFiles: map[string]string{},
		patterns: patterns{compiled: map[patternKey]*regexp.Regexp{}},
	}
}

// unusedOverrides catches a mistyped --var, which would leave the default in force.
func (l *loader) unusedOverrides() (problems []error) {
	for _, name := range slices.Sorted(maps.Keys(l.Vars)) {
		if !l.mentioned[name] {
			problems = append(problems, fault.New(fault.Usage, "no suite has a variable %q", name).
				WithHint("%s", human.Suggest(name, slices.Sorted(maps.Keys(l.mentioned)))))
		}
	}
	return problems
}

func (l *loader) suite(file *yamlfile.File) []Check {
	known := suiteKeys()
	for _, entry := range file.Root().Entries() {
		if strings.HasPrefix(entry.Name, "x-") || entry.Name == "$schema" { // for anchors, and for editors
			known = append(known, entry.Name)
		}
	}
	top := file.Root().Fields(known...)
	l.file, l.vars = file.Name, newVariables(top.Get("vars"), l.Vars, l.mentioned)
	l.readDefaults(top.Get("defaults"), top.Get("tenants"))

	list := top.Require("checks")
	nodes := items(list, "check")
	if len(nodes) > maxChecks {
		list.Fail("%d checks, over the limit of %d in one file", len(nodes), maxChecks)
		return nil
	} else if len(nodes)*len(l.tenants) > maxRuns {
		list.Fail("%d checks for %d tenants, over the limit of %d runs in one file", len(nodes), len(l.tenants), maxRuns)
		return nil
	}
	definitions := make([]*definition, len(nodes))
	firstLines := make(map[string]int, len(nodes))
	for i, node := range nodes {
		d := l.check(node)
		if first, repeated := firstLines[d.name]; !repeated {
			firstLines[d.name] = node.Line()
		} else if d.name != "" {
			node.Fail("duplicate check name %q, first used on line %d", d.name, first)
		}
		definitions[i] = d
	}
	return l.forEachTenant(definitions)
}

func suiteKeys() []string { return []string{"checks", "vars", "defaults", "tenants"} }

// readDefaults leaves at least one tenant, which is "" for the connection's own.
func (l *loader) readDefaults(defaults, tenants yamlfile.Node) {
	if defaults.IsNull() { // as it is when every default is commented out
		defaults = yamlfile.Node{}
	}
	l.defaults = l.readSettings(defaults.Fields(settingKeys()...), settings{})
	l.tenants = nil
	listed := map[string]bool{}
	for _, item := range oneOrMore(l.vars.in(tenants), "tenant") {
		tenant := readTenant(item)
		if listed[tenant] {
			item.Fail("the tenant %q is listed twice", tenant)
		}
		l.tenants, listed[tenant] = append(l.tenants, tenant), true
	}
	if l.tenants != nil && l.defaults.tenant != "" {
		tenants.Fail("want tenants or a default tenant, got both")
	}
	switch {
	case l.Tenants != nil:
		l.tenants = l.Tenants
	case l.tenants == nil:
		l.tenants = []string{l.defaults.tenant}
	}
	if l.defaults.tenant = ""; l.NamesServer {
		l.defaults.profile = ""
	}
}

// forEachTenant lists the checks of one tenant before the next, so that a report has a section
// for each. A check that names its own tenant runs once, and so does one on a cube.
func (l *loader) forEachTenant(definitions []*definition) (checks []Check) {
	for i, tenant := range l.tenants {
		for _, d := range definitions {
			check := Check{definition: d, connection: Connection{Profile: d.profile, Tenant: d.tenant, Cube: d.cube != nil}}
			if d.tenant == "" && d.cube == nil {
				check.connection.Tenant, check.oneOfMany = tenant, len(l.tenants) > 1
			} else if i > 0 {
				continue
			}
			check.snapshot = strings.ReplaceAll(d.expect.snapshot.want, tenantMark, check.connection.Tenant)
			checks = append(checks, check)
		}
	}
	return checks
}
