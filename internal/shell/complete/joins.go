package complete

import (
	"slices"
	"strings"

	"peekq/internal/catalog"
	"peekq/internal/shell/editor"
	"peekq/internal/sqltext"
)

// related returns the tables that share a foreign key with a source before the
// cursor, and the same tables with their ON clauses.
func (s *scope) related() (tables, joins []candidate) {
	for _, src := range slices.Backward(s.earlier()) {
		var others []*catalog.Table
		for _, key := range src.table.ForeignKeys {
			if other := s.index.byName[key.Table]; other != nil {
				others = append(others, other)
			}
		}
		for _, other := range append(others, s.index.referrers[src.table.Name]...) {
			if len(tables) == mostRelated {
				return tables, joins
			}
			c := named(other.Name.Name, string(other.Kind))
			c.Text = other.ShortName().String()
			tables = append(tables, c)
			if slices.ContainsFunc(s.sources, func(src source) bool { return src.alias == other.Name.Name }) {
				continue // a second use needs an alias, which is the user's to choose
			}
			for _, on := range conditions(source{alias: other.Name.Name, table: other}, src) {
				joins = append(joins, candidate{editor.Item{Text: c.Text + " on " + on, Note: "join"}, c.key, true})
			}
		}
	}
	return tables, joins
}

// mostRelated bounds the work for a table that thousands of others refer to.
const mostRelated = 500

func (s *scope) earlier() []source {
	n := 0
	for n < len(s.sources) && s.sources[n].earlier {
		n++
	}
	return s.sources[:n]
}

// joinConditions returns the ways to join the last source before the cursor to an earlier one.
func (s *scope) joinConditions() []candidate {
	var found []candidate
	sources := s.earlier()
	for i := len(sources) - 2; i >= 0; i-- {
		for _, on := range conditions(sources[len(sources)-1], sources[i]) {
			found = append(found, candidate{editor.Item{Text: on, Note: "foreign key"}, strings.ToLower(on), true})
		}
	}
	return found
}

// conditions spells each foreign key between two sources, with joined on the left.
func conditions(joined, other source) []string {
	var found []string
	add := func(left, right []string) {
		var pairs []string
		for i := range min(len(left), len(right)) {
			pairs = append(pairs, joined.qualify(left[i])+" = "+other.qualify(right[i]))
		}
		found = append(found, strings.Join(pairs, " and "))
	}
	for _, key := range other.table.ForeignKeys {
		if key.Table == joined.table.Name {
			add(key.References, key.Columns)
		}
	}
	for _, key := range joined.table.ForeignKeys {
		if key.Table == other.table.Name {
			add(key.Columns, key.References)
		}
	}
	return found
}

func (src source) qualify(column string) string {
	if src.alias == "" {
		return sqltext.QuoteNameIfNeeded(column)
	}
	return sqltext.QuoteNameIfNeeded(src.alias) + "." + sqltext.QuoteNameIfNeeded(column)
}
