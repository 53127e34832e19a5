// Package gaqwrite writes Continuous GAQ messages, for the demo server, the
// benchmark and tests. It favours brevity over speed.
package gaqwrite

import (
	"io"
	"maps"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// State is a delta cell that carries no value.
type State int

// The states.
const (
	Unchanged State = iota
	Removed
)

// Message is a full refresh or a delta.
type Message struct {
	PublisherID, QueryID, Branch string
	Epoch                        int64
	Delta                        bool
	Half                         bool              // one of the two streams of its epoch
	Metadata                     map[string]string // overrides the above

	Levels, Measures []arrow.Field
	// Rows holds levels and then measures: nil, string, int64, float64, []float64 or State.
	Rows      [][]any
	BatchSize int // 0 for one batch
}

// Field returns a nullable column.
func Field(name string, t arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: t, Nullable: true}
}

// Failure writes a failure event, whose text is event.
func Failure(w io.Writer, publisherID, queryID, event string) error {
	metadata := arrow.MetadataFrom(map[string]string{"publisherId": publisherID, "queryId": queryID, "version": "1.0", "error": event})
	return ipc.NewWriter(w, ipc.WithSchema(arrow.NewSchema(nil, &metadata))).Close()
}

// Write writes m as one Arrow stream.
func (m Message) Write(w io.Writer, opts ...ipc.Option) error {
	schema := m.schema()
	stream := ipc.NewWriter(w, append(opts, ipc.WithSchema(schema))...)
	builder := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	for n, row := range m.Rows {
		for i, value := range row {
			appendValue(builder.Field(i), value)
		}
		if n+1 == len(m.Rows) || m.BatchSize > 0 && (n+1)%m.BatchSize == 0 {
			if err := stream.Write(builder.NewRecordBatch()); err != nil {
				return err
			}
		}
	}
	return stream.Close()
}

func (m Message) schema() *arrow.Schema {
	values := map[string]string{
		"publisherId": m.PublisherID, "queryId": m.QueryID, "branchId": m.Branch, "version": "1.0",
		"epochId": strconv.FormatInt(m.Epoch, 10), "fullRefresh": strconv.FormatBool(!m.Delta), "tablesInUpdate": "1",
	}
	if m.Half {
		values["tablesInUpdate"] = "2"
	}
	maps.Copy(values, m.Metadata)
	fields := append([]arrow.Field{}, m.Levels...)
	for _, field := range m.Measures {
		if m.Delta {
			field.Type = arrow.StructOf(Field("value", field.Type), arrow.Field{Name: "is_removed", Type: arrow.FixedWidthTypes.Boolean})
		}
		fields = append(fields, field)
	}
	metadata := arrow.MetadataFrom(values)
	return arrow.NewSchema(fields, &metadata)
}

func appendValue(b array.Builder, value any) {
	state, isState := value.(State)
	if cell, ok := b.(*array.StructBuilder); ok && (!isState || state == Removed) {
		cell.Append(true)
		cell.FieldBuilder(1).(*array.BooleanBuilder).Append(isState)
		b = cell.FieldBuilder(0)
	}
	switch value := value.(type) {
	case string:
		b.(*array.StringBuilder).Append(value)
	case int64:
		b.(*array.Int64Builder).Append(value)
	case float64:
		b.(*array.Float64Builder).Append(value)
	case []float64:
		list := b.(*array.ListBuilder)
		list.Append(true)
		list.ValueBuilder().(*array.Float64Builder).AppendValues(value, nil)
	default:
		b.AppendNull()
	}
}
