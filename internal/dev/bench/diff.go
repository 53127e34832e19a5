package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"peekq/internal/dev/pgtest"
)

// diffSides are two tables named events that differ in ten rows, each behind a serve of its own.
type diffSides struct {
	*served // the left side; the right is the profile "other"
	dsns    [2]string
	log     *os.File // of both servers
}

func benchDiff(b *bench) error {
	return b.withDiffSides(300_000, func(s *diffSides) error {
		return s.compare(work{
			name: "diff, 300,000 rows a side", env: s.env, repeat: 2, peer: s.sortedPsql(),
			commands: []command{
				s.diff("by primary key", 10, "events"),
				s.diff("with no key", 18, "TABLE events"),
				s.diff("with no key and a tolerance", 18, "TABLE events", "--tolerance", "0.001"),
			},
		})
	})
}

func benchDiffLarge(b *bench) error {
	const rows = 3_000_000
	return b.withDiffSides(rows, func(s *diffSides) error {
		err := s.compare(work{name: "diff, 3,000,000 rows a side", env: s.env, peer: s.sortedPsql(), commands: []command{s.diff("by primary key", 10, "events")}})
		if err != nil {
			return err
		}
		log, err := os.ReadFile(s.log.Name())
		sent := 0
		for _, match := range regexp.MustCompile(` rows=(\d+)`).FindAllSubmatch(log, -1) {
			n, _ := strconv.Atoi(string(match[1])) // the pattern has checked it
			sent += n
		}
		sent /= 2 * (b.runs + 1) // there are two sides, and a warm-up
		fmt.Printf("| | each server sent %d rows, hashes included: %.1f%% | | | | |\n", sent, 100*float64(sent)/rows)
		return err
	})
}

func (s *diffSides) diff(name string, lines int, args ...string) command {
	return command{name: "peekq diff, " + name, lines: lines, exit: 1, args: append([]string{s.peekq, "diff", "--against", "other"}, args...)}
}

func (s *diffSides) sortedPsql() *command {
	const script = `dump() { "$0" --no-psqlrc --csv --command 'TABLE events' --dbname "$1" | sort; }; diff <(dump "$1") <(dump "$2")`
	return &command{name: "diff of two sorted psql --csv", exit: 1, args: []string{"bash", "-c", script, s.cluster.Program("psql"), s.dsns[0], s.dsns[1]}}
}

func (b *bench) withDiffSides(rows int, suite func(*diffSides) error) (err error) {
	cluster, err := pgtest.Start()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Close()) }()
	// The role other finds its own schema first.
	for _, sql := range []string{
		fmt.Sprint(eventsUpTo, rows, ") n"),
		"CREATE ROLE other LOGIN IN ROLE pg_read_all_data; CREATE SCHEMA other",
		fmt.Sprintf("CREATE TABLE other.events AS SELECT * FROM events WHERE id <> %d", rows/2),
		fmt.Sprintf("UPDATE other.events SET amount = amount + 1 WHERE id %% %d = 17; INSERT INTO other.events (id) VALUES (0)", rows/8),
		"ALTER TABLE events ADD PRIMARY KEY (id); ALTER TABLE other.events ADD PRIMARY KEY (id)",
		"VACUUM ANALYZE events, other.events",
	} {
		if err := cluster.Exec(sql); err != nil {
			return err
		}
	}
	s := &diffSides{dsns: [2]string{cluster.DSN(pgtest.Reader), cluster.DSN("other")}}
	if s.log, err = os.Create(filepath.Join(b.dir, "diff.log")); err != nil {
		return err
	}
	defer s.log.Close()
	return b.serve(cluster, s.dsns[1], s.log, func(other *served) error {
		config := filepath.Join(b.dir, "diff.yaml")
		profile := fmt.Sprintf("profiles: {other: {url: %q, env: bench, tenant: bench, token_file: diff.token}}", other.url)
		_, token, _ := strings.Cut(other.env[len(other.env)-1], "=")
		if err := errors.Join(os.WriteFile(config, []byte(profile), 0o600), os.WriteFile(filepath.Join(b.dir, "diff.token"), []byte(token), 0o600)); err != nil {
			return err
		}
		return b.serve(cluster, s.dsns[0], s.log, func(first *served) error {
			s.served, first.env = first, append(first.env, "PEEKQ_CONFIG="+config)
			return suite(s)
		})
	})
}
