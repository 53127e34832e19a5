package session

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/output"
	"peekq/internal/result"
	"peekq/internal/sqlstream"
	"peekq/internal/term"
)

// Preview shows v1 streams to the user: the rows of each, and then how it ended.
type Preview struct {
	*Console
	Output         output.Options
	AllowTruncated bool
	Lenient        bool          // ignore unknown members, and name them
	SavePath       string        // for the raw stream
	Keep           result.Writer // if set, it gets the rows too
	InShell        bool          // hints name backslash commands in place of flags

	TypeNames map[result.TypeID]string // of types that are not built in, where they are known

	statement Statement         // the latest that was sent; for a saved stream, only the id in its hello
	reader    *sqlstream.Reader // of its response, once there is one
	elapsed   time.Duration     // zero for a saved stream
	target    string            // empty for a saved stream
	unknown   []string          // the members that Lenient let pass
}

// Query sends the statements in turn, up to the first that fails, and shows their
// results. An output that holds rows back gets them all or none.
func (p *Preview) Query(ctx context.Context, s *Session, statements ...Statement) error {
	// Whatever can be refused here is, before a token command prompts or any statement runs.
	p.target, p.statement, p.reader = s.Target(), Statement{}, nil
	for _, statement := range statements {
		if _, err := s.complete(statement.Request).Body(); err != nil {
			return statement.locate(err)
		}
	}
	_, err := s.Client(ctx) // before the spinner starts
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

	opts := p.Output
	opts.Chatty, opts.MayCut = s.opts.Verbose, MayCut(p.AllowTruncated, statements[0].Limit > 0)
	var (
		endings []func() // the footers that wait for the output to make room
		cut     int64    // results before the last that were truncated
	)
	err = p.Print(ctx, opts, func(ctx context.Context, out *output.Output) error {
		for i, statement := range statements {
			outcome := p.send(ctx, s, statement, out, out.Pace, saved)
			if i == len(statements)-1 {
				return outcome
			}
			if err := out.End(outcome); err != nil {
				return err
			}
			if outcome != nil {
				cut++
			}
			if endings = append(endings, p.ending(outcome)); out.ShowsEachResult() {
				callAll(endings)
				endings = nil
			}
		}
		return nil
	})
	if !fault.Voids(err) {
		callAll(endings)
	}
	if err = p.conclude(err); err == nil && cut > 0 && !p.AllowTruncated {
		return fault.New(fault.Truncated, "%s of %d had more rows", human.Count(cut, "result"), len(statements)).WithHint("%s", p.moreRows())
	}
	return err
}

func callAll(functions []func()) {
	for _, f := range functions {
		f()
	}
}

// MayCut returns the rule for output.Options.MayCut. A file takes a truncated result only if the
// user allowed that, or the row limit that cut it is one that they gave for this very result.
func MayCut(allowed, ownLimit bool) func(truncation error) bool {
	return func(truncation error) bool {
		cut, ok := errors.AsType[*sqlstream.Truncation](truncation)
		return allowed || ownLimit && ok && *cut.TruncationReason == sqlstream.RowLimit
	}
}

// Read is Query for a caller that shows the rows itself. A truncation is always its error.
func (p *Preview) Read(ctx context.Context, s *Session, statement Statement, w result.Writer) error {
	p.target = s.Target()
	return p.explain(p.send(ctx, s, statement, w, func(body io.Reader) io.Reader { return body }, nil))
}

// send gives one statement's rows to w. Pace wraps the body, and saved, if there is one, gets a copy of it.
func (p *Preview) send(ctx context.Context, s *Session, statement Statement, w result.Writer, pace func(io.Reader) io.Reader, saved *Recording) error {
	defer func(start time.Time) { p.elapsed = time.Since(start) }(time.Now())
	statement.Request, statement.inProcess = s.complete(statement.Request), s.isInProcess()
	p.statement, p.reader = statement, nil
	through := pace
	if saved != nil {
		through = func(body io.Reader) io.Reader { return pace(io.TeeReader(body, saved)) }
	}
	rows, err := s.query(ctx, statement.Request, p.tolerate(sqlstream.ReaderOptions{Through: through}))
	if err != nil {
		return err
	}
	defer rows.Close()
	if p.reader = rows.Reader; p.Keep != nil {
		w = result.Tee(w, p.Keep)
	}
	if s.database != nil {
		w = namingTypes{w, s.database.TypeName}
	} else if p.TypeNames != nil {
		w = namingTypes{w, func(id result.TypeID) string { return p.TypeNames[id] }}
	}
	if err = result.Copy(w, rows); saved == nil {
		return err
	}
	return cmp.Or(saved.Commit(), err)
}

// namingTypes is a Writer that fills in each column's OwnType.
type namingTypes struct {
	result.Writer
	name func(result.TypeID) string
}

func (n namingTypes) Begin(columns []result.Column) error {
	columns = slices.Clone(columns)
	for i := range columns {
		columns[i].OwnType = n.name(columns[i].Type)
	}
	return n.Writer.Begin(columns)
}

// Decode shows the result in a saved stream.
func (p *Preview) Decode(ctx context.Context, stream term.Stream) error {
	p.Output.MayCut = MayCut(p.AllowTruncated, false)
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
