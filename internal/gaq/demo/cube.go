package demo

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"peekq/internal/gaq"
	"peekq/internal/gaq/gaqwrite"
)

const cubeName = "Risk"

// Query is what the demo shows when nothing else is asked for.
func Query() gaq.Query {
	return gaq.Query{Cube: cubeName, Measures: []string{"Amount", "PnL", "Count"}, By: []string{"Currency"}}
}

// trade is a fact of the cube. Money is in cents, so that sums are exact.
type trade struct {
	id                     int64
	currency, desk, region string
	amount, pnl            int64
}

type level struct {
	name, hierarchy, dimension string
	dataType                   arrow.DataType
	member                     func(*trade) any
}

func (l level) key() string { return l.name + "@" + l.hierarchy + "@" + l.dimension }

func levels() []level {
	text := arrow.BinaryTypes.String
	return []level{
		{"Currency", "Currency", "Market", text, func(t *trade) any { return t.currency }},
		{"Region", "Region", "Booking", text, func(t *trade) any { return t.region }},
		{"Desk", "Desk", "Booking", text, func(t *trade) any { return t.desk }},
		{"Trade", "Trade", "Booking", arrow.PrimitiveTypes.Int64, func(t *trade) any { return t.id }},
	}
}

// total is the aggregate of some trades.
type total struct{ amount, pnl, count int64 }

type measure struct {
	name, caption string
	dataType      arrow.DataType
	value         func(total) any
}

func measures() []measure {
	float := arrow.PrimitiveTypes.Float64
	return []measure{
		{"Amount", "Market value", float, func(t total) any { return float64(t.amount) / 100 }},
		{"PnL", "Profit and loss", float, func(t total) any { return float64(t.pnl) / 100 }},
		{"Count", "Open trades", arrow.PrimitiveTypes.Int64, func(t total) any { return t.count }},
		{"Scenarios", "Profit and loss if prices move by -10%, -1% and +10%", arrow.ListOf(float), func(t total) any {
			return []float64{float64(-t.amount/10) / 100, float64(-t.amount/100) / 100, float64(t.amount/10) / 100}
		}},
	}
}

func discovery() gaq.Discovery {
	cube := gaq.Cube{Name: cubeName}
	for _, l := range levels() {
		if n := len(cube.Dimensions); n == 0 || cube.Dimensions[n-1].Name != l.dimension {
			cube.Dimensions = append(cube.Dimensions, gaq.Dimension{Name: l.dimension})
		}
		d := &cube.Dimensions[len(cube.Dimensions)-1]
		d.Hierarchies = append(d.Hierarchies, gaq.Hierarchy{Name: l.hierarchy, Levels: []gaq.Level{{Name: "ALL", Type: "ALL"}, {Name: l.name, Type: "REGULAR"}}})
	}
	for _, m := range measures() {
		cube.Measures = append(cube.Measures, gaq.Measure{Name: m.name, Caption: m.caption})
	}
	return gaq.Discovery{Catalogs: []gaq.Catalog{{Name: "main", Cubes: []gaq.Cube{cube}}}}
}

// book is the open trades. Every book goes through the same history.
type book struct {
	random *rand.Rand
	trades []trade
	lastID int64
}

func newBook() *book {
	const size = 400
	b := &book{random: rand.New(rand.NewPCG(1, 2))}
	for range size {
		b.trades = append(b.trades, b.open())
	}
	return b
}

func (b *book) open() trade {
	pick := func(members ...string) string { return members[b.random.IntN(len(members))] }
	b.lastID++
	return trade{
		id:       b.lastID,
		currency: pick("AUD", "CAD", "CHF", "EUR", "GBP", "JPY", "SGD", "USD"),
		desk:     pick("credit", "equities", "fx", "rates"),
		region:   pick("AMER", "APAC", "EMEA"),
		amount:   100_000 + b.random.Int64N(5_000_000),
	}
}

// advance reprices a few trades, and now and then replaces one.
func (b *book) advance() {
	for range 3 {
		t := &b.trades[b.random.IntN(len(b.trades))]
		move := t.amount * (b.random.Int64N(601) - 300) / 10_000
		t.amount, t.pnl = t.amount+move, t.pnl+move
	}
	if b.random.IntN(4) == 0 {
		b.trades[b.random.IntN(len(b.trades))] = b.open()
	}
}

// plan is a request with its names looked up.
type plan struct {
	by       []level
	measures []measure
	filters  []func(*trade) bool
}

func newPlan(r gaq.Request) (*plan, error) {
	if r.CubeName != cubeName {
		return nil, fmt.Errorf("no cube %q: the demo has %s", r.CubeName, cubeName)
	}
	p := &plan{}
	for _, name := range r.Measures {
		m, err := find("measure", name, measures(), func(m measure) string { return m.name })
		if err != nil {
			return nil, err
		}
		p.measures = append(p.measures, m)
	}
	for _, key := range r.Coordinates {
		l, err := find("level", key, levels(), level.key)
		if err != nil {
			return nil, err
		}
		p.by = append(p.by, l)
	}
	for wanted, conditions := range map[bool]gaq.Members{true: r.Filter.IsIn, false: r.Filter.NotIn} {
		for key, members := range conditions.Values {
			l, err := find("level", key, levels(), level.key)
			if err != nil {
				return nil, err
			}
			p.filters = append(p.filters, func(t *trade) bool { return slices.Contains(members, fmt.Sprint(l.member(t))) == wanted })
		}
	}
	return p, nil
}

func find[T any](kind, name string, all []T, nameOf func(T) string) (found T, err error) {
	var known []string
	for _, item := range all {
		if nameOf(item) == name {
			return item, nil
		}
		known = append(known, nameOf(item))
	}
	return found, fmt.Errorf("no %s %q: the demo has %s", kind, name, strings.Join(known, ", "))
}

// location is the members of a row, by the plan's levels.
type location [4]any

// totals is a query's result, in a repeatable order.
type totals struct {
	order []location
	at    map[location]total
}

func (p *plan) aggregate(b *book) totals {
	result := totals{at: map[location]total{}}
	for i := range b.trades {
		t := &b.trades[i]
		if slices.ContainsFunc(p.filters, func(keeps func(*trade) bool) bool { return !keeps(t) }) {
			continue
		}
		var where location
		for j, l := range p.by {
			where[j] = l.member(t)
		}
		sum, ok := result.at[where]
		if !ok {
			result.order = append(result.order, where)
		}
		result.at[where] = total{sum.amount + t.amount, sum.pnl + t.pnl, sum.count + 1}
	}
	return result
}

// message completes m as a full refresh of now, or as a delta from before.
func (p *plan) message(m gaqwrite.Message, measures []measure, before, now totals) gaqwrite.Message {
	for _, l := range p.by {
		m.Levels = append(m.Levels, gaqwrite.Field(l.name, l.dataType))
	}
	for _, measure := range measures {
		m.Measures = append(m.Measures, gaqwrite.Field(measure.name, measure.dataType))
	}
	addRow := func(where location, cell func(measure) any) {
		row := slices.Clone(where[:len(p.by)])
		for _, measure := range measures {
			row = append(row, cell(measure))
		}
		m.Rows = append(m.Rows, row)
	}
	for _, where := range now.order {
		old, existed := before.at[where]
		if m.Delta && old == now.at[where] {
			continue
		}
		addRow(where, func(measure measure) any {
			value := measure.value(now.at[where])
			if m.Delta && existed && fmt.Sprint(value) == fmt.Sprint(measure.value(old)) {
				return gaqwrite.Unchanged
			}
			return value
		})
	}
	for _, where := range before.order {
		if _, stays := now.at[where]; m.Delta && !stays {
			addRow(where, func(measure) any { return gaqwrite.Removed })
		}
	}
	return m
}
