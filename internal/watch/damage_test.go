// These tests go over hundreds of megabytes in one goroutine, where the race detector is slow and has nothing to find.

//go:build !race

package watch

import (
	"bytes"
	"runtime"
	"strings"
	"testing"

	"peekq/internal/fault"
)

func TestRefusedStreams(t *testing.T) {
	for name, c := range map[string]struct {
		text    string
		mostMiB uint64 // allocated in all
	}{
		"version":    {`want stream version 1.x, got "2.0"`, 1},
		"type":       {`column "Amount" has the Arrow type binary`, 1},
		"depth":      {"nest deeper than the limit of 16", 1},
		"rows":       {"a batch of 1073741824 rows is over the limit", 1},
		"compressed": {"takes it over the limit of 256 MiB", 1},
		"list":       {"a row is over the limit of 32 MiB", 250},
		"dictionary": {"over the limit of 256 MiB as text", 300},
	} {
		t.Run(name, func(t *testing.T) {
			recording := fixture(t, "refused-"+name+".arrows")
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := replay(bytes.NewReader(recording), "Amount")
			runtime.ReadMemStats(&after)
			wantError(t, err, fault.Protocol, c.text)
			if used := (after.TotalAlloc - before.TotalAlloc) >> 20; used > c.mostMiB {
				t.Errorf("allocated %d MiB, want at most %d", used, c.mostMiB)
			}
		})
	}
}

func TestCutAtEveryByte(t *testing.T) {
	recording, whole := fixture(t, "history.arrows"), string(fixture(t, "history.jsonl"))
	clean := 0
	for size := range len(recording) + 1 {
		out, err := replay(bytes.NewReader(recording[:size]), "Amount", "Count")
		if err == nil {
			clean++
		} else if fault.KindOf(err) != fault.Protocol {
			t.Fatalf("cut at %d: %v", size, err)
		}
		lines := strings.Split(strings.TrimSuffix(out, "\n"), "\n")
		if !strings.HasPrefix(whole, out) || out != "" && !strings.Contains(lines[len(lines)-1], `"op":"commit"`) {
			t.Fatalf("cut at %d: want whole epochs, got\n%s", size, out)
		}
	}
	if epochs := strings.Count(whole, "commit"); clean != epochs {
		t.Errorf("%d cuts ended without an error, want the %d between epochs", clean, epochs)
	}
}
