package demo

import (
	"math"
	"strconv"
	"strings"
	"time"

	"peekq/internal/result/value"

	"github.com/ncruces/go-sqlite3"
)

func (c call) failSyntax(typeName string) {
	c.fail("22P02", "invalid input syntax for type %s: %.80q", typeName, c.args[0].Text())
}

func asInteger(c call) {
	switch v := c.args[0]; v.Type() {
	case sqlite3.INTEGER:
		c.ResultValue(v)
	case sqlite3.FLOAT:
		if rounded := math.Round(v.Float()); math.Abs(rounded) < math.MaxInt64 {
			c.ResultInt64(int64(rounded))
		} else {
			c.fail("22003", "bigint out of range")
		}
	default:
		if n, err := strconv.ParseInt(strings.TrimSpace(v.Text()), 10, 64); err == nil {
			c.ResultInt64(n)
		} else {
			c.failSyntax("integer")
		}
	}
}

func asFloat(c call) {
	if v := c.args[0]; v.NumericType() == sqlite3.FLOAT || v.Type() == sqlite3.INTEGER {
		c.ResultFloat(v.Float())
	} else if f, err := strconv.ParseFloat(strings.TrimSpace(v.Text()), 64); err == nil && !math.IsNaN(f) { // SQLite has no NaN
		c.ResultFloat(f)
	} else {
		c.failSyntax("numeric")
	}
}

// asNumeric keeps 15 digits of a float, as PostgreSQL does, and refuses to drop any from text.
func asNumeric(c call) {
	v := c.args[0]
	if v.Type() == sqlite3.FLOAT && !math.IsInf(v.Float(), 0) {
		c.resultDecimal(decimal(v, 14))
	} else if text := strings.TrimSpace(v.Text()); !fitsFloat(text) && v.NumericType() != sqlite3.INTEGER {
		c.fail(codeUnsupported, tooManyDigits)
	} else if v.NumericType() == sqlite3.INTEGER && integerKind(v.Int64()) == kindHuge {
		c.ResultValue(v) // a float would change its digits
	} else {
		asFloat(c)
	}
}

// asNumericText takes a numeric and the digits after its point, or -1 if they are not known.
func asNumericText(c call) {
	if number, places := decimal(c.args[0], -1), c.args[1].Int(); number != nil && places > 0 && places <= 1000 {
		c.ResultText(number.FloatString(places))
	} else if v := c.args[0]; number != nil && v.Type() == sqlite3.FLOAT {
		c.ResultText(strconv.FormatFloat(v.Float(), 'f', -1, 64)) // a numeric never has an exponent
	} else {
		asPlainText(c)
	}
}

func asBoolean(c call) {
	if c.args[0].Type() == sqlite3.INTEGER {
		c.ResultBool(c.args[0].Bool())
		return
	}
	switch strings.ToLower(strings.TrimSpace(c.args[0].Text())) {
	case "true", "t", "yes", "y", "on", "1":
		c.ResultBool(true)
	case "false", "f", "no", "n", "off", "0":
		c.ResultBool(false)
	default:
		c.failSyntax("boolean")
	}
}

// asPlainText spells a float as PostgreSQL does: 5 and not 5.0, with an exponent below 1e-4 and from 1e15.
func asPlainText(c call) {
	if v := c.args[0]; v.Type() == sqlite3.FLOAT {
		c.ResultRawText(appendRealWithin(nil, v.Float(), 1e-4, 1e15))
	} else {
		c.ResultValue(v)
	}
}

func asTimeText(c call) {
	if t, ok := value.ParseTime(c.args[0].RawText()); ok && hasInstantLayout(c.args[0].RawText()) {
		c.ResultText(t.Format("2006-01-02 15:04:05.999-07"))
	} else {
		asPlainText(c)
	}
}

func asInstant(c call, read func(argument int) (time.Time, bool)) {
	if t, ok := read(0); ok && t.Nanosecond()%1e6 != 0 {
		c.fail(codeUnsupported, "the demo's times go only to milliseconds")
	} else if ok {
		c.resultTime(t)
	}
}

func asDate(c call) {
	if t, ok := c.localTime(0); ok {
		c.ResultText(t.Format(time.DateOnly))
	}
}
