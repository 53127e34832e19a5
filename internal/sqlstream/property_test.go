package sqlstream

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"peekq/internal/dev/property"
	"peekq/internal/dev/testkit"
	"peekq/internal/result"
)

// drawValue returns a JSON value, with whitespace from space between its tokens.
func drawValue(t *rapid.T, depth int, space func() string) string {
	text := func() string {
		quoted, _ := json.Marshal(rapid.String().Draw(t, "text"))
		return string(quoted)
	}
	kind := rapid.IntRange(0, 2+2*min(depth, 1)).Draw(t, "kind")
	switch kind {
	case 0:
		return rapid.SampledFrom([]string{"null", "true", "false", `"\ud800"`, `"\/\b\f"`}).Draw(t, "literal")
	case 1:
		return rapid.StringMatching(`-?(0|[1-9][0-9]{0,20})(\.[0-9]{1,5})?([eE][+-]?[0-9]{1,3})?`).Draw(t, "number")
	case 2:
		return text()
	}
	parts := make([]string, rapid.IntRange(0, 3).Draw(t, "length"))
	for i := range parts {
		if parts[i] = space() + drawValue(t, depth-1, space) + space(); kind == 4 {
			parts[i] = space() + text() + space() + ":" + parts[i]
		}
	}
	return "[{"[kind-3:][:1] + space() + strings.Join(parts, ",") + "]}"[kind-3:][:1]
}

type chunkedReader struct {
	rest  []byte
	sizes []int
	reads int
}

func (r *chunkedReader) Read(p []byte) (int, error) {
	r.reads++
	n := copy(p[:min(len(p), r.sizes[r.reads%len(r.sizes)])], r.rest)
	if r.rest = r.rest[n:]; len(r.rest) == 0 {
		return n, io.EOF
	}
	return n, nil
}

func TestReadUndoesWrite(t *testing.T) {
	property.Check(t, 400, func(t *rapid.T) {
		hello := Hello{RequestID: testkit.RequestID, ServedBy: Primary, Limits: Limits{
			RowLimit:         rapid.Int64Range(1, 30).Draw(t, "rowLimit"),
			ByteLimit:        rapid.Int64Range(1800, 5000).Draw(t, "byteLimit"),
			MaxFrameBytes:    rapid.Int64Range(520, 1000).Draw(t, "maxFrameBytes"),
			WorkerBatchBytes: 1,
		}}
		columns := []result.Column{}
		for i := range rapid.IntRange(0, 4).Draw(t, "width") {
			name := fmt.Sprint(i, rapid.StringN(0, 5, -1).Draw(t, "name"))
			columns = append(columns, result.Column{Name: name, Type: result.TypeID(rapid.Uint32().Draw(t, "type"))})
		}
		var body bytes.Buffer
		w := NewWriter(&body, hello)
		if err := errors.Join(w.Hello(), w.Begin(columns)); err != nil {
			t.Fatal(err)
		}

		wantRows, wantOutcome := []string{}, OutcomeComplete
		var failure *QueryError
		for range rapid.IntRange(0, 30).Draw(t, "rows") {
			row, cells := result.Row{}, []string{}
			for range columns {
				cells = append(cells, drawValue(t, 2, func() string { return "" }))
				row = append(row, result.Cell(cells[len(cells)-1]))
			}
			if err := w.Row(row); errors.Is(err, ErrTruncated) {
				wantOutcome = OutcomeTruncated
				break
			} else if errors.As(err, &failure) {
				break
			}
			wantRows = append(wantRows, strings.Join(cells, " ; "))
		}
		if rapid.IntRange(0, 3).Draw(t, "fails") == 3 { // with a message that may not fit
			failure = &QueryError{Code: "XX000", Message: strings.Repeat("é\x01", rapid.IntRange(0, 3000).Draw(t, "message")), Position: 3}
		}
		if failure != nil {
			wantOutcome = OutcomeError
		}
		if err := w.Terminal(failure, Timing{"elapsedMs": 1.5}); err != nil {
			t.Fatal(err)
		}

		sizes := rapid.SliceOfN(rapid.IntRange(1, 700), 1, 5).Draw(t, "chunks")
		r, rows := readAll(&chunkedReader{rest: body.Bytes(), sizes: sizes}, ReaderOptions{})
		if r.Terminal() == nil {
			t.Fatal(r.Err())
		}
		gotColumns := r.Columns()
		if *r.Hello() != hello || !slices.Equal(gotColumns, columns) || !slices.Equal(rows, wantRows) || r.Terminal().Outcome != wantOutcome {
			t.Fatalf("wrote %v, %q, %s; read %v, %q, %s", columns, wantRows, wantOutcome, gotColumns, rows, r.Terminal().Outcome)
		}
		cut := rapid.IntRange(0, body.Len()-1).Draw(t, "cut")
		if r, _ := readAll(bytes.NewReader(body.Bytes()[:cut]), ReaderOptions{}); r.Terminal() != nil || r.Err() == nil {
			t.Fatalf("accepted the first %d of %d bytes", cut, body.Len())
		}
	})
}

// referenceRow is the plainest reading of the rules for a stream's first row, on encoding/json.
func referenceRow(payload []byte, width int) (row string, ok bool) {
	var members map[string]json.RawMessage
	if !utf8.Valid(payload) || json.Unmarshal(payload, &members) != nil || len(members) != 4 {
		return "", false
	}
	dec, count := json.NewDecoder(bytes.NewReader(payload)), 0
	for _, _ = dec.Token(); dec.More(); count++ {
		_, _ = dec.Token()
		_ = dec.Decode(new(json.RawMessage))
	}
	var (
		v, seq *float64
		kind   string
		values []json.RawMessage
	)
	err := errors.Join(json.Unmarshal(members["v"], &v), json.Unmarshal(members["seq"], &seq),
		json.Unmarshal(members["type"], &kind), json.Unmarshal(members["values"], &values))
	if count != 4 || err != nil || v == nil || *v != 1 || seq == nil || *seq != 0 || kind != "row" || values == nil || len(values) != width {
		return "", false
	}
	var cells []string
	for _, value := range values {
		var compact bytes.Buffer
		_ = json.Compact(&compact, value)
		cells = append(cells, compact.String())
	}
	return strings.Join(cells, " ; "), true
}

var twoColumns = testkit.Stream("hello\nschema a:114 b:114")

func agreeOnRow(t interface{ Fatalf(string, ...any) }, payload []byte) {
	want, legal := referenceRow(payload, 2)
	r, rows := readAll(bytes.NewReader(slices.Concat(twoColumns, testkit.Frame(string(payload)))), answering)
	if legal != (len(rows) == 1) || legal && rows[0] != want {
		t.Fatalf("%q: the reference gives %q (legal: %t), the reader %q and %v", payload, want, legal, rows, r.Err())
	}
}

func TestRowsAgreeWithReference(t *testing.T) {
	property.Check(t, 3000, func(t *rapid.T) {
		space := func() string { return rapid.SampledFrom([]string{"", "", "", " ", "\n\t\r"}).Draw(t, "space") }
		members := rapid.Permutation([]string{
			`"v":` + space() + `1`, `"type":` + space() + `"row"`, `"seq":` + space() + `0`,
			`"values":` + space() + "[" + space() + drawValue(t, 3, space) + space() + "," + space() + drawValue(t, 3, space) + "]",
		}).Draw(t, "members")
		payload := []byte(space() + "{" + strings.Join(members, space()+","+space()) + space() + "}" + space())
		if _, fast := new(rowScanner).scan(payload, make(result.Row, 2)); !fast {
			t.Fatalf("the fast path gave up on %q", payload)
		}
		agreeOnRow(t, payload)

		at := rapid.IntRange(0, len(payload)-1).Draw(t, "at")
		damage := rapid.SampledFrom([]byte("\x00\x1f\x7f\x80\xff\"\\{}[],:-+.eEu019gx ")).Draw(t, "damage")
		agreeOnRow(t, slices.Insert(slices.Clone(payload), at, damage))
		agreeOnRow(t, slices.Replace(slices.Clone(payload), at, at+1, damage))
		agreeOnRow(t, slices.Delete(payload, at, at+1))
	})
}

func FuzzRow(f *testing.F) {
	f.Add([]byte(`{"v":1,"type":"row","seq":0,"values":[-1.5e+3,"a long enough é\u00e9\n string"]}`))
	f.Add([]byte(`{"values": [{"a": [true, null]}, false], "seq": 0.0, "type": "row", "v": 1}`))
	f.Fuzz(func(t *testing.T, payload []byte) { agreeOnRow(t, payload) })
}

// FuzzRecord tries each payload where a hello, a schema and a terminal belong.
func FuzzRecord(f *testing.F) {
	script := []string{"hello", "schema a:23", `error {"code":"X","message":"m","position":"7","retryable":true}`}
	for _, line := range append(script, "complete", "truncated row_limit") {
		f.Add(testkit.Stream(line)[prefixBytes:])
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		for i := range script {
			body := slices.Concat(testkit.Stream(strings.Join(script[:i], "\n")), testkit.Frame(string(payload)),
				testkit.Stream(strings.Join(script[i+1:], "\n")))
			if r, _ := readAll(bytes.NewReader(body), answering); r.Terminal() == nil {
				_ = brokenRule(t, r.Err())
			} else if !json.Valid(payload) {
				t.Errorf("accepted %q", payload)
			}
		}
	})
}
