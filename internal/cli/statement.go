package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"peekq/internal/config"
	"peekq/internal/fault"
	"peekq/internal/session"
	"peekq/internal/textfile"
)

// statementFlags give a query's SQL and parameters.
type statementFlags struct {
	argument   *string
	paths      []string
	params     []string
	paramsJSON string
	vars       session.Vars
	only       limitValue // the number of the one statement to run, or 0
}

func (f *statementFlags) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.paths, "file", "f", nil, "read the SQL from `FILE`; repeatable")
	flags.Var(&f.only, "statement", "run only statement `N` of several")
	f.vars = session.Vars{}
	flags.Var(sqlVarsValue(f.vars), "var", "bind :NAME in the SQL, given as `NAME=VALUE`; repeatable")
	flags.StringArrayVarP(&f.params, "param", "p", nil, "the next parameter ($1, $2, …), as `TEXT`")
	_ = flags.SetAnnotation("param", mayBeEmpty, []string{})
	flags.StringVar(&f.paramsJSON, "params", "", "all parameters, as one `JSON` array")
	cmd.MarkFlagsMutuallyExclusive("param", "params")
}

// sqlVarsValue collects the values of --var.
type sqlVarsValue session.Vars

func (sqlVarsValue) String() string { return "" }
func (sqlVarsValue) Type() string   { return "stringArray" }

func (v sqlVarsValue) Set(text string) error {
	name, value, ok := strings.Cut(text, "=")
	if !ok {
		return errors.New("want NAME=VALUE")
	}
	if _, ok := v[name]; ok {
		return fmt.Errorf("%s is given twice", name)
	}
	return session.Vars(v).Set(name, value)
}

func (f *statementFlags) takeArguments(_ *cobra.Command, args []string) error {
	switch {
	case slices.ContainsFunc(args, config.IsDatabaseURL):
		return errors.New("want SQL as the argument; a database's URL goes after --url")
	case len(args) > 1:
		return fmt.Errorf("want the SQL as one argument, got %d; put it in quotes", len(args))
	case len(args) == 1 && f.paths != nil:
		return errors.New("want the SQL as an argument or with --file, got both")
	case len(args) == 1 && args[0] == "-":
		f.paths = args
	case len(args) == 1:
		f.argument = &args[0]
	}
	return nil
}

// files returns the SQL's files, as checkDistinct takes them. One may be named twice.
func (f *statementFlags) files() map[string]string {
	files := map[string]string{}
	for i, path := range slices.Compact(slices.Sorted(slices.Values(f.paths))) {
		if i == 0 {
			files["--file"] = path
		} else {
			files["--file "+path] = path
		}
	}
	return files
}

// read returns the statements to run.
func (f *statementFlags) read(ctx context.Context, a *app) ([]session.Statement, error) {
	values := session.Values{Vars: f.vars}
	if f.paramsJSON != "" {
		values.Params = []byte(f.paramsJSON)
	}
	if i := slices.IndexFunc(f.params, func(param string) bool { return !utf8.ValidString(param) }); i >= 0 {
		return nil, fault.New(fault.Usage, "parameter %d is not valid UTF-8", i+1)
	} else if f.params != nil {
		values.Params, _ = json.Marshal(f.params) // cannot fail for valid text
	}
	scripts, err := f.readScripts(ctx, a)
	if err != nil {
		return nil, err
	}
	return session.Prepare(scripts, values, int64(f.only))
}

// readOne is read for a command that works on a single statement.
func (f *statementFlags) readOne(ctx context.Context, a *app) (session.Statement, error) {
	statements, err := f.read(ctx, a)
	if err = cmp.Or(err, wantOne(statements, "this command")); err != nil {
		return session.Statement{}, err
	}
	return statements[0], nil
}

// wantOne refuses several statements if what, such as a flag, has room for only one result.
func wantOne(statements []session.Statement, what string) error {
	if len(statements) < 2 || what == "" {
		return nil
	}
	return fault.New(fault.Usage, "the SQL has %d statements, and %s takes only one", len(statements), what).WithHint("choose one with --statement N")
}

func (f *statementFlags) readScripts(ctx context.Context, a *app) ([]session.Script, error) {
	paths := f.paths
	switch {
	case f.argument != nil: // "$(cat file)" brings the file's byte order mark along
		text, err := textfile.Read(strings.NewReader(*f.argument), "the SQL argument", len(*f.argument)*2)
		return []session.Script{{Text: string(text)}}, err
	case paths == nil && a.In.Terminal:
		return nil, fault.New(fault.Usage, "no SQL was given").
			WithHint(`give it as an argument (peekq query "SELECT 1 AS one"), in a file (-f FILE), or through a pipe; peekq shell has a prompt`)
	case paths == nil:
		paths = []string{"-"}
	}
	scripts := make([]session.Script, len(paths))
	for i, path := range paths {
		var err error
		if scripts[i], err = a.ReadScript(ctx, path); err != nil {
			return nil, err
		}
	}
	return scripts, nil
}

// shieldSQLComment moves a command's SQL behind a "--" if it begins with a comment
// line, which the flag parser would take for a flag.
func shieldSQLComment(root *cobra.Command, args []string) []string {
	cmd, _, _ := root.Find(args[:min(len(args), 1)])
	flags := cmd.Flags()
	if flags.Lookup("statement") == nil { // it takes no SQL
		return args
	}
	for i := 1; i < len(args) && args[i] != "--"; i++ {
		arg := args[i]
		if long, ok := strings.CutPrefix(arg, "--"); ok {
			name, _, hasValue := strings.Cut(long, "=")
			if flag := flags.Lookup(name); flag != nil {
				if flag.NoOptDefVal == "" && !hasValue {
					i++ // its value, whatever that looks like
				}
			} else if strings.ContainsAny(long, "\r\n") || strings.HasPrefix(long, " ") {
				rest := slices.Delete(slices.Clone(args), i, i+1)
				if !slices.Contains(args[i:], "--") {
					rest = append(rest, "--")
				}
				return append(rest, arg)
			}
		} else if strings.HasPrefix(arg, "-") {
			// In a run such as -vp, the first letter that takes a value takes the rest, or else the next argument.
			if slices.IndexFunc([]byte(arg[1:]), func(letter byte) bool {
				flag := flags.ShorthandLookup(string([]byte{letter}))
				return flag != nil && flag.NoOptDefVal == ""
			}) == len(arg)-2 && len(arg) > 1 {
				i++
			}
		}
	}
	return args
}
