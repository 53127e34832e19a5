package cli

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"peekq/internal/check/report"
	"peekq/internal/check/suite"
	"peekq/internal/fault"
	"peekq/internal/interrupt"
	"peekq/internal/sqlstream"
)

// maxJobs is as many connections as the HTTP client keeps for reuse.
const maxJobs = 64

// longestSilence keeps a hung server from holding a CI job for ever, and cuts no stream that is moving.
const longestSilence = 5 * time.Minute

type checkOptions struct {
	verdict   verdictFlags
	selection suite.Selection
	jobs      jobsValue
	wait      durationValue
	timeout   durationValue
}

func newCheckCommand(a *app) *cobra.Command {
	opts := checkOptions{jobs: 4, selection: suite.Selection{Vars: map[string]string{}}}
	cmd := &cobra.Command{
		Use:   "check FILE|DIR...",
		Short: "Run smoke checks from YAML files",
		Long: `Run the queries in YAML suites and test their results. A suite looks like this:

  vars: {sensor: 1}
  checks:
    - name: measurements are fresh
      sql: SELECT max(recorded_at) AS latest FROM measurements WHERE sensor_id = $1
      params: ["${sensor}"]     # also: file, limit, db_read, timeout
      expect:                   # also: columns, values, outcome, error_code, served_by, within
        rows: 1
        each:                   # also: not_null, unique, min, max, in, matches
          latest: {max_age: 10m}

The exit code is 1 if an assertion fails, and 2 for a mistake in a suite, which is
found before any request. If a check could not be run, its cause decides: 4, 5, 6 or 7.`,
		Example: `  peekq check --demo docs/examples/smoke.yaml
  peekq check smoke/ --wait 2m --timeout 30s --junit report.xml
  peekq check smoke/ --only fresh --var site=Lyon`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("want a suite: a YAML file, or a directory of them")
			}
			return nil
		},
		ValidArgsFunction: cobra.FixedCompletions([]string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.selection.Paths = args
			return runCheck(cmd.Context(), a, &opts)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&opts.selection.Only, "only", nil, "run only the checks with `TEXT` in their name; repeatable")
	flags.Var(variablesValue(opts.selection.Vars), "var", "set a variable, as `NAME=VALUE`; repeatable")
	flags.Var(&opts.jobs, "jobs", "run `N` checks at once")
	flags.Var(&opts.wait, "wait", "first wait up to `DURATION` for the server to come up")
	flags.Var(&opts.timeout, "timeout", "give up on a check after `DURATION`, unless it has its own timeout")
	opts.verdict.bind(a, cmd)
	return cmd
}

func runCheck(ctx context.Context, a *app, opts *checkOptions) error {
	// "--junit smoke/*.yaml" would otherwise replace the first suite.
	if path := opts.verdict.junitPath; suite.HasExtension(path) {
		return fault.New(fault.Usage, "--junit would write XML to %s, which is named as a suite is", path).
			WithHint("give the report a name of its own, such as report.xml")
	}
	for _, path := range opts.selection.Paths {
		if err := checkDistinct(map[string]string{"--junit": opts.verdict.junitPath, "the suite": path}); err != nil {
			return err
		}
	}
	results, err := opts.verdict.run(ctx, a, "check", func(results *report.Report) error {
		checks, err := interrupt.Call(ctx, func() ([]suite.Check, error) { return suite.Load(opts.selection) })
		if err != nil {
			return err
		}
		return opts.verdict.connection.withClient(ctx, a, func(client sqlstream.Client) error {
			runner := suite.Runner{Client: client, Jobs: int(opts.jobs), Timeout: time.Duration(opts.timeout), IdleTimeout: longestSilence}
			if opts.wait > 0 {
				waiting := func(why error) { a.Note("waiting up to %v for the server: %v", time.Duration(opts.wait), why) }
				if err := runner.Wait(ctx, time.Duration(opts.wait), waiting); err != nil {
					return err
				}
			}
			return runner.Run(ctx, checks, results.Add)
		})
	})
	if err != nil {
		return err
	}
	return cmp.Or(results.NotRun(), results.Failed())
}

type jobsValue int

func (v *jobsValue) String() string { return strconv.Itoa(int(*v)) }
func (v *jobsValue) Type() string   { return "int" }

func (v *jobsValue) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > maxJobs {
		return errors.New("want a whole number from 1 to " + strconv.Itoa(maxJobs))
	}
	*v = jobsValue(n)
	return nil
}

// variablesValue collects NAME=VALUE. pflag's own map would split a value at its commas.
type variablesValue map[string]string

func (variablesValue) String() string { return "" }
func (variablesValue) Type() string   { return "stringArray" }

func (v variablesValue) Set(text string) error {
	name, value, ok := strings.Cut(text, "=")
	if !ok || name == "" || !utf8.ValidString(text) {
		return errors.New("want NAME=VALUE, in UTF-8")
	}
	v[name] = value
	return nil
}
