package sqlstream

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/rogpeppe/go-internal/txtar"

	"peekq/internal/dev/testkit"
	"peekq/internal/fault"
)

var answering = ReaderOptions{RequestID: testkit.RequestID, Limit: testkit.Limit}

type streamCase struct {
	name string
	body []byte
	want []string // the words after "want"
	rows []string
}

func loadCases(t testing.TB, name string) []streamCase {
	archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
	if err != nil || len(archive.Files) == 0 {
		t.Fatalf("no cases in %s: %v", name, err)
	}
	var cases []streamCase
	for _, file := range archive.Files {
		script, expected, ok := strings.Cut("\n"+string(file.Data), "\nwant ")
		if !ok {
			t.Fatalf("%s: no want line", file.Name)
		}
		lines := strings.Split(strings.TrimSuffix(expected, "\n"), "\n")
		cases = append(cases, streamCase{file.Name, testkit.Stream(script), strings.Fields(lines[0]), lines[1:]})
	}
	return cases
}

// readAll returns each row as its cells joined by " ; ".
func readAll(src io.Reader, opts ReaderOptions) (*Reader, []string) {
	r := NewReader(src, opts)
	rows := []string{}
	for r.Next() {
		var cells []string
		for _, cell := range r.Row() {
			cells = append(cells, string(cell))
		}
		rows = append(rows, strings.Join(cells, " ; "))
	}
	return r, rows
}

func brokenRule(t testing.TB, err error) *ProtocolError {
	t.Helper()
	broken, ok := errors.AsType[*ProtocolError](err)
	if !ok || fault.KindOf(err) != fault.Protocol {
		t.Fatalf("want a protocol error, got %v", err)
	}
	return broken
}

func TestLegalStreams(t *testing.T) {
	for _, c := range loadCases(t, "legal") {
		t.Run(c.name, func(t *testing.T) {
			if len(c.want) > 1 {
				n, _ := strconv.Atoi(c.want[1])
				c.rows = make([]string, n)
			}
			for _, opts := range []ReaderOptions{answering, {}} {
				r, rows := readAll(iotest.OneByteReader(bytes.NewReader(c.body)), opts)
				if r.Terminal() == nil {
					t.Fatal(r.Err())
				}
				_, failed := errors.AsType[*QueryError](r.Err())
				_, cut := errors.AsType[*Truncation](r.Err())
				if got := r.Terminal().Outcome; string(got) != c.want[0] || failed != (got == OutcomeError) ||
					cut != (got == OutcomeTruncated) || (r.Err() == nil) != (got == OutcomeComplete) {
					t.Errorf("want %s, got %s with the error %v", c.want[0], got, r.Err())
				}
				if !slices.Equal(rows, c.rows) {
					t.Errorf("want the rows %q, got %q", c.rows, rows)
				}
			}
		})
	}
}

func TestBrokenStreams(t *testing.T) {
	for _, c := range loadCases(t, "broken") {
		t.Run(c.name, func(t *testing.T) {
			r, _ := readAll(bytes.NewReader(c.body), answering)
			broken := brokenRule(t, r.Err())
			if got := fmt.Sprint(broken.Rule, " ", broken.Record); got != strings.Join(c.want, " ") {
				t.Fatalf("want %s, got %v", c.want, broken)
			}
			var offset int64
			for range broken.Record - 1 {
				offset += prefixBytes + int64(binary.BigEndian.Uint32(c.body[offset:]))
			}
			if broken.Offset != offset || r.Terminal() != nil || r.Next() {
				t.Errorf("want the offset %d, no terminal and no more rows; got %v, %v", offset, broken, r.Terminal())
			}

			// Leniency lifts one rule, and leaves every other.
			var named []string
			lenient := answering
			lenient.OnUnknownMember = func(member string) { named = append(named, member) }
			r, _ = readAll(bytes.NewReader(c.body), lenient)
			if broken.Rule != RuleUnknownMember {
				if got := brokenRule(t, r.Err()); got.Rule != broken.Rule {
					t.Errorf("lenient: want %v, got %v", broken, got)
				}
			} else if r.Terminal() == nil || len(named) != 1 {
				t.Errorf("lenient: want one member named, got %q and %v", named, r.Err())
			}
		})
	}
}

func TestEveryProperPrefixIsRejected(t *testing.T) {
	for _, c := range loadCases(t, "legal") {
		for n := range min(len(c.body), 1000) {
			r, _ := readAll(bytes.NewReader(c.body[:n]), answering)
			if broken := brokenRule(t, r.Err()); broken.Rule != RuleIncomplete {
				t.Fatalf("%s, cut at %d: %v", c.name, n, broken)
			}
		}
	}
}

func TestRowsDoNotCountBeforeTheEnd(t *testing.T) {
	r := NewReader(bytes.NewReader(testkit.Stream("hello\nschema a:23\nrow 1\ncomplete")), answering)
	if !r.Next() || r.Err() == nil || r.Terminal() != nil {
		t.Errorf("after one row, want an error and no terminal, got %v and %v", r.Err(), r.Terminal())
	}
}

func TestSavedStreamNeedsAUUID(t *testing.T) {
	r, _ := readAll(bytes.NewReader(testkit.Stream("hello | $ID => abc")), ReaderOptions{})
	if broken := brokenRule(t, r.Err()); broken.Rule != RuleRequestID {
		t.Error(broken)
	}
}

func TestBodyMustEndCleanly(t *testing.T) {
	body := testkit.Stream("hello\nschema\ncomplete")
	r, _ := readAll(io.MultiReader(bytes.NewReader(body), iotest.ErrReader(io.ErrUnexpectedEOF)), answering)
	if broken := brokenRule(t, r.Err()); broken.Rule != RuleIncomplete {
		t.Errorf("a broken connection after the terminal: %v", broken)
	}

	synctest.Test(t, func(t *testing.T) {
		stalled, writer := io.Pipe()
		defer writer.Close()
		r, _ := readAll(io.MultiReader(bytes.NewReader(body), stalled), answering)
		if broken := brokenRule(t, r.Err()); !strings.Contains(broken.Detail, "still open 5s") {
			t.Errorf("a stall after the terminal: %v", broken)
		}
	})
}

func TestSignalIsNoViolation(t *testing.T) {
	r, _ := readAll(iotest.ErrReader(fault.New(fault.Interrupted, "interrupted")), answering)
	if fault.KindOf(r.Err()) != fault.Interrupted {
		t.Error(r.Err())
	}
}

func TestNesting(t *testing.T) {
	for depth, legal := range map[int]bool{maxScanDepth + 1: true, 9998: true, 9999: false, 400_000: false} {
		cell := strings.Repeat("[", depth) + strings.Repeat("]", depth)
		r, _ := readAll(bytes.NewReader(testkit.Stream("hello\nschema a:114\nrow "+cell+"\ncomplete")), answering)
		if err := r.Err(); legal && err != nil || !legal && !strings.Contains(fmt.Sprint(err), "max depth") {
			t.Errorf("depth %d: %v", depth, err)
		}
	}
}

func TestMemoryDoesNotGrowWithRows(t *testing.T) {
	body := testkit.Stream("hello | $LIMIT => 100000\nschema a:23 b:114\n" + `rows 100000 1,{"k":["é\n"]}` + "\ncomplete")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	r := NewReader(bytes.NewReader(body), ReaderOptions{})
	for r.Next() {
		continue
	}
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; r.Err() != nil || allocated > 2*readBytes {
		t.Errorf("allocated %d bytes for a body of %d: %v", allocated, len(body), r.Err())
	}
}

// FuzzReader wants a clean verdict on any body, and the same one however it is chunked.
func FuzzReader(f *testing.F) {
	for _, c := range append(loadCases(f, "legal"), loadCases(f, "broken")...) {
		f.Add(c.body, false)
	}
	f.Fuzz(func(t *testing.T, body []byte, lenient bool) {
		var opts ReaderOptions
		if lenient {
			opts.OnUnknownMember = func(string) {}
		}
		whole, rows := readAll(bytes.NewReader(body), opts)
		if whole.Terminal() == nil {
			_ = brokenRule(t, whole.Err())
		} else if whole.Terminal().Counts.RetainedRowCount != int64(len(rows)) {
			t.Errorf("accepted %d rows under the counts %+v", len(rows), whole.Terminal().Counts)
		}
		chunked, chunkedRows := readAll(iotest.OneByteReader(bytes.NewReader(body)), opts)
		if (chunked.Terminal() == nil) != (whole.Terminal() == nil) || !slices.Equal(rows, chunkedRows) {
			t.Errorf("whole: %v; byte by byte: %v", whole.Err(), chunked.Err())
		}
	})
}

func BenchmarkReader(b *testing.B) {
	for name, script := range map[string]string{
		"narrow": "schema a:23 b:701\nrows 100000 123456,789.12",
		"mixed": "schema a:20 b:1184 c:701 d:25 e:16 f:3802\n" +
			`rows 100000 "1000123","2026-03-01T12:00:00.123Z",-12.345,"pump 7, north hall",true,{"unit":"kPa","rack":[12,3]}`,
	} {
		body := testkit.Stream("hello | $LIMIT => 100000\n" + script + "\ncomplete")
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(body)))
			for b.Loop() {
				r := NewReader(bytes.NewReader(body), ReaderOptions{})
				for r.Next() {
					continue
				}
				if r.Err() != nil {
					b.Fatal(r.Err())
				}
			}
		})
	}
}

func TestCapacity(t *testing.T) {
	list := func(n int, format string) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format, i)
		}
		return text.String()
	}
	for most, script := range map[int]func(n int) string{
		maxColumns: func(n int) string { return "hello\nschema " + list(n, "c%d:25 ") + "\ncomplete" },
		maxMembers: func(n int) string {
			return "hello\nschema\ncomplete | \"elapsedMs\":4.2, => " + list(n-1, `"t%d":0,`)
		},
	} {
		if r, _ := readAll(bytes.NewReader(testkit.Stream(script(most))), answering); r.Err() != nil {
			t.Errorf("at %d: %v", most, r.Err())
		}
		r, _ := readAll(bytes.NewReader(testkit.Stream(script(most+1))), answering)
		if broken := brokenRule(t, r.Err()); broken.Rule != RuleCapacity {
			t.Errorf("past %d: %v", most, broken)
		}
	}
}
