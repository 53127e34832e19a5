package diff

import (
	"context"
	"errors"
	"math/bits"
	"slices"
	"sort"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/result"
)

// A result that is too large to fetch is compared by buckets. Each server puts
// every row in a bucket, and returns each bucket's tally. A bucket with the same
// tally on both sides holds the same rows, and is skipped. If the others are still
// too many to fetch, another round deals their rows into new buckets.
//
// Rows that could match are always in one bucket (see placeSQL), so the rows of
// any set of whole buckets can be compared as if they were the whole result.
const (
	firstRoundBits = 13 // enough for a thousand differences among millions of rows
	laterRoundBits = 16
	maxRounds      = 4 // each takes its own bits of a 64-bit hash

	tallyBytes = 100 // about what a bucket's tally takes in a response
	labelBytes = 32  // and what its bucket and hash add to a fetched row
)

// tally sums up some rows, in any order.
type tally struct {
	rows int64
	sum  uint64 // of their hashes, wrapping around
}

func (t *tally) add(other tally) { t.rows, t.sum = t.rows+other.rows, t.sum+other.sum }

// round is one dealing of rows into buckets.
type round struct {
	shift, bits int    // which bits of a row's place name its bucket
	kept        []byte // a bit for each bucket that is still in question
}

// cannotHash is the error of a server that will not run the SQL for buckets.
type cannotHash struct{ error }

// errMoved is returned when one request's rows are not those that an earlier one counted.
var errMoved = errors.New("the rows changed while they were being compared")

// bucketing is one attempt to compare by buckets.
type bucketing struct {
	*comparison
	layout *layout
	size   tooLarge

	rounds  []round
	totals  [2]int64 // rows in the whole result
	kept    [2]tally // of the buckets still in question
	dropped bool     // some buckets differ, but were left out for lack of room
	moved   [2]bool
}

func (c *comparison) byBuckets(ctx context.Context, size tooLarge) (*Report, error) {
	var headers [2]result.Table
	err := c.both(ctx, func(ctx context.Context, side int) error {
		return c.sides[side].ask(ctx, "SELECT * FROM "+c.sides[side].subquery+" AS result LIMIT 0", &headers[side])
	})
	if err != nil {
		return nil, err
	}
	l, err := newLayout([2][]result.Column{headers[left].Columns, headers[right].Columns}, c.opts)
	if err != nil {
		return nil, err
	}
	if err := c.chooseForms(ctx, l); err != nil {
		return nil, err
	}
	if err := c.refuseRepeatedKey(ctx, l); err != nil {
		return nil, err
	}
	report, err := (&bucketing{comparison: c, layout: l, size: size}).compare(ctx)
	if errors.Is(err, errMoved) { // once may be bad luck
		return (&bucketing{comparison: c, layout: l, size: size}).compare(ctx)
	}
	return report, err
}

// chooseForms marks the columns whose text cannot be hashed, since the two sides spell them differently or not exactly.
func (c *comparison) chooseForms(ctx context.Context, l *layout) error {
	if !slices.ContainsFunc(l.columns, column.followsSettings) {
		return nil
	}
	var styles [2]result.Table
	err := c.both(ctx, func(ctx context.Context, side int) error { return c.sides[side].ask(ctx, stylesSQL, &styles[side]) })
	if err != nil || styles[left].Len() == 1 && styles[right].Len() == 1 && sameCells(styles[left].At(0, nil), styles[right].At(0, nil)) {
		return err
	}
	for i := range l.columns {
		l.columns[i].binary = l.columns[i].followsSettings()
	}
	return nil
}

// ask runs SQL of our own, whose result must come whole.
func (s Side) ask(ctx context.Context, sql string, w result.Writer) error {
	err := s.run(ctx, sql, w)
	if kind := fault.KindOf(err); err != nil && (kind == fault.Failed || kind == fault.Usage || kind == fault.Truncated) {
		return &cannotHash{err}
	}
	return err
}

func (b *bucketing) compare(ctx context.Context) (*Report, error) {
	if err := b.narrow(ctx); err != nil {
		return nil, err
	}
	sides, whole, err := b.fetch(ctx)
	if err != nil {
		return nil, err
	}
	report, err := b.match(ctx, b.layout, sides)
	if err != nil {
		return nil, err
	}
	report.rows, report.Partial = b.totals, !whole || b.moved[left] || b.moved[right]
	switch {
	case !whole:
		hint := "narrow the query, or ignore the columns that always differ"
		if report.isEmpty() && slices.ContainsFunc(b.layout.columns, func(c column) bool { return c.binary }) {
			hint = "select a composite's fields one by one, or give both roles the same TimeZone and the default styles"
		}
		return report, fault.New(fault.Truncated, "the rows that may differ do not fit in one response, so only %s of the left side's %s were compared",
			human.Number(int64(sides[left].count)), human.Count(b.totals[left], "row")).WithHint("%s", hint)
	case report.Partial:
		side := right
		if b.moved[left] {
			side = left
		}
		return report, b.blame(side, fault.Wrap(fault.Truncated, errMoved).
			WithHint("a result this large takes several requests: leave out the rows that are being written, and whatever is random or the current time"))
	default:
		return report, nil
	}
}

// refuseRepeatedKey looks where the typed comparison will not. One side is
// enough, since a skipped bucket has the same rows on both.
func (c *comparison) refuseRepeatedKey(ctx context.Context, l *layout) error {
	if l.keys == 0 || c.opts.IsPrimaryKey {
		return nil
	}
	var found result.Table
	err := c.sides[left].ask(ctx, c.query(l, left).repeatedKeySQL(), &found)
	switch {
	case err != nil || found.Len() == 0:
	case len(found.Columns) != l.keys:
		err = errStrangeAnswer()
	default:
		err = l.repeatedKey(left, found.At(0, nil))
	}
	return c.blame(left, err)
}

func (c *comparison) query(l *layout, side int) bucketQuery {
	return bucketQuery{layout: l, side: side, subquery: c.sides[side].subquery}
}

// narrow adds rounds until the rows in question fit in a response, or more rounds would not help.
func (b *bucketing) narrow(ctx context.Context) error {
	room := b.size.responseBytes / (b.size.rowBytes + labelBytes)
	mostBits := max(1, bits.Len64(uint64(b.size.responseBytes/tallyBytes))-1)
	for next := (round{bits: min(firstRoundBits, mostBits)}); ; {
		tallies, err := b.tallies(ctx, next)
		if err != nil {
			return err
		}
		before := max(b.kept[left].rows, b.kept[right].rows)
		b.keep(next, tallies, before)
		after := max(b.kept[left].rows, b.kept[right].rows)
		if after <= room {
			return nil
		}
		// A first round that skips nothing may only have had too few buckets.
		laterBits := min(laterRoundBits, mostBits)
		if len(b.rounds) == maxRounds || after > before-before/50 && next.bits == laterBits {
			// The size of a row is an estimate, so the server is left to say what fits.
			// The cap spares it from sorting rows that certainly will not.
			b.rounds = b.rounds[:len(b.rounds)-1]
			b.keep(next, tallies, 2*room)
			return nil
		}
		next = round{shift: next.shift + next.bits, bits: laterBits}
	}
}

// tallies returns each side's tally of each bucket of the next round, and leaves their sums in b.kept.
func (b *bucketing) tallies(ctx context.Context, next round) (tallies [2][]tally, err error) {
	err = b.both(ctx, func(ctx context.Context, side int) error {
		var answer result.Table
		if err := b.sides[side].ask(ctx, b.query(b.layout, side).talliesSQL(b.rounds, next), &answer); err != nil {
			return err
		}
		if len(answer.Columns) != 3 {
			return errStrangeAnswer()
		}
		tallies[side] = make([]tally, 1<<next.bits)
		var all tally
		for _, row := range answer.All() {
			bucket, t := wrapped(row[0]), tally{int64(wrapped(row[1])), wrapped(row[2])}
			if bucket >= 1<<next.bits {
				return errStrangeAnswer()
			}
			tallies[side][bucket].add(t)
			all.add(t)
		}
		if len(b.rounds) == 0 {
			b.totals[side] = all.rows
		} else if all != b.kept[side] {
			b.moved[side] = true
		}
		b.kept[side] = all
		return nil
	})
	return tallies, err
}

func errStrangeAnswer() error {
	return &cannotHash{errors.New("the server's answer does not have the shape that the SQL asks for")}
}

// keep adds a round that keeps the buckets whose tallies differ, until a side has more than most rows.
func (b *bucketing) keep(r round, tallies [2][]tally, most int64) {
	r.kept, b.kept = make([]byte, (len(tallies[left])+7)/8), [2]tally{}
	for bucket := range tallies[left] {
		if tallies[left][bucket] == tallies[right][bucket] {
			continue
		}
		if b.dropped = max(b.kept[left].rows, b.kept[right].rows) > most; b.dropped {
			break
		}
		r.kept[bucket/8] |= 1 << (bucket % 8)
		b.kept[left].add(tallies[left][bucket])
		b.kept[right].add(tallies[right][bucket])
	}
	b.rounds = append(b.rounds, r)
}

// fetch returns the rows of the kept buckets. If a response is cut, they are
// those of the buckets that both sides sent whole.
func (b *bucketing) fetch(ctx context.Context) (sides [2]rows, whole bool, err error) {
	width := len(b.layout.columns) // the bucket and the hash follow these

	bucketOf := func(side, i int) uint64 { return wrapped(sides[side].table.At(i, nil)[width]) }
	const never = 1 << laterRoundBits
	cutAt := [2]uint64{never, never} // the first bucket that a side may not have sent whole

	err = b.both(ctx, func(ctx context.Context, side int) error {
		table := &result.Table{}
		sides[side] = rows{table: table, width: width}
		if b.kept == [2]tally{} {
			return nil
		}
		err := b.sides[side].run(ctx, b.query(b.layout, side).rowsSQL(b.rounds), table)
		switch {
		case fault.Voids(err):
			return err
		case len(table.Columns) != width+2:
			return errStrangeAnswer()
		case err != nil && table.Len() == 0:
			cutAt[side] = 0
		case err != nil:
			cutAt[side] = bucketOf(side, table.Len()-1)
		default:
			var all tally
			for _, row := range table.All() {
				all.add(tally{1, wrapped(row[width+1])})
			}
			b.moved[side] = b.moved[side] || all != b.kept[side]
		}
		return nil
	})
	if err != nil {
		return sides, false, err
	}
	end := min(cutAt[left], cutAt[right])
	for side := range sides {
		sides[side].count = sort.Search(sides[side].table.Len(), func(i int) bool { return bucketOf(side, i) >= end })
	}
	return sides, end == never && !b.dropped, nil
}

// wrapped returns an integer of any size, quoted or not, modulo 2⁶⁴.
func wrapped(cell result.Cell) (n uint64) {
	negative := false
	for _, c := range cell {
		if c == '-' {
			negative = true
		} else if '0' <= c && c <= '9' {
			n = n*10 + uint64(c-'0')
		}
	}
	if negative {
		return -n
	}
	return n
}
