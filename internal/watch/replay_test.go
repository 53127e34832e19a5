package watch

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"peekq/internal/fault"
	"peekq/internal/gaq"
	"peekq/internal/gaq/view"
)

const fixtures = "../../testdata/gaq"

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(fixtures, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// testLog is a run whose change log is kept in memory.
type testLog struct {
	*run
	out      memoryLog
	views    []*view.View
	warnings []string
	after    func(*view.View) error // each update
}

type memoryLog struct{ strings.Builder }

func (*memoryLog) Commit() error { return nil }
func (*memoryLog) Close() error  { return nil }

func newWatch(queries ...gaq.Query) (*gaq.Subscriber, *testLog) {
	var w Watch
	w.Output.Style.Exact = true
	for _, q := range queries {
		w.Queries = append(w.Queries, Query{Query: q})
	}
	return startLog(&w)
}

func startLog(w *Watch) (*gaq.Subscriber, *testLog) {
	l := &testLog{after: func(*view.View) error { return nil }}
	l.run = w.newRun(func(err error) { l.warnings = append(l.warnings, err.Error()) })
	l.display, l.subscriber.Listener = l.newChangeLog(&l.out), l
	for _, q := range l.queries {
		l.views = append(l.views, q.view)
	}
	return &l.subscriber, l
}

func (l *testLog) Update(query int, u *gaq.Update) error {
	if err := errors.Join(l.run.Update(query, u), l.Flush()); err != nil {
		return err
	}
	return l.after(l.views[query])
}

func replay(recording io.Reader, measures ...string) (string, error) {
	w, log := newWatch(gaq.Query{Name: "q1", Measures: measures})
	err := w.Replay(context.Background(), recording)
	return log.out.String(), err
}

func wantError(t *testing.T, err error, kind fault.Kind, text string) {
	t.Helper()
	if err == nil || fault.KindOf(err) != kind || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v (kind %d), want kind %d with %q", err, fault.KindOf(err), kind, text)
	}
}

func TestStreamsFromPyarrow(t *testing.T) {
	for name, golden := range map[string]string{
		"history": "history", "history-lz4": "history", "history-zstd": "history",
		"types": "types", "keys": "keys", "old-server": "old-server", "failure": "failure",
	} {
		t.Run(name, func(t *testing.T) {
			recording := fixture(t, name+".arrows")
			queries, guessed, err := gaq.QueriesIn(t.Context(), bytes.NewReader(recording))
			if err != nil || guessed != (name == "old-server") {
				t.Fatalf("guessed %v, error %v", guessed, err)
			}
			w, log := newWatch(queries...)
			w.KeepGoing = true
			if err := w.Replay(t.Context(), iotest.OneByteReader(bytes.NewReader(recording))); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(string(fixture(t, golden+".jsonl")), log.out.String()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestFailureEndsTheWatch(t *testing.T) {
	out, err := replay(bytes.NewReader(fixture(t, "failure.arrows")), "Amount", "Count")
	wantError(t, err, fault.Failed, "QueryExecutionException: Query timeout exceeded; caused by TimeoutException: after 30 s")
	if strings.Contains(out, "666") {
		t.Errorf("half an epoch came out:\n%s", out)
	}
}

func FuzzReplay(f *testing.F) {
	for _, name := range []string{"history", "history-lz4", "history-zstd", "types", "keys", "failure"} {
		f.Add(fixture(f, name+".arrows"))
	}
	f.Fuzz(func(t *testing.T, recording []byte) {
		queries, _, err := gaq.QueriesIn(t.Context(), bytes.NewReader(recording))
		if err != nil {
			queries = []gaq.Query{{Measures: []string{"Amount"}}}
		}
		w, log := newWatch(queries...)
		w.KeepGoing = true
		log.after = func(v *view.View) error {
			if diff := cmp.Diff(v.Sorted(), append([]view.RowID{}, v.Top(v.Len())...)); diff != "" {
				t.Fatal(diff)
			}
			return nil
		}
		err = w.Replay(t.Context(), bytes.NewReader(recording))
		if kind := fault.KindOf(err); err != nil && kind != fault.Protocol && kind != fault.Usage {
			t.Fatalf("kind %d: %v", kind, err)
		}
		for line := range strings.Lines(log.out.String()) {
			if !jsontext.Value(line).IsValid() {
				t.Fatalf("not JSON: %s", line)
			}
		}
	})
}
