package catalog

import (
	"context"
	"strconv"

	"peekq/internal/result"
	"peekq/internal/sqlstream"
)

// Stats sums up each column of the table or query in request.SQL, over every row.
// On a terminal, sparklines and the commonest values follow.
func (p Printer) Stats(ctx context.Context, request sqlstream.Request) error {
	return p.print(ctx, func(ctx context.Context) (*answer, error) {
		s, err := p.Catalog.openSource(ctx, request)
		if err != nil {
			return nil, err
		}
		if err := s.measure(ctx); err != nil {
			return nil, err
		}
		return &answer{Table: s.table(), notes: s.distributions}, nil
	})
}

func (s *source) table() result.Table {
	table := result.Table{Columns: result.TextColumns("column", "type", "rows", "nulls", "distinct", "min", "max", "mean", "median")}
	for i := range 3 {
		table.Columns[2+i].Type = result.Int8
	}
	count := func(n int64) result.Cell { return strconv.AppendInt(nil, n, 10) }
	for _, c := range s.columns {
		table.Add(append(result.TextsOrNulls(c.Name, c.typeName), count(c.rows), count(c.nulls), count(c.distinct), c.min, c.max, c.mean, c.median))
	}
	return table
}
