package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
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
