package editor

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/rivo/uniseg"
	"pgregory.net/rapid"

	"peekq/internal/dev/property"
	"peekq/internal/term"
)

// fruit is a language whose texts end in a semicolon, and whose words are a few names.
type fruit struct{}

func (fruit) Ready(text string) bool { return strings.HasSuffix(text, ";") }

func (fruit) Highlight(text string, _ int) iter.Seq[Span] {
	at := strings.Index(text, "fig")
	return func(yield func(Span) bool) { _ = at >= 0 && yield(Span{at, at + 3, Keyword}) }
}

func (fruit) Complete(text string, cursor int, _ bool) Completions {
	c := Completions{From: strings.LastIndexAny(text[:cursor], " \n") + 1, To: cursor}
	for _, name := range []string{"pea", "peach", "pear", "quince", "q\x1b[2J東京"} {
		if c.From < cursor && strings.HasPrefix(name, text[c.From:cursor]) {
			c.Items = append(c.Items, Item{name, "fruit"})
		}
	}
	return c
}

// press takes key names and, in quotes, text. It draws after each, as a terminal does.
func press(e *Editor, keys string) (last Action) {
	for i, part := range strings.Split(keys, "'") {
		names := strings.Fields(part)
		if i%2 == 1 {
			names = strings.Split(part, "")
		}
		for _, name := range names {
			key := Key{Name: name}
			if i%2 == 1 {
				key = Key{Text: name}
			}
			last = e.Press(key)
			e.View()
		}
	}
	return last
}

func marked(e *Editor) string { return e.text[:e.cursor] + "|" + e.text[e.cursor:] }

func TestKeys(t *testing.T) {
	const family, accented = "👨‍👩‍👧", "e\u0301"
	for _, c := range []struct{ before, keys, want string }{
		{"a" + family + "|", "backspace", "a|"},
		{"|" + accented + "x", "delete", "|x"},
		{"🇫🇷🇯🇵|", "left", "🇫🇷|🇯🇵"},
		{"a" + accented + "|", "ctrl+t", accented + "a|"},
		{"one two_2 (three)|", "alt+b alt+b", "one |two_2 (three)"},
		{"|one  two", "alt+f alt+f", "one  two|"},
		{"a\nb|c\nd", "ctrl+a", "a\n|bc\nd"},
		{"a\nb|c\nd", "ctrl+e", "a\nbc|\nd"},
		{"a|b\nc", "ctrl+k ctrl+k", "a|c"},
		{"a|b\nc", "ctrl+k ctrl+k ctrl+e ctrl+y", "acb\n|"},
		{"x a.b c|", "ctrl+w ctrl+w ctrl+a ctrl+y", "a.b c|x "},
		{"a.b|", "alt+backspace", "a.|"},
		{"a\nbc|d", "ctrl+u", "a\n|d"},
		{"|ab cd", "alt+d alt+u", " CD|"},
		{"|", "'one two' ctrl+_", "one |"},
		{"|", "'one two' ctrl+_ ctrl+_ alt+_", "one |"},
		{"ab|cd", "ctrl+k ctrl+u ctrl+_ ctrl+_", "ab|cd"},
		{"a|", "enter 'b'", "a\nb|"},
		{"a|;", "alt+enter", "a\n|;"},
		{"a\n|", "tab", "a\n\t|"},

		// Arrows keep their column, in cells, and reach the history only past the ends.
		{"abcdef\nx\nabcd|ef", "up up", "ab|cdef\nx\nabcdef"},
		{"a\n東京都\nabcd|", "up", "a\n東京|都\nabcd"},
		{"a\nb|", "up up", "new\nentry|"},
		{"a\nb|", "pgup", "new\nentry|"},
		{"draft|", "up up up up", "Old One|"},
		{"dra|ft", "up down", "dra|ft"},
		{"|", "up '!' pgup pgdown", "new\nentry!|"},

		{"draft|", "ctrl+r 'one' enter", "Old |One"},
		{"draft|", "ctrl+r 'n' ctrl+r ctrl+e", "Old One|"},
		{"draft|", "ctrl+r 'one' ctrl+g", "draft|"},
		{"draft|", "ctrl+r 'nez' backspace enter", "|new\nentry"},
		{"draft|", "ctrl+r 'old' down down down", "draft|"},

		{"|", "'qu' tab", "quince|"},
		{"|", "'pe' tab tab ' x'", "peach x|"},
		{"|", "'pe' down down down down", "pea|"},
		{"|", "'pe' shift+tab enter", "pear|"},
		{"|", "'pe' tab tab esc", "pe|"},
		{"|", "'pe' tab tab enter ctrl+_", "pe|"},
		{"|", "'pe' enter", "pe\n|"},
		{"|\nabcdef", "'pe' down", "pe\nabcd|ef"},
	} {
		e := New(fruit{}, []string{"Old One", "new\nentry"})
		e.Prompt = "> "
		e.Reset(strings.Replace(c.before, "|", "", 1))
		e.cursor = strings.Index(c.before, "|")
		if action := press(e, c.keys); marked(e) != c.want || action != None {
			t.Errorf("%q, then %s: got %q and action %d, want %q", c.before, c.keys, marked(e), action, c.want)
		}
	}
}

func TestAPasteEndsCtrlX(t *testing.T) {
	e := New(fruit{}, nil)
	press(e, "ctrl+x")
	e.Paste("a")
	if got := press(e, "ctrl+e"); got != None {
		t.Errorf("got action %d", got)
	}
}

func TestActions(t *testing.T) {
	for keys, want := range map[string]Action{
		"'a;' enter": Submit, "'a;' left left enter": Submit, "'a' enter": None, "'a' ctrl+c": Cancel,
		"ctrl+d": Quit, "delete": None, "'a' ctrl+d": None, "ctrl+r ctrl+z": Suspend, "ctrl+r ctrl+c": None,
		"'pe' ctrl+c": Cancel, "'pe' tab tab ctrl+c": Cancel, "ctrl+x ctrl+e": EditOutside, "ctrl+x 'a' ctrl+e": None,
	} {
		if got := press(New(fruit{}, nil), keys); got != want {
			t.Errorf("%s: got action %d, want %d", keys, got, want)
		}
	}
}

func TestPasteIsKeptAndCompletesNothing(t *testing.T) {
	e := New(fruit{}, nil)
	e.Paste("a;\r'\tb'\r\npe")
	if frame := e.View(); e.Text() != "a;\n'\tb'\npe" || !slices.Equal(frame.Lines, []string{"a;", "'   b'", "pe"}) {
		t.Errorf("got %q, shown as %q", e.Text(), frame.Lines)
	}
	if press(e, "ctrl+_"); e.Text() != "" {
		t.Errorf("one undo left %q", e.Text())
	}
}

func TestAFailedEntryComesBackAtItsError(t *testing.T) {
	e := New(fruit{}, nil)
	e.Remember("one\ntwo;")
	e.PointAt(4)
	e.Reset("")
	if press(e, "up"); marked(e) != "one\n|two;" {
		t.Errorf("got %q", marked(e))
	}
	e.Remember("one\ntwo;")
	e.Reset("")
	if press(e, "up"); marked(e) != "one\ntwo;|" || len(e.recall.entries) != 1 {
		t.Errorf("after it ran again, got %q among %q", marked(e), e.recall.entries)
	}
}

func TestFrames(t *testing.T) {
	var tall []string
	for i := range 50 {
		tall = append(tall, fmt.Sprint("line ", i+1))
	}
	for _, c := range []struct {
		text, keys string
		want       Frame
	}{
		{"abcdefghijklmnop東京", "", Frame{[]string{"> abcdefghijklmnop", "東京"}, 1, 4}},
		{"a\x1b[2J\u202e", "", Frame{[]string{`> a\u001b[2J\u202e`}, 0, 18}},
		{"a", "enter", Frame{[]string{"> a", "", "Enter runs the sta…"}, 1, 0}},
		{strings.Join(tall, "\n"), "", Frame{[]string{"line 47", "line 48", "line 49", "line 50", "row 50 of 50"}, 3, 7}},
		{strings.Join(tall, "\n"), "up up up up", Frame{[]string{"line 46", "line 47", "line 48", "line 49", "row 46 of 50"}, 0, 7}},
		{"", "'a pe' tab tab", Frame{[]string{"> a peach", "    pea    fruit ", "   >peach  fruit ", "    pear   fruit "}, 0, 9}},
		{"\n0123456789abcdefghi", "up 'qu'", Frame{[]string{"> qu", "0 quince  fruit ghi"}, 0, 4}},
		{"", "ctrl+r 'zz'", Frame{[]string{"> ", "search (no match):…"}, 0, 2}},
	} {
		e := New(fruit{}, nil)
		e.Prompt = "> "
		e.Resize(20, 5)
		e.Reset(c.text)
		press(e, c.keys)
		if diff := cmp.Diff(c.want, e.View()); diff != "" {
			t.Errorf("%.20q, then %s:\n%s", c.text, c.keys, diff)
		}
	}
}

func TestColourAndSuggestion(t *testing.T) {
	e := New(fruit{}, []string{"a fig\ntree;"})
	e.Color = true
	press(e, "'a fig'")
	if got, want := e.View().Lines[0], "a \x1b[1;34mfig\x1b[m\x1b[90m tree;\x1b[m"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if press(e, "right"); marked(e) != "a fig\ntree;|" {
		t.Errorf("Right gave %q", marked(e))
	}
}

// Whatever is pressed, the frame fits the window, the cursor splits no grapheme, and undo leads back to the start.
func TestAnyKeys(t *testing.T) {
	names := strings.Fields(`enter alt+enter backspace delete up down left right home end tab shift+tab esc
		alt+b alt+f alt+d alt+u alt+< alt+> ctrl+k ctrl+u ctrl+w ctrl+y ctrl+t ctrl+_ alt+_`)
	pieces := []string{"pe", "q", " ", "fig", "東京", "\u0301", "🇫", "👩‍", "\t", "\n", "\x1b", "\xff", strings.Repeat("long", 9)}
	property.Check(t, 100, func(t *rapid.T) {
		e := New(fruit{}, nil)
		e.Prompt, e.Color = "a-long-target-name> ", rapid.Bool().Draw(t, "color")
		t.Repeat(map[string]func(*rapid.T){
			"key":   func(t *rapid.T) { e.Press(Key{Name: rapid.SampledFrom(names).Draw(t, "name")}) },
			"type":  func(t *rapid.T) { e.Press(Key{Text: rapid.SampledFrom(pieces).Draw(t, "text")}) },
			"paste": func(t *rapid.T) { e.Paste(rapid.SampledFrom(pieces).Draw(t, "text")) },
			"resize": func(t *rapid.T) {
				e.Resize(rapid.IntRange(1, 40).Draw(t, "width"), rapid.IntRange(1, 8).Draw(t, "height"))
			},
			"": func(t *rapid.T) {
				frame := e.View()
				if len(frame.Lines) > e.height || frame.Row >= len(frame.Lines) || frame.Row < 0 || frame.Column >= e.width {
					t.Fatalf("%#v in a window of %d by %d", frame, e.width, e.height)
				}
				for _, line := range frame.Lines {
					if plain := text.StripEscape(line); term.Escape(plain) != plain || term.Width(plain) >= e.width {
						t.Fatalf("%q in %d columns", line, e.width)
					}
				}
				if uniseg.GraphemeClusterCount(e.text[:e.cursor])+uniseg.GraphemeClusterCount(e.text[e.cursor:]) != uniseg.GraphemeClusterCount(e.text) {
					t.Fatalf("the cursor splits a grapheme: %q", marked(e))
				}
			},
		})
		for len(e.done) > 0 {
			e.undo()
		}
		if e.text != "" {
			t.Fatalf("undo left %q", e.text)
		}
	})
}
