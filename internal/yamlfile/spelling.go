package yamlfile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// JoinsLines reports whether YAML has turned line breaks in n's text into
// spaces, as it does in any scalar of several lines but one under "|".
func (n Node) JoinsLines() bool {
	switch {
	case !n.IsScalar() || n.raw.Style&yaml.LiteralStyle != 0:
		return false
	case n.raw.Style&yaml.FoldedStyle != 0:
		return true
	}
	rest := n.file.restOfLine(n.raw)
	switch {
	case n.raw.Style&yaml.DoubleQuotedStyle != 0:
		return !closesQuote(rest, '"', '\\')
	case n.raw.Style&yaml.SingleQuotedStyle != 0:
		return !closesQuote(rest, '\'', '\'')
	default:
		const anchorAndTag = 256
		return !strings.Contains(string(rest[:min(len(rest), anchorAndTag+len(n.raw.Value))]), n.raw.Value)
	}
}

// closesQuote reports whether the first quoted text in line ends there too.
func closesQuote(line []rune, quote, escape rune) bool {
	for i := slices.Index(line, quote) + 1; i < len(line); i++ {
		switch {
		case line[i] == escape && i+1 < len(line) && (escape != quote || line[i+1] == quote):
			i++
		case line[i] == quote:
			return true
		}
	}
	return false
}

// restOfLine returns the source from where raw starts to the end of that line.
func (f *File) restOfLine(raw *yaml.Node) []rune {
	if f.lines == nil {
		// The parser counts these as line breaks too.
		text := strings.NewReplacer("\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n").Replace(string(f.source))
		for line := range strings.SplitSeq(text, "\n") {
			f.lines = append(f.lines, []rune(line))
		}
	}
	line := f.lines[min(raw.Line, len(f.lines))-1]
	return line[min(raw.Column-1, len(line)):]
}

// Code is Text for SQL or a pattern, where a " #" may be meant as part of the
// text. It records a problem if such a one, as in "#>" or "#\d", began a comment.
func (n Node) Code() string {
	if n.IsScalar() && n.raw.Style == 0 {
		if comment := n.raw.LineComment; len(comment) > 1 && strings.ContainsRune(`>\[(`, rune(comment[1])) {
			n.Fail("%s: YAML reads %q and the rest of the line as a comment", n.key, comment[:2]).
				WithHint("quote the text, or if it is a comment, put a space after the #")
		}
	}
	return n.Text()
}
