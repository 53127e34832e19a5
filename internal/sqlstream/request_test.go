package sqlstream

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	"peekq/internal/dev/testkit"
	"peekq/internal/result"
)

func TestRequestLimits(t *testing.T) {
	list := func(n int, item string) string {
		return "[" + strings.TrimSuffix(strings.Repeat(item+",", n), ",") + "]"
	}
	params := func(text string) Request { return Request{SQL: "q", Params: []byte(text)} }
	for _, c := range []struct {
		limit int
		unit  string
		sized func(n int) Request
	}{
		{MaxSQLBytes, "bytes", func(n int) Request { return Request{SQL: strings.Repeat("é", n/2) + strings.Repeat("<", n%2)} }},
		{MaxParamsBytes, "bytes", func(n int) Request { return params(`[ "` + strings.Repeat("x", n-4) + `" ]`) }},
		{MaxParams, "entries", func(n int) Request { return params(list(n, "[1]")) }},
		{MaxParamNodes, "nodes", func(n int) Request { return params(`[{"key":` + list(n-3, "1") + "}]") }},
		{MaxParamDepth, "levels", func(n int) Request { return params(strings.Repeat("[", n) + "1" + strings.Repeat("]", n)) }},
		{MaxParamKeyBytes, "bytes", func(n int) Request {
			return params(`[[{"a":1,"` + strings.Repeat(`\u00e9`, n/2) + strings.Repeat("k", n%2) + `":1}]]`)
		}},
		{MaxBodyBytes, "bytes", func(n int) Request { // an escape takes six bytes
			n -= len(`{"protocolVersion":1,"requestId":"` + testkit.RequestID + `","sql":"","limit":1}`)
			return Request{SQL: strings.Repeat("\x01", n/6) + strings.Repeat("x", n%6)}
		}},
	} {
		body := func(n int) ([]byte, error) {
			r := c.sized(n)
			r.ID, r.Limit = testkit.RequestID, 1
			return r.Body()
		}
		inside, err := body(c.limit)
		if _, parseErr := ParseRequest(inside); err != nil || parseErr != nil {
			t.Errorf("at %d %s: %v, %v", c.limit, c.unit, err, parseErr)
		}
		_, err = body(c.limit + 1)
		want := fmt.Sprintf("%d %s, over the limit of %d", c.limit+1, c.unit, c.limit)
		if refused, ok := errors.AsType[*RequestError](err); !ok || !refused.TooLarge || !strings.HasSuffix(refused.Detail, want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

const goodRequest = `{"protocolVersion":1,"requestId":"` + testkit.RequestID + `","sql":"q","params":[ 1.10 ],"limit":5}`

func TestParseRequest(t *testing.T) {
	got, err := ParseRequest([]byte(goodRequest))
	if want := (Request{ID: testkit.RequestID, SQL: "q", Params: []byte("[1.10]"), Limit: 5}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("want %v, got %v, %v", want, got, err)
	}
	for _, edit := range [][3]string{
		{`:1,`, `:2,`, "want protocolVersion 1"},
		{`"sql"`, `"SQL"`, `lacks the member "sql"`},
		{`"limit"`, `"extra":1,"limit"`, `unknown member "extra"`},
		{`"limit"`, `"limit":1,"limit"`, "repeats"},
		{`:5}`, `:0}`, "want a limit from 1"},
		{`:5}`, `:1.5}`, "safe integer"},
		{`[ 1.10 ]`, `null`, "want an array"},
		{testkit.RequestID, strings.ReplaceAll(testkit.RequestID, "-", ""), "want a UUID"},
		{`"q"`, `" "`, "empty"},
		{`"q"`, "\"\xff\"", "UTF-8"},
		{`}`, `} x`, "more after it"},
	} {
		_, err := ParseRequest([]byte(strings.Replace(goodRequest, edit[0], edit[1], 1)))
		if refused, ok := errors.AsType[*RequestError](err); !ok || refused.TooLarge || !strings.Contains(refused.Detail, edit[2]) {
			t.Errorf("with %s: want %q, got %v", edit[1], edit[2], err)
		}
	}
}

// FuzzParseRequest wants whatever is admitted to be a request that the client could send again.
func FuzzParseRequest(f *testing.F) {
	f.Add([]byte(goodRequest))
	f.Add([]byte(strings.Replace(goodRequest, "1.10", `{"k":[null,"\ud800"]}`, 1)))
	f.Fuzz(func(t *testing.T, body []byte) {
		first, err := ParseRequest(body)
		if err != nil {
			if _, ok := errors.AsType[*RequestError](err); !ok {
				t.Fatal(err)
			}
			return
		}
		again, err := first.Body()
		if second, parseErr := ParseRequest(again); err != nil || parseErr != nil || !reflect.DeepEqual(first, second) {
			t.Errorf("%v became %v: %v, %v", first, second, err, parseErr)
		}
	})
}

func TestWriterRefusesWhatV1CannotCarry(t *testing.T) {
	w := NewWriter(io.Discard, Hello{Limits: Limits{RowLimit: 1, ByteLimit: ByteCeiling, MaxFrameBytes: 500}})
	for _, c := range []struct {
		err  error
		code string
	}{
		{w.Begin([]result.Column{{Name: "?column?"}, {Name: "?column?"}}), CodeColumnNames},
		{w.Begin([]result.Column{{Name: strings.Repeat("n", 500)}}), CodeFrameTooLarge},
		{w.Row(result.Row{result.AppendString(nil, strings.Repeat("x", 500))}), CodeFrameTooLarge},
	} {
		if refused, ok := errors.AsType[*QueryError](c.err); !ok || refused.Code != c.code {
			t.Errorf("want %s, got %v", c.code, c.err)
		}
	}
}

func TestIsMediaType(t *testing.T) {
	for value, want := range map[string]bool{
		MediaType: true,
		`Application/vnd.rokks.sql-query-stream+json;version="1"`: true,
		"application/vnd.rokks.sql-query-stream+json":             false,
		"application/vnd.rokks.sql-query-stream+json; version=2":  false,
		MediaType + "; charset=utf-8":                             false,
		"text/html":                                               false,
	} {
		if IsMediaType(value) != want {
			t.Errorf("%s: want %t", value, want)
		}
	}
}
