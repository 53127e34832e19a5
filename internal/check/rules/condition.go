package rules

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/sqltext"
)

// This file writes each rule as SQL that gives the verdict of its test in stream.go.
// Where PostgreSQL has no exact equivalent, the rule is untestable, and fails.

const xml, inet result.TypeID = 142, 869

// breaks returns the condition that a row breaks a rule. For Unique, which no single row breaks, it is that the row has no value.
func (s *statement) breaks(f *finding) string {
	if sql, ok := f.Test.(Always); ok {
		return s.embed(string(sql)) + " IS NOT TRUE"
	}
	// IS NULL would also be true of a composite value whose fields are all NULL.
	operand := s.operand(f)
	isNull, hasValue := operand+" IS NOT DISTINCT FROM NULL", operand+" IS DISTINCT FROM NULL"
	holds := ""
	switch test := f.Test.(type) {
	case NotNull, Unique:
		if f.t == result.JSON && !s.sqlite { // the cast to jsonb would parse all of it, and refuses \u0000
			return "coalesce(json_typeof(" + s.column(f.Column) + "), 'null') = 'null'"
		}
		return isNull
	case References:
		alias := sqltext.QuoteName("referenced " + test.Table.Name) // the table may be the one that is checked
		parent := alias + "." + sqltext.QuoteName(test.Column)
		switch {
		case lacksEquality(f.t):
			parent, operand = s.standIn(parent, f.t), s.standIn(s.column(f.Column), f.t)
		case slices.Contains([]result.TypeID{result.Text, result.Varchar, result.BPChar}, f.t) && !s.sqlite:
			// As in a foreign key, the parent's collation decides. A cstring has none, so the child's is dropped.
			operand = s.cast("CAST("+operand+" AS cstring)", f.t)
		}
		return hasValue + " AND NOT EXISTS (SELECT 1 FROM " + test.Table.String() + " AS " + alias + " WHERE " + parent + " = " + operand + ")"
	case Bound:
		holds = s.within(operand, f.t, test)
	case MaxAge:
		at := func(offset MaxAge) Literal {
			return Literal{Text: s.now.Add(time.Duration(offset)).AppendFormat(nil, time.RFC3339Nano)}
		}
		holds = s.within(operand, f.t, Bound{Value: at(-test), Side: Above}, Bound{Value: at(test), Side: Below})
	case In:
		holds = s.in(operand, f.t, test)
	case Matches:
		holds = s.matches(operand, f.t, test)
	}
	if f.untestable = holds == ""; f.untestable {
		holds = "false"
	}
	if f.allowsNull() {
		return hasValue + " AND (" + holds + ") IS NOT TRUE"
	}
	return "(" + holds + ") IS NOT TRUE" // no condition is true of NULL
}

// operand returns a rule's column, and JSON as jsonb.
func (s *statement) operand(f *finding) string {
	if value.ClassOf(f.t) == value.JSON {
		return s.standIn(s.column(f.Column), f.t)
	}
	return s.column(f.Column)
}

// lacksEquality reports whether SQL has no = for t, or a loose one: two boxes are equal if their areas are.
func lacksEquality(t result.TypeID) bool {
	t = t.ElementOrSelf()
	return value.ClassOf(t) == value.JSON || value.IsGeometric(t) || t == xml
}

// standIn returns a form that has an exact =, for a column whose type lacksEquality.
func (s *statement) standIn(column string, t result.TypeID) string {
	switch element := t.ElementOrSelf(); {
	case value.ClassOf(t) == value.JSON: // JSON's null counts as NULL, since a stream cannot tell them apart
		return "NULLIF(" + s.cast(column, result.JSONB) + ", 'null')"
	case value.ClassOf(element) == value.JSON:
		return s.cast(column, result.JSONB.Array())
	case element == xml:
		return s.text(column, t)
	default: // the binary form, since the text may have fewer digits
		exact := s.cast(column, t)
		if t == result.Point || t == result.Circle {
			exact += " + point(0, 0)" // a stream has their coordinates as numbers, and so -0 is 0
		}
		return "CASE WHEN " + column + " IS NOT NULL THEN record_send(ROW(" + exact + ")) END"
	}
}

// cast leaves times and JSON alone in SQLite, which keeps them as text.
func (s *statement) cast(sql string, t result.TypeID) string {
	if s.sqlite && value.ClassOf(t) != value.Numeric {
		return sql
	}
	return "CAST(" + sql + " AS " + t.String() + ")"
}

// within returns the condition that a value passes bounds, which are all numbers or all times.
func (s *statement) within(operand string, t result.TypeID, bounds ...Bound) string {
	_, isTime := value.ParseTime(bounds[0].Value.Text)
	class := value.ClassOf(t)
	switch {
	case !isTime && class == value.JSON && !s.sqlite:
		return "CASE WHEN jsonb_typeof(" + operand + ") = 'number' THEN " + s.within(s.cast(operand, result.Numeric), result.Numeric, bounds...) + " END"
	case isTime && class != value.Instant, !isTime && class != value.Numeric:
		return ""
	}
	var conditions []string
	for _, bound := range bounds {
		nearest, order := s.nearest(bound.Value.Text, t)
		operator := " <"
		if bound.Side == Above {
			operator = " >"
		}
		if bound.allows(order) {
			operator += "="
		}
		conditions = append(conditions, s.comparable(operand, t)+operator+" "+nearest)
	}
	// PostgreSQL sorts NaN above every number, and the infinities beyond every time.
	switch {
	case isTime && !s.sqlite:
		conditions = append(conditions, "isfinite("+operand+")")
	case bounds[0].Side == Above && (t == result.Numeric || t == result.Float4 || t == result.Float8):
		conditions = append(conditions, operand+" <> 'NaN'")
	}
	return strings.Join(conditions, " AND ")
}

// nearest binds the value nearest to a number or a time that a column of type t can
// be compared with quickly, and says how that compares with the value as written.
func (s *statement) nearest(text []byte, t result.TypeID) (sql string, order int) {
	spelled, as, order := nearestValue(text, t)
	return s.cast(s.bindText(spelled), as), order
}

func nearestValue(text []byte, t result.TypeID) (spelled string, as result.TypeID, order int) {
	if exact, ok := value.ParseTime(text); ok {
		if as = result.Timestamp; t == result.TimestampTZ {
			as = t // only this type may be compared without the session's time zone
		}
		nearest := exact.Truncate(time.Microsecond)
		return nearest.Format(time.RFC3339Nano), as, nearest.Compare(exact)
	}
	switch t {
	case result.Float4, result.Float8:
		// A stream has the shortest decimal of each float, and those are in the order of the floats.
		bits := 64
		if t == result.Float4 {
			bits = 32
		}
		f, _ := strconv.ParseFloat(string(text), bits) // out of range, it is an infinity
		if spelled = strconv.FormatFloat(f, 'g', -1, bits); math.IsInf(f, 0) {
			spelled += "inity"
		}
		nearest, _ := value.ParseNumber([]byte(spelled))
		exact, _ := value.ParseNumber(text)
		return spelled, t, nearest.Compare(exact)
	case result.Numeric:
	default:
		if _, err := strconv.ParseInt(string(text), 10, 64); err == nil {
			return string(text), result.Int8, 0
		}
	}
	return string(text), result.Numeric, 0
}

// comparable returns a form of the value that is equal, in SQL, where value.Equal says so.
func (s *statement) comparable(operand string, t result.TypeID) string {
	switch element := t.ElementOrSelf(); {
	case t == result.OID:
		return s.cast(operand, result.Int8)
	case element == result.BPChar && !s.sqlite:
		return operand + ` COLLATE "C"` // its padding does not count
	case value.ClassOf(element) == value.JSON && element != t:
		return s.standIn(operand, t)
	case isText(element) && value.ClassOf(element) != value.Clock,
		element == result.Interval: // only as text does PostgreSQL tell 1 mon from 30 days
		return s.text(operand, t)
	default:
		return operand
	}
}

// isText reports whether a stream has t's values as the strings that PostgreSQL writes.
func isText(t result.TypeID) bool {
	switch _, isArray := t.Element(); value.ClassOf(t) {
	case value.Other:
		return !isArray && t != result.Point && t != result.Circle
	case value.Money, value.Clock, value.UUID:
		return true
	default:
		return false
	}
}

// text returns a value's text as a stream has it, to be compared byte by byte.
func (s *statement) text(operand string, t result.TypeID) string {
	switch {
	case t == result.Bool:
		return "CASE WHEN " + operand + " THEN 'true' WHEN NOT " + operand + " THEN 'false' END"
	case s.sqlite:
		return "CAST(" + operand + " AS text)"
	case t == result.BPChar || t == inet: // a cast would drop the padding, or add a netmask
		return "CASE WHEN " + operand + " IS NOT NULL THEN concat(" + operand + `) END COLLATE "C"`
	default:
		return "CAST(" + operand + ` AS text) COLLATE "C"`
	}
}

func (s *statement) in(operand string, t result.TypeID, list In) string {
	if element := t.ElementOrSelf(); element == result.Point || element == result.Circle || value.IsTimeRange(element) {
		return ""
	}
	var items []string
	for _, literal := range list {
		if item := s.equalTo(literal.Cell(t), t); item != "" {
			items = append(items, item)
		}
	}
	if items == nil {
		return "false"
	}
	return s.comparable(operand, t) + " IN (" + strings.Join(items, ", ") + ")"
}

// equalTo binds cell as a value of type t. It returns "" if no value of that type equals it.
func (s *statement) equalTo(cell result.Cell, t result.TypeID) string {
	text := cell.Text(new([]byte))
	_, isNumber := value.ParseNumber(text)
	_, isTime := value.ParseTime(text)
	_, isArray := t.Element()
	switch class := value.ClassOf(t); {
	case cell.IsNull():
	case class == value.Numeric && isNumber, class == value.Instant && isTime:
		if _, _, order := nearestValue(text, t); order == 0 {
			sql, _ := s.nearest(text, t)
			return sql
		}
	case class == value.Numeric:
		if string(text) == "NaN" && !s.sqlite {
			return s.cast("'NaN'", result.Numeric)
		}
	case class == value.Instant:
		if slices.Contains([]string{"infinity", "-infinity"}, string(text)) {
			return s.bind(cell)
		}
	case class == value.Bool:
		if string(cell) == "true" || string(cell) == "false" {
			return string(cell)
		}
	case class == value.JSON:
		return s.cast(s.bindText(string(cell)), result.JSONB)
	case class == value.Duration || class == value.Clock || class == value.Bytes || isArray && cell[0] == '[':
		return s.comparable(s.cast(s.bindText(string(value.Literal(cell, t, new([]byte)))), t), t)
	case !isArray && cell.IsString():
		return s.bind(cell)
	}
	return ""
}

// matches serves the types whose text in a stream is PostgreSQL's own. That of a range
// of times is not: a stream has it in ISO form and UTC, whatever the role's settings.
func (s *statement) matches(operand string, t result.TypeID, test Matches) string {
	exactNumber := value.ClassOf(t) == value.Numeric && t != result.Float4 && t != result.Float8
	switch {
	case !isText(t) && !exactNumber && t != result.Bool, value.IsTimeRange(t):
		return ""
	case s.sqlite: // the demo has RE2
		return s.text(operand, t) + " REGEXP " + s.bindText(test.Pattern.String())
	default:
		return s.text(operand, t) + " ~ " + s.bindText(postgresPattern(test.Pattern))
	}
}
