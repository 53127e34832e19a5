package postgres

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/sqlstream"
)

// Ranges, composites and shapes go on the wire as text, which PostgreSQL spells by
// the session's settings. The wire always has their text in the default styles and
// in UTC, so that equal values look equal, and load back as they were, anywhere.

// The ids of such types, where package result has none.
const (
	lseg, path, polygon, line result.TypeID = 601, 602, 604, 628
	anyArray                  result.TypeID = 2277
)

// wireStyles are the settings that give that text. The zone comes first, since often only it differs.
var wireStyles = [...]struct{ name, value string }{
	{"TimeZone", "UTC"}, {"DateStyle", "ISO"}, {"IntervalStyle", "postgres"}, {"bytea_output", "hex"}, {"extra_float_digits", "1"},
}

// needsRestyling reports whether a column's text follows settings that are not the wire's, and no encoder can mend it.
func (f *facts) needsRestyling(column result.Column) bool {
	id, d, _ := f.innermost(column.Type)
	if d.hasParts {
		id = result.Record
	}
	if value.IsTimeRange(id) {
		return !f.defaultStyles
	}
	switch id {
	case lseg, path, result.Box, polygon, line:
		return !f.exactFloats
	case result.Record, anyArray: // pg_stats has arrays of any type
		return !f.defaultStyles || !f.utc
	default:
		return false
	}
}

// restyled returns q's text, changed if need be so that its columns come in the wire's styles.
//
// A composite's fields can be of any type, so only PostgreSQL can spell them. Once
// the query has yielded a row, an outer SELECT switches the settings, spells the value
// and switches back. It does so in an array, whose elements are worked out in order.
// The query never runs under the wire's settings, but it gets no parallel workers.
func (s *session) restyled(q *statement, columns []result.Column) (string, error) {
	if !q.bounded || !slices.ContainsFunc(columns, s.facts.needsRestyling) {
		return q.text(), nil
	}
	var allowed bool
	s.queueSQL("SELECT pg_catalog.has_function_privilege('pg_catalog.set_config(text, text, bool)', 'EXECUTE')")
	if err := s.exchange(func(values [][]byte) { allowed = isTrue(values[0]) }); err != nil || !allowed {
		return q.text(), err
	}
	styles := wireStyles[:]
	if s.facts.defaultStyles {
		styles = styles[:1]
	}
	var saved, set, restore string
	for i, style := range styles {
		saved += fmt.Sprintf(", pg_catalog.current_setting('%s') AS s%d", style.name, i)
		set += fmt.Sprintf("pg_catalog.set_config('%s', '%s', true), ", style.name, style.value)
		restore += fmt.Sprintf(", pg_catalog.set_config('%s', s%d, true)", style.name, i)
	}
	var names, list []string
	for i, column := range columns {
		item := fmt.Sprint("c", i)
		if names = append(names, item); s.facts.needsRestyling(column) {
			// Unlike a cast, concat cannot be redefined. Unlike IS NULL, num_nulls tells NULL from a row of NULLs.
			item = fmt.Sprintf("CASE WHEN pg_catalog.num_nulls(%s) = 0 THEN (ARRAY[%spg_catalog.concat(%[1]s)%[3]s])[%d] END", item, set, restore, len(styles)+1)
		}
		list = append(list, item)
	}
	return fmt.Sprintf("SELECT %s FROM (SELECT *%s FROM %s AS preview LIMIT %d) AS preview (%s)",
		strings.Join(list, ", "), saved, q.subquery, q.Limit+1, strings.Join(names, ", ")), nil
}

// appendRangeInUTC converts a tstzrange or its multirange, in which only instants are in quotes.
func appendRangeInUTC(dst, text []byte) []byte {
	moved := make([]byte, 0, 128)
	for part := range bytes.SplitSeq(text, []byte(`"`)) {
		if instant, ok := value.ParseTime(part); !ok {
			moved = append(moved, part...)
		} else if year := instant.Year(); year < 1 {
			moved = instant.AppendFormat(fmt.Appendf(moved, "%04d", 1-year), "-01-02 15:04:05.999999+00 BC")
		} else {
			moved = instant.AppendFormat(moved, "2006-01-02 15:04:05.999999+00")
		}
		moved = append(moved, '"')
	}
	return sqlstream.AppendString(dst, moved[:len(moved)-1])
}
