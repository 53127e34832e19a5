// Package value reads, spells and compares cells by their column's type.
//
// Start at ClassOf for what a type holds, Text for a cell's spelling, and
// Compare or AppendKey for its order. A server may send any JSON in any column,
// so a cell without the shape of its type is taken as the JSON that it is.
// Nothing here allocates for an ordinary cell once its buffer has grown.
package value

import (
	"slices"

	"peekq/internal/result"
)

// Class is a group of types whose values are read alike, and compare with each other.
type Class uint8

// The classes.
const (
	Other    Class = iota // text, and each type that is known only by its text
	Bool                  // bool
	Numeric               // integers, floats and numeric, even if they arrive as strings
	Money                 // money, as the server's locale spells it
	Instant               // date, timestamp and timestamptz
	Clock                 // time and timetz
	Duration              // interval
	Bytes                 // bytea
	UUID                  // uuid
	JSON                  // json and jsonb
)

// ClassOf returns the class of t. An array is Other; see result.TypeID.Element.
func ClassOf(t result.TypeID) Class {
	switch t {
	case result.Bool:
		return Bool
	case result.Int2, result.Int4, result.Int8, result.OID, result.Float4, result.Float8, result.Numeric:
		return Numeric
	case result.Money:
		return Money
	case result.Date, result.Timestamp, result.TimestampTZ:
		return Instant
	case result.Time, result.TimeTZ:
		return Clock
	case result.Interval:
		return Duration
	case result.Bytea:
		return Bytes
	case result.UUID:
		return UUID
	case result.JSON, result.JSONB:
		return JSON
	default:
		return Other
	}
}

// IsTimeRange reports whether t is a range or multirange of dates or timestamps.
func IsTimeRange(t result.TypeID) bool {
	return slices.Contains([]result.TypeID{
		result.DateRange, result.TimestampRange, result.TimestampTZRange,
		result.DateMultirange, result.TimestampMultirange, result.TimestampTZMultirange,
	}, t)
}

// IsGeometric reports whether t is point, lseg, path, box, polygon, line or circle.
func IsGeometric(t result.TypeID) bool {
	const polygon, line = 604, 628
	return result.Point <= t && t <= polygon || t == line || t == result.Circle
}
