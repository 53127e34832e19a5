package main

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"peekq/internal/dev/pgtest"
)

// prompter is a program that shows a prompt.
type prompter struct {
	name      string
	args, env []string
}

// benchShell times the start to the prompt, and a statement to a server 20 ms away.
func benchShell(s *served) error {
	start := keyStep{"Start to prompt", "", "> "}
	statement := func(name string, n int) keyStep {
		return keyStep{name, fmt.Sprintf("select 6780 + %d as n;\r", n), strconv.Itoa(6780 + n)}
	}
	dsn, psql := s.cluster.DSN(pgtest.Reader), s.cluster.Program("psql")
	err := s.comparePrompts(start.name, []keyStep{start, statement("so that the memory includes a result", 1)}, []prompter{
		{"pgcli", []string{"pgcli", dsn}, nil},
		{"psql", []string{psql, "--no-psqlrc", dsn}, nil},
		{"peekq shell, through serve", []string{s.peekq, "shell"}, s.env},
		{"peekq shell, postgres://", []string{s.peekq, "shell", "--url", dsn}, nil},
		{"peekq shell --demo", []string{s.peekq, "shell", "--demo"}, nil},
	})
	if err != nil {
		return err
	}

	const roundTrip = 20 * time.Millisecond
	parsed, _ := url.Parse(dsn) // pgtest made it
	database, stop, err := farAway(filepath.Join(parsed.Query().Get("host"), ".s.PGSQL.5432"), roundTrip)
	if err != nil {
		return err
	}
	defer stop()
	service, stop, err := farAway(strings.TrimPrefix(s.env[0], "PEEKQ_URL=http://"), roundTrip)
	if err != nil {
		return err
	}
	defer stop()
	far, second := "postgres://reader@"+database+"/postgres?sslmode=disable", statement("A second statement, 20 ms away", 2)
	return s.comparePrompts(second.name, []keyStep{start, statement("the first", 1), {"the next prompt", "-- typed\r", "typed"}, second}, []prompter{
		{"psql", []string{psql, "--no-psqlrc", far}, nil},
		{"peekq shell, through serve", []string{s.peekq, "shell"}, connectionEnv("http://" + service)},
		{"peekq shell, postgres://", []string{s.peekq, "shell", "--url", far}, nil},
	})
}

// comparePrompts takes the programs through the steps in turns, and prints the time of one step. The first program is the peer.
func (b *bench) comparePrompts(timed string, steps []keyStep, programs []prompter) error {
	times := make([]keyTimes, len(programs))
	for range 2*b.runs + 1 {
		for i, program := range programs {
			if err := times[i].add(program.args, b.terminalEnv(program.env), steps...); err != nil {
				return err
			}
		}
	}
	work := timed
	for i, program := range programs {
		ms, ratio := medianMs(times[i].times[timed]), ""
		if i > 0 {
			ratio = fmt.Sprintf("%.1f×", medianMs(times[0].times[timed])/ms)
		}
		fmt.Printf("| %s | %s | %.1f ms | | %.0f MiB | %s |\n", work, program.name, ms, times[i].peakMiB, ratio)
		work = ""
	}
	return nil
}

// benchShellKeys times the slowest key of each kind, from its press until the screen shows it.
func benchShellKeys(s *served) error {
	// Views need no files, so they are much quicker to make than tables, and they complete alike.
	err := s.cluster.Exec(`DO $$ BEGIN FOR n IN 1..50000 LOOP
		EXECUTE format('CREATE VIEW %I AS SELECT 1 AS id, 2 AS amount, 3 AS %I', 'orders_' || left(md5(n::text), 8) || '_' || n, 'column_' || n);
		IF n % 1000 = 0 THEN COMMIT; END IF;
	END LOOP; END $$`)
	if err != nil {
		return err
	}
	steps := []keyStep{{"start to prompt", "", "> "}}
	press := func(name, keys string) {
		for _, key := range keys {
			steps = append(steps, keyStep{"slowest key " + name, string(key), ""})
		}
	}
	const cutWord, up, down = "\x17", "\x10", "\x0e"
	press("while the names load", strings.Repeat("select"+cutWord, 500))
	steps = append(steps, keyStep{"then, until the columns complete", "select lumn_49990", "column_49990"},
		keyStep{"then, until the functions do", cutWord + "date_tr", "date_trunc"})

	const line = "  case when amount > 100 then 'large 東京' else 'small' end as size, -- a note\r"
	long := "select\r" + strings.Repeat(line, 64<<10/len(line)-1) + "id from"
	for i, c := range []struct{ name, text, keys string }{
		{"or Tab after FROM", "select * from", "orders_1a\t\t" + cutWord + "zq9" + cutWord + "s1a2b\t"},
		{"or Tab in a select list", "select", "column_123\t" + cutWord + "date_tr\t"},
		{"or Tab in 64 KiB", long, "orders_1a\t\t" + cutWord + "x" + up + up + down},
		{"or Tab in one line of 64 KiB", strings.ReplaceAll(long, "-- a note\r", ""), "orders_1a\t\t" + cutWord + "x" + up + up + down},
	} {
		mark := fmt.Sprintf("/*%d*/", i)
		steps = append(steps, keyStep{"slowest paste, after Ctrl-C", "\x03\x1b[200~" + c.text + "\r" + mark + " \x1b[201~", mark})
		press(c.name, c.keys)
	}

	own := keyTimes{wholeFrames: true}
	for range s.runs {
		// A key that is typed over a suggestion from the history changes only a colour, which add would not see.
		if err := own.add([]string{s.peekq, "shell", "--no-history"}, s.terminalEnv(s.env), steps...); err != nil {
			return err
		}
	}
	fmt.Printf("| 50,000 tables | peekq shell, through serve | | | %.0f MiB | |\n", own.peakMiB)
	for _, name := range own.names {
		fmt.Printf("| | %s | %.1f ms | | | |\n", name, medianMs(own.times[name]))
	}
	return nil
}
