package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"peekq/internal/check/report"
	"peekq/internal/check/suite"
	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/interrupt"
	"peekq/internal/output"
	"peekq/internal/safefile"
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
	init      bool
}

func newCheckCommand(a *app) *cobra.Command {
	opts := checkOptions{jobs: 4, selection: suite.Selection{Vars: map[string]string{}}}
	cmd := &cobra.Command{
		Use:   "check FILE|DIR...",
		Short: "Test tables, queries and cubes against YAML suites",
		Long: `Run the checks in YAML suites. --init [TABLE...] prints a first suite, made from the
columns, keys and references of the database. A suite looks like this:

  vars: {sensor: 1}             # also: defaults, tenants
  checks:
    - name: measurements
      table: measurements       # the server judges every row; also: where
      expect:                   # also: columns, same_as, snapshot
        rows: {min: 1}
        each:                   # also: min, max, gt, in, matches, max_age, nullable
          id: {not_null: true, unique: true}
          sensor_id: {references: sensors.id}
          value: {lt: 5000}
        always: [recorded_at >= '2026-01-01']
    - name: the sensor is active
      sql: SELECT active FROM sensors WHERE id = $1     # or: file, cube
      params: ["${sensor}"]     # also: limit, db_read, timeout, eventually, severity, tenant, profile
      expect:                   # also: outcome, error_code, http_status, served_by, within
        values: [[true]]

The exit code is 1 if an assertion fails, and 2 for a mistake in a suite, which is
found before any request. If a check could not be run, its cause decides: 4, 5, 6 or 7.`,
		Example: `  peekq check --demo docs/examples/smoke.yaml
  peekq check --demo --init sensors measurements > tables.yaml
  peekq check smoke/ --wait 2m --timeout 30s --junit report.xml
  peekq check smoke/ --tenant tenant-a --tenant tenant-b --format github
  peekq check smoke/ --only plans --update-snapshots`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 && !opts.init {
				return errors.New("want a suite: a YAML file, or a directory of them; --init prints a first one")
			}
			return nil
		},
		ValidArgsFunction: cobra.FixedCompletions([]string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, args []string) error {
			if opts.init {
				return runCheckInit(cmd.Context(), a, &opts, args)
			}
			opts.selection.Paths = args
			return runCheck(cmd.Context(), a, &opts)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&opts.init, "init", false, "print a suite for the tables named, or for all")
	flags.StringArrayVar(&opts.selection.Only, "only", nil, "run only the checks with `TEXT` in their name; repeatable")
	flags.Var(variablesValue{values: opts.selection.Vars}, "var", "set a variable, as `NAME=VALUE`; repeatable")
	flags.BoolVar(&opts.selection.Strict, "strict", false, "count a warning as a failure")
	flags.BoolVar(&opts.selection.UpdateSnapshots, "update-snapshots", false, "write each snapshot from the present result")
	flags.Var(&opts.jobs, "jobs", "run `N` checks at once")
	flags.Var(&opts.wait, "wait", "first wait up to `DURATION` for the servers to come up")
	flags.Var(&opts.timeout, "timeout", "give up on a check after `DURATION`, unless it has its own timeout")
	opts.verdict.bind(a, cmd)
	tenant := flags.Lookup("tenant")
	tenant.Value, tenant.Usage = (*tenantsValue)(&opts.selection.Tenants), "run each check for the tenant `NAME`; repeatable [PEEKQ_TENANT]"
	for _, name := range []string{"only", "var", "strict", "update-snapshots", "jobs", "wait", "format", "junit"} {
		cmd.MarkFlagsMutuallyExclusive("init", name)
	}
	return cmd
}

func runCheck(ctx context.Context, a *app, opts *checkOptions) error {
	// "--junit smoke/*.yaml" would otherwise replace the first suite.
	if path := opts.verdict.junitPath; suite.HasExtension(path) {
		return fault.New(fault.Usage, "--junit would write XML to %s, which is named as a suite is", path).
			WithHint("give the report a name of its own, such as report.xml")
	}
	for _, path := range opts.selection.Paths {
		if err := safefile.CheckDistinct(map[string]string{"--junit": opts.verdict.junitPath, "the suite": path}); err != nil {
			return err
		}
	}
	server := opts.verdict.connection.Options
	opts.selection.NamesServer = server.Demo || server.Profile != "" || server.Settings.URL != ""
	runner := suite.Runner{
		Console: a.Console, Options: server, Jobs: int(opts.jobs), UpdateSnapshots: opts.selection.UpdateSnapshots,
		Timeout: time.Duration(opts.timeout), IdleTimeout: longestSilence,
	}
	defer runner.Close()
	results, err := opts.verdict.run(ctx, a, "check", func(results *report.Report) error {
		warn := func(doubt error) { a.Report(fmt.Errorf("warning: %w", doubt)) }
		checks, err := interrupt.Call(ctx, func() ([]suite.Check, error) { return suite.Load(opts.selection, warn) })
		if err == nil {
			err = runner.Connect(ctx, checks)
		}
		if err != nil {
			return err
		}
		if results.Target = runner.Target(); opts.wait > 0 {
			waiting := func(target string, why error) {
				a.Note("waiting up to %s for %s: %v", human.Duration(time.Duration(opts.wait)), target, why)
			}
			if err := runner.Wait(ctx, time.Duration(opts.wait), waiting); err != nil {
				return err
			}
		}
		return runner.Run(ctx, results.Add)
	})
	if err != nil {
		return err
	}
	return cmp.Or(results.NotRun(), results.Failed())
}

func runCheckInit(ctx context.Context, a *app, opts *checkOptions, tables []string) error {
	if tenants := opts.selection.Tenants; len(tenants) > 1 {
		return fault.New(fault.Usage, "--init reads the catalogue of one tenant, but --tenant names %d", len(tenants))
	} else if len(tenants) == 1 {
		opts.verdict.connection.Settings.Tenant = tenants[0]
	}
	if i := slices.IndexFunc(tables, suite.HasExtension); i >= 0 {
		return fault.New(fault.Usage, "--init takes the names of tables, and prints the suite").WithHint("write: peekq check --init > %s", tables[i])
	}
	runner := suite.Runner{Console: a.Console, Options: opts.verdict.connection.Options, Timeout: time.Duration(opts.timeout)}
	text, err := runner.Init(ctx, tables)
	if err == nil {
		_, err = output.NewWriter(ctx, a.Out.File).Write(text)
	}
	return err
}

// tenantsValue collects --tenant, which only check takes more than once.
type tenantsValue []string

func (v *tenantsValue) String() string { return strings.Join(*v, ",") }
func (v *tenantsValue) Type() string   { return "stringArray" }

func (v *tenantsValue) Set(tenant string) error {
	if !slices.Contains(*v, tenant) {
		*v = append(*v, tenant)
	}
	return nil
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
