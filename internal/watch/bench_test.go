package watch

import (
	"bytes"
	"strconv"
	"testing"

	"peekq/internal/gaq"
	"peekq/internal/gaq/gaqwrite"
	"peekq/internal/gaq/view"
)

// BenchmarkOneRowDeltas is the cost of a message itself, from its bytes to its lines.
func BenchmarkOneRowDeltas(b *testing.B) {
	const deltas = 10_000
	messages := make([]gaqwrite.Message, deltas)
	for i := range messages {
		messages[i] = gaqwrite.Message{
			PublisherID: "p1", Branch: "master", Epoch: int64(i), Delta: i > 0, Levels: texts("x", "y"), Measures: floats("A", "B"),
			Rows: [][]any{{strconv.Itoa(i % 1000), "USD", float64(i) / 7, 1.0}},
		}
	}
	recording := encode(b, messages...).Bytes()
	for b.Loop() {
		s, log := newWatch(gaq.Query{Measures: []string{"A", "B"}})
		log.after = func(*view.View) error { log.out.Reset(); return nil }
		if err := s.Replay(b.Context(), bytes.NewReader(recording)); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*deltas), "ns/delta")
}
