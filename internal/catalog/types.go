package catalog

import (
	"context"
	"strconv"

	"peekq/internal/result"
)

// Type is a type that a user or an extension has added.
type Type struct {
	ID     result.TypeID
	Name   string   // as Column.Type spells it
	Labels []string // of an enum, in its order
}

// Types returns the added types and their arrays, but no row types. Only pg_catalog has their ids.
func (c *Catalog) Types(ctx context.Context) (types []Type, err error) {
	if c.fellBack.Load() {
		return nil, nil
	}
	// Every table brings a row type and an array of it, which would far outnumber the rest.
	const sql = `SELECT t.oid, pg_catalog.format_type(t.oid, NULL) AS name, e.enumlabel
FROM pg_catalog.pg_type base
  JOIN pg_catalog.pg_type t ON t.oid = ANY (ARRAY[base.oid, base.typarray])
  LEFT JOIN pg_catalog.pg_enum e ON e.enumtypid = t.oid
WHERE base.oid >= 16384 AND base.typrelid = 0 AND base.typarray <> 0
ORDER BY t.oid, e.enumsortorder`
	err = c.each(ctx, sql, nil, 3, func(row []string) {
		id, _ := strconv.ParseUint(row[0], 10, 32)
		if len(types) == 0 || types[len(types)-1].ID != result.TypeID(id) {
			types = append(types, Type{ID: result.TypeID(id), Name: row[1]})
		}
		if last := &types[len(types)-1]; row[2] != "" {
			last.Labels = append(last.Labels, row[2])
		}
	})
	return types, whole(err)
}
