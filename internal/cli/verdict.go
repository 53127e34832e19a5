package cli

import (
	"context"

	"github.com/spf13/cobra"

	"peekq/internal/check/report"
	"peekq/internal/config"
	"peekq/internal/output"
	"peekq/internal/safefile"
	"peekq/internal/term"
)

// verdictFlags are what check and certify share: a v1 server, and a report on it.
type verdictFlags struct {
	command      string
	connection   connectionFlags
	format       report.Format
	color        term.ColorMode
	junitPath    string
	markdownPath string // only certify has a flag for it
}

func (f *verdictFlags) bind(a *app, cmd *cobra.Command) {
	f.command, f.format = "peekq "+cmd.Name(), report.Text
	enumFlag(cmd, &f.format, "format", report.Formats, "`FORMAT` of the report: text, jsonl, or github for GitHub Actions")
	cmd.Flags().StringVar(&f.junitPath, "junit", "", "also write the report to `FILE` as JUnit XML")
	bindColor(cmd, &f.color)
	f.connection.bind(a, cmd, config.SQLStream)
}

// run has fill add results to a report on things called noun.
func (f *verdictFlags) run(ctx context.Context, a *app, noun string, fill func(*report.Report) error) (*report.Report, error) {
	err := safefile.CheckDistinct(f.connection.withFiles(map[string]string{"--junit": f.junitPath, "--report": f.markdownPath}))
	if err != nil {
		return nil, err
	}
	results := report.New(output.NewWriter(ctx, a.Out.File), report.Options{
		Command: f.command, Version: a.Version, Root: a.Getenv("GITHUB_WORKSPACE"),
		Noun: noun, Format: f.format, Color: a.ColorMode(f.color).On(a.Out), Redact: a.Redact,
	})
	return results, results.Run(ctx, report.Files{JUnit: f.junitPath, Markdown: f.markdownPath, Summary: a.Getenv("GITHUB_STEP_SUMMARY")}, fill)
}
