package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"peekq/internal/fault"
	"peekq/internal/gaq"
	"peekq/internal/gaq/demo"
	"peekq/internal/watch"
)

// queryFlags are the flags that say what to watch.
type queryFlags struct {
	query          watch.Query
	where, context []string
	path           string
}

func (f *queryFlags) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.query.Cube, "cube", "", "the cube's `NAME`")
	flags.StringArrayVar(&f.query.Measures, "measure", nil, "a measure's `NAME`; repeat for more")
	flags.StringArrayVar(&f.query.By, "by", nil, "one row for each member of `LEVEL`; repeat for more")
	flags.StringArrayVar(&f.where, "where", nil, "keep `LEVEL=MEMBER`, or leave out LEVEL!=MEMBER; repeats on one level collect members")
	flags.StringVar(&f.query.Branch, "branch", "", "the branch's `NAME` (default the master branch)")
	flags.StringArrayVar(&f.context, "context", nil, "a context value as `KEY=VALUE`, such as queriesTimeLimit=30")
	flags.StringVar(&f.query.Sort, "sort", "", "order tables by `MEASURE`, largest first, instead of by key")
	flags.StringVarP(&f.path, "file", "f", "", "run the named queries in the YAML `FILE` on one publisher")
	for _, flag := range []string{"cube", "measure", "by", "where", "branch", "context", "sort"} {
		completeFlag(cmd, flag, cobra.NoFileCompletions)
	}
	for _, flag := range []string{"measure", "by", "where"} {
		cmd.MarkFlagsMutuallyExclusive("file", flag)
	}
}

// read returns the queries. For a recording it may return none, which leaves them to Watch.FindQueries.
func (f *queryFlags) read(isDemo, isRecording bool) ([]watch.Query, error) {
	q := f.query
	q.Context = map[string]string{}
	for _, pair := range f.context {
		key, value, ok := strings.Cut(pair, "=")
		if !ok || key == "" {
			return nil, fault.New(fault.Usage, "--context: want KEY=VALUE, got %q", pair)
		}
		q.Context[key] = value
	}
	for _, text := range f.where {
		condition, err := gaq.ParseCondition(text)
		if err != nil {
			return nil, fault.New(fault.Usage, "--where: %w", err)
		}
		q.Where = append(q.Where, condition)
	}
	if isDemo {
		usual := demo.Query()
		q.Cube = cmp.Or(q.Cube, usual.Cube)
		if q.Measures == nil && q.By == nil {
			q.By = usual.By
		}
		if q.Measures == nil {
			q.Measures = usual.Measures
		}
	}
	switch {
	case f.path != "":
		return watch.LoadQueries(f.path, q)
	case isRecording && q.Measures == nil:
		return nil, nil
	case !isRecording && (q.Cube == "" || q.Measures == nil):
		return nil, fault.New(fault.Usage, "watch needs --cube and at least one --measure, or -f FILE").
			WithHint("`peekq cubes` lists what the server has; `peekq watch --demo` needs no server")
	}
	q.Name = cmp.Or(q.Cube, "recording")
	return []watch.Query{q}, q.Check()
}
