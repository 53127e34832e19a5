package arrowjson

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/go-json-experiment/json/jsontext"

	"peekq/internal/fault"
	"peekq/internal/result"
)

// The strings that stand for the floats that JSON has no number for.
const (
	NaN              = `"NaN"`
	Infinity         = `"Infinity"`
	NegativeInfinity = `"-Infinity"`
)

func unsupported(column, dataType string) error {
	return fault.New(fault.Protocol, "column %q has the Arrow type %s, which peekq does not read", column, dataType)
}

// typeOf returns the PostgreSQL type that renderers should take t's values
// for, and whether appenderFor can write them.
func typeOf(t arrow.DataType) (result.TypeID, bool) {
	switch t := t.(type) {
	case *arrow.DictionaryType:
		return typeOf(t.ValueType)
	case *arrow.ListType, *arrow.LargeListType, *arrow.FixedSizeListType:
		element, ok := typeOf(t.(arrow.ListLikeType).Elem())
		return element.Array(), ok
	case arrow.DecimalType:
		return result.Numeric, -maxScale <= t.GetScale() && t.GetScale() <= maxScale
	case *arrow.TimestampType:
		if t.TimeZone == "" {
			return result.Timestamp, true
		}
		return result.TimestampTZ, true
	case *arrow.StringType, *arrow.LargeStringType, *arrow.StringViewType, *arrow.NullType:
		return result.Text, true
	case *arrow.BooleanType:
		return result.Bool, true
	case *arrow.Date32Type, *arrow.Date64Type:
		return result.Date, true
	case *arrow.Time32Type, *arrow.Time64Type:
		return result.Time, true
	}
	if arrow.IsFloating(t.ID()) {
		return result.Float8, true
	}
	return result.Int8, arrow.IsInteger(t.ID())
}

// appender appends the JSON text of an array's value i to a row. Like the array
// beneath it, it panics on damaged data; Reader.Next reports that.
type appender func(row []byte, i int) []byte

func appenderFor(a arrow.Array) appender {
	value := valueAppender(a)
	if a.NullN() == 0 {
		return value
	}
	return func(row []byte, i int) []byte {
		if a.IsNull(i) {
			return append(row, "null"...)
		}
		return value(row, i)
	}
}

func valueAppender(a arrow.Array) appender {
	switch a := a.(type) {
	case *array.String:
		return texts(a.Value)
	case *array.LargeString:
		return texts(a.Value)
	case *array.StringView:
		return texts(a.Value)
	case *array.Boolean:
		return func(row []byte, i int) []byte { return strconv.AppendBool(row, a.Value(i)) }
	case *array.Int8:
		return integers(a.Values())
	case *array.Int16:
		return integers(a.Values())
	case *array.Int32:
		return integers(a.Values())
	case *array.Int64:
		return integers(a.Values())
	case *array.Uint8:
		return integers(a.Values())
	case *array.Uint16:
		return integers(a.Values())
	case *array.Uint32:
		return integers(a.Values())
	case *array.Uint64:
		return func(row []byte, i int) []byte { return strconv.AppendUint(row, a.Value(i), 10) }
	case *array.Float16:
		return func(row []byte, i int) []byte { return appendFloat(row, float64(a.Value(i).Float32()), 32) }
	case *array.Float32:
		return func(row []byte, i int) []byte { return appendFloat(row, float64(a.Value(i)), 32) }
	case *array.Float64:
		return func(row []byte, i int) []byte { return appendFloat(row, a.Value(i), 64) }
	case *array.Decimal32:
		return decimals(a, func(i int) string { return strconv.FormatInt(int64(a.Value(i)), 10) })
	case *array.Decimal64:
		return decimals(a, func(i int) string { return strconv.FormatInt(int64(a.Value(i)), 10) })
	case *array.Decimal128:
		return decimals(a, func(i int) string {
			n := a.Value(i)
			if low := int64(n.LowBits()); n.HighBits() == low>>63 {
				return strconv.FormatInt(low, 10) // most amounts fit, and big.Int is slow
			}
			return n.BigInt().String()
		})
	case *array.Decimal256:
		return decimals(a, func(i int) string { return a.Value(i).BigInt().String() })
	case *array.Date32:
		return times(time.DateOnly, func(i int) time.Time { return a.Value(i).ToTime() })
	case *array.Date64: // its own ToTime rounds a day before 1970 up
		return times(time.DateOnly, func(i int) time.Time { return time.UnixMilli(int64(a.Value(i))).UTC() })
	case *array.Time32:
		return clocks(a.Values(), a.DataType().(*arrow.Time32Type).Unit)
	case *array.Time64:
		return clocks(a.Values(), a.DataType().(*arrow.Time64Type).Unit)
	case *array.Timestamp:
		t := a.DataType().(*arrow.TimestampType)
		layout := time.DateOnly + "T" + clockLayout(t.Unit)
		if t.TimeZone != "" {
			layout += "Z" // with any zone, Arrow stores the instant in UTC
		}
		return times(layout, func(i int) time.Time { return a.Value(i).ToTime(t.Unit) })
	case *array.Dictionary:
		entry, entries := appenderFor(a.Dictionary()), a.Dictionary().Len()
		return func(row []byte, i int) []byte {
			index := a.GetValueIndex(i)
			if index < 0 || index >= entries {
				panic("an index lies outside its dictionary")
			}
			return entry(row, index)
		}
	case array.ListLike:
		return lists(a)
	default: // *array.Null, the last type that typeOf lets through
		return func(row []byte, _ int) []byte { return append(row, "null"...) }
	}
}

func texts(value func(int) string) appender {
	return func(row []byte, i int) []byte {
		text := value(i)
		if len(text) > MaxRowBytes {
			panic(errLongRow)
		}
		if !utf8.ValidString(text) {
			panic("a string is not UTF-8") // repairing it could merge two members
		}
		return result.AppendString(row, text)
	}
}

func integers[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32](values []T) appender {
	return func(row []byte, i int) []byte { return strconv.AppendInt(row, int64(values[i]), 10) }
}

func appendFloat(row []byte, f float64, bits int) []byte {
	switch {
	case math.IsNaN(f):
		return append(row, NaN...)
	case math.IsInf(f, 1):
		return append(row, Infinity...)
	case math.IsInf(f, -1):
		return append(row, NegativeInfinity...)
	default:
		return jsontext.AppendFloat(row, f, bits)
	}
}

// decimals places the point in each unscaled integer. arrow-go's own ToString
// goes through a binary float.
func decimals(a arrow.Array, unscaled func(int) string) appender {
	scale := int(a.DataType().(arrow.DecimalType).GetScale())
	zeros := strings.Repeat("0", max(scale, -scale))
	return func(row []byte, i int) []byte {
		digits, negative := strings.CutPrefix(unscaled(i), "-")
		if negative {
			row = append(row, '-')
		}
		switch whole := len(digits) - scale; {
		case scale <= 0 && digits == "0":
			return append(row, '0')
		case scale <= 0:
			return append(append(row, digits...), zeros...)
		case whole <= 0:
			return append(append(append(row, "0."...), zeros[:-whole]...), digits...)
		default:
			return append(append(append(row, digits[:whole]...), '.'), digits[whole:]...)
		}
	}
}

// clockLayout has all the digits of its unit, so that text order is time order.
func clockLayout(unit arrow.TimeUnit) string {
	return time.TimeOnly + [...]string{arrow.Millisecond: ".000", arrow.Microsecond: ".000000", arrow.Nanosecond: ".000000000"}[unit]
}

func times(layout string, value func(int) time.Time) appender {
	return func(row []byte, i int) []byte {
		return append(value(i).AppendFormat(append(row, '"'), layout), '"')
	}
}

// clocks writes times of day, up to the 24:00:00 that ends one. Any other would pass for a time that it is not.
func clocks[T arrow.Time32 | arrow.Time64](values []T, unit arrow.TimeUnit) appender {
	layout, day := clockLayout(unit), int64(24*time.Hour/unit.Multiplier())
	within := times(layout, func(i int) time.Time { return arrow.Timestamp(values[i]).ToTime(unit) })
	return func(row []byte, i int) []byte {
		switch ticks := int64(values[i]); {
		case ticks < 0 || ticks > day:
			panic("a time lies outside the day")
		case ticks == day:
			return append(row, `"24:00:00`+layout[len(time.TimeOnly):]+`"`...)
		default:
			return within(row, i)
		}
	}
}

func lists(a array.ListLike) appender {
	element, elements := appenderFor(a.ListValues()), int64(a.ListValues().Len())
	return func(row []byte, i int) []byte {
		start, end := a.ValueOffsets(i)
		if start < 0 || end < start || end > elements {
			panic("a list lies outside its values")
		}
		row = append(row, '[')
		for j := start; j < end; j++ {
			if j > start {
				row = append(row, ',')
			}
			if row = element(row, int(j)); len(row) > MaxRowBytes {
				panic(errLongRow)
			}
		}
		return append(row, ']')
	}
}
