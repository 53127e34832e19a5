package report

import (
	"cmp"
	"context"
	"io"

	"peekq/internal/safefile"
)

// Files names the files that a run's report also goes to. Any may be empty.
type Files struct {
	JUnit    string
	Markdown string
	Summary  string // of a step in GitHub Actions, which is appended to
}

// Run has fill add the results, and finishes the report. The files are written
// however early fill stops, so that an old one cannot stand for this run.
func (r *Report) Run(ctx context.Context, to Files, fill func(*Report) error) (err error) {
	files := []struct {
		path  string
		write func(out io.Writer, stopped error) error
		*safefile.File
	}{{path: to.JUnit, write: r.WriteJUnit}, {path: to.Markdown, write: r.WriteMarkdown}}
	for i, file := range files {
		if file.path != "" {
			if files[i].File, err = safefile.Create(ctx, file.path, safefile.Usual); err != nil {
				return err
			}
			defer files[i].Discard()
		}
	}

	stopped := fill(r)
	stopped = cmp.Or(stopped, r.Finish(stopped))
	for _, file := range files {
		if file.File != nil {
			failure := file.write(file.File, stopped)
			if failure == nil {
				failure = file.Commit()
			}
			err = cmp.Or(err, failure)
		}
	}
	if to.Summary != "" && r.opts.Format == GitHub {
		err = cmp.Or(err, r.AppendSummary(to.Summary, stopped))
	}
	return cmp.Or(stopped, err)
}
