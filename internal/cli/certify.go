package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"peekq/internal/check/certify"
	"peekq/internal/check/report"
	"peekq/internal/sqlstream"
)

func newCertifyCommand(a *app) *cobra.Command {
	var opts verdictFlags
	cmd := &cobra.Command{
		Use:   "certify",
		Short: "Test a v1 server against the rules of the specification",
		Long: `Probe a SQL Query Stream v1 server, and report on each rule of its admission and
its response: passed, failed, or skipped with the reason. A skip is not a pass.

The probes are safe on production. They name no table, write nothing, and run
one at a time. A few have no credential or a wrong one, which the server may log.

The exit code is 1 if a rule fails. If no valid request is admitted, the cause
decides: 4 for the credential, 6 for the network.`,
		Example: `  peekq certify --demo
  peekq certify --profile beta --junit certify.xml
  peekq certify --format jsonl | jq 'select(.status != "pass")'`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return runCertify(cmd.Context(), a, &opts) },
	}
	cmd.Flags().SortFlags = false
	opts.bind(a, cmd)
	return cmd
}

func runCertify(ctx context.Context, a *app, opts *verdictFlags) error {
	results, err := opts.run(ctx, a, "rule", func(results *report.Report) error {
		return opts.connection.withClient(ctx, a, func(client sqlstream.Client) error { return certify.Run(ctx, client, results.Add) })
	})
	if err != nil {
		return err
	}
	return cmp.Or(results.Failed(), results.NotRun())
}
