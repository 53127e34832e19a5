package editor

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// buffer is a text, a cursor and the edits that led to them. Offsets are in
// bytes, and the cursor always lies between two graphemes.
type buffer struct {
	text         string
	cursor       int
	done, undone []edit
}

type edit struct {
	at                int
	removed, inserted string
	cursor            int  // before the edit
	typed             bool // more typing may join it
}

// replace is the one way to change the text. It leaves the cursor after the new part.
func (b *buffer) replace(from, to int, with string) {
	if from == to && with == "" {
		return
	}
	// The clone keeps an edit from holding on to the whole of an old text.
	e := edit{at: from, removed: strings.Clone(b.text[from:to]), inserted: with, cursor: b.cursor}
	b.done, b.undone = append(b.done, e), nil
	b.apply(e)
}

func (b *buffer) apply(e edit) {
	b.text = b.text[:e.at] + e.inserted + b.text[e.at+len(e.removed):]
	b.moveTo(e.at + len(e.inserted))
}

func (b *buffer) insert(text string) { b.replace(b.cursor, b.cursor, text) }

// typeText inserts text so that one undo takes back a word.
func (b *buffer) typeText(text string) {
	b.insert(text)
	n := len(b.done) - 1
	b.done[n].typed = true
	if n == 0 {
		return
	}
	last := &b.done[n-1]
	if last.typed && last.at+len(last.inserted) == b.done[n].at && !strings.HasSuffix(last.inserted, " ") {
		last.inserted, b.done = last.inserted+text, b.done[:n]
	}
}

func (b *buffer) undo() {
	if n := len(b.done) - 1; n >= 0 {
		e := b.done[n]
		b.done, b.undone = b.done[:n], append(b.undone, e)
		b.text, b.cursor = b.text[:e.at]+e.removed+b.text[e.at+len(e.inserted):], e.cursor
	}
}

func (b *buffer) redo() {
	if n := len(b.undone) - 1; n >= 0 {
		e := b.undone[n]
		b.done, b.undone = append(b.done, e), b.undone[:n]
		b.apply(e)
	}
}

// moveTo puts the cursor at the first boundary from offset on.
func (b *buffer) moveTo(offset int) {
	if b.cursor = min(max(offset, 0), len(b.text)); b.cursor > 0 {
		b.cursor = b.after(b.before(b.cursor))
	}
}

// after returns the end of the grapheme that starts at offset.
func (b *buffer) after(offset int) int { return offset + len(firstGrapheme(b.text[offset:])) }

// before returns the start of the grapheme that holds the byte before offset.
func (b *buffer) before(offset int) int {
	// Graphemes can only be read forwards, so go back to a sure boundary: one between two ASCII characters.
	start := max(offset-1, 0)
	for start > 0 && b.text[start-1]|b.text[start] >= utf8.RuneSelf {
		start--
	}
	for next := b.after(start); next < offset; next = b.after(start) {
		start = next
	}
	return start
}

func firstGrapheme(text string) string {
	if len(text) < 2 || text[0]|text[1] < utf8.RuneSelf {
		return text[:min(len(text), 1)]
	}
	grapheme, _, _, _ := uniseg.FirstGraphemeClusterInString(text, -1)
	return grapheme
}

func (b *buffer) lineStart() int { return strings.LastIndexByte(b.text[:b.cursor], '\n') + 1 }

func (b *buffer) lineEnd() int {
	rest, _, _ := strings.Cut(b.text[b.cursor:], "\n")
	return b.cursor + len(rest)
}

// wordStart returns the start of the word before the cursor. A word is a run of what inWord accepts.
func (b *buffer) wordStart(inWord func(rune) bool) int {
	start := len(strings.TrimRightFunc(strings.TrimRightFunc(b.text[:b.cursor], not(inWord)), inWord))
	return b.before(min(start+1, b.cursor))
}

// wordEnd returns the end of the word after the cursor.
func (b *buffer) wordEnd() int {
	rest := strings.TrimLeftFunc(strings.TrimLeftFunc(b.text[b.cursor:], not(inName)), inName)
	if end := len(b.text) - len(rest); end > 0 {
		return b.after(b.before(end))
	}
	return 0
}

func inName(r rune) bool {
	return r == '_' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
}

func not(test func(rune) bool) func(rune) bool { return func(r rune) bool { return !test(r) } }

// transpose swaps the graphemes around the cursor, or the last two of a line.
func (b *buffer) transpose() {
	middle := b.cursor
	if middle == b.lineEnd() {
		middle = b.before(middle)
	}
	if middle > b.lineStart() {
		from, to := b.before(middle), b.after(middle)
		b.replace(from, to, b.text[middle:to]+b.text[from:middle])
	}
}
