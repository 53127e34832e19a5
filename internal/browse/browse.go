// Package browse shows results on a full screen, to scroll, search, filter and
// sort. Start at New for rows that are still arriving, or Show for a kept result.
package browse

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"sync"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"peekq/internal/fault"
	"peekq/internal/output"
	"peekq/internal/output/format"
	"peekq/internal/result"
	"peekq/internal/term"
)

// state is what is known about a result's rows.
type state int

const (
	provisional state = iota
	complete
	truncated
	void
)

// received is a result as far as it has come. A copy is a snapshot.
type received struct {
	table result.Table
	state state
}

// Browser is the output.Viewer of --browse.
type Browser struct {
	stdin term.Stream
	done  chan error

	mu       sync.Mutex
	results  []received
	finished bool
	failure  string // why the last result is void, or why no more came
}

// New returns a browser that reads keys from stdin, or from the process's
// terminal if stdin is something else, such as the pipe that holds the SQL.
func New(stdin term.Stream) *Browser { return &Browser{stdin: stdin, done: make(chan error, 1)} }

// Show browses a result that has ended with outcome, until the user leaves.
func Show(stdin, screen term.Stream, style format.Options, table *result.Table, outcome error) error {
	if err := output.CheckScreen(screen); err != nil {
		return err
	}
	b := New(stdin)
	b.results = []received{{table: *table}}
	if fault.Voids(outcome) {
		b.Finish("the query failed")
	} else {
		b.End(outcome != nil)
		b.Finish("")
	}
	b.Start(screen, style, func(error) {})
	return b.Wait()
}

// Begin starts another result.
func (b *Browser) Begin(columns []result.Column) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.results = append(b.results, received{table: result.Table{Columns: slices.Clone(columns)}})
	return nil
}

// Row adds a copy of row.
func (b *Browser) Row(row result.Row) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.results[len(b.results)-1].table.Row(row)
}

// End says that the rows since Begin are valid.
func (b *Browser) End(isTruncated bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	last := &b.results[len(b.results)-1]
	last.state = complete
	if isTruncated {
		last.state = truncated
	}
}

// Finish says that nothing more will come. A failure voids the result that has not ended.
func (b *Browser) Finish(failure string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.finished, b.failure = true, failure
	if last := len(b.results) - 1; last >= 0 && b.results[last].state == provisional {
		b.results[last].state = void
	}
}

func (b *Browser) snapshot() (results []received, finished bool, failure string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.results), b.finished, b.failure
}

// Start takes over the screen, after at least one Begin. Leaving early is like
// leaving a pager: left gets the error of a closed pipe.
func (b *Browser) Start(screen term.Stream, style format.Options, left context.CancelCauseFunc) {
	go func() {
		m := newModel(b, style)
		m.width, m.height = screen.Size()
		err := b.run(m, screen)
		if err == nil && m.interrupted {
			left(fault.New(fault.Interrupted, "interrupted"))
		}
		left(cmp.Or(err, term.PipeClosed()))
		b.done <- err
	}()
}

// Wait returns once the user has left, with nil, or a signal has closed the browser.
func (b *Browser) Wait() error { return <-b.done }

func (b *Browser) run(m *model, screen term.Stream) error {
	keys := b.stdin.File
	if !b.stdin.Terminal {
		in, out, err := tea.OpenTTY()
		if err != nil {
			return fault.New(fault.Usage, "the browser has no terminal to read keys from: %w", cmp.Or(errors.Unwrap(err), err))
		}
		defer func(files ...*os.File) {
			for _, f := range files {
				_ = f.Close() // both may be the same file
			}
		}(in, out)
		keys = in
	}
	// The query's context will not do: the rows stay on show after its time-out.
	ctx, release := term.SignalContext()
	defer release()
	defer m.stopJob()
	_, err := tea.NewProgram(m, tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithInput(keys), tea.WithOutput(screen.File),
		tea.WithFPS(120),
		tea.WithColorProfile(colorprofile.ANSI), // all that is used; to detect more may run tmux
	).Run()
	if err != nil {
		return cmp.Or[error](context.Cause(ctx), fault.New(fault.Output, "the browser failed: %w", err))
	}
	return nil
}
