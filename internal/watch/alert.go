package watch

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/gaq"
	"peekq/internal/gaq/view"
	"peekq/internal/human"
	"peekq/internal/result"
	"peekq/internal/result/value"
)

// Alert is a bound on a measure, such as PnL < -1000. A row for which it holds is in breach.
type Alert struct {
	text, measure, sign string
	bound               value.Number
	at                  int // the measure's place in its query
}

// ParseAlert reads a measure, a sign and a number. The sign is the last in the text, so a name may hold one.
func ParseAlert(text string) (Alert, error) {
	const signCharacters = "<>=!"
	end := strings.LastIndexAny(text, signCharacters) + 1
	measure := strings.TrimRight(text[:end], signCharacters)
	a := Alert{text: strings.TrimSpace(text), measure: strings.TrimSpace(measure), sign: text[len(measure):end]}
	var ok bool
	a.bound, ok = value.ParseNumber([]byte(strings.TrimSpace(text[end:])))
	if !ok || a.measure == "" || !slices.Contains([]string{"<", "<=", ">", ">=", "=", "!="}, a.sign) {
		return Alert{}, fault.New(fault.Usage, `want a measure, one of < <= > >= = != and a number, as in "PnL < -1000", got %q`, text)
	}
	return a, nil
}

func (a Alert) String() string { return a.text }

// addAlert reports whether q has the alert's measure. A repeat is added once.
func (q *Query) addAlert(a Alert) bool {
	a.at = slices.Index(q.Measures, a.measure)
	if a.at >= 0 && !slices.ContainsFunc(q.Alerts, func(other Alert) bool { return other.text == a.text }) {
		q.Alerts = append(q.Alerts, a)
	}
	return a.at >= 0
}

func numberIn(cell result.Cell) (value.Number, bool) { return value.ParseNumber(bytes.Trim(cell, `"`)) }

// breachedBy reports whether a cell is beyond the bound. No cell, null and NaN never are.
func (a *Alert) breachedBy(cell result.Cell) bool {
	n, ok := numberIn(cell)
	if !ok {
		return false
	}
	switch order := n.Compare(a.bound); {
	case order < 0:
		return a.sign == "<" || a.sign == "<=" || a.sign == "!="
	case order > 0:
		return a.sign == ">" || a.sign == ">=" || a.sign == "!="
	default:
		return a.sign == "<=" || a.sign == ">=" || a.sign == "="
	}
}

// crossing reports whether a change took a row over the bound, and if so whether it is now in breach.
func (a *Alert) crossing(c *view.Change) (crossed, breached bool) {
	breached = c.After != nil && a.breachedBy(c.After[a.at])
	return breached != (c.Before != nil && a.breachedBy(c.Before[a.at])), breached
}

// countBreaches takes in the last update of q's view.
func (q *watched) countBreaches() error {
	if len(q.Alerts) == 0 {
		return nil
	}
	if !q.arrived {
		// Only a level in the rows' keys shows which of a filter's members exist.
		q.unseen = slices.DeleteFunc(slices.Clone(q.Where), func(c gaq.Condition) bool { return c.Not || !slices.Contains(q.By, c.Level) })
	}
	for c := range q.view.Changes() {
		q.unseen = slices.DeleteFunc(q.unseen, func(condition gaq.Condition) bool { return q.mayHold(c.Key, condition) })
		for i := range q.Alerts {
			a := &q.Alerts[i]
			if c.After != nil {
				if err := q.noteCell(a, c.After[a.at]); err != nil {
					return err
				}
			}
			if crossed, breached := a.crossing(c); crossed && breached {
				q.breaches++
			} else if crossed {
				q.breaches--
			}
		}
	}
	return nil
}

// mayHold reports whether a row's key has a condition's member. Only text and integers are sure to be spelled
// as in a filter. The server names the columns, so one is passed over only if it has the name of another level.
func (q *watched) mayHold(key result.Row, c gaq.Condition) bool {
	for i, level := range q.view.Levels {
		isNamed := func(by string) bool { return strings.HasPrefix(by+"@", level.Name+"@") }
		if !isNamed(c.Level) && slices.ContainsFunc(q.By, isNamed) {
			continue
		}
		if level.Type != result.Text && level.Type != result.Int8 || string(key[i].Text(new([]byte))) == c.Member {
			return true
		}
	}
	return false
}

// noteCell keeps an alert that can never fire from passing for one that has not.
func (q *watched) noteCell(a *Alert, cell result.Cell) error {
	switch {
	case len(cell) == 0 || cell.IsNull():
	case value.ClassOf(q.view.Measures[a.at].Type) != value.Numeric:
		return fault.New(fault.Usage, "the alert %q needs a number, but %s is %.40s", a, a.measure, []byte(cell))
	case !q.hadNumber[a.at]:
		_, q.hadNumber[a.at] = numberIn(cell)
	}
	return nil
}

// verdict is that of --fail-on-alert at the end: a pass needs no breach,
// a number for every alert, and a row for every member that was asked for.
func (q *watched) verdict() error {
	if q.breaches > 0 {
		return q.breach()
	}
	for _, a := range q.Alerts {
		if !q.hadNumber[a.at] {
			return fault.New(fault.Failed, "the alert %q checked nothing: %s never had a number for %s%s", a, q.Name, a.measure, q.filter())
		}
	}
	if len(q.unseen) > 0 {
		return fault.New(fault.Failed, "the alerts checked nothing where %v: %s never had such a row", q.unseen[0], q.Name).
			WithHint("a member must match exactly, in its case too")
	}
	return nil
}

// isBreach reports whether a cell of a measure is beyond any of q's bounds.
func (q *watched) isBreach(measure int, cell result.Cell) bool {
	return slices.ContainsFunc(q.Alerts, func(a Alert) bool { return a.at == measure && a.breachedBy(cell) })
}

// breach describes the first row that is in breach, or returns nil.
func (q *watched) breach() error {
	if q.breaches == 0 {
		return nil
	}
	levels, row := len(q.view.Levels), make(result.Row, len(q.view.Columns()))
	for _, id := range q.view.Sorted() {
		q.view.Row(id, row)
		for _, a := range q.Alerts {
			if !a.breachedBy(row[levels+a.at]) {
				continue
			}
			text, lead := fmt.Sprintf("%s breaches %v with %v", q.Name, a, row[levels+a.at]), " at"
			for i, level := range q.view.Levels {
				text, lead = fmt.Sprintf("%s%s %s=%v", text, lead, level.Name, row[i]), ","
			}
			if q.breaches > 1 {
				text += fmt.Sprintf(" (the first of %s breaches)", human.Number(int64(q.breaches)))
			}
			return fault.New(fault.Failed, "%s", text)
		}
	}
	return nil
}
