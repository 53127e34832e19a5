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
	steps := []keyStep{firstScreen, {"all rows in", "", " " + human.Count(int64(body.rows), "row") + " ·"}}
	for _, key := range []string{"j", " ", "G", "$", "\r", "q", "0", "g", "?", "q"} {
		steps = append(steps, keyStep{"slowest key", key, ""})
	}
	for i, column := range mixedRows.columns {
		steps = append(steps, keyStep{"slowest key", "s", "working"}, keyStep{"sort by " + column.Type.String(), "", "sorted by " + column.Name})
		if i+1 < len(mixedRows.columns) {
			steps = append(steps, keyStep{"slowest key", "l", ""})
		}
	}
	steps = append(steps, keyStep{"slowest key", "s", "working"}, keyStep{"slowest key", "s", "? help"},
		keyStep{"find, no match", "/nowhere\r", "not found"}, keyStep{"filter", "&pump\r", `with "pump"`})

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
