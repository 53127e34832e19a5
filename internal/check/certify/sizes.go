package certify

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"peekq/internal/sqlstream"
)

// sizeLimit is one of the request's limits. A request inside it is so by the
// strictest way of counting, and one outside by the most lenient, since the
// specification does not say how nodes and depth are counted.
type sizeLimit struct {
	what            string // a format for the size
	inside, outside int
	request         func(size int) change
}

func sizeProbes() []probe {
	var probes []probe
	for _, l := range []sizeLimit{
		{"a body of %d bytes", sqlstream.MaxBodyBytes, sqlstream.MaxBodyBytes * 5 / 4, paddedBody},
		{"SQL of %d bytes", sqlstream.MaxSQLBytes, sqlstream.MaxSQLBytes * 5 / 4, longSQL},
		{"params of %d bytes", sqlstream.MaxParamsBytes, sqlstream.MaxParamsBytes * 5 / 4, longParam},
		{"params with %d entries", sqlstream.MaxParams, sqlstream.MaxParams * 5 / 4, manyParams},
		// Counted strictly, the params array, the object, its key and its array are nodes too.
		{"params with %d nodes", sqlstream.MaxParamNodes - 4, sqlstream.MaxParamNodes * 5 / 4, manyNodes},
		// Counted strictly, the params array and the innermost value are levels too.
		{"params nested %d deep", sqlstream.MaxParamDepth - 2, sqlstream.MaxParamDepth * 5 / 4, deepParam},
		{"an object key of %d bytes", sqlstream.MaxParamKeyBytes, sqlstream.MaxParamKeyBytes * 5 / 4, longKey},
	} {
		inside, outside := fmt.Sprintf(l.what, l.inside), fmt.Sprintf(l.what, l.outside)
		probes = append(probes,
			probe{rule: "admits " + inside, run: admits(as(inside, l.request(l.inside)))},
			probe{rule: "refuses " + outside, run: refusesLarge(tooLarge, as(outside, l.request(l.outside)))})
	}
	// HTTP lets a server insist on a length.
	return append(probes, probe{rule: "refuses an oversized body of unstated length", run: refusesLarge(
		statuses{http.StatusBadRequest, http.StatusLengthRequired, http.StatusRequestEntityTooLarge},
		as("an oversized body without Content-Length", paddedBody(sqlstream.MaxBodyBytes*5/4), chunked))})
}

// admits cannot tell a limit that is enforced late from a database that dislikes such parameters.
func admits(request change) func(*trial) {
	return func(t *trial) {
		if a := t.ask(request); a.terminal == nil {
			t.fail(a, validStream)
		} else if a.outcome() == sqlstream.OutcomeError {
			t.skip("the request was admitted, but did not run: %v", a)
		}
	}
}

func refusesLarge(want statuses, request change) func(*trial) {
	return func(t *trial) {
		a := t.ask(request)
		if a.isDropped() && t.ask().refusal == nil {
			// Closing on unread data resets the connection, which can destroy the answer on its way.
			t.skip("the server closed the connection, and its status did not arrive: %v", a)
		} else if !want.allow(a) {
			t.fail(a, want.String())
		}
	}
}

// filler returns size bytes of text. Over a limit it has two bytes a character,
// so that a server which counts characters admits it.
func filler(size int, overLimit bool) string {
	if overLimit {
		return strings.Repeat("é", size/2) + strings.Repeat("x", size%2)
	}
	return strings.Repeat("x", size)
}

func paddedBody(size int) change {
	return body(func(b []byte) []byte {
		return slices.Insert(b, 1, bytes.Repeat([]byte(" "), size-len(b))...)
	})
}

// longSQL pads with a literal, since a server may trim whitespace and refuse comments.
func longSQL(size int) change {
	const before, after = "SELECT length('", "') AS n"
	return sql(before + filler(size-len(before)-len(after), size > sqlstream.MaxSQLBytes) + after)
}

func oneParam(value string) change {
	return as("", sql("SELECT length(CAST($1 AS text)) AS n"), member("params", "["+value+"]"))
}

func longParam(size int) change {
	return oneParam(`"` + filler(size-len(`[""]`), size > sqlstream.MaxParamsBytes) + `"`)
}

func manyParams(count int) change {
	markers := make([]string, count)
	for i := range markers {
		markers[i] = "$" + strconv.Itoa(i+1)
	}
	return as("", sql("SELECT 1 AS n WHERE 'x' IN ("+strings.Join(markers, ",")+")"), member("params", arrayOf(`"x"`, count)))
}

// manyNodes uses arrays, which are structural nodes whether or not scalars are.
func manyNodes(count int) change { return oneParam(`{"a":` + arrayOf("[]", count) + "}") }

func deepParam(depth int) change {
	return oneParam(strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth))
}

func longKey(size int) change {
	return oneParam(`{"` + filler(size, size > sqlstream.MaxParamKeyBytes) + `":1}`)
}

func arrayOf(value string, count int) string {
	return "[" + strings.Repeat(value+",", count-1) + value + "]"
}
