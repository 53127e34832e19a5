package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"peekq/internal/fault"
	"peekq/internal/interrupt"
	"peekq/internal/result"
	"peekq/internal/sqlstream"
	"peekq/internal/textfile"
)

// maxSQLInput is how far SQL is read. It is well past the request's limit, so
// that a message about that limit can give the size found.
const maxSQLInput = 16 << 20

// statementFlags give a query's SQL and parameters.
type statementFlags struct {
	argument   *string
	path       string
	params     []string
	paramsJSON *string
}

func (f *statementFlags) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&f.path, "file", "f", "", "read the SQL from `FILE`")
	flags.StringArrayVarP(&f.params, "param", "p", nil, "the next parameter ($1, $2, …), as `TEXT`")
	_ = flags.SetAnnotation("param", mayBeEmpty, []string{})
	flags.Func("params", "all parameters, as one `JSON` array", func(text string) error {
		if f.paramsJSON != nil {
			return errors.New("it is given twice")
		}
		f.paramsJSON = &text
		return nil
	})
	cmd.MarkFlagsMutuallyExclusive("param", "params")
}

func (f *statementFlags) takeArguments(_ *cobra.Command, args []string) error {
	switch {
	case len(args) > 1:
		return fmt.Errorf("want the SQL as one argument, got %d; put it in quotes", len(args))
	case len(args) == 1 && f.path != "":
		return errors.New("want the SQL as an argument or with --file, got both")
	case len(args) == 1 && args[0] == "-":
		f.path = "-"
	case len(args) == 1:
		f.argument = &args[0]
	}
	return nil
}

// read returns a request with the SQL and the parameters.
func (f *statementFlags) read(ctx context.Context, a *app) (request sqlstream.Request, err error) {
	if f.paramsJSON != nil {
		request.Params = append([]byte{}, *f.paramsJSON...)
	}
	if f.params != nil {
		separator := byte('[')
		for i, param := range f.params {
			if !utf8.ValidString(param) {
				return request, fault.New(fault.Usage, "parameter %d is not valid UTF-8", i+1)
			}
			request.Params, separator = result.AppendString(append(request.Params, separator), param), ','
		}
		request.Params = append(request.Params, ']')
	}
	sql, err := interrupt.Call(ctx, func() ([]byte, error) { return f.readSQL(ctx, a) })
	request.SQL = string(sql)
	return request, err
}

func (f *statementFlags) readSQL(ctx context.Context, a *app) ([]byte, error) {
	src, name := a.In.Reader(ctx), "standard input"
	switch {
	case f.argument != nil: // "$(cat file)" brings the file's byte order mark along
		src, name = strings.NewReader(*f.argument), "the SQL argument"
	case f.path != "" && f.path != "-":
		file, err := os.Open(f.path)
		if err != nil {
			return nil, fault.Wrap(fault.Usage, err)
		}
		defer file.Close()
		src, name = file, f.path
	case f.path == "" && a.In.Terminal:
		return nil, fault.New(fault.Usage, "no SQL was given").
			WithHint(`give it as an argument (peekq query "SELECT 1 AS one"), in a file (-f FILE), or through a pipe`)
	}
	sql, err := textfile.Read(src, name, maxSQLInput)
	if errors.Is(err, textfile.ErrTooLarge) {
		err = fault.New(fault.Usage, "the SQL: more than %d bytes, over the limit of %d", maxSQLInput, sqlstream.MaxSQLBytes)
	}
	return sql, err
}

// shieldSQLComment moves query's SQL behind a "--" if it begins with a comment
// line, which the flag parser would take for a flag.
func shieldSQLComment(root *cobra.Command, args []string) []string {
	if !isQuery(args) {
		return args
	}
	query, _, _ := root.Find(args[:1])
	flags := query.Flags()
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
