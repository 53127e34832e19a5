package main

import (
	"cmp"
	"path/filepath"

	"peekq/internal/dev/pgtest"
)

// benchSmall times each command on a table of 100 rows, where starting and connecting are nearly all of it.
func benchSmall(s *served) error {
	check, err := s.check("peekq check, a table", 1, "- {name: events, table: events, expect: {each: {id: {unique: true}, amount: {min: 0}}}}\n")
	if err = cmp.Or(err, s.cluster.Exec(eventsUpTo+"100) n")); err != nil {
		return err
	}
	peekq := func(name string, lines int, args ...string) command {
		return command{name: "peekq " + name, args: append([]string{s.peekq}, args...), lines: lines}
	}
	return s.compare(work{name: "100 rows, through serve", env: s.env, repeat: 10,
		peer: new(s.psqlCommand("psql, only selecting them", "TABLE events", 100+4)),
		commands: []command{
			peekq("tables", 1, "tables"),
			peekq("describe", 6, "describe", "events"),
			peekq("stats", 6, "stats", "events"),
			peekq("diff, against postgres://", 0, "diff", "events", "--key", "id", "--against", s.cluster.DSN(pgtest.Reader)),
			check,
			peekq("query --format chart", 0, "query", "--format", "chart", "SELECT recorded_at, value FROM events"),
			peekq("query -o FILE.xlsx", 0, "query", "-o", filepath.Join(s.dir, "small.xlsx"), "TABLE events"),
		}})
}
