package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"peekq/internal/fault"
	"peekq/internal/session"
)

// statementFlags give a query's SQL and parameters.
type statementFlags struct{ session.Input }

func (f *statementFlags) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.Paths, "file", "f", nil, "read the SQL from `FILE`; repeatable")
	flags.Var((*countValue)(&f.Only), "statement", "run only statement `N` of several")
	f.Vars = bindSQLVariables(cmd)
	flags.StringArrayVarP(&f.Params, "param", "p", nil, "the next parameter ($1, $2, …), as `TEXT`")
	_ = flags.SetAnnotation("param", mayBeEmpty, []string{})
	flags.StringVar(&f.ParamsJSON, "params", "", "all parameters, as one `JSON` array")
	cmd.MarkFlagsMutuallyExclusive("param", "params")
}

// bindSQLVariables adds --var, and returns the map that it fills.
func bindSQLVariables(cmd *cobra.Command) session.Vars {
	vars := session.Vars{}
	cmd.Flags().Var(variablesValue{vars, session.CheckVariableName}, "var", "bind :NAME in the SQL, given as `NAME=VALUE`; repeatable")
	return vars
}

func (f *statementFlags) takeArguments(_ *cobra.Command, args []string) error {
	switch {
	case len(args) > 1:
		return fmt.Errorf("want the SQL as one argument, got %d; put it in quotes", len(args))
	case len(args) == 1 && f.Paths != nil:
		return errors.New("want the SQL as an argument or with --file, got both")
	case len(args) == 1 && args[0] == "-":
		f.Paths = args
	case len(args) == 1:
		f.Argument = &args[0]
	}
	return nil
}

// files returns the SQL's files, as safefile.CheckDistinct takes them. One may be named twice.
func (f *statementFlags) files() map[string]string {
	files := map[string]string{}
	for i, path := range slices.Compact(slices.Sorted(slices.Values(f.Paths))) {
		if i == 0 {
			files["--file"] = path
		} else {
			files["--file "+path] = path
		}
	}
	return files
}

// readOne returns the statement of a command that works on a single one.
func (f *statementFlags) readOne(ctx context.Context, a *app) (session.Statement, error) {
	statements, err := a.ReadStatements(ctx, f.Input)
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
