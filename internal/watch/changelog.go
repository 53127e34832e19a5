package watch

import (
	"io"
	"strconv"

	"peekq/internal/gaq/view"
	"peekq/internal/result"
)

// ChangeLog writes views' changes as JSON lines: upserts and removes, and then a
// commit. It starts on an epoch only when the view has all of it, and the commit
// goes last, so output that is cut off never ends with one.
type ChangeLog struct {
	w   io.Writer
	buf []byte
}

// NewChangeLog returns a ChangeLog that holds nothing back from w between calls.
// Of the writes that one call makes, only the last ends with a line break.
func NewChangeLog(w io.Writer) *ChangeLog { return &ChangeLog{w: w} }

// Epoch writes what the last Apply did to v.
func (l *ChangeLog) Epoch(query string, v *view.View) error {
	const block = 64 << 10
	head := strconv.AppendInt(append(lineStart(query), `,"epoch":`...), v.Epoch, 10)
	levels, measures := memberNames(v.Levels), memberNames(v.Measures)
	for c := range v.Changes() {
		l.buf = append(l.buf, head...)
		if c.After == nil {
			l.buf = appendObject(append(l.buf, `,"op":"remove","key":`...), levels, c.Key)
		} else {
			l.buf = appendObject(append(l.buf, `,"op":"upsert","key":`...), levels, c.Key)
			l.buf = appendObject(append(l.buf, `,"values":`...), measures, c.After)
		}
		// A block ends inside a line: if no more can be written, even a reader that ignores commits fails.
		if len(l.buf) >= block {
			if err := l.flush(); err != nil {
				return err
			}
		}
		l.buf = append(l.buf, "}\n"...)
	}
	l.buf = append(append(l.buf, head...), `,"op":"commit","rows":`...)
	l.buf = append(strconv.AppendInt(l.buf, int64(v.Len()), 10), "}\n"...)
	return l.flush()
}

// Stale writes that a query's view may be behind until its next commit.
func (l *ChangeLog) Stale(query string, reason error) error {
	l.buf = append(lineStart(query), `,"op":"stale","reason":`...)
	l.buf = append(result.AppendString(l.buf, reason.Error()), "}\n"...)
	return l.flush()
}

func (l *ChangeLog) flush() error {
	_, err := l.w.Write(l.buf)
	l.buf = l.buf[:0]
	return err
}

func lineStart(query string) []byte { return result.AppendString([]byte(`{"query":`), query) }

func memberNames(columns []result.Column) [][]byte {
	members := make([][]byte, len(columns))
	for i, column := range columns {
		members[i] = append(result.AppendString(nil, column.Name), ':')
	}
	return members
}

// appendObject leaves out the members that have no cell.
func appendObject(dst []byte, members [][]byte, cells result.Row) []byte {
	dst = append(dst, '{')
	start := len(dst)
	for i, cell := range cells {
		if len(cell) == 0 {
			continue
		}
		if len(dst) > start {
			dst = append(dst, ',')
		}
		dst = append(append(dst, members[i]...), cell...)
	}
	return append(dst, '}')
}
