package catalog

import (
	"context"

	"peekq/internal/sqltext"
)

// keptUniqueSQL leaves out each index that can be valid while a value is repeated:
//   - A deferrable one is checked by a trigger, which replication and restores turn off.
//   - One with a collation misses repeats once the system's sort order has changed.
//   - A partial one, or one with an operator class of its own, answers another question.
//   - That of a table which others inherit from does not cover their rows.
const keptUniqueSQL = `SELECT a.attname FROM pg_catalog.pg_index i
  JOIN pg_catalog.pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = i.indkey[0]
WHERE i.indrelid = pg_catalog.to_regclass($1) AND i.indisunique AND i.indisvalid AND i.indnkeyatts = 1
  AND i.indimmediate AND i.indcollation[0] = 0 AND i.indpred IS NULL
  AND (SELECT opcdefault FROM pg_catalog.pg_opclass WHERE oid = i.indclass[0])
  AND (SELECT relkind = 'p' OR NOT relhassubclass FROM pg_catalog.pg_class WHERE oid = i.indrelid)`

// KeptUnique returns the columns of a table in which an index makes a repeated value impossible. It needs pg_catalog.
func (c *Catalog) KeptUnique(ctx context.Context, table sqltext.TableName) (columns []string, err error) {
	if err = c.each(ctx, keptUniqueSQL, []string{table.String()}, 1, func(row []string) { columns = append(columns, row[0]) }); err != nil {
		return nil, err
	}
	return columns, nil
}

// KeyGap says why a table's rows, as a query gives them, may break a key that the database enforces.
type KeyGap struct {
	Inherited bool // they include the rows of tables that inherit from it, which its keys do not cover
	Filtered  bool // row security may hide some from this role, even those that other tables refer to
}

// KeyGaps returns the tables that may have one. information_schema knows of none.
func (c *Catalog) KeyGaps(ctx context.Context) (map[sqltext.TableName]KeyGap, error) {
	return either(c, func(d *dialect) (gaps map[sqltext.TableName]KeyGap, err error) {
		if gaps = map[sqltext.TableName]KeyGap{}; d.keyGaps != "" {
			err = whole(c.each(ctx, d.keyGaps, nil, 4, func(row []string) {
				gaps[sqltext.TableName{Schema: row[0], Name: row[1]}] = KeyGap{Inherited: row[2] == "true", Filtered: row[3] == "true"}
			}))
		}
		return gaps, err
	})
}
