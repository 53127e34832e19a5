package format

import (
	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/term"
)

// jsonEncoder writes one object per row, each on its own line or all in one array.
type jsonEncoder struct {
	immediate
	out     *Buffer
	opts    Options
	array   bool
	members []member
	started bool
	scratch []byte
}

type member struct {
	key      []byte // `"name":`, with the comma or brace before it
	t        result.TypeID
	verbatim bool // its cells are written as they are
}

func (e *jsonEncoder) Begin(columns []result.Column) error {
	e.members, e.started = make([]member, len(columns)), false
	for i, column := range columns {
		name := result.AppendString(nil, column.Name)
		if e.opts.Terminal {
			name = appendEscapedName(nil, name)
		}
		t := column.Type
		if e.opts.Exact {
			t = result.JSON // which is never rewritten
		}
		key := append(append(append(make([]byte, 0, shortBytes), "{,"[min(i, 1)]), name...), ':')
		e.members[i] = member{key, t, !e.opts.Terminal && !value.RewritesJSON(t)}
	}
	return nil
}

func (e *jsonEncoder) Row(row result.Row) error {
	dst := e.out.Bytes
	switch {
	case e.array && e.started:
		dst = append(dst, ",\n"...)
	case e.array:
		dst, e.started = append(dst, "[\n"...), true
	}
	if len(row) == 0 {
		dst = append(dst, '{')
	}
	for i, cell := range row {
		m := &e.members[i]
		switch dst = appendShort(dst, m.key); {
		case m.verbatim && len(cell) <= pieceBytes:
			dst = appendShort(dst, cell)
		case m.verbatim:
			dst = e.out.appendPieces(dst, cell, appendVerbatim)
		case e.opts.Terminal:
			e.scratch = value.AppendJSON(e.scratch[:0], cell, m.t)
			dst = e.out.appendPieces(dst, e.scratch, term.AppendEscaped)
		default:
			dst = value.AppendJSON(dst, cell, m.t)
		}
	}
	if e.array {
		return e.out.Put(append(dst, '}')) // the line stays open: only the next call knows whether a comma follows
	}
	return e.out.Put(append(dst, '}', '\n'))
}

func (e *jsonEncoder) End(bool) error {
	switch {
	case !e.array:
		return nil
	case e.started:
		return e.out.Put(append(e.out.Bytes, "\n]\n"...))
	default:
		return e.out.Put(append(e.out.Bytes, "[]\n"...))
	}
}
