package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"time"

	"peekq/internal/output/format"
	"peekq/internal/result"
)

// benchChart has peekq's own JSON lines as its peer: a chart should cost little more than its rows.
func benchChart(b *bench) error {
	shuffledTimes := shape{
		name:    "times in no order",
		columns: []result.Column{{Name: "at", Type: result.TimestampTZ}, {Name: "total", Type: result.Numeric}},
		values: func(r *rand.Rand, _ int) string {
			return fmt.Sprintf(`"%s","%.2f"`, time.Unix(1.7e9+r.Int64N(1e8), 0).UTC().Format("2006-01-02T15:04:05.000Z"), r.ExpFloat64()*80)
		},
	}
	oneColumn := shape{name: "a histogram", columns: twoNumbers.columns[1:], values: func(r *rand.Rand, _ int) string { return fmt.Sprint(r.NormFloat64()) }}
	for _, s := range []shape{twoNumbers, shuffledTimes, oneColumn} {
		body := s.generate(950_000, largeBytes)
		server, env := body.serve()
		peer := b.query(body, format.JSONL)
		err := b.compare(work{name: fmt.Sprint(body.rows, " points, ", s.name), env: env, peer: &peer, commands: []command{b.query(body, format.Chart)}})
		if server.Close(); err != nil {
			return err
		}
	}
	return nil
}

func benchWorkbook(b *bench) error {
	peer, book := filepath.Join(b.dir, "excelize"), filepath.Join(b.dir, "out.xlsx")
	if output, err := exec.Command("go", "build", "-o", peer, "./internal/dev/bench/excelize").CombinedOutput(); err != nil {
		return fmt.Errorf("building the peer: %w\n%s", err, output)
	}
	for _, rows := range []int{100, 300_000} {
		saved, err := b.save(mixedRows.generate(rows, math.MaxInt))
		if err != nil {
			return err
		}
		if err := b.compare(work{
			name:     fmt.Sprint("workbook of ", rows, " mixed rows"),
			peer:     &command{name: "excelize's stream writer", args: []string{peer, saved, book}},
			commands: []command{{name: "peekq decode -o FILE.xlsx", args: []string{b.peekq, "decode", saved, "-o", book}}},
		}); err != nil {
			return err
		}
	}
	return nil
}
