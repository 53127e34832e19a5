package main

import (
	"errors"
	"fmt"
	"strings"

	"peekq/internal/dev/pgtest"
	"peekq/internal/human"
)

// psqlCommand runs one command in psql, connected directly.
func (s *served) psqlCommand(name, text string, lines int) command {
	return command{name: name, lines: lines, args: []string{s.cluster.Program("psql"), "--no-psqlrc", "--dbname", s.cluster.DSN(pgtest.Reader), "--command", text}}
}

// bothWays runs peekq through serve, and connected directly.
func (s *served) bothWays(lines int, args ...string) []command {
	name, args := "peekq "+args[0], append([]string{s.peekq}, args...)
	return []command{
		{name: name + ", through serve", args: args, lines: lines},
		{name: name + ", postgres://", args: append(args, "--url", s.cluster.DSN(pgtest.Reader)), lines: lines},
	}
}

func benchCatalog(s *served) error {
	const tables, perTransaction = 10_000, 500 // each table takes a lock
	for first := 0; first < tables; first += perTransaction {
		var sql strings.Builder
		for i := first; i < first+perTransaction; i++ {
			fmt.Fprintf(&sql, "CREATE TABLE t%d (id int PRIMARY KEY, parent int REFERENCES t%d, made timestamptz NOT NULL DEFAULT now(), "+
				"name varchar(40), amount numeric(10, 2));", i, max(i-1, 0))
		}
		if err := s.cluster.Exec(sql.String()); err != nil {
			return err
		}
	}
	if err := s.cluster.Exec("VACUUM ANALYZE"); err != nil {
		return err
	}
	return errors.Join(
		s.compare(work{name: "list 10,000 tables", env: s.env, repeat: 3,
			peer: new(s.psqlCommand(`psql \dt`, `\dt`, tables+5)), commands: s.bothWays(tables, "tables")}),
		s.compare(work{name: "find 11 of 10,000 tables", env: s.env, repeat: 5,
			peer: new(s.psqlCommand(`psql \dt`, `\dt *t432*`, 11+5)), commands: s.bothWays(11, "tables", "t432")}),
		s.compare(work{name: "describe one of 10,000 tables", env: s.env, repeat: 10,
			peer: new(s.psqlCommand(`psql \d`, `\d t5000`, 0)), commands: s.bothWays(5, "describe", "t5000")}))
}

const salesTable = `CREATE TABLE sales AS SELECT
  n::bigint AS id,
  abs(hashint4(n) % 50000) AS customer,
  (ARRAY['new', 'paid', 'shipped', 'returned', 'void'])[1 + abs(hashint4(n + 1) % 5)] AS status,
  (abs(hashint4(n + 2) % 100000) / 100.0)::numeric(10, 2) AS amount,
  hashint4(n + 3) / 1e6::float8 AS score,
  timestamptz '2025-01-01Z' + abs(hashint4(n + 4) % 31536000) * interval '1 second' AS placed,
  date '2025-01-01' + abs(hashint4(n + 5) % 365) AS due,
  n % 7 = 0 AS gift,
  CASE WHEN n % 10 > 0 THEN md5(n::text) END AS note,
  abs(hashint4(n + 6) % 10) AS quantity
FROM generate_series(1, `

// compareStats times the two ways to write the figures by hand: in one scan, and with
// a scan for each column, which PostgreSQL can share out among its parallel workers.
func (s *served) compareStats(rows int64) error {
	if err := errors.Join(s.cluster.Exec(fmt.Sprint(salesTable, rows, ") n")), s.cluster.Exec("VACUUM ANALYZE sales")); err != nil {
		return err
	}
	const (
		counts = "count(@)::text, count(DISTINCT @)::text, "
		ranged = counts + "min(@)::text, max(@)::text, "
		number = ranged + "avg(@)::text, (percentile_cont(0.5) WITHIN GROUP (ORDER BY @))::text"
		time   = ranged + "to_timestamp(avg(date_part('epoch', @)))::text, (percentile_disc(0.5) WITHIN GROUP (ORDER BY @))::text"
		text   = ranged + "NULL, NULL"
		flag   = counts + "bool_and(@)::text, bool_or(@)::text, NULL, NULL"
	)
	var figures []string
	for _, column := range [][2]string{
		{"id", number}, {"customer", number}, {"status", text}, {"amount", number}, {"score", number},
		{"placed", time}, {"due", time}, {"gift", flag}, {"note", text}, {"quantity", number},
	} {
		figures = append(figures, strings.ReplaceAll(column[1], "@", column[0]))
	}
	const before, after = "SELECT count(*), ", " FROM sales"
	return s.compare(work{
		name: "stats of " + human.Count(rows, "row") + ", 10 columns", env: s.env,
		peer: new(s.psqlCommand("psql, a parallel scan for each column", before+strings.Join(figures, after+" UNION ALL "+before)+after, 10+4)),
		commands: []command{
			s.psqlCommand("psql, one scan", before+strings.Join(figures, ", ")+after, 1+4),
			s.bothWays(10, "stats", "sales")[1],
		},
	})
}
