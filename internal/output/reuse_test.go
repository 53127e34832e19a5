package output

import (
	"io"
	"strings"
	"testing"
)

func TestEachWriteArrivesWhole(t *testing.T) {
	var got strings.Builder
	w := newWriter(t.Context(), &got, nil, func(error) {})
	lines := []string{"a longer first line\n", "short\n", "other\n", "and one that outgrows the buffer of the first\n"}
	for _, line := range lines {
		if _, err := io.WriteString(w, line); err != nil {
			t.Fatal(err)
		}
	}
	if want := strings.Join(lines, ""); got.String() != want {
		t.Errorf("got %q, want %q", &got, want)
	}
}
