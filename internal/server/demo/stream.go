package demo

import (
	"bytes"
	"cmp"
	"sync"
	"time"

	"github.com/ncruces/go-sqlite3"

	"peekq/internal/result"
	"peekq/internal/server"
)

// The sample ends at whichever comes first.
const (
	sampleBytes = 4 << 20
	sampleTime  = 250 * time.Millisecond // from the first row
	valueBytes  = 32                     // what a value takes besides its text
)

// stream runs stmt into dst. The caller looks at stmt.Err.
func stream(stmt *sqlite3.Stmt, expected []result.TypeID, limit int64, dst result.Writer) error {
	out := &typer{dst: dst, expected: expected, seen: make([]kind, stmt.ColumnCount())}
	defer out.stop()
	declared := make([]result.TypeID, stmt.ColumnCount())
	for i := range declared {
		if declared[i] = declaredType(stmt.ColumnDeclType(i)); expected[i] == result.JSONB {
			declared[i] = result.JSONB
		}
		out.columns = append(out.columns, result.Column{Name: stmt.ColumnName(i), Type: declared[i]})
	}

	row := make([]cell, len(declared))
	for count := int64(0); stmt.Step(); count++ {
		if count == limit {
			// This row is only counted, so its values must not sway the types.
			if err := out.finish(); err != nil {
				return err
			}
			return dst.Row(nil)
		}
		size := 0
		for i := range row {
			row[i] = readCell(stmt, i, declared[i], row[i].text)
			if size += len(row[i].text); size > server.MaxFrameBytes {
				return cmp.Or(out.finish(), server.ErrRowTooLarge)
			}
		}
		if err := out.add(row, size); err != nil {
			return err
		}
	}
	return out.finish()
}

// typer gives columns their types. SQLite has types for values only, while v1
// names them before the first row, so typer holds back a sample of rows to judge by.
type typer struct {
	mu       sync.Mutex // shared with the timer
	dst      result.Writer
	columns  []result.Column
	expected []result.TypeID
	seen     []kind
	sample   [][]cell
	size     int
	timer    *time.Timer
	decided  bool
	cells    server.Cells
	err      error
}

func (t *typer) add(row []cell, size int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.decided {
		t.send(row)
		return t.err
	}
	if t.timer == nil {
		t.timer = time.AfterFunc(sampleTime, func() { _ = t.finish() }) // the next call reports the error
	}
	kept := make([]cell, len(row))
	for i, v := range row {
		kept[i] = cell{v.kind, bytes.Clone(v.text)}
		t.seen[i] |= v.kind
	}
	t.sample = append(t.sample, kept)
	if t.size += size + len(row)*valueBytes; t.size > sampleBytes {
		t.decide()
	}
	return t.err
}

// finish ends the sample, if it is still open.
func (t *typer) finish() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.decided {
		t.decide()
	}
	return t.err
}

// stop keeps a late timer away from the dst.
func (t *typer) stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.decided = true
	if t.timer != nil {
		t.timer.Stop()
	}
}

func (t *typer) decide() {
	for i := range t.columns {
		t.columns[i].Type = chooseType(t.columns[i].Type, t.expected[i], t.seen[i])
	}
	t.decided, t.err = true, t.dst.Begin(t.columns)
	for _, row := range t.sample {
		t.send(row)
	}
	t.sample = nil
}

func (t *typer) send(row []cell) {
	for i, column := range t.columns {
		if t.err != nil {
			return
		}
		if row[i].kind&^holds(column.Type) != 0 {
			t.err = server.Failure(codeTypeMismatch, "the values of column %q change their type after the first rows; give it one, as in CAST(… AS BIGINT) or CAST(… AS TEXT)", column.Name)
			return
		}
		t.cells.Buffer = row[i].appendJSON(t.cells.Buffer, column.Type)
		t.err = t.cells.EndCell()
	}
	if t.err == nil {
		t.err = t.dst.Row(t.cells.EndRow())
	}
}
