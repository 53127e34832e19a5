package main

import (
	"fmt"
	"math"
	"path/filepath"
	"strconv"

	"peekq/internal/human"
	"peekq/internal/output/format"
)

// benchBrowse times the first screen beside pspg, and then each kind of key once all rows are in.
func benchBrowse(b *bench) error {
	body := mixedRows.generate(math.MaxInt, largeBytes)
	server, env := body.serve()
	defer server.Close()
	env = b.terminalEnv(env)
	csv := filepath.Join(b.dir, "rows.csv")
	if _, _, err := b.query(body, format.CSV, "-o", csv).run(env); err != nil {
		return err
	}
	firstScreen := keyStep{"first screen", "", "1000040"}
	key := func(key, shows string) keyStep { return keyStep{"slowest key", key, shows} }
	last := human.Number(int64(body.rows))
	steps := []keyStep{
		firstScreen, {"all rows in", "", " " + last + " rows ·"},
		key("j", "row 2 "), key(" ", "row 47 "), key("G", "row "+last), key("$", "column 6"), key("\r", "q goes back"), key("q", "? help"),
		key("0", "column 1"), key("g", "row 1 "),
	}
	for i, column := range mixedRows.columns {
		if i > 0 {
			steps = append(steps, key("l", fmt.Sprint("column ", i+1)))
		}
		steps = append(steps, keyStep{"sort by " + column.Type.String(), "s", "sorted by " + column.Name})
	}
	steps = append(steps, key("\x1b[27u", "? help"), // Esc, as terminals send it that need no pause to tell it from an arrow
		keyStep{"find, no match", "/nowhere\r", "not found"}, keyStep{"filter", "&pump\r", `with "pump"`},
		keyStep{"a key during a sort", "sj", "row 2 "})

	browser := []string{b.peekq, "query", "--browse", "--limit", strconv.Itoa(body.rows), "SELECT"}
	var peer, own keyTimes
	for range b.runs {
		if err := peer.add([]string{"pspg", "--csv", "--csv-header=on", "-f", csv}, env, firstScreen); err != nil {
			return err
		}
		if err := own.add(browser, env, steps...); err != nil {
			return err
		}
	}
	peerMs := medianMs(peer.times[firstScreen.name])
	fmt.Printf("| 55 MiB, mixed rows, browsed | pspg, from CSV: first screen | %.1f ms | | %.0f MiB | |\n", peerMs, peer.peakMiB)
	fmt.Printf("| | peekq --browse: first screen | %.1f ms | | %.0f MiB | %.1f× |\n",
		medianMs(own.times[firstScreen.name]), own.peakMiB, peerMs/medianMs(own.times[firstScreen.name]))
	for _, name := range own.names[1:] {
		fmt.Printf("| | %s | %.1f ms | | | |\n", name, medianMs(own.times[name]))
	}
	return nil
}
