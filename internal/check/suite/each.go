package suite

import (
	"fmt"
	"hash/maphash"
	"regexp"
	"strings"
	"time"

	"peekq/internal/human"
	"peekq/internal/result"
	"peekq/internal/result/value"
)

// cellRule is one assertion of each, bound to its column.
type cellRule struct {
	name     string
	line     int
	expected string
	hint     string
	holds    func(result.Cell) bool
	// Optional: note adds to the description of the cell that holds has just refused, and
	// vacuous reports that the rule held only for want of anything to test.
	note    func() string
	vacuous func() bool

	column    int
	offenders offenders
}

// bind returns the rules for a column of the given type.
func (c columnRules) bind(t result.TypeID) []*cellRule {
	var rules []*cellRule
	add := func(name string, line int, rule cellRule) {
		rule.name, rule.line = "each."+c.name+"."+name, line
		rules = append(rules, &rule)
	}
	if c.notNull.want {
		add("not_null", c.notNull.line, cellRule{expected: "no NULL", holds: func(cell result.Cell) bool { return !cell.IsNull() }})
	}
	if c.unique.want {
		add("unique", c.unique.line, uniqueRule(t))
	}
	if c.min.stated() {
		add("min", c.min.line, boundRule(t, c.min.want, "at least", 1))
	}
	if c.max.stated() {
		add("max", c.max.line, boundRule(t, c.max.want, "at most", -1))
	}
	if c.in.stated() {
		add("in", c.in.line, inRule(t, c.in.want))
	}
	if c.matches.stated() {
		add("matches", c.matches.line, matchesRule(c.matches.want))
	}
	if c.maxAge.stated() {
		add("max_age", c.maxAge.line, ageRule(c.maxAge.want))
	}
	return rules
}

// uniqueRule ignores NULLs, as SQL does. It keeps 128 bits of each value, however long.
func uniqueRule(t result.TypeID) cellRule {
	var (
		key       []byte
		a, b      = maphash.MakeSeed(), maphash.MakeSeed()
		seen      = map[[2]uint64]struct{}{}
		duplicate = func(cell result.Cell) bool {
			key = value.AppendKey(key[:0], cell, t)
			before := len(seen)
			seen[[2]uint64{maphash.Bytes(a, key), maphash.Bytes(b, key)}] = struct{}{}
			return len(seen) == before
		}
	)
	return cellRule{
		expected: "values, none of them twice",
		holds:    func(cell result.Cell) bool { return cell.IsNull() || !duplicate(cell) },
		vacuous:  func() bool { return len(seen) == 0 },
	}
}

// boundRule accepts the bound itself and what lies on its side: 1 for above, -1 for below.
func boundRule(t result.TypeID, bound literal, relation string, side int) cellRule {
	var scratch []byte
	rule := cellRule{expected: relation + " " + brief(string(bound.text))}
	if instant, ok := value.ParseTime(bound.text); ok {
		rule.holds = func(cell result.Cell) bool {
			got, ok := value.Time(cell)
			return ok && got.Compare(instant) != -side
		}
		return rule
	}
	number, _ := value.ParseNumber(bound.text)
	numeric := value.ClassOf(t) == value.Numeric
	if !numeric {
		rule.hint = fmt.Sprintf("the column's type is %v; to compare it as a number, cast it in the SQL", t)
	}
	rule.holds = func(cell result.Cell) bool {
		got, ok := value.ParseNumber(cell.Text(&scratch))
		return ok && (numeric || cell.IsNumber()) && got.Compare(number) != -side
	}
	return rule
}

func inRule(t result.TypeID, values []literal) cellRule {
	var key []byte
	allowed := make(map[string]bool, len(values))
	for _, want := range values {
		allowed[string(value.AppendKey(nil, want.cell(t), t))] = true
	}
	return cellRule{
		expected: "one of " + describeLiterals(values),
		holds: func(cell result.Cell) bool {
			key = value.AppendKey(key[:0], cell, t)
			return allowed[string(key)]
		},
	}
}

func matchesRule(pattern *regexp.Regexp) cellRule {
	var scratch []byte
	return cellRule{
		expected: "a match for " + brief(pattern.String()),
		holds:    func(cell result.Cell) bool { return !cell.IsNull() && pattern.Match(cell.Text(&scratch)) },
	}
}

// ageRule allows for a clock that runs ahead by as much as most, but not for a
// date far in the future, which would pass for fresh for ever.
func ageRule(most time.Duration) cellRule {
	var (
		age    time.Duration
		isTime bool
	)
	return cellRule{
		expected: "a time within " + describeAge(most) + " of now",
		holds: func(cell result.Cell) bool {
			var instant time.Time
			instant, isTime = value.Time(cell)
			age = time.Since(instant)
			return isTime && age.Abs() <= most
		},
		note: func() string {
			switch {
			case !isTime:
				return " (not a time)"
			case age < 0:
				return " (" + describeAge(age.Abs().Round(time.Second)) + " ahead)"
			default:
				return " (" + describeAge(age.Round(time.Second)) + " old)"
			}
		},
	}
}

func describeAge(age time.Duration) string {
	const day = 24 * time.Hour
	if age >= 10*day || age >= day && age%day == 0 {
		return human.Count(int64(age/day), "day")
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(age.String())
}
