package demo

import (
	"encoding/hex"
	"math"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/ncruces/go-sqlite3"

	"peekq/internal/result"
	"peekq/internal/server"
)

// kind is a set of sorts of value, finer than SQLite's storage classes. NULL is the empty set.
type kind uint16

const (
	kindBit     kind = 1 << iota // 0 or 1
	kindInt4                     // any other 32-bit integer
	kindInt8                     // any other integer that a float holds exactly
	kindHuge                     // any other integer
	kindReal                     // a float
	kindInstant                  // text in instantLayout
	kindDate                     // text such as 2026-03-01
	kindJSON                     // text from a jsonb column, or that a JSON function made
	kindText                     // any other text
	kindBlob                     // also text that is not UTF-8

	integers = kindBit | kindInt4 | kindInt8 | kindHuge
	texts    = kindInstant | kindDate | kindJSON | kindText
)

// holds returns the kinds that a column of type t carries without changing them.
func holds(t result.TypeID) kind {
	switch t {
	case result.Bool:
		return kindBit
	case result.Int4:
		return kindBit | kindInt4
	case result.Int8:
		return integers
	case result.Float8:
		return integers&^kindHuge | kindReal
	case result.Numeric:
		return integers | kindReal
	case result.TimestampTZ, result.Timestamp:
		return kindInstant
	case result.Date:
		return kindDate
	case result.JSONB:
		return kindJSON
	case result.Bytea:
		return kindBlob
	default:
		return integers | kindReal | texts | kindBlob
	}
}

// declaredType returns the type of a table's column, and zero for an expression.
func declaredType(name string) result.TypeID {
	switch name {
	case "BOOLEAN":
		return result.Bool
	case "INTEGER":
		return result.Int4
	case "BIGINT":
		return result.Int8
	case "DOUBLE PRECISION":
		return result.Float8
	case "TIMESTAMPTZ":
		return result.TimestampTZ
	case "JSONB":
		return result.JSONB
	case "TEXT":
		return result.Text
	default:
		return 0
	}
}

// chooseType returns a type for the values seen: the declared one, unless a
// UNION has mixed others in; the expected one, if it holds them; or
// else the narrowest that holds them all.
func chooseType(declared, expected result.TypeID, seen kind) result.TypeID {
	if declared != 0 && seen&^holds(declared) == 0 {
		return declared
	}
	if seen != 0 && seen&^((integers|texts)&holds(expected)) == 0 {
		return expected
	}
	for _, t := range [...]result.TypeID{result.Int8, result.Float8, result.Numeric, result.TimestampTZ, result.JSONB, result.Bytea} {
		if seen != 0 && seen&^holds(t) == 0 {
			return t
		}
	}
	return result.Text
}

// cell is one value, as text: the digits of a number, or the bytes of a string or blob.
type cell struct {
	kind kind
	text []byte
}

// jsonSubtype is SQLite's mark on the results of its JSON functions.
const jsonSubtype = 'J'

// readCell reuses the memory of text.
func readCell(stmt *sqlite3.Stmt, column int, declared result.TypeID, text []byte) cell {
	switch stmt.ColumnType(column) {
	case sqlite3.NULL:
		return cell{text: text[:0]}
	case sqlite3.INTEGER:
		n := stmt.ColumnInt64(column)
		return cell{integerKind(n), strconv.AppendInt(text[:0], n, 10)}
	case sqlite3.FLOAT:
		return cell{kindReal, appendReal(text[:0], stmt.ColumnFloat(column))}
	case sqlite3.BLOB:
		return cell{kindBlob, appendBounded(text, stmt.ColumnRawBlob(column))}
	}
	marked := stmt.ColumnValue(column).Subtype() == jsonSubtype
	text = appendBounded(text, stmt.ColumnRawText(column))
	switch {
	case !utf8.Valid(text):
		return cell{kindBlob, text}
	case marked || declared == result.JSONB && jsontext.Value(text).IsValid():
		return cell{kindJSON, text}
	case len(text) == len(time.DateOnly) && isTime(text):
		return cell{kindDate, text}
	case hasInstantLayout(text) && isTime(text):
		return cell{kindInstant, text}
	default:
		return cell{kindText, text}
	}
}

// appendBounded copies all of a value that fits a frame, and enough of any other to show that it does not.
func appendBounded(dst, data []byte) []byte {
	return append(dst[:0], data[:min(len(data), server.MaxFrameBytes+1)]...)
}

func integerKind(n int64) kind {
	switch {
	case n == 0 || n == 1:
		return kindBit
	case math.MinInt32 <= n && n <= math.MaxInt32:
		return kindInt4
	case -1<<53 <= n && n <= 1<<53:
		return kindInt8
	default:
		return kindHuge
	}
}

// appendReal spells f as JavaScript does. SQLite has no NaN.
func appendReal(dst []byte, f float64) []byte { return appendRealWithin(dst, f, 1e-6, 1e21) }

// appendRealWithin uses an exponent unless f is zero, or its size is at least low and below high.
func appendRealWithin(dst []byte, f, low, high float64) []byte {
	switch size := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case size != 0 && (size < low || size >= high):
		return strconv.AppendFloat(dst, f, 'e', -1, 64)
	default:
		return strconv.AppendFloat(dst, f, 'f', -1, 64)
	}
}

// appendJSON appends v in the shape of type t, which holds it.
func (v cell) appendJSON(dst []byte, t result.TypeID) []byte {
	switch {
	case v.kind == 0:
		return append(dst, "null"...)
	case t == result.Bool:
		return strconv.AppendBool(dst, v.text[0] == '1')
	case t == result.Int4 || t == result.Float8:
		return server.AppendNumber(dst, v.text)
	case t == result.Date:
		return append(append(append(dst, '"'), v.text...), `T00:00:00.000Z"`...)
	case t == result.JSONB:
		return server.AppendJSON(dst, v.text)
	case t == result.Bytea:
		return server.AppendBytea(dst, v.text)
	case v.kind == kindBlob:
		return append(hex.AppendEncode(append(dst, `"\\x`...), v.text), '"')
	default:
		return result.AppendString(dst, v.text)
	}
}
