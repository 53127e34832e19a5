package view

import (
	"slices"
	"strconv"

	"peekq/internal/fault"
	"peekq/internal/gaq"
	"peekq/internal/result"
)

// layout says which column of a message holds each level and measure of a view.
type layout struct {
	levels   []int
	measures []int // notCarried for a measure that the message leaves alone
}

const notCarried = -1

// layoutOf returns m's layout. That of the message before serves if it had the same columns, as deltas do.
func (v *View) layoutOf(m *gaq.Message) (l layout, err error) {
	last := &v.lastLayout
	if m.Len > 0 && !m.FullRefresh && last.columns != nil && slices.Equal(m.Columns, last.columns) {
		return last.layout, nil
	}
	last.columns = nil
	if l, err = v.match(m); err == nil && m.Len > 0 && !m.FullRefresh {
		last.columns, last.layout = m.Columns, l
	}
	return l, err
}

// match pairs m's columns with the view's by name. A column that the query
// names as a measure is one, and any other is a level. The first message with
// rows settles the levels; a message without rows may leave them out.
func (v *View) match(m *gaq.Message) (layout, error) {
	l := layout{measures: slices.Repeat([]int{notCarried}, len(v.Measures))}
	var levels []result.Column
	columnOf := map[string]int{} // by level
	repeats := map[string]int{}
	for i, column := range m.Columns {
		measure, isMeasure := v.measureAt[column.Name]
		switch {
		case !isMeasure && column.Delta:
			return l, fault.New(fault.Protocol, "%v has the measure %q, which the query does not name", m, column.Name)
		case !isMeasure:
			// Levels of two hierarchies may share a short name, but members of a JSON object may not.
			for name := column.Name; repeats[column.Name] > 0; {
				repeats[name]++
				column.Name = name + "_" + strconv.Itoa(repeats[name])
			}
			repeats[column.Name], columnOf[column.Name] = 1, i
			levels = append(levels, column.Column)
		case l.measures[measure] != notCarried:
			return l, fault.New(fault.Protocol, "%v has the measure %q twice", m, column.Name)
		case column.Delta && m.FullRefresh:
			return l, fault.New(fault.Protocol, "%v: want a flat column for the measure %q, got a struct", m, column.Name)
		case !column.Delta && !m.FullRefresh && m.Len > 0:
			return l, fault.New(fault.Protocol, "%v: want a struct of value and is_removed for the measure %q, got a flat column", m, column.Name)
		default:
			l.measures[measure] = i
			if m.Len > 0 || !v.settled {
				v.Measures[measure].Type = column.Type
			}
		}
	}
	if !v.settled && (m.Len > 0 || len(levels) > 0) {
		v.Levels, v.settled = levels, m.Len > 0
	}
	if m.Len == 0 {
		return l, nil
	}
	if len(levels) == len(m.Columns) {
		return l, fault.New(fault.Protocol, "%v: want a column for one of the measures %s, got %s", m, gaq.ColumnNames(v.Measures), gaq.ColumnNames(levels))
	}
	for _, level := range v.Levels {
		if i, ok := columnOf[level.Name]; ok {
			l.levels = append(l.levels, i)
		}
	}
	if len(l.levels) != len(v.Levels) || len(levels) != len(v.Levels) {
		return l, fault.New(fault.Protocol, "%v: want the levels %s, got %s", m, gaq.ColumnNames(v.Levels), gaq.ColumnNames(levels))
	}
	return l, nil
}
