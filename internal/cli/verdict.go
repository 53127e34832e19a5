package cli

import (
	"cmp"
	"context"
	"io"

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

// run has fill add results to a report on things called noun. The files are
// written however early fill stops, so that an old one cannot stand for this run.
func (f *verdictFlags) run(ctx context.Context, a *app, noun string, fill func(*report.Report) error) (*report.Report, error) {
	err := safefile.CheckDistinct(f.connection.withFiles(map[string]string{"--junit": f.junitPath, "--report": f.markdownPath}))
	if err != nil {
		return nil, err
	}
	files := []struct {
		path  string
		write func(*report.Report, io.Writer, error) error
		*safefile.File
	}{{path: f.junitPath, write: (*report.Report).WriteJUnit}, {path: f.markdownPath, write: (*report.Report).WriteMarkdown}}
	for i, file := range files {
		if file.path != "" {
			if files[i].File, err = safefile.Create(ctx, file.path, safefile.Usual); err != nil {
				return nil, err
			}
			defer files[i].Discard()
		}
	}

	results := report.New(output.NewWriter(ctx, a.Out.File), report.Options{
		Command: f.command, Version: a.Version, Root: a.Getenv("GITHUB_WORKSPACE"),
		Noun: noun, Format: f.format, Color: a.ColorMode(f.color).On(a.Out), Redact: a.Redact,
	})
	stopped := fill(results)
	stopped = cmp.Or(stopped, results.Finish(stopped))
	for _, file := range files {
		if file.File != nil {
			failure := file.write(results, file.File, stopped)
			if failure == nil {
				failure = file.Commit()
			}
			err = cmp.Or(err, failure)
		}
	}
	if path := a.Getenv("GITHUB_STEP_SUMMARY"); path != "" && f.format == report.GitHub {
		err = cmp.Or(err, results.AppendSummary(path, stopped))
	}
	return results, cmp.Or(stopped, err)
}
