package watch

import (
	"cmp"
	"context"
	"io"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/gaq"
	"peekq/internal/session"
	"peekq/internal/term"
)

// Follow watches the queries on client's server. Unless savePath is empty, it keeps the raw stream there.
func (w *Watch) Follow(ctx context.Context, client *gaq.Client, savePath string) error {
	return w.show(ctx, server(client, savePath))
}

func server(client *gaq.Client, savePath string) source {
	return func(ctx context.Context, r *run) error {
		s := &r.subscriber
		if err := client.Resolve(ctx, s.Queries); err != nil {
			return err
		}
		if savePath == "" {
			return s.Follow(ctx, client)
		}
		recording, err := session.Record(r.writing, savePath)
		if err != nil {
			return err
		}
		defer recording.Discard()
		s.Save = recording
		if err = s.Follow(ctx, client); recording.Size == 0 {
			return err // an older recording is worth more
		}
		return cmp.Or(recording.Commit(), err)
	}
}

// Replay watches the queries in a recording.
func (w *Watch) Replay(ctx context.Context, recording term.Stream) error {
	return w.show(ctx, func(ctx context.Context, r *run) error { return r.subscriber.Replay(ctx, recording.Reader(ctx)) })
}

// FindQueries reads a recording through for its queries, and then rewinds it.
// They take their sort from given, and a single one also its cube's name.
func (w *Watch) FindQueries(ctx context.Context, recording io.ReadSeeker, given Query) error {
	start, err := recording.Seek(0, io.SeekCurrent)
	if err != nil {
		return fault.New(fault.Usage, "a recording from a pipe needs its measures named").WithHint("pass --measure or -f, or replay a file")
	}
	queries, guessed, err := gaq.QueriesIn(ctx, recording)
	if err != nil {
		return err
	}
	for _, found := range queries {
		q := Query{Query: found, Sort: given.Sort}
		if len(queries) == 1 {
			q.Name = cmp.Or(given.Cube, q.Name)
		}
		if err := q.Check(); err != nil {
			return err
		}
		if guessed {
			w.Note("taking the measures of %s to be %s; --measure overrides this", q.Name, strings.Join(q.Measures, ", "))
		}
		w.Queries = append(w.Queries, q)
	}
	_, err = recording.Seek(start, io.SeekStart)
	return err
}
