package cli

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/result"
	"peekq/internal/sqlstream"
)

// preview is what query and decode share: one v1 stream printed, judged and summed up.
type preview struct {
	output         outputFlags
	allowTruncated bool
	lenient        bool
	summaryPath    string

	request sqlstream.Request // once sent; for a saved stream, the id in its hello
	reader  *sqlstream.Reader // once there is a stream
	unknown []string          // the members that --lenient let pass
	elapsed time.Duration     // zero for a saved stream
}

func (p *preview) bind(cmd *cobra.Command) {
	p.output.bind(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&p.allowTruncated, "allow-truncated", false, "exit 0 for a truncated result")
	flags.BoolVar(&p.lenient, "lenient", false, "ignore unknown members in records, naming them on stderr")
	flags.StringVar(&p.summaryPath, "summary", "", "write the outcome to `FILE` as one JSON object, whatever it is")
}

// readerOptions adds what --lenient needs.
func (p *preview) readerOptions(opts sqlstream.ReaderOptions) sqlstream.ReaderOptions {
	if p.lenient {
		const mostNamed = 20
		opts.OnUnknownMember = func(member string) {
			if len(p.unknown) < mostNamed && !slices.Contains(p.unknown, member) {
				p.unknown = append(p.unknown, member)
			}
		}
	}
	return opts
}

// copyRows reads a stream to its end. Its error is nil if the rows count.
func (p *preview) copyRows(reader *sqlstream.Reader, out result.Writer) error {
	p.reader = reader
	if err := result.Copy(out, reader); fault.Voids(err) {
		return err
	}
	return nil
}

// run calls show, which reads the stream, and then says how that went: on
// stderr, in the summary, and by the error it returns. Files are the others that the command uses.
func (p *preview) run(ctx context.Context, a *app, files map[string]string, show func() error) error {
	files["--output"], files["--summary"] = p.output.path, p.summaryPath
	for _, flag := range []string{"--save", "--summary"} {
		if files[flag] == "-" {
			return fault.New(fault.Usage, "%s: want a file, got -", flag).WithHint("standard output carries the rows")
		}
	}
	if err := checkDistinct(files); err != nil {
		return err
	}
	summary, err := createSummary(ctx, p.summaryPath)
	if err != nil {
		return err
	}
	defer summary.discard()

	err = show()
	if p.reader != nil && p.reader.Hello() != nil {
		p.request.ID = p.reader.Hello().RequestID
	}
	if p.unknown != nil && fault.KindOf(err) != fault.PipeClosed {
		a.note("ignored unknown members: %s", strings.Join(p.unknown, ", "))
	}
	if err == nil {
		err = p.conclude(a)
	} else {
		err = p.advise(err)
	}
	if err != nil {
		err = requestError{err, p.request}
	}
	if summaryErr := summary.write(a, p, err); summaryErr != nil {
		return errors.Join(summaryErr, err)
	}
	return err
}

// conclude follows a committed result with its footer, or with why it is not all.
func (p *preview) conclude(a *app) error {
	terminal := p.reader.Terminal()
	if a.stderr.Terminal {
		parts := []string{human.Count(terminal.Counts.RetainedRowCount, "row")}
		if terminal.Outcome == sqlstream.OutcomeTruncated {
			parts[0] += " (truncated)"
		}
		if p.elapsed > 0 {
			parts = append(parts, human.Elapsed(p.elapsed))
		}
		a.println("%s", strings.Join(append(parts, string(terminal.ServedBy)), " · "))
	}
	if terminal.Outcome == sqlstream.OutcomeComplete {
		return nil
	}

	counts := terminal.Counts
	err := fault.New(fault.Truncated, "truncated (%s): got %s of at least %s", *counts.TruncationReason,
		human.Count(counts.RetainedRowCount, "row"), human.Number(counts.RowCountLowerBound))
	if p.allowTruncated {
		a.note("%v", err)
		return nil
	}
	if *counts.TruncationReason == sqlstream.ByteLimit {
		return err.WithHint("the server sends at most %s: select fewer or shorter columns, or accept this with --allow-truncated",
			human.Count(p.reader.Hello().Limits.ByteLimit, "byte"))
	}
	return err.WithHint("raise the query's --limit, narrow the query, or accept this with --allow-truncated")
}

// advise adds the next step to the failures of a stream.
func (p *preview) advise(err error) error {
	advised := fault.Wrap(fault.KindOf(err), err)
	if broken, ok := errors.AsType[*sqlstream.ProtocolError](err); ok {
		switch {
		case broken.Rule == sqlstream.RuleIncomplete:
			return advised.WithHint("the stream was cut short, so no row counts: run the query again, or look in the server's log")
		case broken.Rule == sqlstream.RuleUnknownMember:
			return advised.WithHint("if the server is newer than peekq, --lenient ignores unknown members")
		case broken.Record == 1 && broken.Rule == sqlstream.RuleFrameLength:
			return advised.WithHint("this does not start as a v1 stream does; it may be an error page")
		default:
			return advised.WithHint("no row counts; for a bug report, keep the stream with `query --save` and list it with `decode --records`")
		}
	}
	if queryErr, ok := errors.AsType[*sqlstream.QueryError](err); ok {
		const queryCanceled = "57014" // PostgreSQL's code for a statement time-out
		switch {
		case queryErr.Retryable != nil && *queryErr.Retryable:
			return advised.WithHint("the same query may work if you run it again")
		case queryErr.Code == queryCanceled:
			return advised.WithHint("narrow the query, so that it ends sooner")
		default:
			return advised.WithHint("check the statement and its parameters")
		}
	}
	return err
}
