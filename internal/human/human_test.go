package human

import (
	"strings"
	"testing"
	"time"
)

func TestNearest(t *testing.T) {
	candidates := []string{"env", "tenant", "limit", "rows", "order_lines", "orders", "csv", "Zürich"}
	for name, want := range map[string]string{
		"tenatn": "tenant", "LIMIT": "limit", "rwos": "rows", "order": "orders", "lines": "order_lines", "zurich": "Zürich",
		"md": "", "watch": "", "timeout": "", "e": "", "": "", strings.Repeat("limit", 1000): "",
	} {
		if got := Nearest(name, candidates); got != want {
			t.Errorf("%.20q: want %q, got %q", name, want, got)
		}
	}
}

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{"0": 0, "500ms": 500 * time.Millisecond, "1d": 24 * time.Hour, "2d12h": 60 * time.Hour} {
		if got, ok := ParseDuration(text); !ok || got != want {
			t.Errorf("%q: want %v, got %v, %t", text, want, got, ok)
		}
	}
	for _, text := range []string{"", "5", "-1s", "d", "1.5d", "1d-1h", "99999d", "65535d2562047h"} {
		if got, ok := ParseDuration(text); ok {
			t.Errorf("%q: want a refusal, got %v", text, got)
		}
	}
}
