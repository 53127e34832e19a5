package postgres

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"

	"peekq/internal/result"
	"peekq/internal/server"
)

// encoder appends a value's JSON, given PostgreSQL's text for it.
type encoder func(dst, text []byte) []byte

// scalarEncoder returns the encoder of a type that needs no look at the catalog, or nil.
func scalarEncoder(id result.TypeID) encoder {
	switch id {
	case result.Bool:
		return appendBool
	case result.Int2, result.Int4, result.OID, result.Float4, result.Float8:
		return server.AppendNumber
	case result.Int8, result.Numeric, result.UUID:
		return appendPlain
	case result.Text, pgtype.VarcharOID, result.BPChar, pgtype.NameOID:
		return appendText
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
	default:
		return nil
	}
}

// derivation says what a domain or an array type is made of.
type derivation struct {
	from      result.TypeID
	delimiter byte // of an array; zero for a domain
}

// derivationsSQL follows domains and arrays down to the types that are neither.
const derivationsSQL = `WITH RECURSIVE types (id, base, delimiter) AS (
  SELECT 0::pg_catalog.oid, pg_catalog.unnest('{%s}'::pg_catalog.oid[]), NULL::pg_catalog."char"
  UNION
  SELECT t.oid, CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.typelem END, CASE WHEN t.typtype <> 'd' THEN t.typdelim END
  FROM types JOIN pg_catalog.pg_type t ON t.oid = types.base
  WHERE t.typtype = 'd' OR t.typinput = 'pg_catalog.array_in'::pg_catalog.regproc
) SELECT * FROM types WHERE id <> 0`

// encoders returns each column's encoder. It asks the catalog afresh for every
// query that needs it, so that it knows of types made a moment ago.
func (s *session) encoders(columns []result.Column) ([]encoder, error) {
	var unknown []string
	for _, column := range columns {
		if scalarEncoder(column.Type) == nil {
			unknown = append(unknown, strconv.FormatInt(int64(column.Type), 10))
		}
	}
	derivations := map[result.TypeID]derivation{}
	if unknown != nil {
		if err := s.send(&pgproto3.Query{String: fmt.Sprintf(derivationsSQL, strings.Join(unknown, ","))}); err != nil {
			return nil, err
		}
		err := s.awaitRows(func(values [][]byte) {
			d := derivation{from: result.TypeID(atoi(values[1]))}
			if len(values[2]) > 0 {
				d.delimiter = values[2][0]
			}
			derivations[result.TypeID(atoi(values[0]))] = d
		})
		if err != nil {
			return nil, err
		}
	}
	encoders := make([]encoder, len(columns))
	for i, column := range columns {
		encoders[i] = encoderFor(column.Type, derivations, false)
	}
	return encoders, nil
}

func encoderFor(id result.TypeID, derivations map[result.TypeID]derivation, inArray bool) encoder {
	d, derived := derivations[id]
	switch scalar := scalarEncoder(id); {
	case id == result.Numeric && inArray:
		return server.AppendNumber
	case scalar != nil:
		return scalar
	case !derived:
		return appendText
	case d.delimiter == 0:
		return encoderFor(d.from, derivations, inArray)
	default:
		ofJSON := d.from == result.JSON || d.from == result.JSONB
		return (&arrayEncoder{element: encoderFor(d.from, derivations, true), delimiter: d.delimiter, ofJSON: ofJSON}).encode
	}
}
