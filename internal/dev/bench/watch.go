package main

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"peekq/internal/gaq"
	"peekq/internal/gaq/gaqwrite"
)

// The peer needs a python3 with pyarrow on PATH, and the terminal needs util-linux's script.
// history is a full refresh and the updates that follow it.
type history struct {
	name               string
	rows               int
	updates, perUpdate int
	refreshes          bool // each update is a full refresh
	churn              bool // each delta removes the oldest keys and adds new ones
	book               string
	measures           int // beyond Amount and Count, which are all that watch.py knows
	vector             int // the length of Amount, if it is one
	options            []ipc.Option
}

func usualHistory() history {
	return history{name: "200,000 rows, 500 deltas of 400", rows: 200_000, updates: 500, perUpdate: 400, book: "BOOK-"}
}

func (h history) columns() (levels, measures []arrow.Field) {
	text, float := arrow.BinaryTypes.String, arrow.PrimitiveTypes.Float64
	measures = []arrow.Field{gaqwrite.Field("Amount", float), gaqwrite.Field("Count", arrow.PrimitiveTypes.Int64)}
	if h.vector > 0 {
		measures[0].Type = arrow.ListOf(float)
	}
	for i := range h.measures {
		measures = append(measures, gaqwrite.Field(fmt.Sprint("M", i), float))
	}
	return []arrow.Field{gaqwrite.Field("Book", text), gaqwrite.Field("Currency", text)}, measures
}

func (h history) key(n int) []any {
	currencies := [...]string{"AUD", "CAD", "CHF", "EUR", "GBP", "JPY", "SGD", "USD"}
	return []any{fmt.Sprintf("%s%06d", h.book, n/len(currencies)), currencies[n%len(currencies)]}
}

// row has amounts with all the digits that a sum of floats leaves.
func (h history) row(r *rand.Rand, n int) []any {
	row := append(h.key(n), r.NormFloat64()*1e6, r.Int64N(1000))
	if h.vector > 0 {
		vector := make([]float64, h.vector)
		for i := range vector {
			vector[i] = r.NormFloat64() * 1e6
		}
		row[2] = vector
	}
	for range h.measures {
		row = append(row, r.NormFloat64())
	}
	return row
}

// generate returns the stream, and the number of lines in its change log.
func (h history) generate() ([]byte, int, error) {
	r := rand.New(rand.NewPCG(1, 2))
	m := gaqwrite.Message{PublisherID: "p1", QueryID: "q1", Branch: "master", BatchSize: 10_000}
	m.Levels, m.Measures = h.columns()
	view := make([][]any, h.rows)
	for i, n := range r.Perm(h.rows) {
		view[i] = h.row(r, n)
	}
	var stream bytes.Buffer
	m.Rows = view
	err, lines := m.Write(&stream, h.options...), h.rows+1
	for update := 0; update < h.updates && err == nil; update++ {
		m.Epoch, m.Delta, m.Rows = m.Epoch+1, !h.refreshes, nil
		start := r.IntN(h.rows)
		for i := range h.perUpdate {
			n := (start + i*(h.rows/h.perUpdate)) % h.rows // all different, and far apart
			switch {
			case h.refreshes:
				view[n][2], m.Rows = r.NormFloat64(), view
			case h.churn && i%2 == 0:
				m.Rows = append(m.Rows, append(h.key((update*h.perUpdate+i)/2), gaqwrite.Removed, gaqwrite.Removed))
			case h.churn:
				m.Rows = append(m.Rows, h.row(r, h.rows+(update*h.perUpdate+i)/2))
			default:
				m.Rows = append(m.Rows, h.row(r, n))
			}
		}
		err, lines = m.Write(&stream, h.options...), lines+h.perUpdate+1
	}
	return stream.Bytes(), lines, err
}

// publish answers each subscribe with the stream, as fast as the client reads.
func publish(stream []byte) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // closing with it unread would reset the connection
		switch r.URL.Path {
		case gaq.BasePath + gaq.CreatePath:
			fmt.Fprint(w, `{"publisherId":"p1"}`)
		case gaq.BasePath + gaq.SubscribePath:
			w.Header().Set("Content-Type", gaq.MediaType)
			_, _ = w.Write(stream) // --once leaves early
		}
	})
}

func (b *bench) watch(h history, more ...string) []string {
	args := []string{b.peekq, "watch", "--cube", "Risk", "--by", "Book@Book@Book", "--by", "Currency@Currency@Currency"}
	_, measures := h.columns()
	for _, measure := range measures {
		args = append(args, "--measure", measure.Name)
	}
	if !slices.Contains(more, "--once") {
		args = append(args, "--updates", strconv.Itoa(h.updates+1))
	}
	return append(args, more...)
}

// compareWatch times the change log beside watch.py, and then any other commands.
func (b *bench) compareWatch(h history, others ...command) error {
	stream, lines, err := h.generate()
	if err != nil {
		return err
	}
	server := httptest.NewServer(publish(stream))
	defer server.Close()
	w := work{name: h.name, env: []string{"PEEKQ_URL=" + server.URL}, commands: []command{{name: "peekq watch", args: b.watch(h), lines: lines}}}
	if h.measures == 0 {
		w.peer = &command{name: "watch.py", args: []string{"python3", "testdata/baselines/watch.py", strconv.Itoa(h.updates + 1)}, lines: lines}
	}
	w.commands = append(w.commands, others...)
	return b.compare(w)
}

// onTerminal runs peekq on a pseudo-terminal of 120 by 50.
func (b *bench) onTerminal(h history, more ...string) command {
	line := "stty cols 120 rows 50; exec '" + strings.Join(b.watch(h, more...), "' '") + "'"
	return command{name: strings.Join(append([]string{"peekq watch, terminal"}, more...), " "), args: []string{"script", "-qec", line, os.DevNull}}
}

func benchWatch(b *bench) error {
	h := usualHistory()
	return b.compareWatch(h, b.onTerminal(h), b.onTerminal(h, "--sort", "Amount"))
}

// benchWatchDeltas is the cost of a message itself.
func benchWatchDeltas(b *bench) error {
	h := usualHistory()
	h.name, h.rows, h.updates, h.perUpdate = "20,000 deltas of one row", 1000, 20_000, 1
	return b.compareWatch(h, b.onTerminal(h))
}

func benchWatchShapes(b *bench) error {
	for _, change := range []func(*history){
		func(h *history) { h.name, h.rows, h.updates, h.perUpdate = "100 rows, 10 deltas of 10", 100, 10, 10 },
		func(h *history) { h.name, h.rows, h.updates = "2,000,000 rows, 5,000 deltas", 2_000_000, 5000 },
		func(h *history) { h.name, h.updates, h.refreshes = "6 full refreshes of 200,000 rows", 5, true },
		func(h *history) {
			h.name, h.rows, h.updates, h.churn = "400,000 keys through 1,000 rows", 1000, 2000, true
		},
		func(h *history) { h.name, h.book = "non-ASCII keys", `東京 "Göteborg" давление ` },
		func(h *history) { h.name, h.options = "zstd buffers", []ipc.Option{ipc.WithZstd()} },
		func(h *history) {
			h.name, h.rows, h.updates, h.perUpdate, h.measures = "500 measures", 2000, 100, 40, 498
		},
		func(h *history) {
			h.name, h.rows, h.updates, h.perUpdate, h.vector = "megabyte vectors", 20, 20, 2, 55_000
		},
	} {
		h := usualHistory()
		change(&h)
		if err := b.compareWatch(h); err != nil {
			return err
		}
	}
	return benchWatchOtherWays(b)
}

// benchWatchOtherWays has no peer: watch.py has no --once, HTTP/2 or recordings.
func benchWatchOtherWays(b *bench) error {
	h := usualHistory()
	stream, lines, err := h.generate()
	if err != nil {
		return err
	}
	server := httptest.NewUnstartedServer(publish(stream))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	ca, saved := filepath.Join(b.dir, "ca.pem"), filepath.Join(b.dir, "saved.arrows")
	if err := os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		return err
	}
	return b.compare(work{name: h.name + ", TLS, HTTP/2", env: []string{"PEEKQ_URL=" + server.URL, "PEEKQ_CA_FILE=" + ca}, commands: []command{
		{name: "peekq watch", args: b.watch(h), lines: lines},
		{name: "peekq watch --once csv", args: b.watch(h, "--once", "--format", "csv"), lines: h.rows + 1},
		{name: "peekq watch --save", args: b.watch(h, "--save", saved), lines: lines},
		{name: "peekq watch --replay", args: []string{b.peekq, "watch", "--replay", saved}, lines: lines},
	}})
}

// benchWatchTerminal shows what a delta costs as the view grows: the difference between the two rows of each size.
func benchWatchTerminal(b *bench) error {
	for _, rows := range []int{2000, 200_000, 2_000_000} {
		h := usualHistory()
		h.rows, h.updates = rows, 5000
		stream, _, err := h.generate()
		if err != nil {
			return err
		}
		all := b.onTerminal(h, "--sort", "Amount")
		h.updates = 0
		first := b.onTerminal(h, "--sort", "Amount")
		first.name, all.name = "the first view", "and 5,000 deltas of 400"
		server := httptest.NewServer(publish(stream))
		err = b.compare(work{name: fmt.Sprint(rows, " rows, terminal, sorted"), env: []string{"PEEKQ_URL=" + server.URL}, commands: []command{first, all}})
		if server.Close(); err != nil {
			return err
		}
	}
	return nil
}
