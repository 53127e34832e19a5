package session

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/sqltext"
)

// refuseVariableAsText refuses the two places where psql's pasted text and a bound
// parameter are both valid SQL, and give different rows.
func (s *Statement) refuseVariableAsText() error {
	tokens := slices.DeleteFunc(slices.Collect(sqltext.Tokens(s.SQL)), func(t sqltext.Token) bool { return t.Kind == sqltext.Comment })
	at := func(i int) (t sqltext.Token) {
		if 0 <= i && i < len(tokens) {
			t = tokens[i]
		}
		return t
	}
	for i, t := range tokens {
		n, _ := strconv.Atoi(t.Text[1:])
		if t.Kind != sqltext.Param || n == 0 || s.bound.Sources[n-1].Name == "" {
			continue
		}
		name, before, after := s.bound.Sources[n-1].Name, at(i-1), at(i+1)
		endsItem := after.Is("", ",", ")", ";", "asc", "desc", "nulls", "limit", "offset", "fetch", "having", "order")
		if before.Is("by") && endsItem || before.Is(",") && after.Is("asc", "desc") {
			return fault.New(fault.Usage, ":%s is a value, the same for every row, so it cannot order or group them", name).
				WithHint("write the column in the SQL, or pick one with CASE :%s WHEN 'a' THEN a WHEN 'b' THEN b END", name)
		}
		if unit := at(i + 3); after.Is("::") && at(i+2).Is("interval") && unit.Is("year", "month", "day", "hour", "minute") {
			return fault.New(fault.Usage, "PostgreSQL would read a number in :%s as seconds, whatever unit follows", name).
				WithHint("write :%s * interval '1 %s'", name, unit.Text)
		}
	}
	return nil
}

func unusedValue(scripts []Script, vars Vars, params int, used map[string]bool) error {
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		if !used[name] {
			return fault.New(fault.Usage, "--var %s: the SQL has no :%[1]s", name).WithHint("%s", whyUnused(name, scripts))
		}
	}
	for n := 1; n <= params; n++ {
		if !used[strconv.Itoa(n)] {
			return fault.New(fault.Usage, "parameter %d is given, but the SQL has no $%[1]d", n)
		}
	}
	return nil
}

// whyUnused looks for what the user took for a use of the variable.
func whyUnused(name string, scripts []Script) string {
	var written []string
	for _, script := range scripts {
		for p := range sqltext.Placeholders(script.Text) {
			if rest, ok := strings.CutPrefix(p.Name, name); ok && rest != "" {
				if odd, instead := human.OddCharacter([]rune(rest)[0]); odd != "" {
					return "on line " + strconv.Itoa(sqltext.LineAt(script.Text, p.Start)) + ", " + odd + " follows it, where the SQL needs " + instead
				}
			}
			written = append(written, p.Name)
		}
	}
	has := func(text string) bool {
		return slices.ContainsFunc(scripts, func(script Script) bool { return strings.Contains(script.Text, text) })
	}
	switch suggestion := human.Suggest(name, written); {
	case has(`:"` + name + `"`):
		return "a variable is sent as a value, so it cannot name a table or column"
	case suggestion == "" && has(":"+name):
		return "inside quotes or a comment it is only text: write :" + name + " or :'" + name + "' on its own"
	default:
		return suggestion
	}
}
