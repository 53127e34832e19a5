package demo

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"
)

func initcap(text string) string {
	inWord := false
	return strings.Map(func(r rune) rune {
		changed := unicode.ToUpper(r)
		if inWord {
			changed = unicode.ToLower(r)
		}
		inWord = unicode.IsLetter(r) || unicode.IsDigit(r)
		return changed
	}, text)
}

func reverse(text string) string {
	runes := []rune(text)
	slices.Reverse(runes)
	return string(runes)
}

// counted returns a text and how much of it to keep. A negative count says how much to leave.
func counted(c call) ([]rune, int) {
	runes, n := []rune(c.args[0].Text()), c.args[1].Int()
	if n < 0 {
		n += len(runes)
	}
	return runes, min(max(n, 0), len(runes))
}

func pad(left bool) func(call) {
	return func(c call) {
		runes, length, fill := []rune(c.args[0].Text()), max(c.args[1].Int(), 0), []rune{' '}
		if len(c.args) == 3 {
			fill = []rune(c.args[2].Text())
		}
		if length > maxValueBytes/utf8.UTFMax {
			c.ResultError(sqlite3.TOOBIG)
			return
		}
		runes = runes[:min(length, len(runes))]
		var padding []rune
		for i := 0; i < length-len(runes) && len(fill) > 0; i++ {
			padding = append(padding, fill[i%len(fill)])
		}
		if left {
			runes, padding = padding, runes
		}
		c.ResultText(string(runes) + string(padding))
	}
}

func repeat(c call) {
	if text, count := c.args[0].Text(), max(c.args[1].Int(), 0); text != "" && count > maxValueBytes/len(text) {
		c.ResultError(sqlite3.TOOBIG)
	} else {
		c.ResultText(strings.Repeat(text, count))
	}
}

func splitPart(c call) {
	text, separator, n := c.args[0].Text(), c.args[1].Text(), c.args[2].Int()
	if n == 0 {
		c.fail(codeBadArgument, "field position must not be zero")
		return
	}
	if separator == "" {
		separator = "\x00" // which leaves the text whole
	}
	if n < 0 {
		n += strings.Count(text, separator) + 2
	}
	c.ResultText("")
	for part := range strings.SplitSeq(text, separator) {
		if n--; n == 0 {
			c.ResultText(part)
		}
	}
}

// substring refuses a negative start, which SQLite counts from the end and PostgreSQL does not.
func substring(c call) {
	runes, start := []rune(c.args[0].Text()), min(c.args[1].Int64(), maxValueBytes)-1
	length := int64(maxValueBytes + 1)
	if len(c.args) == 3 {
		length = min(c.args[2].Int64(), length)
	}
	if start < -1 || length < 0 {
		c.fail("22011", "the demo's substring takes no negative start or length; for the end of a text, use right(text, n)")
		return
	}
	clamp := func(i int64) int64 { return min(max(i, 0), int64(len(runes))) }
	c.ResultText(string(runes[clamp(start):clamp(start+length)]))
}
