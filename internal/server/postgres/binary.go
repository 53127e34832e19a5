package postgres

import (
	"encoding/binary"
	"math"
	"strconv"
	"time"

	"peekq/internal/result"
	"peekq/internal/result/value"
	"peekq/internal/server"
)

// The text of some types follows DateStyle, IntervalStyle, bytea_output and
// extra_float_digits. Setting those would change what the SQL means, so these
// types are fetched in PostgreSQL's binary format, which follows nothing.

// binaryEncoder returns the encoder for a type's binary format, or nil if its text will do.
func binaryEncoder(id result.TypeID, exactFloats bool) encoder {
	switch {
	case id == result.Date:
		return appendBinaryDate
	case id == result.Timestamp || id == result.TimestampTZ:
		return appendBinaryTimestamp
	case id == result.Interval:
		return appendBinaryInterval
	case id == result.Bytea:
		return server.AppendBytea
	case exactFloats:
		return nil
	case id == result.Float4 || id == result.Float8:
		return appendBinaryFloat
	case id == result.Point || id == result.Circle:
		return appendBinaryGeometry
	default:
		return nil
	}
}

// epoch is the start of 2000, from which PostgreSQL counts, in Unix seconds.
const epoch = 946_684_800

func int32At(data []byte) int64 { return int64(int32(binary.BigEndian.Uint32(data))) }
func int64At(data []byte) int64 { return int64(binary.BigEndian.Uint64(data)) }

func appendInfinity(dst []byte, sign int64) []byte {
	if sign < 0 {
		return append(dst, `"-infinity"`...)
	}
	return append(dst, `"infinity"`...)
}

func appendTime(dst []byte, t time.Time) []byte {
	return append(value.AppendTime(append(dst, '"'), t.UTC()), '"')
}

func appendBinaryDate(dst, data []byte) []byte {
	days := int32At(data)
	if days == math.MinInt32 || days == math.MaxInt32 {
		return appendInfinity(dst, days)
	}
	return appendTime(dst, time.Unix(epoch+days*24*60*60, 0))
}

func appendBinaryTimestamp(dst, data []byte) []byte {
	microseconds := int64At(data)
	if microseconds == math.MinInt64 || microseconds == math.MaxInt64 {
		return appendInfinity(dst, microseconds)
	}
	return appendTime(dst, time.Unix(epoch+microseconds/1e6, microseconds%1e6*1000))
}

func appendBinaryInterval(dst, data []byte) []byte {
	switch v := (value.Interval{Microseconds: int64At(data), Days: int32At(data[8:]), Months: int32At(data[12:])}); v {
	case value.Interval{Months: math.MinInt32, Days: math.MinInt32, Microseconds: math.MinInt64},
		value.Interval{Months: math.MaxInt32, Days: math.MaxInt32, Microseconds: math.MaxInt64}:
		return appendInfinity(dst, v.Days)
	default:
		return v.AppendJSON(dst)
	}
}

// appendBinaryFloat writes the shortest exact digits, with an exponent where PostgreSQL has one.
func appendBinaryFloat(dst, data []byte) []byte {
	var f, large float64
	if len(data) == 4 {
		f, large = float64(math.Float32frombits(binary.BigEndian.Uint32(data))), 1e6
	} else {
		f, large = math.Float64frombits(binary.BigEndian.Uint64(data)), 1e15
	}
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, `"NaN"`...)
	case math.IsInf(f, 1):
		return append(dst, `"Infinity"`...)
	case math.IsInf(f, -1):
		return append(dst, `"-Infinity"`...)
	case size != 0 && (float32(size) < 1e-4 || size >= large):
		return strconv.AppendFloat(dst, f, 'e', -1, 8*len(data))
	default:
		return strconv.AppendFloat(dst, f, 'f', -1, 8*len(data))
	}
}

func appendBinaryGeometry(dst, data []byte) []byte {
	for i := range len(data) / 8 {
		dst = appendBinaryFloat(append(dst, geometryKeys[i]...), data[8*i:8*i+8])
	}
	return append(dst, '}')
}

// binaryArray returns the encoder of an array, whose binary format is the number
// of dimensions, two more words, each dimension's length and lower bound, and then
// each element after its size. A size of -1 is NULL.
func binaryArray(element encoder) encoder {
	var appendLevel func(dst, dimensions, data []byte) (_, rest []byte)
	appendLevel = func(dst, dimensions, data []byte) ([]byte, []byte) {
		if len(dimensions) == 0 {
			size := int32At(data)
			if size < 0 {
				return append(dst, "null"...), data[4:]
			}
			return element(dst, data[4:4+size]), data[4+size:]
		}
		dst = append(dst, '[')
		for i := range int32At(dimensions) {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst, data = appendLevel(dst, dimensions[8:], data)
		}
		return append(dst, ']'), data
	}
	return func(dst, data []byte) []byte {
		end := 12 + 8*int32At(data)
		if end == 12 {
			return append(dst, "[]"...)
		}
		dst, _ = appendLevel(dst, data[12:end], data[end:])
		return dst
	}
}
