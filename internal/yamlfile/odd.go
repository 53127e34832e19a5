package yamlfile

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"peekq/internal/human"
)

// Word processors and web pages replace spaces, quotes and dashes by characters that
// look the same. YAML takes those for text, so a file breaks elsewhere or changes its meaning.

func isOdd(r rune) bool {
	name, _ := human.OddCharacter(r)
	return name != ""
}

func isCurlyQuote(r rune) bool { return isOdd(r) && unicode.Is(unicode.Quotation_Mark, r) }
func isOddSpace(r rune) bool   { return isOdd(r) && (unicode.IsSpace(r) || unicode.Is(unicode.Cf, r)) }

func oddAt(text string, offset int) (name, instead string) {
	r, _ := utf8.DecodeRuneInString(text[offset:])
	return human.OddCharacter(r)
}

// checkEdges doubts an unquoted scalar that keeps curly quotes around it, or an odd
// space beside it. That is no mistake in itself, since real data has such values too.
func (n Node) checkEdges() {
	text := n.raw.Value
	first, size := utf8.DecodeRuneInString(text)
	last, lastSize := utf8.DecodeLastRuneInString(text[size:])
	offset := 0
	switch {
	case isOddSpace(first), isCurlyQuote(first) && isCurlyQuote(last):
	case isOddSpace(last):
		offset = len(text) - lastSize
	default:
		return
	}
	doubt := n.file.oddCharacter(n.raw.Line, n.raw.Column+utf8.RuneCountInString(text[:offset]), text[offset:])
	n.file.doubts = appendNew(n.file.doubts, doubt, maxDoubts)
}

// blameOddCharacter explains a syntax error, if it goes away once the odd characters
// that stand where YAML's own punctuation would are made plain. Otherwise it returns nil.
func (f *File) blameOddCharacter() error {
	// This finds a character beyond ASCII at the start of a line, a key or a value.
	atStart := regexp.MustCompile(`(?:^|[:,\[{-]) *([^\x00-\x7f])`)
	var (
		first  error
		mended strings.Builder
		number int
	)
	for line := range strings.Lines(string(f.source)) {
		number++
		for _, match := range atStart.FindAllStringSubmatchIndex(line, -1) {
			if name, _ := oddAt(line, match[2]); name == "" || strings.HasPrefix(strings.TrimLeft(line, " "), "#") {
				continue
			}
			if first == nil {
				first = f.oddCharacter(number, 1+utf8.RuneCountInString(line[:match[2]]), line[match[2]:])
			}
			line = strings.Map(plain, line)
			break
		}
		mended.WriteString(line)
	}
	if first != nil && yaml.Unmarshal([]byte(mended.String()), new(yaml.Node)) == nil {
		return first
	}
	return nil
}

// plain returns the character that r stands for, or -1 if it stands for none.
func plain(r rune) rune {
	switch {
	case !isOdd(r):
		return r
	case unicode.IsSpace(r):
		return ' '
	case isOddSpace(r):
		return -1
	case !isCurlyQuote(r):
		return '-'
	case r < '“':
		return '\''
	default:
		return '"'
	}
}

// oddCharacter reports the character that text begins with.
func (f *File) oddCharacter(line, column int, text string) error {
	name, instead := oddAt(text, 0)
	return f.mistake(line, "%s in column %d, which YAML reads as ordinary text", name, column).
		WithHint("type %s in its place; if it is meant, put the text in straight quotes", instead)
}
