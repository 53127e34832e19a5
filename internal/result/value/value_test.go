package value_test

import (
	"math"
	"testing"
	"time"

	"peekq/internal/result"
	"peekq/internal/result/value"
)

const (
	int8Array    result.TypeID = 1016
	numericArray result.TypeID = 1231
)

func TestAppendJSON(t *testing.T) {
	for _, c := range []struct {
		t          result.TypeID
		cell, want string
	}{
		{result.Int8, `"42"`, `42`},
		{result.Numeric, `"-1.10"`, `-1.10`},
		{result.Numeric, `"0.33333333333333333333"`, `0.33333333333333333333`},
		{result.Int8, `"9007199254740991"`, `9007199254740991`},
		{result.Numeric, `"-9007199254740991.99"`, `-9007199254740991.99`},
		{result.Int8, `"9007199254740992"`, `"9007199254740992"`},
		{result.Int8, `"-9007199254740992"`, `"-9007199254740992"`},
		{result.Int8, `18446744073709551615`, `"18446744073709551615"`},
		{result.Numeric, `"1e15"`, `1e15`},
		{result.Numeric, `"1e16"`, `"1e16"`},
		{result.Float8, `1e300`, `1e300`},
		{result.Text, `"42"`, `"42"`},
		{result.JSONB, `["42",1e300]`, `["42",1e300]`},
		{int8Array, `[["1",null],["9007199254740993","-2"]]`, `[[1,null],["9007199254740993",-2]]`},
		{numericArray, `[1.50,"NaN",9007199254740993]`, `[1.50,"NaN","9007199254740993"]`},
		{result.Timestamp, `"2031-03-08T15:00:00.000Z"`, `"2031-03-08T15:00:00.000"`},
		{result.TimestampArray, `["2031-03-08T15:00:00.000Z","infinity"]`, `["2031-03-08T15:00:00.000","infinity"]`},
		{result.TimestampTZ, `"2031-03-08T15:00:00.000Z"`, `"2031-03-08T15:00:00.000Z"`},
	} {
		if got := string(value.AppendJSON(nil, result.Cell(c.cell), c.t)); got != c.want {
			t.Errorf("%v %s: got %s, want %s", c.t, c.cell, got, c.want)
		}
	}
	for _, text := range []string{"", "-", "NaN", "Infinity", "-Infinity", "007", "+1", ".5", "1.", "1.e3", "1e", "0x10", " 1", "1 ", `1,"admin":true`, "1}", "null"} {
		cell := result.AppendString(nil, text)
		if got := value.AppendJSON(nil, cell, result.Numeric); string(got) != string(cell) {
			t.Errorf("%s is no JSON number, but became %s", cell, got)
		}
	}
}

func TestOtherSpellingsOfAValueAreEqual(t *testing.T) {
	for _, c := range []struct {
		t    result.TypeID
		a, b string
	}{
		{result.Int4, `7`, `"7.00"`},
		{result.Text, `7`, `"\u0037"`},
		{result.Bytea, `{"type":"Buffer","data":[0,200]}`, `"\\x00c8"`},
		{result.Interval, `{"days":1,"hours":2}`, `"1 day 02:00:00"`},
		{result.Date, `"-000043-03-15T00:00:00.000Z"`, `"0044-03-15 BC"`},
		{result.Timestamp, `"2031-03-08T15:00:00.000Z"`, `"2031-03-08T15:00:00.000"`},
		{result.TimestampTZ, `"2031-03-08T16:00:00\u002B01:00"`, `"2031-03-08T15:00:00Z"`},
		{result.Point, `{"x":1,"y":2}`, `{"y":2.0,"x":1}`},
	} {
		if !value.Equal(result.Cell(c.a), result.Cell(c.b), c.t) {
			t.Errorf("%v: %s differs from %s", c.t, c.a, c.b)
		}
	}
}

func TestTheOrderOfARepeatedNameCounts(t *testing.T) {
	if value.Equal(result.Cell(`{"a":1,"a":2}`), result.Cell(`{"a":2,"a":1}`), result.JSON) {
		t.Error("the two are equal, though PostgreSQL reads a as 2 in one and as 1 in the other")
	}
}

func TestParseTime(t *testing.T) {
	want := time.Date(2031, 3, 8, 15, 0, 0, 0, time.UTC)
	for _, text := range []string{"2031-03-08T15:00:00.000Z", "2031-03-08 15:00", "2031-03-08 16:00:00+01", "2031-03-08T20:30+0530", "2031-03-08 9:00:00 -06:00"} {
		if got, ok := value.ParseTime([]byte(text)); !ok || !got.Equal(want) {
			t.Errorf("%s: got %v, %v", text, got, ok)
		}
	}
	for _, text := range []string{"", "infinity", "2031-02-29", "2031-13-01", "2031-03-00", "31-03-08", "2031-03-08x", "2031-03-08 25:00", "2031-03-08 15:60", "2031-03-08 15:00+", "2031-03-08 15:00 CET"} {
		if got, ok := value.ParseTime([]byte(text)); ok {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestFloat(t *testing.T) {
	for cell, want := range map[string]float64{`1.5`: 1.5, `"-2e3"`: -2000, `"-Infinity"`: math.Inf(-1), `1e999`: math.Inf(1)} {
		if got, ok := value.Float(result.Cell(cell)); !ok || got != want {
			t.Errorf("%s: got %v, %v", cell, got, ok)
		}
	}
	for _, cell := range []string{`null`, `"NaN"`, `"inf"`, `"0x10"`, `true`, `[1]`} {
		if got, ok := value.Float(result.Cell(cell)); ok {
			t.Errorf("%s was read as %v", cell, got)
		}
	}
}

func TestCellsAllocateNothing(t *testing.T) {
	var buffer, scratch []byte
	for typ, text := range map[result.TypeID]string{
		result.Numeric: `"-1.10"`, result.Text: `"a\tb"`, result.Timestamp: `"2031-03-08T15:00:00.000Z"`, result.Interval: `{"days":1,"milliseconds":1.5}`,
		result.Bytea: `{"type":"Buffer","data":[1]}`, result.JSONB: `{"b":[1,"x"],"a":null}`, int8Array: `["1",null]`, result.Point: `{"x":1,"y":2}`,
	} {
		cell := result.Cell(text)
		allocs := testing.AllocsPerRun(100, func() {
			buffer = value.AppendJSON(value.AppendKey(buffer[:0], cell, typ), cell, typ)
			value.Text(cell, typ, &scratch)
			value.Literal(cell, typ, &scratch)
		})
		if allocs > 0 {
			t.Errorf("%v: %v allocations", typ, allocs)
		}
	}
}
