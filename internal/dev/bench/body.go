package main

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"

	"peekq/internal/dev/testkit"
	"peekq/internal/result"
	"peekq/internal/sqlstream"
)

// shape describes a generated result.
type shape struct {
	name    string
	columns []result.Column
	values  func(r *rand.Rand, n int) string // the inside of row n's array
	record  string                           // how a row is spelled, from its seq and values; empty for the usual way
}

// body is a result whose rows are framed in advance, so that serving it costs next to nothing.
type body struct {
	schema, frames []byte
	rows           int
}

// generate makes rows until there are so many, or they take so many bytes.
func (s shape) generate(mostRows, mostBytes int) *body {
	var fields []string
	for _, column := range s.columns {
		fields = append(fields, fmt.Sprintf(`{"name":%q,"dataTypeID":%d}`, column.Name, column.Type))
	}
	b := &body{schema: testkit.Frame(`{"v":1,"type":"schema","fields":[` + strings.Join(fields, ",") + `]}`)}
	if s.record == "" {
		s.record = `{"v":1,"type":"row","seq":%d,"values":[%s]}`
	}
	for r := rand.New(rand.NewPCG(1, 2)); b.rows < mostRows && len(b.frames) < mostBytes; b.rows++ {
		b.frames = append(b.frames, testkit.Frame(fmt.Sprintf(s.record, b.rows, s.values(r, b.rows)))...)
	}
	return b
}

// write writes the whole stream, in answer to request.
func (b *body) write(w io.Writer, request sqlstream.Request) error {
	hello := testkit.Frame(fmt.Sprintf(`{"v":1,"type":"hello","requestId":%q,"limits":{"rowLimit":%d,"byteLimit":%d,`+
		`"maxFrameBytes":%[4]d,"workerBatchBytes":%[4]d},"servedBy":"replica"}`,
		request.ID, request.Limit, sqlstream.ByteCeiling, sqlstream.FrameCeiling))
	terminal := testkit.Frame(fmt.Sprintf(`{"v":1,"type":"terminal","requestId":%q,"outcome":"complete","counts":{"retainedRowCount":%[2]d,`+
		`"rowCountLowerBound":%[2]d,"completeRowCount":%[2]d,"truncationReason":null},"timing":{},"servedBy":"replica","error":null}`,
		request.ID, b.rows))
	_, err := io.Copy(w, io.MultiReader(bytes.NewReader(hello), bytes.NewReader(b.schema), bytes.NewReader(b.frames), bytes.NewReader(terminal)))
	return err
}

// ServeHTTP answers any valid v1 request with b.
func (b *body) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	text, _ := io.ReadAll(r.Body)
	request, err := sqlstream.ParseRequest(text)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", sqlstream.MediaType)
	_ = b.write(w, request) // a client that got less fails its run
}

// serve starts a server for b, and returns the variables that lead to it.
func (b *body) serve() (server *httptest.Server, env []string) {
	server = httptest.NewServer(b)
	return server, connectionEnv(server.URL)
}

func connectionEnv(url string) []string {
	return []string{"PEEKQ_URL=" + url, "PEEKQ_ENV=bench", "PEEKQ_TENANT=bench", "PEEKQ_TOKEN=bench-token"}
}

// curlArgs is the specification's example, writing to standard output.
func curlArgs(url, sql string, limit int) []string {
	return []string{
		"curl", "--silent", "--fail", "--no-buffer", "--request", "POST", url + sqlstream.Path,
		"--header", "Authorization: Bearer bench-token", "--header", "x-env-id: bench", "--header", "x-tenant-id: bench",
		"--header", "x-priority: high", "--header", "x-req-id: " + testkit.RequestID,
		"--header", "Content-Type: application/json", "--header", "Accept: " + sqlstream.MediaType,
		"--data", fmt.Sprintf(`{"protocolVersion":1,"requestId":%q,"sql":%q,"limit":%d}`, testkit.RequestID, sql, limit),
	}
}

func pick(r *rand.Rand, words ...string) string { return words[r.IntN(len(words))] }

var mixedRows = shape{
	name: "mixed rows",
	columns: []result.Column{
		{Name: "id", Type: result.Int8}, {Name: "recorded_at", Type: result.TimestampTZ}, {Name: "value", Type: result.Float8},
		{Name: "note", Type: result.Text}, {Name: "ok", Type: result.Bool}, {Name: "tags", Type: result.JSONB},
	},
	values: func(r *rand.Rand, n int) string {
		note := pick(r, `null`, `"pump 7, north hall"`, `"recalibrated after the \"spring\" service"`, `"Göteborg"`, `"within range"`)
		return fmt.Sprintf(`"%d","2026-03-%02dT%02d:%02d:%02d.%03dZ",%.3f,%s,%t,{"unit":"kPa","rack":[%d,%d]}`,
			1_000_000+n, 1+r.IntN(28), r.IntN(24), r.IntN(60), r.IntN(60), r.IntN(1000),
			r.NormFloat64()*100, note, r.IntN(2) == 0, r.IntN(40), r.IntN(9))
	},
}

var twoNumbers = shape{
	name:    "two-number rows",
	columns: []result.Column{{Name: "n", Type: result.Int4}, {Name: "value", Type: result.Float8}},
	values: func(r *rand.Rand, n int) string {
		return strconv.Itoa(n) + "," + strconv.FormatFloat(r.Float64()*1000, 'f', 2, 64)
	},
}
