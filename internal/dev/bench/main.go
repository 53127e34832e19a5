// Command bench times the built peekq beside its peers, in one run, on loopback.
//
//	go run ./internal/dev/bench            # every suite
//	go run ./internal/dev/bench preview    # some, by name
//
// Run it from the repository's root. docs/performance.md gives the method.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// suites maps a name to the function that measures it.
var suites = map[string]func(*bench) error{
	"preview":         benchPreview,
	"stream":          benchStream,
	"shapes":          benchShapes,
	"tls":             benchTLS,
	"files":           benchFiles,
	"postgres":        func(b *bench) error { return b.withServe(benchPostgres) },
	"postgres-shapes": func(b *bench) error { return b.withServe(benchPostgresShapes) },
	"shell":           func(b *bench) error { return b.withServe(benchShell) },
	"shell-keys":      func(b *bench) error { return b.withServe(benchShellKeys) },
	"catalog":         func(b *bench) error { return b.withServe(benchCatalog) },
	"stats":           func(b *bench) error { return b.withServe(func(s *served) error { return s.compareStats(1_000_000) }) },
	"stats-large":     func(b *bench) error { return b.withServe(func(s *served) error { return s.compareStats(10_000_000) }) },
	"small":           func(b *bench) error { return b.withServe(benchSmall) },
	"browse":          benchBrowse,
	"chart":           benchChart,
	"workbook":        benchWorkbook,
	"check":           benchCheck,
	"check-table":     func(b *bench) error { return b.withServe(benchTableRules) },
	"diff":            benchDiff,
	"diff-large":      benchDiffLarge,
	"watch":           benchWatch,
	"watch-deltas":    benchWatchDeltas,
	"watch-shapes":    benchWatchShapes,
	"watch-terminal":  benchWatchTerminal,
}

// bench is what a suite gets.
type bench struct {
	peekq string // the built binary
	dir   string // for scratch files
	runs  int
}

func main() {
	log.SetFlags(0)
	runs := flag.Int("runs", 5, "timed runs of each command, unless its work asks for a multiple")
	flag.Parse()
	if err := run(flag.Args(), *runs); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(names []string, runs int) error {
	all := slices.Sorted(maps.Keys(suites))
	if len(names) == 0 {
		names = all
	}
	for _, name := range names {
		if suites[name] == nil {
			return fmt.Errorf("no suite %q; there are %s", name, strings.Join(all, ", "))
		}
	}
	dir, err := os.MkdirTemp("", "peekq-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()

	b := &bench{peekq: filepath.Join(dir, "peekq"), dir: dir, runs: runs}
	build := exec.Command("go", "build", "-tags=arrow_json_stdlib", "-ldflags=-s -w", "-o", b.peekq, "./cmd/peekq")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		return fmt.Errorf("building peekq: %w", err)
	}
	fmt.Printf("%s, %s/%s, %d cores\n\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	fmt.Println("| Work | Command | Median | CPU | Peak memory | Against the peer |\n|---|---|--:|--:|--:|--:|")
	for _, name := range names {
		if err := suites[name](b); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}
