package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"peekq/internal/dev/pgtest"
	"peekq/internal/human"
)

// check is peekq running a suite of so many checks.
func (b *bench) check(name string, count int, suite string, more ...string) (command, error) {
	path := filepath.Join(b.dir, name+".yaml")
	return command{name: name, args: append([]string{b.peekq, "check", path, "--format", "jsonl"}, more...), lines: count},
		os.WriteFile(path, []byte("checks:\n"+suite), 0o600)
}

func benchCheck(b *bench) error {
	return errors.Join(benchManyChecks(b, 100), benchManyChecks(b, 1000), benchEach(b))
}

// benchManyChecks has as its peer a loop that only downloads, and asserts nothing.
func benchManyChecks(b *bench, count int) error {
	body := mixedRows.generate(5, math.MaxInt)
	server, env := body.serve()
	defer server.Close()
	var suite strings.Builder
	for i := range count {
		fmt.Fprintf(&suite, "- {name: check %d, sql: SELECT, expect: {rows: 5, each: {id: {min: 1, unique: true}}}}\n", i)
	}
	parallel, err := b.check("peekq check", count, suite.String())
	serial, serialErr := b.check("peekq check --jobs 1", count, suite.String(), "--jobs", "1")
	if err := errors.Join(err, serialErr); err != nil {
		return err
	}
	loop := fmt.Sprintf(`i=0; while [ $i -lt %d ]; do "$@" || exit; i=$((i + 1)); done`, count)
	return b.compare(work{
		name: fmt.Sprint(count, " checks"), env: env, commands: []command{parallel, serial},
		peer: &command{name: "curl in a shell loop", args: append([]string{"sh", "-c", loop, "sh"}, curlArgs(server.URL, "SELECT", body.rows)...)},
	})
}

// benchEach is there for the memory: only unique may keep anything of a row.
func benchEach(b *bench) error {
	body := mixedRows.generate(math.MaxInt, largeBytes)
	server, env := body.serve()
	defer server.Close()
	w := work{name: "55 MiB, mixed rows", env: env}
	for _, c := range []struct{ name, each string }{
		{"each with six rules", `id: {min: 1, not_null: true}, value: {max: 1e6}, recorded_at: {min: 2026-03-01, matches: Z$}, ok: {in: [true, false]}`},
		{"each with unique", `id: {unique: true}`},
	} {
		check, err := b.check(c.name, 1, fmt.Sprintf("- {name: large, sql: SELECT, limit: %d, expect: {each: {%s}}}\n", body.rows, c.each))
		if err != nil {
			return err
		}
		w.commands = append(w.commands, check)
	}
	return b.compare(w)
}

const ordersTable = `DROP TABLE IF EXISTS orders, customers;
CREATE TABLE customers AS SELECT n::bigint AS id, 'customer ' || n AS name FROM generate_series(1, %[1]d / 15) n;
CREATE TABLE orders AS SELECT
  n::bigint AS id,
  1 + n::bigint * 7919 %% (%[1]d / 15) AS customer_id,
  (ARRAY['placed', 'paid', 'shipped', 'returned'])[1 + n %% 4] AS status,
  timestamptz '2025-01-01Z' + n * interval '10 seconds' AS placed_at,
  CASE WHEN n %% 4 > 1 THEN timestamptz '2025-01-03Z' + n * interval '10 seconds' END AS shipped_at,
  (n * 37 %% 100000 / 100.0)::numeric(12, 2) AS total,
  CASE WHEN n %% 3 = 0 THEN n %% 50 / 100.0::float8 END AS discount
FROM generate_series(1, %[1]d) n;
ALTER TABLE customers ADD PRIMARY KEY (id);
ALTER TABLE orders ADD PRIMARY KEY (id)`

const ordersSuite = `- name: orders
  table: orders
  expect:
    each:
      id: {not_null: true, unique: true}
      customer_id: {not_null: true, references: customers.id}
      status: {in: [placed, paid, shipped, returned]}
      placed_at: {not_null: true, min: 2025-01-01}
      total: {min: 0, max: 10000}
      discount: {min: 0, lt: 0.9, nullable: true}
    always: [shipped_at IS NULL OR shipped_at >= placed_at]
`

// benchTableRules has as its peer one psql, which sends a query for each of the same twelve rules.
func benchTableRules(s *served) error {
	psql := []string{s.cluster.Program("psql"), "--no-psqlrc", "--no-align", "--tuples-only", "--dbname", s.cluster.DSN(pgtest.Reader),
		"--command", "SELECT count(*) FROM (SELECT id FROM orders GROUP BY id HAVING count(*) > 1) repeated"}
	for _, broken := range []string{
		"id IS NULL", "customer_id IS NULL", "NOT EXISTS (SELECT FROM customers WHERE customers.id = customer_id)",
		"status NOT IN ('placed', 'paid', 'shipped', 'returned')", "placed_at IS NULL", "placed_at < '2025-01-01Z'",
		"total < 0", "total > 10000", "discount < 0", "discount >= 0.9", "shipped_at < placed_at",
	} {
		psql = append(psql, "--command", "SELECT count(*) FROM orders WHERE "+broken)
	}
	check, err := s.check("peekq check, through serve", 1, ordersSuite)
	direct := command{name: "peekq check, --url postgres://", args: append(slices.Clip(check.args), "--url", s.cluster.DSN(pgtest.Reader)), lines: 1}
	for _, rows := range []int64{300_000, 3_000_000} {
		if err := errors.Join(err, s.cluster.Exec(fmt.Sprintf(ordersTable, rows)), s.cluster.Exec("VACUUM ANALYZE")); err != nil {
			return err
		}
		err = s.compare(work{
			name: "12 rules, " + human.Count(rows, "row"), env: s.env, commands: []command{check, direct},
			peer: &command{name: "psql, a query for each rule", args: psql, lines: 12},
		})
	}
	return err
}
