package sqlstream

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"peekq/internal/dev/property"
	"peekq/internal/dev/testkit"
)

// Small reads leave nothing to scan ahead, and so are the judge.
func TestScanningAheadChangesNoRowAndNoVerdict(t *testing.T) {
	usual := []string{`1,"a"`, `{"k": [1, 2]},null`, `"` + strings.Repeat("long ", 40) + `",[]`}
	odd := []string{
		`row 1,"a" | "v":1 => "v":1.0`, // legal, but only the general decoder knows
		`row "` + strings.Repeat("x", readBytes) + `",1`,
		`row 1`, `row 1,tru`, `row 1,"a" | "seq": => "seq":1`, `raw "\x00\x00\x00\x00"`, `raw "\x7f\x00\x00\x00"`, "complete",
	}
	scannedAhead := 0
	property.Check(t, 40, func(t *rapid.T) {
		script := fmt.Sprintf("hello | $LIMIT => %d\nschema a:114 b:114\n", rapid.SampledFrom([]int{100_000, 100_000, 4000}).Draw(t, "limit"))
		for range rapid.IntRange(1, 4).Draw(t, "runs") {
			script += fmt.Sprintf("rows %d %s\n", 3000-rapid.IntRange(0, 2999).Draw(t, "fewer"), rapid.SampledFrom(usual).Draw(t, "row"))
			if rapid.Bool().Draw(t, "interrupted") {
				script += rapid.SampledFrom(odd).Draw(t, "odd") + "\n"
			}
		}
		body := testkit.Stream(script + "complete")
		judge, want := readAll(&chunkedReader{rest: body, sizes: []int{leastAhead / 2}}, ReaderOptions{})
		r, got := readAll(bytes.NewReader(body), ReaderOptions{})
		if !slices.Equal(got, want) || fmt.Sprint(r.Err()) != fmt.Sprint(judge.Err()) {
			t.Fatalf("want %d rows and %v, got %d and %v", len(want), judge.Err(), len(got), r.Err())
		}
		if r.ahead.done == nil && r.ahead.taken > 0 { // a scan may outlast a broken stream
			scannedAhead++
		}
	})
	if scannedAhead == 0 {
		t.Error("no row came from a scan ahead")
	}
}
