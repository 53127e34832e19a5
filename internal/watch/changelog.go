package watch

import (
	"io"
	"strconv"

	"peekq/internal/gaq"
	"peekq/internal/result"
	"peekq/internal/result/value"
)

// blockSize is how much of the change log is written at a time, while updates keep coming.
const blockSize = 64 << 10

// changeLog is the display that writes JSON lines: an epoch's upserts and removes,
// its alerts, and then a commit. It starts on an epoch only when the view has all
// of it, and the commit goes last, so output that is cut off never ends with one.
type changeLog struct {
	out       logFile
	exact     bool // every value as the stream has it
	committed bool // out has had an epoch
	names     map[*watched]*memberNames
	buf, head []byte
}

// logFile is the part of output.Log that a changeLog uses.
type logFile interface {
	io.WriteCloser
	Commit() error
}

// memberNames are a query's names as JSON, spelled once.
type memberNames struct {
	query            []byte
	levels, measures [][]byte
}

func (r *run) newChangeLog(out logFile) *changeLog {
	l := &changeLog{out: out, exact: r.Output.Style.Exact, names: map[*watched]*memberNames{}}
	for _, q := range r.queries {
		l.names[q] = &memberNames{query: result.AppendString([]byte(`{"query":`), q.Name), measures: spellNames(q.view.Measures)}
	}
	return l
}

func spellNames(columns []result.Column) [][]byte {
	names := make([][]byte, len(columns))
	for i, column := range columns {
		names[i] = append(result.AppendString(nil, column.Name), ':')
	}
	return names
}

func (l *changeLog) update(q *watched, u *gaq.Update) error {
	names := l.names[q]
	wasEmpty := q.view.Len() == 0
	if err := q.apply(u); err != nil {
		return err
	}
	if wasEmpty { // only then can the levels have changed
		names.levels = spellNames(q.view.Levels)
	}
	l.head = strconv.AppendInt(append(append(l.head[:0], names.query...), `,"epoch":`...), q.view.Epoch, 10)
	if err := l.addChanges(q, names); err != nil {
		return err
	}
	if err := l.addAlerts(q, names); err != nil {
		return err
	}
	l.startLine("commit")
	l.buf = append(strconv.AppendInt(append(l.buf, `,"rows":`...), int64(q.view.Len()), 10), "}\n"...)
	if l.committed {
		return nil
	}
	if err := l.Flush(); err != nil {
		return err
	}
	l.committed = true
	return l.out.Commit()
}

func (l *changeLog) addChanges(q *watched, names *memberNames) error {
	for c := range q.view.Changes() {
		if c.After == nil {
			l.startLine("remove")
			l.addObject(`,"key":`, names.levels, q.view.Levels, c.Key)
		} else {
			l.startLine("upsert")
			l.addObject(`,"key":`, names.levels, q.view.Levels, c.Key)
			l.addObject(`,"values":`, names.measures, q.view.Measures, c.After)
		}
		if err := l.endLine(); err != nil {
			return err
		}
	}
	return nil
}

func (l *changeLog) addAlerts(q *watched, names *memberNames) error {
	for _, alert := range q.Alerts {
		for c := range q.view.Changes() {
			switch crossed, breached := alert.crossing(c); {
			case !crossed:
				continue
			case breached:
				l.startLine("breach")
			default:
				l.startLine("clear")
			}
			l.buf = result.AppendString(append(l.buf, `,"alert":`...), alert.text)
			l.addObject(`,"key":`, names.levels, q.view.Levels, c.Key)
			l.addObject(`,"values":`, names.measures, q.view.Measures, c.After)
			if err := l.endLine(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *changeLog) startLine(op string) {
	l.buf = append(append(append(append(l.buf, l.head...), `,"op":"`...), op...), '"')
}

// addObject leaves out the members that have no cell.
func (l *changeLog) addObject(lead string, names [][]byte, columns []result.Column, cells result.Row) {
	dst := append(append(l.buf, lead...), '{')
	start := len(dst)
	for i, cell := range cells {
		if len(cell) == 0 {
			continue
		}
		if len(dst) > start {
			dst = append(dst, ',')
		}
		if dst = append(dst, names[i]...); l.exact {
			dst = append(dst, cell...)
		} else {
			dst = value.AppendJSON(dst, cell, columns[i].Type)
		}
	}
	l.buf = append(dst, '}')
}

// endLine writes a full block just before the line's closing brace. Output that is
// cut off there is not valid JSON, so even a reader that ignores commits fails.
func (l *changeLog) endLine() error {
	if len(l.buf) >= blockSize {
		if err := l.Flush(); err != nil {
			return err
		}
	}
	l.buf = append(l.buf, "}\n"...)
	return nil
}

func (l *changeLog) markStale(q *watched) error {
	l.buf = append(append(l.buf, l.names[q].query...), `,"op":"stale","reason":`...)
	l.buf = append(result.AppendString(l.buf, q.stale.Error()), "}\n"...)
	return nil
}

func (l *changeLog) Flush() error {
	if len(l.buf) == 0 {
		return nil
	}
	_, err := l.out.Write(l.buf)
	l.buf = l.buf[:0]
	return err
}

func (l *changeLog) Close() error { return l.out.Close() }
