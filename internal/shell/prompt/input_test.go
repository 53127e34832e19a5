package prompt

import (
	"slices"
	"strings"
	"testing"
)

// decode feeds data in pieces of a size, and spells the events. Text in a row is one event, however it arrived.
func decode(data string, size int) []string {
	var in input
	var events []string
	drain := func(overdue bool) {
		for e, ok := in.next(overdue); ok; e, ok = in.next(overdue) {
			switch last := len(events) - 1; {
			case e.pasted != "":
				events = append(events, "paste "+e.pasted)
			case e.key.Name != "":
				events = append(events, e.key.Name)
			case e.key.Text != "" && last >= 0 && strings.HasPrefix(events[last], "text "):
				events[last] += e.key.Text
			case e.key.Text != "":
				events = append(events, "text "+e.key.Text)
			}
		}
	}
	for piece := range slices.Chunk([]byte(data), size) {
		_ = in.add(chunk{data: piece})
		drain(false)
	}
	drain(true)
	return events
}

func TestKeysSurviveAnyCut(t *testing.T) {
	for data, want := range map[string][]string{
		"a 東\r\t\x7f\x1f":                           {"text a 東", "enter", "tab", "backspace", "ctrl+_"},
		"\x1b[A\x1bOB\x1b[1;5D\x1b[3~\x1b[Z":        {"up", "down", "ctrl+left", "delete", "shift+tab"},
		"\x1b[H\x1b[1~\x1b[4~\x1b[5~":               {"home", "home", "end", "pgup"},
		"\x1bb\x1b\r\x1b\x7f\x1b<\x1b":              {"alt+b", "alt+enter", "alt+backspace", "alt+<", "esc"},
		"\x1b[200~cut short\x03":                    {"ctrl+c"},
		"\x1b_":                                     {"alt+_"},
		"\x1b[12;40Rx":                              {"text x"},
		"\x1b[200~a\t\r\x1b[A\x03\ufffd\x1b[201~\r": {"paste a\t\r\x1b[A\x03\ufffd", "enter"},
	} {
		for _, size := range []int{1, 2, 3, 100} {
			if got := decode(data, size); !slices.Equal(got, want) {
				t.Errorf("%q in pieces of %d: got %q, want %q", data, size, got, want)
			}
		}
	}
}

func FuzzPaste(f *testing.F) {
	f.Add("a\r\x1b[200~\x1b[201\xff", uint8(2))
	f.Fuzz(func(t *testing.T, pasted string, size uint8) {
		decode(pasted, int(size)+1) // as keys, anything must come to an end
		if pasted == "" || strings.Contains(pasted, pasteEnd) {
			return
		}
		if got := decode(pasteStart+pasted+pasteEnd+"\r", int(size)+1); !slices.Equal(got, []string{"paste " + pasted, "enter"}) {
			t.Errorf("got %q", got)
		}
	})
}
