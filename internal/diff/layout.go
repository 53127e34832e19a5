package diff

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/result"
	"peekq/internal/result/value"
)

// firstOwnType is the lowest id of a type that a database has made for itself.
const firstOwnType = 10000

// ownTypeName stands for every type that is not built in.
const ownTypeName = "user-defined"

func typeName(t result.TypeID) string {
	if !t.IsBuiltin() {
		return ownTypeName
	}
	return t.String()
}

// column is one that both sides have.
type column struct {
	result.Column        // with the type by which its values compare
	at            [2]int // its index in each side's result
	types         [2]result.TypeID
	tolerant      bool
	binary        bool // see chooseForms
}

// retyped cannot tell one enum from another, since a stream has only their ids.
func (c column) retyped() bool {
	return c.types[left] != c.types[right] && (c.types[left].IsBuiltin() || c.types[right].IsBuiltin())
}

// columnChange is a column that one side lacks, or that has another type there.
type columnChange struct {
	name  string
	types [2]string // empty where it is missing
}

// layout says which columns are compared, and how. A row in its order has the key first.
type layout struct {
	columns   []column
	keys      int
	widths    [2]int // of each side's result
	changes   []columnChange
	tolerance value.Number
}

// CheckTolerance says what is wrong with text as Options.Tolerance.
func CheckTolerance(text string) error {
	if n, ok := value.ParseNumber([]byte(text)); !ok || n.IsInf() || n.Compare(value.Number{}) < 0 {
		return fault.New(fault.Usage, "want a tolerance of 0 or more, such as 0.001, got %q", text)
	}
	return nil
}

// Check finds the mistakes that show before any column is known.
func (o Options) Check() error {
	for i, name := range o.Key {
		if slices.Contains(o.Ignore, name) {
			return fault.New(fault.Usage, "the column %q is both a key and ignored", name)
		}
		if slices.Contains(o.Key[:i], name) {
			return fault.New(fault.Usage, "the key names the column %q twice", name)
		}
	}
	return CheckTolerance(cmp.Or(o.Tolerance, "0"))
}

func newLayout(sides [2][]result.Column, opts Options) (*layout, error) {
	l := &layout{widths: [2]int{len(sides[left]), len(sides[right])}}
	l.tolerance, _ = value.ParseNumber([]byte(opts.Tolerance)) // checked, or empty

	var names []string // of both sides, the left's first
	places := map[string][2]int{}
	for side, columns := range sides {
		for i, c := range columns {
			at, seen := places[c.Name]
			if !seen {
				names, at = append(names, c.Name), [2]int{-1, -1}
			}
			at[side] = i
			places[c.Name] = at
		}
	}
	for _, name := range slices.Concat(opts.Key, opts.Ignore) {
		if _, known := places[name]; !known {
			return nil, unknownColumn(name, names)
		}
	}

	// A key that one side lacks is a difference like any other, and the rows are then a multiset.
	key := opts.Key
	if slices.ContainsFunc(key, func(name string) bool { return min(places[name][left], places[name][right]) < 0 }) {
		key = nil
	}
	l.keys = len(key)
	others := slices.DeleteFunc(names, func(name string) bool { return slices.Contains(key, name) || slices.Contains(opts.Ignore, name) })
	for _, name := range slices.Concat(key, others) {
		l.add(name, places[name], sides)
	}
	return l, nil
}

func unknownColumn(name string, names []string) error {
	hint := human.Suggest(name, names)
	if strings.Contains(name, ",") {
		hint = "name each column on its own, not in a list with commas"
	}
	return fault.New(fault.Usage, "the result has no column %q", name).WithHint("%s", hint)
}

func (l *layout) add(name string, at [2]int, sides [2][]result.Column) {
	c, change := column{at: at}, columnChange{name: name}
	for side, i := range at {
		if i >= 0 {
			c.types[side] = sides[side][i].Type
			change.types[side] = typeName(c.types[side])
		}
	}
	missing := min(at[left], at[right]) < 0
	if missing || c.retyped() {
		l.changes = append(l.changes, change)
	}
	if missing {
		return
	}
	c.Name, c.Type = name, c.types[left]
	if value.ClassOf(c.types[left]) != value.ClassOf(c.types[right]) {
		c.Type = result.Text // by spelling, so that a retyped column is not also a change in every row
	}
	if len(l.columns) >= l.keys && value.ClassOf(c.Type) == value.Numeric {
		one, _ := value.ParseNumber([]byte("1"))
		tooFine := isInteger(c.types[left]) && isInteger(c.types[right]) && l.tolerance.Compare(one) < 0
		c.tolerant = !tooFine && l.tolerance.Compare(value.Number{}) > 0
	}
	l.columns = append(l.columns, c)
}

// positions returns the index of each compared column in a side's result, or nil if they are its first, in order.
func (l *layout) positions(side int) []int {
	at, inOrder := make([]int, len(l.columns)), true
	for i, c := range l.columns {
		at[i], inOrder = c.at[side], inOrder && c.at[side] == i
	}
	if inOrder {
		return nil
	}
	return at
}

// equal reports whether two cells of column i count as the same.
func (l *layout) equal(i int, a, b result.Cell) bool {
	c := &l.columns[i]
	if !c.tolerant || bytes.Equal(a, b) {
		return value.Equal(a, b, c.Type)
	}
	m, isNumber := value.ParseNumber(bytes.Trim(a, `"`))
	n, isNumberToo := value.ParseNumber(bytes.Trim(b, `"`))
	if isNumber && isNumberToo {
		return m.Within(n, l.tolerance)
	}
	return value.Equal(a, b, c.Type)
}

func (l *layout) equalRows(a, b result.Row) bool {
	for i := range a {
		if !l.equal(i, a[i], b[i]) {
			return false
		}
	}
	return true
}

// appendKey appends bytes that sort as row[from:to] does, and are the same only for equal values.
func (l *layout) appendKey(dst []byte, row result.Row, from, to int) []byte {
	for i := from; i < to; i++ {
		dst = value.AppendKey(dst, row[i], l.columns[i].Type)
	}
	return dst
}

// rows reads the first rows of one side's table in the layout's order.
type rows struct {
	table *result.Table
	width int   // the number of compared columns
	at    []int // their positions
	count int
	cut   bool // there are more, so a row that is not here may still exist

	raw, row result.Row
}

// get returns row i, which is valid until the next call.
func (r *rows) get(i int32) result.Row {
	if r.raw = r.table.At(int(i), r.raw); r.at == nil {
		return r.raw[:r.width]
	}
	r.row = r.row[:0]
	for _, at := range r.at {
		r.row = append(r.row, r.raw[at])
	}
	return r.row
}
