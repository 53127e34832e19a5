package diff

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"peekq/internal/result"
	"peekq/internal/result/value"
)

// bucketQuery writes the SQL that asks one side about its result. The result's
// columns are renamed c0, c1 and so on, so no name from a server is ever in the SQL.
type bucketQuery struct {
	*layout
	side     int
	subquery string
}

func (q bucketQuery) resultSQL() string {
	if q.widths[q.side] == 0 {
		return q.subquery + " AS result"
	}
	names := make([]string, q.widths[q.side])
	for i := range names {
		names[i] = fmt.Sprint("c", i)
	}
	return q.subquery + " AS result (" + strings.Join(names, ", ") + ")"
}

// talliesSQL asks for the bucket, the count and the sum of hashes in the next round.
func (q bucketQuery) talliesSQL(done []round, next round) string {
	return fmt.Sprintf("SELECT %s AS bucket, count(*) AS rows, sum(hash) AS sum FROM %s GROUP BY 1", next.bucketSQL(), q.keptSQL(done))
}

// rowsSQL asks for the compared columns, the bucket and the hash of each row still in question.
func (q bucketQuery) rowsSQL(done []round) string {
	var list strings.Builder
	for _, c := range q.columns {
		fmt.Fprintf(&list, "c%d, ", c.at[q.side])
	}
	return fmt.Sprintf("SELECT %s%s AS bucket, hash FROM %s ORDER BY bucket", &list, done[len(done)-1].bucketSQL(), q.keptSQL(done))
}

// repeatedKeySQL asks for one key that several rows have.
func (q bucketQuery) repeatedKeySQL() string {
	var keys []string
	for _, c := range q.columns[:q.keys] {
		key := fmt.Sprint("c", c.at[q.side])
		switch t := c.types[q.side]; {
		case !hashesByValue(t), t.ElementOrSelf() == result.Interval: // PostgreSQL groups 1 mon with 30 days
			key += `::text COLLATE "C"`
		case isText(t.ElementOrSelf()): // and, under some collations, a with A
			key += ` COLLATE "C"`
		}
		keys = append(keys, key)
	}
	return fmt.Sprintf("SELECT %s FROM %s GROUP BY %[1]s HAVING count(*) > 1 LIMIT 1", strings.Join(keys, ", "), q.resultSQL())
}

func (r round) bucketSQL() string {
	return fmt.Sprintf("((place >> %d) & %d)::int4", r.shift, 1<<r.bits-1)
}

// keptSQL is the rows that every round has kept, each with its place and hash.
func (q bucketQuery) keptSQL(done []round) string {
	tests := []string{"true"}
	for _, r := range done {
		tests = append(tests, fmt.Sprintf("get_bit(decode('%s', 'base64'), %s) = 1", base64.StdEncoding.EncodeToString(r.kept), r.bucketSQL()))
	}
	return fmt.Sprintf("(SELECT *, %s AS place, %s AS hash FROM %s) AS hashed WHERE %s", q.placeSQL(), q.hashSQL(), q.resultSQL(), strings.Join(tests, " AND "))
}

// hashSQL is a hash that differs if any value does. It is taken of the row's binary
// form, which tells NULL from empty text, keeps every bit of a float, and does not
// depend on the server's time zone, date style or encoding. The types' own hash
// functions would not do: that of numeric, for one, ignores the sign.
func (q bucketQuery) hashSQL() string {
	values := make([]string, len(q.columns))
	for i, c := range q.columns {
		if c.binary {
			values[i] = binarySQL(fmt.Sprint("c", c.at[q.side]), c.types[q.side])
		} else { // The cast also turns a domain, whose id is in the binary form, into its base type.
			values[i] = fmt.Sprintf("c%d::%s", c.at[q.side], c.sqlType(q.side))
		}
	}
	return "hash_array_extended(ARRAY[record_send(ROW(" + strings.Join(values, ", ") + "))], 0)"
}

// binarySQL is a value's binary form without the ids of its type and of an array's elements, which
// each database chooses for itself. Those of a composite's fields stay, and can only make equal values differ.
func binarySQL(cell string, t result.TypeID) string {
	const lengthAt, elementAt = 9, 21 // in the form of a row that has one field
	elementBytes := fmt.Sprintf("(SELECT CASE WHEN format_type(%d, NULL) LIKE '%%[]' THEN 4 ELSE 0 END)", t)
	return fmt.Sprintf("substr(overlay(record_send(ROW(%s)) PLACING '' FROM %d FOR %s), %d)", cell, elementAt, elementBytes, lengthAt)
}

// stylesSQL asks for the settings by which values are spelled. It gives no row if they let two values have one text.
const stylesSQL = `SELECT current_setting('TimeZone') AS zone, current_setting('IntervalStyle') AS intervals, current_setting('bytea_output') AS bytes
WHERE current_setting('DateStyle') LIKE 'ISO%' AND current_setting('extra_float_digits')::int > 0`

// placeSQL is a hash that is the same for any two rows that could match: of the key,
// or else of the columns that must be equal. Here the types' own hash functions are
// right, since they agree on 1.0 and 1.00, and a collision only makes a bucket larger.
func (q bucketQuery) placeSQL() string {
	columns := q.columns
	if q.keys > 0 {
		columns = columns[:q.keys]
	}
	hashes := []string{"0::int8"}
	for i, c := range columns {
		t := c.sqlType(q.side)
		if c.tolerant || c.sqlType(left) != c.sqlType(right) || !hashesByValue(t) {
			continue
		}
		cell := fmt.Sprintf("c%d::%s", c.at[q.side], t)
		if c.binary { // Settings change only a text that has parts in brackets. An enum, say, still helps to place a row.
			cell = fmt.Sprintf("CASE WHEN left(%s, 1) NOT IN ('(', '[', '{') THEN %[1]s END", cell)
		}
		if _, isArray := t.Element(); isText(t) {
			cell = "ARRAY[convert_to(" + cell + ", 'UTF8')]"
		} else if !isArray {
			cell = "ARRAY[" + cell + "]"
		}
		hashes = append(hashes, fmt.Sprintf("coalesce(hash_array_extended(%s, %d), 0)", cell, i))
	}
	return strings.Join(hashes, " # ")
}

// sqlType returns the type as which a side hashes the column. Types that peekq
// compares by their spelling are hashed as text.
func (c column) sqlType(side int) result.TypeID {
	both := func(is func(result.TypeID) bool) bool { return is(c.types[left]) && is(c.types[right]) }
	switch t := c.types[side]; {
	case c.retyped() && both(isDecimal):
		return result.Numeric
	case c.retyped() && both(spellsAsText), !hashesByValue(t) && !isShaped(t):
		return result.Text
	default:
		return t
	}
}

// followsSettings reports whether the column is hashed as a text that may hold a time, a float or bytes.
func (c column) followsSettings() bool {
	if c.retyped() || c.sqlType(left) != result.Text {
		return false
	}
	t := c.Type.ElementOrSelf()
	return !t.IsBuiltin() || value.IsGeometric(t) || value.IsTimeRange(t) || t == result.Record
}

func isText(t result.TypeID) bool {
	return t == result.Text || t == result.BPChar || t == result.Varchar || t == result.Name
}

func isInteger(t result.TypeID) bool { return t == result.Int2 || t == result.Int4 || t == result.Int8 }

func isDecimal(t result.TypeID) bool { return isInteger(t) || t == result.Numeric }

// spellsAsText reports whether a cast to text gives what the server sends, at least under the default settings.
func spellsAsText(t result.TypeID) bool {
	return isText(t) && t != result.BPChar || isDecimal(t) || t == result.UUID || !t.IsBuiltin()
}

// hashesByValue reports whether PostgreSQL can hash and group t, or its elements,
// and keeps together all the values that peekq takes to be equal.
func hashesByValue(t result.TypeID) bool {
	t = t.ElementOrSelf()
	return value.ClassOf(t) == value.Numeric || isText(t) || slices.Contains([]result.TypeID{
		result.Bool, result.Bytea, result.UUID, result.JSONB,
		result.Date, result.Time, result.Timestamp, result.TimestampTZ, result.Interval,
		result.TimestampTZRange, result.TimestampTZMultirange,
	}, t)
}

// isShaped reports whether peekq compares t by structure, though PostgreSQL cannot hash it.
func isShaped(t result.TypeID) bool {
	t = t.ElementOrSelf()
	return t == result.JSON || t == result.Point || t == result.Circle
}
