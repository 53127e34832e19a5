package watch

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"peekq/internal/result"
)

// textRun is a run of text columns, with each row's cells as letters.
func textRun(rows string) (run runRows) {
	for row := range strings.FieldsSeq(rows) {
		cells := strings.Split(row, "")
		run.kept.Columns = result.TextColumns("a", "b", "c")[:len(cells)]
		_ = run.Row(result.TextsOrNulls(cells...))
	}
	return run
}

func TestRowsAreFollowedFromRunToRun(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		keyWidth      int
		byPlace       bool
		want          []int32
	}{
		"reordered":           {"a1 b2 c3", "c4 a1 b2", 1, false, []int32{2, 0, 1}},
		"newest first":        {"c1 b1 a1", "d1 c1 b1", 1, true, []int32{-1, 0, 1}},
		"a key of two":        {"ax1 ay2", "ay3 az1", 2, false, []int32{1, -1}},
		"one row":             {"11", "22", 0, true, []int32{0}},
		"the first one moves": {"5a 3b", "6a 3b", 1, true, []int32{0, 1}},
		"repeated rows":       {"a a", "a a a", 1, true, []int32{0, 1, -1}},
	} {
		before, after := textRun(c.before), textRun(c.after)
		if diff := cmp.Diff(c.want, matchRows(&before.kept, &after.kept, c.keyWidth, c.byPlace)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		runs := newLiveRuns("")
		if runs.show(before, ""); runs.keyWidth != c.keyWidth {
			t.Errorf("%s: the key is %d columns, want %d", name, runs.keyWidth, c.keyWidth)
		}
	}
}
