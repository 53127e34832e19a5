package session

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/output"
	"peekq/internal/result"
	"peekq/internal/sqlstream"
	"peekq/internal/term"
)

// Preview shows a v1 stream to the user: its rows, and then how it ended.
type Preview struct {
	*Console
	Output         output.Options
	AllowTruncated bool
	Lenient        bool   // ignore unknown members, and name them
	SavePath       string // for the raw stream

	request sqlstream.Request // once sent; for a saved stream, the id in its hello
	reader  *sqlstream.Reader // once there is a stream
	unknown []string          // the members that Lenient let pass
	elapsed time.Duration     // zero for a saved stream
	target  string            // empty for a saved stream
}

// Query sends request and shows its result.
func (p *Preview) Query(ctx context.Context, s *Session, request sqlstream.Request) error {
	// A request that cannot be sent should not cost the user a token command's prompt.
	request, p.target = s.complete(request), s.Target()
	if _, err := request.Body(); err != nil {
		return err
	}
	_, err := s.Client(ctx) // before the spinner, since it may prompt
	if err != nil {
		return err
	}
	var saved *Recording
	if p.SavePath != "" {
		if saved, err = Record(ctx, p.SavePath); err != nil {
			return err
		}
		defer saved.Discard()
	}

	p.Output.Chatty = s.opts.Verbose
	return p.conclude(p.Print(ctx, p.Output, func(ctx context.Context, out *output.Output) error {
		p.request = request
		defer func(start time.Time) { p.elapsed = time.Since(start) }(time.Now())
		through := out.Pace
		if saved != nil {
			through = func(body io.Reader) io.Reader { return out.Pace(io.TeeReader(body, saved)) }
		}
		rows, err := s.query(ctx, request, p.tolerate(sqlstream.ReaderOptions{Through: through}))
		if err != nil {
			return err
		}
		defer rows.Close()
		p.reader = rows.Reader
		if err = result.Copy(out, rows); saved == nil {
			return err
		}
		return cmp.Or(saved.Commit(), err)
	}))
}

// Decode shows the result in a saved stream.
func (p *Preview) Decode(ctx context.Context, stream term.Stream) error {
	return p.conclude(p.Print(ctx, p.Output, func(ctx context.Context, out *output.Output) error {
		p.reader = sqlstream.NewReader(stream.Reader(ctx), p.tolerate(sqlstream.ReaderOptions{Through: out.Pace}))
		return result.Copy(out, p.reader)
	}))
}

// Records prints each record of a saved stream. It holds nothing back, since the
// records before a fault are what its user is after.
func (p *Preview) Records(ctx context.Context, stream term.Stream) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	term.WatchPipe(ctx, p.Out.File, abort)
	out := bufio.NewWriterSize(output.NewWriter(ctx, p.Out.File), 128<<10)
	var escaped []byte
	printRecord := func(record []byte) error {
		if p.Out.Terminal {
			escaped = term.AppendEscaped(escaped[:0], record)
			record = escaped
		}
		_, _ = out.Write(record) // out keeps its first error
		return out.WriteByte('\n')
	}
	p.reader = sqlstream.NewReader(stream.Reader(ctx), p.tolerate(sqlstream.ReaderOptions{OnRecord: printRecord, BeforeRead: out.Flush}))
	err := result.Copy(result.Discard, p.reader)
	return p.conclude(cmp.Or(out.Flush(), err))
}

// tolerate adds what Lenient needs to opts.
func (p *Preview) tolerate(opts sqlstream.ReaderOptions) sqlstream.ReaderOptions {
	if p.Lenient {
		const mostNamed = 20
		opts.OnUnknownMember = func(member string) {
			if len(p.unknown) < mostNamed && !slices.Contains(p.unknown, member) {
				p.unknown = append(p.unknown, member)
			}
		}
	}
	return opts
}

// conclude follows the rows with their footer, and returns the result's error with its next step.
func (p *Preview) conclude(err error) error {
	if p.reader != nil && p.reader.Hello() != nil {
		p.request.ID = p.reader.Hello().RequestID
	}
	if p.unknown != nil && fault.KindOf(err) != fault.PipeClosed {
		p.Note("ignored unknown members: %s", strings.Join(p.unknown, ", "))
	}
	if !fault.Voids(err) && p.Err.Terminal {
		p.Println("%s", p.footer())
	}
	switch cut, truncated := errors.AsType[*sqlstream.Truncation](err); {
	case !truncated:
	case p.AllowTruncated:
		p.Note("%v", err)
		return nil
	case *cut.TruncationReason == sqlstream.ByteLimit:
		err = fault.Wrap(fault.Truncated, err).WithHint(
			"the server sends at most %s: select fewer or shorter columns, or accept this with --allow-truncated", human.Count(cut.ByteLimit, "byte"))
	default:
		err = fault.Wrap(fault.Truncated, err).WithHint("raise the query's --limit, narrow the query, or accept this with --allow-truncated")
	}
	return explain(err, p.request)
}

func (p *Preview) footer() string {
	terminal := p.reader.Terminal()
	parts := []string{human.Count(terminal.Counts.RetainedRowCount, "row")}
	if terminal.Outcome == sqlstream.OutcomeTruncated {
		parts[0] += " (truncated)"
	}
	if p.elapsed > 0 {
		parts = append(parts, human.Elapsed(p.elapsed))
	}
	if parts = append(parts, string(terminal.ServedBy)); p.target != "" {
		parts = append(parts, p.target)
	}
	return strings.Join(parts, " · ")
}
