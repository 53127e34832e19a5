package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"peekq/internal/dev/pgtest"
	"peekq/internal/output/format"
)

const eventsTable = eventsUpTo + "300000) n"

const eventsUpTo = `CREATE TABLE events AS SELECT
  n::bigint AS id,
  timestamptz '2026-03-01Z' + n * interval '1.237 seconds' AS recorded_at,
  round((sin(n) * 1000)::numeric, 3)::float8 AS value,
  (n * 37 % 100000 / 100.0)::numeric(10, 2) AS amount,
  n % 3 = 0 AS flagged,
  CASE WHEN n % 10 > 0 THEN 'sensor ' || left(md5(n::text), 4 + n % 24) END AS note
FROM generate_series(1, `

// served is `peekq serve` in front of a PostgreSQL of its own.
type served struct {
	*bench
	cluster *pgtest.Cluster
	process *os.Process
	url     string
	env     []string
}

func benchPostgres(s *served) error {
	if err := errors.Join(s.cluster.Exec(eventsTable), s.cluster.Exec("VACUUM ANALYZE events")); err != nil {
		return err
	}
	const all = "SELECT * FROM events"
	return errors.Join(
		s.compareWithPsql("PostgreSQL, 100 rows", all+" LIMIT 100", 100, 20, format.JSONL),
		s.compareWithPsql("PostgreSQL, 30,000 rows", all+" LIMIT 30000", 30_000, 1, format.JSONL),
		s.compareWithPsql("PostgreSQL, 300,000 rows", all, 300_000, 1, format.JSONL, format.CSV),
		s.compareWithPsql("PostgreSQL, 300,000 rows", all, 300_000, 1, format.Table))
}

func benchPostgresShapes(s *served) error {
	wide := make([]string, 500)
	for i := range wide {
		wide[i] = fmt.Sprintf("n * %d AS metric_%[1]d", i)
	}
	for _, shape := range []struct {
		name, columns string
		rows          int
	}{
		{"500 columns", strings.Join(wide, ", "), 10_000},
		{"one number", "n", 1_000_000},
		{"non-ASCII text", "repeat('東京 Göteborg давление 🙂 ', 4) || n AS note", 200_000},
		{"jsonb and arrays", `jsonb_build_object('n', n, 'tags', ARRAY['a', 'b c'], 'at', jsonb_build_object('x', n / 7.0)) AS doc,
			ARRAY[n, n + 1, NULL] AS numbers, ARRAY[md5(n::text), 'x "y"'] AS texts`, 200_000},
		{"intervals and bytea", "n * interval '1 day 1.5 seconds' AS span, sha256(n::text::bytea) AS digest", 200_000},
		{"megabyte cells", "repeat(md5(n::text), 31250) AS cell", 55},
	} {
		table := strconv.Quote(shape.name)
		if err := s.cluster.Exec(fmt.Sprintf("CREATE TABLE %s AS SELECT %s FROM generate_series(1, %d) n", table, shape.columns, shape.rows)); err != nil {
			return err
		}
		if err := s.compareWithPsql("PostgreSQL, "+shape.name, "TABLE "+table, shape.rows, 1, format.JSONL); err != nil {
			return err
		}
	}
	return nil
}

// compareWithPsql times formats through serve against psql connected directly,
// which prints an aligned table if the first format is one, and CSV otherwise.
func (s *served) compareWithPsql(name, sql string, rows, repeat int, formats ...format.Name) error {
	psql := []string{s.cluster.Program("psql"), "--no-psqlrc", "--dbname", s.cluster.DSN(pgtest.Reader), "--command", sql}
	w := work{name: name, env: s.env, repeat: repeat, peer: &command{name: "psql --csv", args: append(psql, "--csv"), lines: rows + 1}}
	if formats[0] == format.Table {
		w.peer = &command{name: "psql, aligned", args: psql, lines: rows + 4}
	}
	for _, f := range formats {
		w.commands = append(w.commands, command{
			name:  "peekq " + string(f) + ", through serve",
			args:  []string{s.peekq, "query", "--limit", strconv.Itoa(rows), "--format", string(f), sql},
			lines: map[format.Name]int{format.JSONL: rows, format.CSV: rows + 1}[f],
		})
	}
	direct := w.commands[0]
	direct.name, direct.args = "peekq "+string(formats[0])+", --url postgres://", append(slices.Clone(direct.args), "--url", s.cluster.DSN(pgtest.Reader))
	w.commands = append(w.commands, direct)
	if err := s.compare(w); err != nil {
		return err
	}
	peak, err := peakSoFar(s.process)
	if err != nil {
		return err
	}
	fmt.Printf("| | serve itself, so far | | | %.0f MiB | |\n", peak)
	return nil
}

// peakSoFar returns the most memory that a running process has used, in MiB.
func peakSoFar(process *os.Process) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid))
	if err != nil {
		return 0, err
	}
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kib float64
	_, err = fmt.Sscan(peak, &kib)
	return kib / 1024, err
}

func (b *bench) withServe(suite func(*served) error) (err error) {
	cluster, err := pgtest.Start()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Close()) }()
	return b.serve(cluster, cluster.DSN(pgtest.Reader), nil, suite)
}

// serve runs `peekq serve` on a database of cluster until suite returns. Its log may be nil.
func (b *bench) serve(cluster *pgtest.Cluster, dsn string, log io.Writer, suite func(*served) error) (err error) {
	serve := exec.Command(b.peekq, "serve", "--listen", "127.0.0.1:0")
	serve.Env, serve.Stderr = append(connectionEnv(""), "PEEKQ_DSN="+dsn), log
	exports, err := serve.StdoutPipe()
	if err != nil {
		return err
	}
	if err := serve.Start(); err != nil {
		return err
	}
	defer func() {
		err = errors.Join(err, serve.Process.Kill())
		_ = serve.Wait() // it reports the kill
	}()
	line, err := bufio.NewReader(exports).ReadString('\n')
	if err != nil {
		return fmt.Errorf("serve did not start: %w", err)
	}
	url := regexp.MustCompile(`http://[\d.:]+`).FindString(line)
	return suite(&served{bench: b, cluster: cluster, process: serve.Process, url: url, env: connectionEnv(url)})
}
