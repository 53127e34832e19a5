package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"peekq/internal/check/report"
	"peekq/internal/config"
	"peekq/internal/output"
	"peekq/internal/safefile"
	"peekq/internal/sqlstream"
	"peekq/internal/term"
)

// verdictFlags are what check and certify share: a v1 server, and a report on it.
type verdictFlags struct {
	connection connectionFlags
	format     report.Format
	color      term.ColorMode
	junitPath  string
}

func (f *verdictFlags) bind(a *app, cmd *cobra.Command) {
	f.format = report.Text
	enumFlag(cmd, &f.format, "format", []report.Format{report.Text, report.JSONL}, "`FORMAT` of the report: text or jsonl")
	cmd.Flags().StringVar(&f.junitPath, "junit", "", "also write the report to `FILE` as JUnit XML")
	bindColor(cmd, &f.color)
	f.connection.bind(a, cmd, config.SQLStream)
}

// run has fill add results to a report on things called noun. The JUnit file is
// written however early fill stops, so that an old one cannot stand for this run.
func (f *verdictFlags) run(ctx context.Context, a *app, noun string, fill func(*report.Report) error) (*report.Report, error) {
	err := checkDistinct(f.connection.withFiles(map[string]string{"--junit": f.junitPath}))
	if err != nil {
		return nil, err
	}
	var junit *safefile.File
	if f.junitPath != "" {
		if junit, err = safefile.Create(ctx, f.junitPath, safefile.Usual); err != nil {
			return nil, err
		}
		defer junit.Discard()
	}

	results := report.New(output.NewWriter(ctx, a.stdout.File), report.Options{
		Noun: noun, Format: f.format, Color: a.colorMode(f.color).On(a.stdout), Redact: a.redact,
	})
	if err = fill(results); err == nil {
		err = results.Finish()
	}
	if junit == nil {
		return results, err
	}
	junitErr := results.WriteJUnit(junit, err)
	if junitErr == nil {
		junitErr = junit.Commit()
	}
	return results, cmp.Or(err, junitErr)
}

// withClient calls use with a client for the server.
func (f *verdictFlags) withClient(ctx context.Context, a *app, use func(sqlstream.Client) error) error {
	http, conn, stop, err := f.connection.connect(ctx, a)
	if err != nil {
		return err
	}
	defer stop()
	return use(sqlstream.Client{HTTP: http, Scope: conn.Scope})
}
