package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"peekq/internal/output/grid"
	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/term"
)

const (
	bins       = 20 // of a sparkline
	fewValues  = 20 // a column with no more than these shows its commonest
	mostCommon = 6
)

// distribution is how a column's rows are spread.
type distribution struct {
	bins      []int64 // equal steps from the least finite value to the greatest
	values    []frequency
	drawnFrom int64 // rows
}

type frequency struct {
	value result.Cell // text or NULL
	rows  int64
}

func (c *sourceColumn) wantsSparkline() bool { return c.hasScale() && c.distinct > 1 }

func (c *sourceColumn) wantsCommonest() bool {
	return c.distinct <= fewValues && c.distinct < c.rows-c.nulls // or no value is commoner than another
}

// distributionSQL reads the source once, and then groups a narrow copy of it for each
// column. Its rows are a column's index in batch, a bin or else a value, and a count.
// The index -1 has the count of all rows.
func (s *source) distributionSQL(batch []*sourceColumn) string {
	var inputs, groups []string
	for i, column := range batch {
		expression, t := column.expression()
		if column.wantsCommonest() {
			text := "CAST(v AS text)"
			if s.sqlite && t == result.Bool {
				text = sqliteBool("v")
			}
			inputs = append(inputs, fmt.Sprintf("%s AS v%d", expression, i))
			groups = append(groups, fmt.Sprintf("SELECT %d AS i, -1 AS bin, substr(%s, 1, %d) AS v, n FROM (SELECT v%[1]d AS v, count(*) AS n FROM t GROUP BY 1) g",
				i, text, longestText))
		}
		if column.wantsSparkline() {
			// PostgreSQL takes a quotient that is too small for a float as an error.
			const bin = "CASE WHEN x%[1]d - low < width OR width = 0 THEN 0 ELSE floor((x%[1]d - low) / width) END"
			finite := fmt.Sprintf("x%d BETWEEN -1e300 AND 1e300", i)
			inputs = append(inputs, fmt.Sprintf("%s AS x%d", asFloat(expression, t), i))
			groups = append(groups, fmt.Sprintf("SELECT %d AS i, "+bin+" AS bin, CAST(NULL AS text) AS v, count(*) AS n "+
				"FROM t, (SELECT min(x%[1]d) AS low, %s AS width FROM t WHERE %s) b WHERE %[3]s GROUP BY 2",
				i, binWidth(fmt.Sprintf("max(x%d) - min(x%[1]d)", i), t), finite))
		}
	}
	groups = append(groups, "SELECT -1, -1, NULL, count(*) FROM t")
	return fmt.Sprintf("%s,\nt AS MATERIALIZED (SELECT %s FROM peekq_source)\n%s", s.with(), strings.Join(inputs, ", "), strings.Join(groups, "\nUNION ALL "))
}

func asFloat(expression string, t result.TypeID) string {
	switch {
	case t == result.Numeric: // it may be too small or too large for a float
		return fmt.Sprintf("CASE WHEN abs(%s) < 1e-300 THEN 0 WHEN abs(%[1]s) < 1e300 THEN CAST(%[1]s AS double precision) END", expression)
	case value.ClassOf(t) == value.Numeric:
		return "CAST(" + expression + " AS double precision)"
	default:
		return "date_part('epoch', " + expression + ")"
	}
}

// binWidth gives each bin as many whole numbers or days as the next. Otherwise even data would look like a comb.
func binWidth(span string, t result.TypeID) string {
	const whole = "ceil(((%s) / %d + 1) / %d) * %[2]d"
	switch t {
	case result.Int2, result.Int4, result.Int8:
		return fmt.Sprintf(whole, span, 1, bins)
	case result.Date:
		return fmt.Sprintf(whole, span, 24*60*60, bins)
	default:
		return fmt.Sprintf("(%s) / %d", span, bins)
	}
}

// distribute gives their distribution to the measured columns that have one to show.
func (s *source) distribute(ctx context.Context) error {
	columns := slices.DeleteFunc(slices.Clone(s.columns), func(c *sourceColumn) bool { return !c.wantsSparkline() && !c.wantsCommonest() })
	err := s.inBatches(ctx, columns, s.distributionSQL, func(batch []*sourceColumn, answer *result.Table) error {
		for _, row := range answer.All() {
			if len(row) != 4 {
				return errStrangeAnswer()
			}
			i, badIndex := strconv.Atoi(row[0].String())
			rows, badCount := strconv.ParseInt(row[3].String(), 10, 64)
			bin, ok := value.Float(row[1])
			if badIndex != nil || badCount != nil || !ok || i >= len(batch) {
				return errStrangeAnswer()
			}
			if i >= 0 {
				batch[i].add(int(bin), frequency{row[2], rows})
				continue
			}
			for _, column := range batch {
				column.drawnFrom = rows
			}
		}
		return nil
	})
	s.moved = err == nil && slices.ContainsFunc(columns, (*sourceColumn).disagrees)
	return err
}

// disagrees reports whether the distribution has other counts than the figures.
func (c *sourceColumn) disagrees() bool {
	var nulls, distinct int64
	for _, f := range c.values {
		if f.value.IsNull() {
			nulls = f.rows
		} else {
			distinct++
		}
	}
	return c.drawnFrom != c.rows || c.wantsCommonest() && (nulls != c.nulls || distinct != c.distinct)
}

func (d *distribution) add(bin int, f frequency) {
	if bin < 0 {
		d.values = append(d.values, f)
		return
	}
	bin = min(bin, bins-1) // the greatest value closes the last bin
	for len(d.bins) <= bin {
		d.bins = append(d.bins, 0)
	}
	d.bins[bin] += f.rows
}

// sparkline leaves a gap only where there is no row at all.
func (d *distribution) sparkline(ascii bool) string {
	const tallest = 6.0 / 7 // a full block would join the line above
	line := make([]rune, len(d.bins))
	for i, count := range d.bins {
		if line[i] = ' '; count > 0 {
			line[i] = grid.Bar(tallest*float64(count)/float64(slices.Max(d.bins)), ascii)
		}
	}
	return string(line)
}

// commonest lists the commonest values, each with its share of all rows.
func (d *distribution) commonest() string {
	slices.SortFunc(d.values, func(a, b frequency) int {
		return cmp.Or(cmp.Compare(b.rows, a.rows), value.Compare(a.value, b.value, result.Text))
	})
	var total int64
	for _, f := range d.values {
		total += f.rows
	}
	var items []string
	for _, f := range d.values[:min(len(d.values), mostCommon)] {
		items = append(items, shortText(f.value)+" ("+percent(f.rows, total)+")")
	}
	if len(d.values) > mostCommon {
		items = append(items, term.Ellipsis)
	}
	return strings.Join(items, ", ")
}

// percent never rounds some rows to none, or most rows to all.
func percent(part, total int64) string {
	switch share := 100 * float64(part) / float64(total); {
	case share < 1:
		return "<1%"
	case share > 99 && part < total:
		return ">99%"
	default:
		return fmt.Sprintf("%.0f%%", share)
	}
}
