package diff

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/result"
	"peekq/internal/term"
	"peekq/internal/textfile"
)

// A snapshot is JSON lines: a header, the columns with their types, and the rows.
//
//	{"format":"peekq snapshot","version":1,"rows":2}
//	{"id":"int4","monthly":"numeric"}
//	{"id":1,"monthly":"0"}
//	{"id":2,"monthly":"4.90"}
//
// Values are as the server sent them, so they keep every digit and do not depend
// on how peekq spells its output. The count of rows shows a file that was cut
// between lines. Where the response hid a value (see hidden.go), the last columns
// spell it out, and "hidden" in the header counts those.
//
// Users keep these files for years: any change that an older reader would misread needs a new version.
const (
	snapshotFormat   = "peekq snapshot"
	snapshotVersion  = 1
	maxSnapshotBytes = 256 << 20
)

type snapshotHeader struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Rows    *int   `json:"rows"`
	Hidden  int    `json:"hidden,omitzero"`
}

// Snapshot is a stored result.
type Snapshot struct {
	table  result.Table
	hidden int // how many of the table's last columns are not the result's own
}

// Side returns the snapshot as a side of a comparison.
func (s *Snapshot) Side(name string) Side {
	return Side{Name: name, snapshot: s, read: func(_ context.Context, w result.Writer) error { return s.copy(w) }}
}

// copy gives the result to w.
func (s *Snapshot) copy(w result.Writer) error {
	return s.copyColumns(w, s.table.Columns[:len(s.table.Columns)-s.hidden])
}

// copyColumns gives some columns to w. One that the snapshot lacks is NULL.
func (s *Snapshot) copyColumns(w result.Writer, columns []result.Column) error {
	places := make([]int, len(columns))
	for i, column := range columns {
		places[i] = slices.Index(s.table.Columns, column)
	}
	if err := w.Begin(columns); err != nil {
		return err
	}
	row, null := make(result.Row, len(columns)), result.Cell("null")
	for _, stored := range s.table.All() {
		for i, place := range places {
			if row[i] = null; place >= 0 {
				row[i] = stored[place]
			}
		}
		if err := w.Row(row); err != nil {
			return err
		}
	}
	return nil
}

var errNewerSnapshot = errors.New("a newer peekq wrote it")

// ReadSnapshot reads the snapshot at path. Its error wraps fs.ErrNotExist if there is none.
func ReadSnapshot(path string) (*Snapshot, error) {
	text, err := textfile.ReadFile(path, maxSnapshotBytes)
	if err != nil {
		return nil, err
	}
	return parseSnapshot(path, text)
}

// looksLikeSnapshot is true of a damaged one too.
func looksLikeSnapshot(text []byte) bool {
	const headerBytes = 256 // leaves room for the marker of a merge conflict
	return bytes.Contains(text[:min(len(text), headerBytes)], []byte(strconv.Quote(snapshotFormat)))
}

func parseSnapshot(path string, text []byte) (*Snapshot, error) {
	var p snapshotParser
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if line = bytes.TrimSpace(line); len(line) == 0 {
			continue
		}
		switch err := p.line(line); {
		case errors.Is(err, errNewerSnapshot):
			return nil, fault.New(fault.Usage, "%s: %w", path, err).WithHint("upgrade peekq")
		case err != nil:
			return nil, damaged("%s:%d: %w", path, number, err)
		}
	}
	switch {
	case p.places == nil:
		return nil, damaged("%s: the snapshot ends before its columns", path)
	case p.table.Len() != *p.header.Rows:
		return nil, damaged("%s: the snapshot's first line counts %s, but it has %s",
			path, human.Count(int64(*p.header.Rows), "row"), human.Number(int64(p.table.Len())))
	case p.header.Hidden < 0 || p.header.Hidden > len(p.places)/2:
		return nil, damaged("%s: the snapshot's first line counts %d hidden columns, of %d in all", path, p.header.Hidden, len(p.places))
	}
	return &Snapshot{p.table, p.header.Hidden}, nil
}

func damaged(format string, args ...any) error {
	return fault.New(fault.Usage, format, args...).WithHint("restore it from version control, or write it again with `peekq check --update-snapshots`")
}

type snapshotParser struct {
	header  *snapshotHeader
	places  map[string]int // of each column, once they are read
	table   result.Table
	decoder jsontext.Decoder
	row     result.Row
}

func (p *snapshotParser) line(line []byte) error {
	switch {
	case bytes.HasPrefix(line, []byte("<<<<<<<")):
		return errors.New("the snapshot has an unresolved merge conflict")
	case p.header == nil:
		return p.readHeader(line)
	case p.places == nil:
		return p.readColumns(line)
	default:
		return p.readRow(line)
	}
}

func (p *snapshotParser) readHeader(line []byte) error {
	p.header = &snapshotHeader{}
	// The version is judged before err, since a later one may give the other members new shapes.
	switch err := json.Unmarshal(line, p.header); {
	case p.header.Format == snapshotFormat && p.header.Version > snapshotVersion:
		return fmt.Errorf("%w: the snapshot has version %d, and this peekq reads version %d", errNewerSnapshot, p.header.Version, snapshotVersion)
	case err != nil || p.header.Format != snapshotFormat || p.header.Version != snapshotVersion || p.header.Rows == nil:
		return fmt.Errorf(`want a snapshot's first line, such as {"format":%q,"version":%d,"rows":2}`, snapshotFormat, snapshotVersion)
	default:
		return nil
	}
}

func (p *snapshotParser) readColumns(line []byte) error {
	builtin := result.BuiltinTypes()
	p.places, p.table.Columns = map[string]int{}, []result.Column{}
	return p.members(line, func(name []byte, cell result.Cell) error {
		t, known := builtin[cell.String()]
		if id, err := strconv.ParseUint(strings.TrimPrefix(cell.String(), "type "), 10, 32); err == nil {
			t, known = result.TypeID(id), true // one from a later PostgreSQL, which has no name here
		} else if cell.String() == ownTypeName {
			t, known = firstOwnType, true
		}
		if _, twice := p.places[string(name)]; twice || !known || !cell.IsString() {
			return fmt.Errorf("want each column once with its type, got %.100q as %.100q", name, cell)
		}
		p.places[string(name)] = len(p.table.Columns)
		p.table.Columns = append(p.table.Columns, result.Column{Name: string(name), Type: t})
		return nil
	})
}

func (p *snapshotParser) readRow(line []byte) error {
	p.row = append(p.row[:0], make(result.Row, len(p.places))...)
	err := p.members(line, func(name []byte, cell result.Cell) error {
		i, known := p.places[string(name)]
		if !known || p.row[i] != nil {
			return fmt.Errorf("the row has an unknown or repeated column, %.100q", name)
		}
		p.row[i] = cell
		return nil
	})
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(p.row, func(cell result.Cell) bool { return cell == nil }); i >= 0 {
		return fmt.Errorf("the row lacks the column %.100q", p.table.Columns[i].Name)
	}
	return p.table.Row(p.row)
}

// members calls use with each member of the object that line holds. It compacts
// line in place, and the cells are part of it.
func (p *snapshotParser) members(line jsontext.Value, use func(name []byte, cell result.Cell) error) error {
	// A json column may repeat a name, and JavaScript may write half of a surrogate pair.
	lenient := json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if line.Kind() != '{' || line.Compact(lenient) != nil {
		return errors.New("want a whole JSON object on the line; the snapshot is cut or damaged")
	}
	p.decoder.Reset(bytes.NewBuffer(line), lenient)
	next := func() result.Cell {
		cell, _ := p.decoder.ReadValue() // Compact has checked it
		end := int(p.decoder.InputOffset())
		return result.Cell(line[end-len(cell) : end])
	}
	var scratch []byte
	for _, _ = p.decoder.ReadToken(); p.decoder.PeekKind() == '"'; {
		if err := use(next().Text(&scratch), next()); err != nil {
			return err
		}
	}
	return nil
}

// snapshot encodes the left side, in the order of its key or else of its values.
func (m *matcher) snapshot(hidden int) ([]byte, error) {
	order := make([]int32, m.first)
	for n := range order {
		order[n] = int32(n)
	}
	m.sort(order)
	text, _ := json.Marshal(snapshotHeader{snapshotFormat, snapshotVersion, new(len(order)), hidden}) // it has only numbers and our own text
	text = append(text, '\n')
	names := m.quotedNames()
	var line []byte
	add := func(appendValue func(dst []byte, i int) []byte) {
		// Escaped, since editors drop or change invisible characters, and reviewers cannot see them.
		line = appendObject(line[:0], names, appendValue)
		text = append(term.AppendEscaped(text, line), '\n')
	}
	add(func(dst []byte, i int) []byte { return result.AppendString(dst, typeName(m.columns[i].Type)) })
	for _, n := range order {
		row := m.get(n)
		add(func(dst []byte, i int) []byte { return append(dst, row[i]...) })
		// A checkout on Windows adds a byte to each line.
		if len(text)+len(order)+2 > maxSnapshotBytes {
			return nil, fault.New(fault.Usage, "the snapshot would be larger than the limit of %s", human.Bytes(maxSnapshotBytes)).
				WithHint("select fewer rows or columns")
		}
	}
	return text, nil
}
