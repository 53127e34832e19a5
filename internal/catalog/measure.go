package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/result"
	"peekq/internal/sqlstream"
)

// All figures come from one statement, since only that sees one moment of a
// table that changes, and one run of a query that calls random().

// stack is columns that are so alike that they can share one set of aggregates. A statement
// has no room for the aggregates of a wide source, so each of its rows is cut into layers:
// the first has the first column of every stack, and so on. Usually there is one layer.
type stack []*sourceColumn

// mostStacks is about how many a statement has. Each takes seven of PostgreSQL's
// 1,664 target entries, and two sorts of up to work_mem on the server.
const mostStacks = 100

// measure gives every column its figures.
func (s *source) measure(ctx context.Context) error {
	if len(s.columns) == 0 {
		return nil
	}
	knowsCollations := false
	for layers := 1 + (len(s.columns)-1)/mostStacks; ; layers *= 2 {
		if layers > 1 && !knowsCollations {
			if err := s.findCollations(ctx); err != nil {
				return err
			}
			knowsCollations = true
		}
		parts := deal(s.stacks(layers), s.workers())
		if sql := s.figuresSQL(parts); len(sql) <= sqlstream.MaxSQLBytes {
			var answer result.Table
			if err := s.run(ctx, sql, &answer); err != nil {
				return err
			}
			return readParts(parts, &answer)
		} else if layers >= len(s.columns) {
			return fault.New(fault.Usage, "the statement for these figures would be over 64 KiB").WithHint("select fewer columns, or shorten the query")
		}
	}
}

// findCollations reads no rows: the outer join makes one of NULLs.
func (s *source) findCollations(ctx context.Context) error {
	build := func(batch []*sourceColumn) string {
		outputs := make([]string, len(batch))
		for i, column := range batch {
			outputs[i] = fmt.Sprintf("pg_collation_for(CAST(%s AS text)) AS %[1]s", column.alias)
		}
		return s.with() + " SELECT " + strings.Join(outputs, ", ") + " FROM (SELECT 1) one LEFT JOIN (SELECT * FROM peekq_source LIMIT 0) t ON true"
	}
	columns := slices.DeleteFunc(slices.Clone(s.columns), func(c *sourceColumn) bool { return s.sqlite || c.hasScale() })
	return s.inBatches(ctx, columns, build, func(batch []*sourceColumn, answer *result.Table) error {
		if answer.Len() != 1 || len(answer.Columns) != len(batch) {
			return errStrangeAnswer()
		}
		for i, cell := range answer.At(0, nil) {
			batch[i].collation = cell.String()
		}
		return nil
	})
}

// stacks returns the columns in stacks of at most so many layers, the costliest first.
func (s *source) stacks(layers int) (stacks []stack) {
	type likeness struct {
		aggregates
		typ       result.TypeID
		collation string
	}
	latest := map[likeness]int{} // the index of the stack that is being filled
	for _, column := range costliestFirst(s.columns) {
		_, typ := column.expression()
		key := likeness{s.aggregates(column), typ, column.collation}
		if i, ok := latest[key]; !ok || len(stacks[i]) == layers || s.sqlite { // the demo cannot make layers
			latest[key], stacks = len(stacks), append(stacks, nil)
		}
		stacks[latest[key]] = append(stacks[latest[key]], column)
	}
	return stacks
}

func countLayers(stacks []stack) int {
	return len(slices.MaxFunc(stacks, func(a, b stack) int { return len(a) - len(b) }))
}

// figuresSQL selects a row for each part and layer: their numbers, the count of
// rows, and every stack's aggregates, which are NULL for the stacks of other parts.
//
// PostgreSQL runs neither count(DISTINCT) nor a percentile in parallel, but it can give
// each branch of a UNION ALL to a worker, which computes only what that branch selects.
func (s *source) figuresSQL(parts [][]stack) string {
	stacks := slices.Concat(parts...)
	var outputs []string
	for _, st := range stacks {
		a := s.aggregates(st[0])
		for _, sql := range [aggregateCount]string{a.count, a.distinct, a.min, a.max, a.mean, a.lower, a.upper} {
			outputs = append(outputs, strings.ReplaceAll(cmp.Or(sql, "NULL"), "@", st[0].alias)+" AS f"+strconv.Itoa(len(outputs)))
		}
	}
	layer, group := "0 AS layer", ""
	if countLayers(stacks) > 1 {
		layer, group = "layer", " GROUP BY layer"
	}
	start := s.with() + ",\nt AS (" + s.layersSQL(stacks) + ")"
	figures := layer + ", count(*) AS n,\n" + strings.Join(outputs, ",\n") + "\nFROM t" + group
	if len(parts) == 1 {
		return start + "\nSELECT 0 AS part, " + figures
	}

	branches, first := make([]string, len(parts)), 0
	for p, part := range parts {
		branches[p] = fmt.Sprintf("SELECT %d AS part, layer, n", p)
		end := first + aggregateCount*len(part)
		for i := range outputs {
			switch {
			case first <= i && i < end:
				branches[p] += fmt.Sprintf(",f%d", i)
			case p == 0: // the first branch gives each column its type
				branches[p] += fmt.Sprintf(",CASE WHEN false THEN f%d END AS f%[1]d", i)
			default:
				branches[p] += ",NULL"
			}
		}
		branches[p], first = branches[p]+" FROM figures", end
	}
	// The sort tells serve that no row comes early, and only then does it allow workers.
	return start + ",\nfigures AS NOT MATERIALIZED (SELECT " + figures + ")\n" + strings.Join(branches, "\nUNION ALL ") + " ORDER BY 1"
}

// layersSQL selects each stack's values under the alias of its first column.
func (s *source) layersSQL(stacks []stack) string {
	inputs, layers := make([]string, len(stacks)), countLayers(stacks)
	for i, st := range stacks {
		if inputs[i], _ = st[0].expression(); layers > 1 {
			inputs[i] = "CASE layer"
			for layer, column := range st {
				expression, _ := column.expression()
				inputs[i] += fmt.Sprintf(" WHEN %d THEN %s", layer, expression)
			}
			inputs[i] += " END"
		}
		inputs[i] += " AS " + st[0].alias
	}
	sql := "SELECT " + strings.Join(inputs, ", ") + " FROM peekq_source"
	if layers > 1 {
		// Unlike a join, generate_series never runs the source twice. The condition holds for every row, but the planner
		// expects it of few. That keeps off the JIT compiler, which takes longer over so many expressions than they run.
		sql = fmt.Sprintf("SELECT layer, %s FROM (SELECT *, generate_series(0, %d) AS layer FROM peekq_source) s WHERE layer - layer = 0",
			strings.Join(inputs, ", "), layers-1)
	}
	if s.sqlite {
		return sql
	}
	// Without an offset, PostgreSQL would compute a column's expression again for each aggregate.
	// A bare 0 has a cast around it, which the planner takes for a real offset, and so uses no workers.
	return sql + " OFFSET '0'"
}

// readParts reads the answer to figuresSQL.
func readParts(parts [][]stack, answer *result.Table) error {
	const leading = 3 // part, layer and n
	stacks := slices.Concat(parts...)
	layers := countLayers(stacks)
	noGroups := answer.Len() == 0 && layers > 1 // the source is empty, as the figures are to begin with
	if !noGroups && answer.Len() != len(parts)*layers || len(answer.Columns) != leading+aggregateCount*len(stacks) {
		return errStrangeAnswer()
	}
	for _, row := range answer.All() {
		p, badPart := strconv.Atoi(row[0].String())
		layer, badLayer := strconv.Atoi(row[1].String())
		if badPart != nil || badLayer != nil || p < 0 || p >= len(parts) || layer < 0 {
			return errStrangeAnswer()
		}
		first := len(slices.Concat(parts[:p]...))
		for i, st := range parts[p] {
			if at := leading + aggregateCount*(first+i); layer < len(st) {
				if err := st[layer].readFigures(row[2], row[at:], answer.Columns[at:]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
