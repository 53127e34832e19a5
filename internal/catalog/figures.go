package catalog

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/term"
)

// figures sum up one column.
type figures struct {
	rows, nulls, distinct int64
	// Each of these is NULL, a number or a string, ready for a column of type result.Mixed.
	min, max, mean, median result.Cell
}

// longestText bounds min and max, in characters, so that a row of figures fits in one frame.
const longestText = 500

// aggregates is the SQL for a column's figures, in which @ is the column. An empty one is NULL.
type aggregates struct {
	count, distinct, min, max, mean string
	lower, upper                    string // the two values in the middle, which an odd count makes one
}

const aggregateCount = 7

// expression returns what stands for the column in every aggregate, and its type.
func (c *sourceColumn) expression() (string, result.TypeID) {
	switch {
	case !c.sortable:
		return "CAST(" + c.alias + " AS text)", result.Text
	case c.Type == result.Money:
		return "CAST(" + c.alias + " AS numeric)", result.Numeric
	case c.Type == result.OID:
		return "CAST(" + c.alias + " AS bigint)", result.Int8
	default:
		return c.alias, c.Type
	}
}

func (s *source) aggregates(c *sourceColumn) aggregates {
	a := aggregates{count: "count(@)", distinct: "count(DISTINCT @)", min: "min(@)", max: "max(@)"}
	clipped := func(sql string) string { return fmt.Sprintf("substr(CAST(%s AS text), 1, %d)", sql, longestText+1) }
	switch class := value.ClassOf(c.Type); {
	case !c.sortable || class == value.JSON || class == value.Bytes: // their order means nothing to a person
		a.min, a.max = "", ""
	case class == value.Bool && s.sqlite:
		a.min, a.max = sqliteBool(a.min), sqliteBool(a.max)
	case class == value.Bool:
		a.min, a.max = "bool_and(@)", "bool_or(@)"
		a.distinct = "CAST(bool_or(@) IS TRUE AS integer) + CAST(bool_and(@) IS FALSE AS integer)" // which saves a sort
	case isText(c.Type) || s.sqlite && !c.hasScale():
		if a.min, a.max = clipped(a.min), clipped(a.max); s.bytewise {
			a.distinct = `count(DISTINCT @ COLLATE "C")` // several times quicker than a language's order
		}
	case !c.hasScale(): // it may have an order and no min, as uuid does
		a.min, a.max = clipped("percentile_disc(0) WITHIN GROUP (ORDER BY @)"), clipped("percentile_disc(1) WITHIN GROUP (ORDER BY @)")
	case s.sqlite:
		const nth = "(SELECT @ FROM t WHERE @ IS NOT NULL ORDER BY 1 LIMIT 1 OFFSET (SELECT (count(@) - %d) / 2 FROM t))"
		a.mean, a.lower, a.upper = s.meanSQL(c.Type), fmt.Sprintf(nth, 1), fmt.Sprintf(nth, 0)
	default:
		key := "@"
		if c.fitsFloat() {
			key = "CAST(@ AS double precision)" // which sorts much quicker
		}
		// Both come from one sort. percentile_cont would lose digits in a float.
		middles := "(percentile_disc(ARRAY[0.5, 0.500000000000001]) WITHIN GROUP (ORDER BY " + key + "))"
		a.distinct, a.mean, a.lower, a.upper = "count(DISTINCT "+key+")", s.meanSQL(c.Type), middles+"[1]", middles+"[2]"
	}
	return a
}

// hasScale reports whether the column's values are numbers or times, which have a mean and a median.
func (c *sourceColumn) hasScale() bool {
	switch value.ClassOf(c.Type) {
	case value.Numeric, value.Money, value.Instant, value.Clock, value.Duration:
		return true
	default:
		return false
	}
}

// fitsFloat reports whether the column is a numeric of so few digits that a float keeps them all.
func (c *sourceColumn) fitsFloat() bool {
	const floatDigits = 15
	var digits, scale int
	_, err := fmt.Sscanf(c.typeName, "numeric(%d,%d)", &digits, &scale)
	return err == nil && c.Type == result.Numeric && digits <= floatDigits && 0 <= scale && scale <= floatDigits
}

func isFloat(t result.TypeID) bool { return t == result.Float4 || t == result.Float8 }

func sqliteBool(sql string) string {
	return "CASE " + sql + " WHEN 1 THEN 'true' WHEN 0 THEN 'false' END"
}

func (s *source) meanSQL(t result.TypeID) string {
	switch {
	case t == result.Int8 && !s.sqlite: // avg keeps about 16 digits, which leaves a large one no fraction
		return "sum(@) * 1.0000 / nullif(count(@), 0)"
	case value.ClassOf(t) == value.Instant:
		return "avg(date_part('epoch', @))"
	case t == result.Interval: // avg adds the days up in 32 bits, which ten million rows of a year overflow
		return "avg(date_part('year', @) * 12 + date_part('month', @)) * interval '1 month' + avg(date_part('day', @)) * interval '1 day'" +
			" + avg(date_part('hour', @) * 3600 + date_part('minute', @) * 60 + date_part('second', @)) * interval '1 second'"
	case t == result.TimeTZ:
		return "" // it has no zone to be in
	case t == result.Float8:
		// avg overflows from 1e154, and a sum with the largest floats, which some data uses as markers.
		return "coalesce(sum(@) FILTER (WHERE abs(@) < 1e290), 0) / nullif(count(@), 0)" +
			" + coalesce(sum(@ / 1e18) FILTER (WHERE abs(@) >= 1e290) / count(@) * 1e18, 0)"
	default:
		return "avg(@)"
	}
}

// readFigures takes cells in the order of aggregates.
func (c *sourceColumn) readFigures(rows result.Cell, cells result.Row, columns []result.Column) error {
	var counts [3]int64
	for i, cell := range []result.Cell{rows, cells[0], cells[1]} {
		var err error
		if counts[i], err = strconv.ParseInt(cell.String(), 10, 64); err != nil {
			return errStrangeAnswer()
		}
	}
	_, t := c.expression()
	c.figures = figures{
		rows: counts[0], nulls: counts[0] - counts[1], distinct: counts[2],
		min: spell(cells[2], t), max: spell(cells[3], t), mean: spell(cells[4], columns[4].Type), median: spell(cells[5], t),
	}
	switch class := value.ClassOf(t); {
	case c.mean.IsNull():
	case class == value.Instant && c.distinct == 1:
		c.mean = c.min // with the microseconds that instantAt would round away
	case class == value.Instant:
		c.mean = spell(instantAt(c.mean, t), t)
	case class == value.Numeric:
		c.mean, c.median = withoutZeros(c.mean), midpoint(c.median, spell(cells[6], t), t)
	}
	return nil
}

// spell returns a value for a column that holds every type: a number as JSON has it, and all else as its text.
func spell(cell result.Cell, t result.TypeID) result.Cell {
	if cell.IsNull() || isFloat(t) {
		return cell
	} else if value.ClassOf(t) == value.Numeric {
		return value.AppendJSON(nil, cell, result.Numeric)
	}
	text := value.Text(cell, t, new([]byte))
	if size := term.Head(text, longestText); size < len(text) {
		return result.AppendString(nil, string(text[:size])+term.Ellipsis)
	}
	return result.AppendString(nil, text)
}

// instantAt returns the day or the millisecond nearest to so many seconds after 1970.
// A float's sum is not good for less.
func instantAt(seconds result.Cell, t result.TypeID) result.Cell {
	n, ok := value.Float(seconds)
	switch {
	case !ok:
		return result.Cell("null") // the mean of both infinities
	case math.IsInf(n, 0):
		return result.AppendString(nil, strings.ToLower(seconds.String()))
	}
	instant := time.UnixMilli(int64(math.Round(n * 1000))).UTC()
	if t == result.Date {
		instant = instant.Round(24 * time.Hour)
	}
	return result.AppendString(nil, value.AppendTime(nil, instant))
}

// withoutZeros drops the zeros with which PostgreSQL pads a quotient.
func withoutZeros(number result.Cell) result.Cell {
	text := number.String()
	if !strings.Contains(text, ".") || strings.ContainsAny(text, "eE") {
		return number
	}
	return spellNumber(strings.TrimSuffix(strings.TrimRight(text, "0"), "."))
}

func spellNumber(text string) result.Cell {
	return spell(result.AppendString(nil, text), result.Numeric)
}

// midpoint returns the number halfway between two, exactly.
func midpoint(lower, upper result.Cell, t result.TypeID) result.Cell {
	a, finiteA := new(big.Rat).SetString(lower.String())
	b, finiteB := new(big.Rat).SetString(upper.String())
	switch {
	case lower.String() == upper.String() || finiteB && !finiteA:
		return lower
	case finiteA && !finiteB:
		return upper
	case !finiteA:
		return spellNumber("NaN")
	}
	middle := a.Quo(a.Add(a, b), big.NewRat(2, 1))
	if isFloat(t) {
		nearest, _ := middle.Float64()
		return jsontext.AppendFloat(nil, nearest, 64)
	}
	digits, _ := middle.FloatPrec()
	return spellNumber(middle.FloatString(digits))
}
