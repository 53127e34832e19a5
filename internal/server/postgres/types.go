package postgres

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"peekq/internal/result"
	"peekq/internal/server"
	"peekq/internal/sqlstream"
)

// encoder appends a value's JSON, given what PostgreSQL sent for it.
type encoder func(dst, sent []byte) []byte

// textEncoder returns the encoder for the text of a type that is neither a domain nor an array.
func textEncoder(id result.TypeID) encoder {
	switch id {
	case result.Bool:
		return appendBool
	case result.Int2, result.Int4, result.OID, result.Float4, result.Float8:
		return server.AppendNumber
	case result.Int8, result.Numeric, result.UUID:
		return appendPlain
	case result.Date, result.Timestamp, result.TimestampTZ:
		return orString(appendInstant)
	case result.Interval:
		return orString(appendInterval)
	case result.Bytea:
		return orString(appendBytea)
	case result.JSON, result.JSONB:
		return server.AppendJSON
	case result.Point, result.Circle:
		return appendGeometry
	case result.TimestampTZRange, result.TimestampTZMultirange:
		return appendRangeInUTC
	default:
		return sqlstream.AppendString
	}
}

// derivation says what a type is made of.
type derivation struct {
	from      result.TypeID // of a domain or an array
	delimiter byte          // of an array; zero for a domain
	hasParts  bool          // it is a database's own composite, range or multirange
}

func (f *facts) derivation(id result.TypeID) (d derivation, known bool) {
	switch element, isArray := id.Element(); {
	case !id.IsBuiltin():
		d, known = f.types[id]
		return d, known
	case element == result.Box:
		return derivation{from: element, delimiter: ';'}, true
	case isArray:
		return derivation{from: element, delimiter: ','}, true
	default:
		return derivation{}, true
	}
}

// innermost follows domains and arrays down to the type of their values, or to one that is not known yet.
func (f *facts) innermost(id result.TypeID) (_ result.TypeID, d derivation, known bool) {
	for d, known = f.derivation(id); d.from != 0; d, known = f.derivation(id) {
		id = d.from
	}
	return id, d, known
}

func (f *facts) unknownTypes(columns []result.Column) (ids []string) {
	for _, column := range columns {
		if id, _, known := f.innermost(column.Type); !known {
			ids = append(ids, strconv.FormatInt(int64(id), 10))
		}
	}
	return ids
}

// typesSQL is kept plain, since it often runs on a new connection, whose caches are cold.
const typesSQL = `SELECT oid, typtype, typbasetype, typinput, typelem, typdelim, pg_catalog.format_type(oid, NULL)
FROM pg_catalog.pg_type WHERE oid = ANY (%s)`

// commonTypes lists a database's own types and their arrays, but not the row type of each table.
const commonTypes = `ARRAY(SELECT ARRAY[oid, typarray] FROM pg_catalog.pg_type WHERE oid >= 10000 AND typtype <> 'c' AND typarray <> 0)`

func (s *session) queueTypes(list string) { s.queueSQL(fmt.Sprintf(typesSQL, list)) }

// noteType takes in a row of typesSQL.
func (s *session) noteType(values [][]byte) {
	id, kind, base, input, element, delimiter, name := values[0], values[1], values[2], values[3], values[4], values[5], values[6]
	d := derivation{from: parseTypeID(base), hasParts: bytes.ContainsAny(kind, "crm")}
	if strings.TrimPrefix(string(input), "pg_catalog.") == "array_in" {
		d.from, d.delimiter = parseTypeID(element), delimiter[0]
	}
	s.facts.types[parseTypeID(id)] = d
	s.typeNames.Store(parseTypeID(id), string(name))
}

// TypeName returns the name of one of the primary's own types that a result has had, or else "".
// v1 has no place for it, so only a client in the same process can know.
func (e *Engine) TypeName(id result.TypeID) string {
	if name, ok := e.primary.typeNames.Load(id); ok {
		return name.(string)
	}
	return ""
}

func parseTypeID(digits []byte) result.TypeID {
	id, _ := strconv.ParseInt(string(digits), 10, 64) // the text of an oid
	return result.TypeID(id)
}

// lookUpTypes asks the catalogue about the types that this connection has not met.
func (s *session) lookUpTypes(columns []result.Column) error {
	for unknown := s.facts.unknownTypes(columns); unknown != nil; unknown = s.facts.unknownTypes(columns) {
		found := len(s.facts.types)
		s.queueTypes("'{" + strings.Join(unknown, ",") + "}'")
		// A type that is newer than the transaction's snapshot is not found, and goes as text.
		if err := s.exchange(s.noteType); err != nil || len(s.facts.types) == found {
			return err
		}
	}
	return nil
}

// encoders returns each column's encoder, and the format to fetch it in.
func (f *facts) encoders(columns []result.Column, allowBinary bool) (encoders []encoder, formats []int16) {
	encoders, formats = make([]encoder, len(columns)), make([]int16, len(columns))
	for i, column := range columns {
		if binary := f.binaryEncoder(column.Type); binary != nil && allowBinary {
			encoders[i], formats[i] = binary, pgproto3.BinaryFormat
		} else {
			encoders[i] = f.textEncoder(column.Type, false)
		}
	}
	return encoders, formats
}

func (f *facts) textEncoder(id result.TypeID, inArray bool) encoder {
	switch d, _ := f.derivation(id); {
	case id == result.Numeric && inArray:
		return server.AppendNumber
	case d.from == 0:
		return textEncoder(id)
	case d.delimiter == 0:
		return f.textEncoder(d.from, inArray)
	default:
		ofJSON := d.from == result.JSON || d.from == result.JSONB
		return (&arrayEncoder{element: f.textEncoder(d.from, true), delimiter: d.delimiter, ofJSON: ofJSON}).encode
	}
}

func (f *facts) binaryEncoder(id result.TypeID) encoder {
	d, _ := f.derivation(id)
	if d.from == 0 {
		return binaryEncoder(id, f.exactFloats)
	}
	base := f.binaryEncoder(d.from)
	if base == nil || d.delimiter == 0 {
		return base
	}
	return binaryArray(base)
}
