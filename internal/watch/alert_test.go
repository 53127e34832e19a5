package watch

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"peekq/internal/fault"
	"peekq/internal/gaq"
	"peekq/internal/gaq/gaqwrite"
	"peekq/internal/gaq/view"
	"peekq/internal/result"
)

func alerting(t *testing.T, w *Watch, measures []string, alerts ...string) (*gaq.Subscriber, *testLog) {
	w.Queries = []Query{{Query: gaq.Query{Name: "q1", Measures: measures}}}
	for _, text := range alerts {
		alert, err := ParseAlert(text)
		if err != nil {
			t.Fatal(err)
		}
		w.Alerts = append(w.Alerts, alert)
	}
	if err := w.addAlerts(); err != nil {
		t.Fatal(err)
	}
	return startLog(w)
}

func delta(epoch int64, rows ...[]any) gaqwrite.Message {
	m := refresh("q1", epoch, rows...)
	m.Delta = true
	return m
}

func TestAlertSigns(t *testing.T) {
	cells := strings.Fields(`"-Infinity" -1e+21 0.99 1 1.00 9007199254740993 "Infinity" "NaN" null`)
	for text, want := range map[string]string{
		"A<1":                    "+++------",
		" A <= 1.0 ":             "+++++----",
		"a<b > +1":               "-----++--",
		"A.SUM >= 1e0":           "---++++--",
		"A = 1":                  "---++----",
		"A != 1":                 "+++--++--",
		"A > 9007199254740992":   "-----++--",
		"A > 9007199254740993.0": "------+--",
	} {
		alert, err := ParseAlert(text)
		got := ""
		for _, cell := range cells {
			got += map[bool]string{true: "+", false: "-"}[alert.breachedBy(result.Cell(cell))]
		}
		if err != nil || got != want || alert.breachedBy(nil) {
			t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"", "A", "5", "< 1", "A <", "A == 1", "A <> 1", "A =< 1", "A < 1,000", "A < NaN", "A < B", "A < −1", "1 < A"} {
		if _, err := ParseAlert(text); fault.KindOf(err) != fault.Usage {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func FuzzAlert(f *testing.F) {
	f.Add("PnL < -1000")
	f.Add(" a<b>=1.5e3")
	f.Fuzz(func(t *testing.T, text string) {
		alert, err := ParseAlert(text)
		if err != nil {
			return
		}
		rest, hasMeasure := strings.CutPrefix(alert.text, alert.measure)
		bound, hasSign := strings.CutPrefix(strings.TrimSpace(rest), alert.sign)
		includesBound := alert.sign == "=" || alert.sign == "<=" || alert.sign == ">="
		if !hasMeasure || !hasSign || alert.breachedBy(result.Cell(strings.TrimSpace(bound))) != includesBound {
			t.Errorf("%q is read as %+v", text, alert)
		}
	})
}

func TestOneEventForEachCrossing(t *testing.T) {
	s, log := alerting(t, &Watch{}, []string{"A"}, "A < 0", "A < 0")
	err := s.Replay(t.Context(), encode(t,
		refresh("q1", 1, []any{"low", -1.0}, []any{"high", 1.0}),
		delta(2, []any{"low", -2.0}),
		delta(3, []any{"low", gaqwrite.Removed}, []any{"high", -3.0}),
	))
	if diff := cmp.Diff(`{"query":"q1","epoch":1,"op":"upsert","key":{"x":"low"},"values":{"A":-1}}
{"query":"q1","epoch":1,"op":"upsert","key":{"x":"high"},"values":{"A":1}}
{"query":"q1","epoch":1,"op":"breach","alert":"A < 0","key":{"x":"low"},"values":{"A":-1}}
{"query":"q1","epoch":1,"op":"commit","rows":2}
{"query":"q1","epoch":2,"op":"upsert","key":{"x":"low"},"values":{"A":-2}}
{"query":"q1","epoch":2,"op":"commit","rows":2}
{"query":"q1","epoch":3,"op":"remove","key":{"x":"low"}}
{"query":"q1","epoch":3,"op":"upsert","key":{"x":"high"},"values":{"A":-3}}
{"query":"q1","epoch":3,"op":"clear","alert":"A < 0","key":{"x":"low"},"values":{}}
{"query":"q1","epoch":3,"op":"breach","alert":"A < 0","key":{"x":"high"},"values":{"A":-3}}
{"query":"q1","epoch":3,"op":"commit","rows":1}
`, log.out.String()); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

// Whoever follows only the breach and clear lines knows, at each commit, exactly which rows are beyond the bound.
func TestAlertsAgreeWithModel(t *testing.T) {
	for seed := range uint64(30) {
		r := rand.New(rand.NewPCG(seed, 1))
		var history []gaqwrite.Message
		for epoch := range int64(20) {
			history = append(history, randomMessage(r, epoch, epoch > 0 && r.IntN(4) > 0, []string{"A", "B"}))
		}
		s, log := alerting(t, &Watch{}, []string{"A", "B"}, "B > 9")
		rows, breached := model{}, map[[2]any]bool{}
		log.after = func(v *view.View) error {
			rows.apply(history[v.Epoch])
			for text := range strings.Lines(log.out.String()) {
				var line struct {
					Op  string         `json:"op"`
					Key map[string]any `json:"key"`
				}
				if err := json.Unmarshal([]byte(text), &line); err != nil {
					return err
				}
				if key := [2]any{line.Key["x"], line.Key["y"]}; line.Op == "breach" && !breached[key] {
					breached[key] = true
				} else if line.Op == "clear" && breached[key] {
					delete(breached, key)
				} else if line.Op == "breach" || line.Op == "clear" {
					return fmt.Errorf("no crossing: %s", text)
				}
			}
			log.out.Reset()
			want := map[[2]any]bool{}
			for key, cells := range rows {
				if b, ok := cells["B"].(float64); ok && b > 9 {
					want[key] = true
				}
			}
			if !maps.Equal(want, breached) || log.queries[0].breaches != len(want) {
				return fmt.Errorf("epoch %d: got %v, counted as %d; want %v", v.Epoch, breached, log.queries[0].breaches, want)
			}
			return nil
		}
		if err := s.Replay(t.Context(), encode(t, history...)); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

func TestFailOnAlertNeedsANumber(t *testing.T) {
	nothing := refresh("q1", 1, []any{"null", nil}, []any{"NaN", math.NaN()})
	s, log := alerting(t, &Watch{FailOnAlert: true}, []string{"A"}, "A < 0")
	if err := s.Replay(t.Context(), encode(t, nothing)); err != nil {
		t.Fatal(err)
	}
	wantError(t, log.verdict(), fault.Failed, "checked nothing")

	// A number that has come and gone was checked.
	s, log = alerting(t, &Watch{FailOnAlert: true}, []string{"A"}, "A < 0")
	err := s.Replay(t.Context(), encode(t, nothing, delta(2, []any{"k", 1.0}), delta(3, []any{"k", gaqwrite.Removed})))
	if err != nil || log.verdict() != nil {
		t.Error(err, log.verdict())
	}
}

func TestOnlyItsOwnLevelVouchesForAMember(t *testing.T) {
	const desk, day, book = "Desk@H@D", "Day@H@D", "Book@H@D"
	for _, c := range []struct {
		column, member string
		passes         bool
	}{
		{"Desk", "fx", true},
		{"Desk", "typo", false}, // though a day's spelling is unsure
		{desk, "main", false},   // which is a book
		{"A caption", "fx", true},
	} {
		s, log := alerting(t, &Watch{FailOnAlert: true}, []string{"A"}, "A < 0")
		q := log.queries[0]
		q.By, q.Where = []string{desk, day, book}, []gaq.Condition{{Level: desk, Member: c.member}}
		levels := slices.Concat(floats("Day"), texts(book, c.column))
		if err := s.Replay(t.Context(), encode(t, gaqwrite.Message{Levels: levels, Measures: floats("A"), Rows: [][]any{{1.0, "main", "fx", 1.0}}})); err != nil {
			t.Fatal(err)
		}
		if err := log.verdict(); (err == nil) != c.passes {
			t.Errorf("%s=%s: got %v", c.column, c.member, err)
		}
	}
}

func TestFailOnAlertFollowsTheCommit(t *testing.T) {
	s, log := alerting(t, &Watch{FailOnAlert: true}, []string{"A"}, "A < 0")
	err := s.Replay(t.Context(), encode(t, refresh("q1", 1, []any{"k", 1.0}), delta(2, []any{"m", -2.0}, []any{"k", -1.5}), delta(3)))
	wantError(t, err, fault.Failed, "q1 breaches A < 0 with -1.5 at x=k (the first of 2 breaches)")
	if out := log.out.String(); !strings.HasSuffix(out, `"epoch":2,"op":"commit","rows":2}`+"\n") {
		t.Errorf("got\n%s", out)
	}
}
