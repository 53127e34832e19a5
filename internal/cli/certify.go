package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"peekq/internal/check/certify"
	"peekq/internal/check/report"
	"peekq/internal/fault"
	"peekq/internal/session"
)

type certifyOptions struct {
	verdict verdictFlags
	probes  certify.Options
}

func newCertifyCommand(a *app) *cobra.Command {
	var opts certifyOptions
	cmd := &cobra.Command{
		Use:   "certify",
		Short: "Test a v1 server against the rules of the specification",
		Long: `Probe a SQL Query Stream v1 server, and report on each rule of its admission and
its response: passed, failed, or skipped with the reason. A skip is not a pass.
The report ends with what was not tested. With both PEEKQ_TOKEN and PEEKQ_COOKIE
set, each is probed.

The probes are safe on production. They read none of your tables and write
nothing. A few have a wrong credential or tenant, which the server may log.

The exit code is 1 if a rule fails. If no valid request is admitted, the cause
decides: 4 for the credential, 6 for the network.`,
		Example: `  peekq certify --demo
  peekq certify --profile beta --foreign-tenant tenant-b --heavy --report beta.md
  peekq certify --format jsonl | jq 'select(.status != "pass")'`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return runCertify(cmd.Context(), a, &opts) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&opts.probes.ForeignTenant, "foreign-tenant", "", "also probe a real tenant, `NAME`, that the session must not reach")
	completeFlag(cmd, "foreign-tenant", cobra.NoFileCompletions)
	flags.BoolVar(&opts.probes.Heavy, "heavy", false, "also probe byteLimit and a stalled reader, which moves up to 112 MiB")
	flags.StringVar(&opts.verdict.markdownPath, "report", "", "also write the report to `FILE` as Markdown")
	opts.verdict.bind(a, cmd)
	return cmd
}

func runCertify(ctx context.Context, a *app, opts *certifyOptions) error {
	results, err := opts.verdict.run(ctx, a, "rule", func(results *report.Report) error {
		return opts.verdict.connection.withSession(a, func(s *session.Session) error {
			if results.Target = s.Target(); s.DSN != "" {
				return fault.New(fault.Usage, "certify probes a v1 service, and %s is a PostgreSQL database", s.Target()).
					WithHint("give the URL of the service in front of it, such as the one that `peekq serve` prints")
			}
			client, err := s.Client(ctx)
			if err != nil {
				return err
			}
			if opts.probes.Cookie, err = s.CookieClient(ctx); err != nil {
				return err
			}
			return certify.Run(ctx, client, opts.probes, results)
		})
	})
	if err != nil {
		return err
	}
	return cmp.Or(results.Failed(), results.NotRun())
}
