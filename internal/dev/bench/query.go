package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"peekq/internal/dev/testkit"
	"peekq/internal/output/format"
	"peekq/internal/result"
	"peekq/internal/sqlstream"
)

const largeBytes = 55 << 20

// query is peekq printing all of a body.
func (b *bench) query(body *body, name format.Name, more ...string) command {
	c := command{
		name: strings.Join(append([]string{"peekq", string(name)}, more...), " "),
		args: append([]string{b.peekq, "query", "--limit", strconv.Itoa(body.rows), "--format", string(name), "SELECT"}, more...),
	}
	if name == format.JSONL && more == nil {
		c.lines = body.rows
	}
	return c
}

func queryJS(body *body) *command {
	return &command{name: "query.js", lines: body.rows,
		args: []string{"node", "testdata/baselines/query.js", "--limit", strconv.Itoa(body.rows), "SELECT"}}
}

func benchPreview(b *bench) error {
	body := mixedRows.generate(100, math.MaxInt)
	server, env := body.serve()
	defer server.Close()
	return b.compare(work{
		name: "100 rows", env: env, repeat: 40,
		peer:     &command{name: "curl, only downloading", args: curlArgs(server.URL, "SELECT", body.rows)},
		commands: []command{b.query(body, format.JSONL), b.query(body, format.CSV), b.query(body, format.Table)},
	})
}

// compareLarge times the formats on 55 MiB of a shape.
func (b *bench) compareLarge(s shape, formats ...format.Name) error {
	body := s.generate(math.MaxInt, largeBytes)
	server, env := body.serve()
	defer server.Close()
	w := work{name: "55 MiB, " + s.name, env: env, peer: queryJS(body)}
	for _, name := range formats {
		w.commands = append(w.commands, b.query(body, name))
	}
	return b.compare(w)
}

func benchStream(b *bench) error {
	return errors.Join(b.compareLarge(mixedRows, format.Names...), b.compareLarge(twoNumbers, format.Names...))
}

func benchShapes(b *bench) error {
	one := func(t result.TypeID) []result.Column { return []result.Column{{Name: "cell", Type: t}} }
	wide := shape{name: "500 columns", values: func(r *rand.Rand, _ int) string {
		cells := make([]string, 500)
		for i := range cells {
			cells[i] = pick(r, strconv.Itoa(r.IntN(100_000)), strconv.Itoa(r.IntN(10)), "null")
		}
		return strings.Join(cells, ",")
	}}
	for i := range 500 {
		wide.columns = append(wide.columns, result.Column{Name: fmt.Sprint("metric_", i), Type: result.Int4})
	}
	text := func(size int, words ...string) func(*rand.Rand, int) string {
		return func(r *rand.Rand, _ int) string {
			var s strings.Builder
			for s.Len() < size {
				s.WriteString(pick(r, words...) + " ")
			}
			return `"` + s.String() + `"`
		}
	}
	reordered := mixedRows
	reordered.name, reordered.record = "reordered members", `{"values": [%[2]s], "seq": %[1]d, "type": "row", "v": 1}`
	for _, s := range []shape{
		wide,
		{name: "megabyte cells", columns: one(result.Text), values: text(1<<20, "pressure", "valve", "north", "of", "the", "drift,", `again.\n`)},
		{name: "non-ASCII text", columns: one(result.Text), values: text(120, "東京", "Göteborg", "давление", "καλημέρα", "🙂", "ضغط")},
		{name: "deep JSON", columns: one(result.JSONB), values: func(r *rand.Rand, n int) string {
			depth := 20 + r.IntN(80)
			return strings.Repeat(`{"next":[`, depth) + strconv.Itoa(n) + strings.Repeat(`]}`, depth)
		}},
		reordered,
	} {
		if err := b.compareLarge(s, format.Names...); err != nil {
			return err
		}
	}
	return nil
}

// save writes a body as a saved stream, and returns the file's path.
func (b *bench) save(body *body) (string, error) {
	saved, err := os.Create(filepath.Join(b.dir, "saved.stream"))
	if err != nil {
		return "", err
	}
	return saved.Name(), errors.Join(body.write(saved, sqlstream.Request{ID: testkit.RequestID, Limit: int64(body.rows)}), saved.Close())
}

// benchFiles times the other ways in and out: a saved stream, and rows held back.
func benchFiles(b *bench) error {
	body := mixedRows.generate(math.MaxInt, largeBytes)
	server, env := body.serve()
	defer server.Close()
	saved, err := b.save(body)
	if err != nil {
		return err
	}
	toFile, redirected := b.query(body, format.JSONL, "-o", filepath.Join(b.dir, "out")), b.query(body, format.JSONL)
	toFile.name = "peekq jsonl -o FILE"
	return b.compare(work{name: "55 MiB, mixed rows", env: env, peer: queryJS(body), commands: []command{
		b.query(body, format.JSONL, "--atomic"),
		toFile,
		{name: "peekq jsonl > FILE", args: append([]string{"sh", "-c", `exec "$@" > "$HOME/out"`, "sh"}, redirected.args...)},
		{name: "peekq decode", args: []string{b.peekq, "decode", saved}, lines: body.rows},
		{name: "peekq decode --records", args: []string{b.peekq, "decode", "--records", saved}, lines: body.rows + 3},
	}})
}
