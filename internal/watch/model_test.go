package watch

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/go-json-experiment/json"
	gocmp "github.com/google/go-cmp/cmp"

	"peekq/internal/fault"
	"peekq/internal/gaq"
	"peekq/internal/gaq/gaqwrite"
	"peekq/internal/gaq/view"
	"peekq/internal/result"
)

func fields(t arrow.DataType, names ...string) (list []arrow.Field) {
	for _, name := range names {
		list = append(list, gaqwrite.Field(name, t))
	}
	return list
}

func texts(names ...string) []arrow.Field  { return fields(arrow.BinaryTypes.String, names...) }
func floats(names ...string) []arrow.Field { return fields(arrow.PrimitiveTypes.Float64, names...) }

func encode(t testing.TB, messages ...gaqwrite.Message) *bytes.Buffer {
	t.Helper()
	var stream bytes.Buffer
	for _, m := range messages {
		m.QueryID = cmp.Or(m.QueryID, "q1")
		if err := m.Write(&stream); err != nil {
			t.Fatal(err)
		}
	}
	return &stream
}

// model is the guide's rules in the plainest form: cells by measure, by key.
type model map[[2]any]map[string]any

func (m model) apply(message gaqwrite.Message) {
	for i, measure := range message.Measures {
		if !message.Delta {
			for _, cells := range m {
				delete(cells, measure.Name)
			}
		}
		for _, row := range message.Rows {
			key := [2]any(row[:2])
			if m[key] == nil {
				m[key] = map[string]any{}
			}
			switch cell := row[2+i]; cell {
			case gaqwrite.Unchanged:
			case gaqwrite.Removed:
				delete(m[key], measure.Name)
			default:
				m[key][measure.Name] = cell
			}
		}
	}
	maps.DeleteFunc(m, func(_ [2]any, cells map[string]any) bool { return len(cells) == 0 })
}

func randomMessage(r *rand.Rand, epoch int64, delta bool, measures []string) gaqwrite.Message {
	members := []any{nil, "", "null", "a", "a\x00", "b\"", "東京"}
	cells := []any{nil, 0.0, -2.5, 10.0, 9.0, 9.00000001, 1e300}
	if delta {
		cells = append(cells, gaqwrite.Unchanged, gaqwrite.Unchanged, gaqwrite.Removed, gaqwrite.Removed, gaqwrite.Removed)
	}
	m := gaqwrite.Message{Epoch: epoch, Delta: delta, Levels: texts("x", "y"), Measures: floats(measures...), BatchSize: r.IntN(8)}
	for range r.IntN(4) * r.IntN(15) {
		row := []any{members[r.IntN(len(members))], members[r.IntN(len(members))]}
		for range measures {
			row = append(row, cells[r.IntN(len(cells))])
		}
		m.Rows = append(m.Rows, row)
	}
	return m
}

func TestViewAgreesWithModel(t *testing.T) {
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		measures := []string{"A", "B", "C"}
		w, log := newWatch(gaq.Query{Measures: slices.Clone(measures)})
		var history []gaqwrite.Message
		var epochs [][]gaqwrite.Message
		for epoch := range int64(25) {
			r.Shuffle(len(measures), func(i, j int) { measures[i], measures[j] = measures[j], measures[i] })
			split := 1 + r.IntN(len(measures))
			messages := []gaqwrite.Message{randomMessage(r, epoch, epoch > 0 && r.IntN(4) > 0, measures[:split])}
			if split < len(measures) && r.IntN(2) == 0 {
				messages = append(messages, randomMessage(r, epoch, !messages[0].Delta, measures[split:]))
				messages[0].Half, messages[1].Half = true, true
			}
			history, epochs = append(history, messages...), append(epochs, messages)
		}

		want, mirror := model{}, model{}
		if seed%2 == 0 {
			log.views[0].SortBy("B")
		}
		log.after = func(v *view.View) error {
			for _, m := range epochs[v.Epoch] {
				want.apply(m)
			}
			mirror.follow(t, log.out.String())
			log.out.Reset()
			if !maps.EqualFunc(want, mirror, maps.Equal) {
				t.Fatalf("seed %d, epoch %d: %s", seed, v.Epoch, gocmp.Diff(want, mirror))
			}
			order := want.sorted(seed%2 == 0)
			n := r.IntN(len(order) + 1)
			if all, top := keysOf(t, v, v.Sorted()), keysOf(t, v, v.Top(n)); !slices.Equal(order, all) || !slices.Equal(order[:n], top) {
				t.Fatalf("seed %d, epoch %d: order: %s%s", seed, v.Epoch, gocmp.Diff(order, all), gocmp.Diff(order[:n], top))
			}
			return nil
		}
		if err := w.Replay(t.Context(), encode(t, history...)); err != nil || log.views[0].Epoch != 24 {
			t.Fatalf("seed %d: ended at epoch %d: %v", seed, log.views[0].Epoch, err)
		}
	}
}

// follow does what a reader of the change log does, and fails on a line that changes nothing.
func (m model) follow(t *testing.T, log string) {
	seen := map[[2]any]bool{}
	for text := range strings.Lines(log) {
		var line struct {
			Op     string         `json:"op"`
			Key    map[string]any `json:"key"`
			Values map[string]any `json:"values"`
			Rows   int            `json:"rows"`
		}
		if err := json.Unmarshal([]byte(text), &line); err != nil {
			t.Fatal(err)
		}
		key := [2]any{line.Key["x"], line.Key["y"]}
		switch {
		case line.Op == "commit" && line.Rows == len(m):
		case line.Op == "remove" && m[key] != nil && !seen[key]:
			delete(m, key)
		case line.Op == "upsert" && !maps.Equal(m[key], line.Values) && !seen[key]:
			m[key] = line.Values
		default:
			t.Fatalf("with %d rows, a wrong or needless line: %s", len(m), text)
		}
		seen[key] = true
	}
}

func nullLast[T cmp.Ordered](a, b any, direction int) int {
	switch {
	case a == b:
		return 0
	case a == nil:
		return 1
	case b == nil:
		return -1
	default:
		return direction * cmp.Compare(a.(T), b.(T))
	}
}

func (m model) sorted(byB bool) [][2]any {
	return slices.SortedFunc(maps.Keys(m), func(a, b [2]any) int {
		if c := nullLast[float64](m[a]["B"], m[b]["B"], -1); byB && c != 0 {
			return c
		}
		return cmp.Or(nullLast[string](a[0], b[0], 1), nullLast[string](a[1], b[1], 1))
	})
}

func keysOf(t *testing.T, v *view.View, ids []view.RowID) [][2]any {
	keys, row := make([][2]any, len(ids)), make(result.Row, len(v.Columns()))
	for i, id := range ids {
		v.Row(id, row)
		if err := json.Unmarshal(fmt.Appendf(nil, "[%s,%s]", []byte(row[0]), []byte(row[1])), &keys[i]); err != nil {
			t.Fatal(err)
		}
	}
	return keys
}

func TestBrokenRules(t *testing.T) {
	full := gaqwrite.Message{Epoch: 1, Levels: texts("x"), Measures: floats("A"), Rows: [][]any{{"k", 1.0}}}
	with := func(change func(*gaqwrite.Message)) gaqwrite.Message {
		m := full
		m.Rows = [][]any{{"k", 666.0}}
		change(&m)
		return m
	}
	set := func(key, value string) gaqwrite.Message {
		return with(func(m *gaqwrite.Message) { m.Metadata = map[string]string{key: value} })
	}
	half := set("tablesInUpdate", "2")
	for text, messages := range map[string][]gaqwrite.Message{
		"want epoch 1 or a later one, got the delta": {full, with(func(m *gaqwrite.Message) { m.Delta, m.Epoch = true, 0 })},
		"the recording ends inside an epoch":         {full, half},
		"got the full refresh of epoch 1":            {half, half},
		"got the delta of epoch 2":                   {half, with(func(m *gaqwrite.Message) { m.Delta, m.Half, m.Epoch = true, true, 2 })},
		"got the delta of epoch 1":                   {half, with(func(m *gaqwrite.Message) { m.Delta = true })},
		`want 1 or 2 for tablesInUpdate, got "3"`:    {set("tablesInUpdate", "3")},
		`for fullRefresh, got "yes"`:                 {set("fullRefresh", "yes")},
		`want an integer for epochId, got "x"`:       {set("epochId", "x")},
		"want a struct of value and is_removed":      {full, set("fullRefresh", "false")},
		"want the levels [x], got [y]":               {full, with(func(m *gaqwrite.Message) { m.Levels = texts("y") })},
		"one of the measures [A], got [x, a]":        {with(func(m *gaqwrite.Message) { m.Measures = floats("a") })},
		`"B", which the query does not name`:         {half, with(func(m *gaqwrite.Message) { m.Delta, m.Half, m.Measures = true, true, floats("B") })},
		"damaged Arrow message: a string is not U":   {with(func(m *gaqwrite.Message) { m.Rows[0][0] = "\xff" })},
	} {
		out, err := replay(encode(t, messages...), "A")
		if wantError(t, err, fault.Protocol, text); strings.Contains(out, "666") {
			t.Errorf("%s: the refused epoch came out: %s", text, out)
		}
	}
	if _, err := replay(encode(t, set("version", "1.7")), "A"); err != nil {
		t.Errorf("a new minor version: %v", err)
	}
}

func TestKeysOfEveryShape(t *testing.T) {
	for want, m := range map[string]gaqwrite.Message{
		`"key":{},`:                        {Rows: [][]any{{1.0}}},
		`"key":{"Name":"a","Name_2":"b"},`: {Levels: texts("Name", "Name"), Rows: [][]any{{"a", "b", 1.0}}},
	} {
		m.Measures = floats("A")
		if out, err := replay(encode(t, m), "A"); err != nil || !strings.Contains(out, want) {
			t.Errorf("got %s, %v; want %s", out, err, want)
		}
	}
}

func TestMemoryIsFlatWhileKeysComeAndGo(t *testing.T) {
	const rows, epochs = 1000, 40
	var recording bytes.Buffer // made beforehand, or the writer's own memory would hide a leak
	for epoch := range epochs {
		m := gaqwrite.Message{Epoch: int64(epoch), Delta: epoch > 0, Levels: texts("x"), Measures: floats("A")}
		for i := epoch * rows; i < (epoch+1)*rows; i++ {
			if m.Rows = append(m.Rows, []any{strconv.Itoa(i), 1.0}); m.Delta {
				m.Rows = append(m.Rows, []any{strconv.Itoa(i - rows), gaqwrite.Removed})
			}
		}
		recording.Write(encode(t, m).Bytes())
	}
	w, log := newWatch(gaq.Query{Measures: []string{"A"}})
	var heap []int64
	log.after = func(v *view.View) error {
		log.out.Reset()
		if v.Top(10); v.Epoch == 10 || v.Epoch == epochs-1 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			heap = append(heap, int64(stats.HeapAlloc))
		}
		return nil
	}
	if err := w.Replay(t.Context(), &recording); err != nil {
		t.Fatal(err)
	}
	if heap[1]-heap[0] > 200<<10 { // under 7 bytes for each key that has come and gone
		t.Errorf("the heap grew from %d to %d bytes", heap[0], heap[1])
	}
}

func TestDeltaBeforeAnyFullRefresh(t *testing.T) {
	message := func(epoch int64, delta bool, measures []string, rows ...[]any) gaqwrite.Message {
		return gaqwrite.Message{Epoch: epoch, Delta: delta, Levels: texts("x"), Measures: floats(measures...), Rows: rows}
	}
	a, b, both := []string{"A"}, []string{"B"}, []string{"A", "B"}
	whole := message(9, false, both, []any{"k", 1.0, 2.0})
	for name, c := range map[string]struct {
		messages []gaqwrite.Message
		warnings int
	}{
		"without rows":             {[]gaqwrite.Message{message(1, true, a), whole}, 0},
		"with rows":                {[]gaqwrite.Message{message(1, true, a, []any{"d", 5.0}), message(2, true, b, []any{"d", 5.0}), whole}, 1},
		"and a refresh of another": {[]gaqwrite.Message{message(1, true, a, []any{"d", 5.0}), message(2, false, b, []any{"d", 5.0}), whole}, 1},
	} {
		w, log := newWatch(gaq.Query{Name: "q1", Measures: both})
		err := w.Replay(t.Context(), encode(t, c.messages...))
		const want = `{"query":"q1","epoch":9,"op":"upsert","key":{"x":"k"},"values":{"A":1,"B":2}}
{"query":"q1","epoch":9,"op":"commit","rows":1}
`
		if err != nil || log.out.String() != want || len(log.warnings) != c.warnings {
			t.Errorf("%s: %v, the warnings %q and\n%s", name, err, log.warnings, &log.out)
		}
	}
}
