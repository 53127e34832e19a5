package rules

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode"
	"unicode/utf8"
)

// postgresPattern returns a pattern for PostgreSQL that matches the same texts as re.
//
// The same spelling would not: there \b is a backspace, a dot matches a line break,
// and \d, \w and (?i) follow the locale. So this is written from the parsed
// pattern, with every class spelled out and nothing left to options or the locale.
func postgresPattern(re *regexp.Regexp) string {
	tree, _ := syntax.Parse(re.String(), syntax.Perl) // it has been compiled
	return translate(tree)
}

func translate(re *syntax.Regexp) string {
	const word = "[0-9A-Za-z_]"
	parts := make([]string, len(re.Sub))
	for i, sub := range re.Sub {
		parts[i] = translate(sub)
	}
	switch re.Op {
	case syntax.OpLiteral:
		return literal(re.Rune, re.Flags&syntax.FoldCase != 0)
	case syntax.OpCharClass:
		return class(re.Rune)
	case syntax.OpAnyCharNotNL:
		return `[^\n]`
	case syntax.OpAnyChar:
		return "."
	case syntax.OpBeginText:
		return "^"
	case syntax.OpEndText:
		return "$"
	case syntax.OpBeginLine:
		return `(?<![^\n])`
	case syntax.OpEndLine:
		return `(?![^\n])`
	case syntax.OpWordBoundary:
		return "(?:(?<=" + word + ")(?!" + word + ")|(?<!" + word + ")(?=" + word + "))"
	case syntax.OpNoWordBoundary:
		return "(?:(?<=" + word + ")(?=" + word + ")|(?<!" + word + ")(?!" + word + "))"
	case syntax.OpStar:
		return repeat(parts[0], 0, -1)
	case syntax.OpPlus:
		return repeat(parts[0], 1, -1)
	case syntax.OpQuest:
		return repeat(parts[0], 0, 1)
	case syntax.OpRepeat:
		return repeat(parts[0], re.Min, re.Max)
	case syntax.OpAlternate:
		return "(?:" + strings.Join(parts, "|") + ")"
	case syntax.OpConcat, syntax.OpCapture, syntax.OpEmptyMatch:
		return strings.Join(parts, "")
	default:
		return class(nil)
	}
}

// repeat repeats from least to most times, where -1 is any number. Whether it is greedy does not change what matches.
func repeat(pattern string, least, most int) string {
	const largest = 255 // of PostgreSQL's counts
	switch {
	case least > largest || most > largest:
		first := min(least, largest)
		return repeat(pattern, first, largest) + repeat(pattern, least-first, max(most-largest, -1))
	case most < 0:
		return fmt.Sprintf("(?:%s){%d,}", pattern, least)
	default:
		return fmt.Sprintf("(?:%s){%d,%d}", pattern, least, most)
	}
}

func literal(runes []rune, anyCase bool) string {
	var b strings.Builder
	for _, r := range runes {
		ranges := []rune{r, r}
		for other := unicode.SimpleFold(r); anyCase && other != r; other = unicode.SimpleFold(other) {
			ranges = append(ranges, other, other)
		}
		if len(ranges) == 2 && r < utf8.RuneSelf {
			b.WriteString(character(r))
		} else {
			b.WriteString(class(ranges))
		}
	}
	return b.String()
}

// class matches the characters in ranges, which holds the first and last of each.
func class(ranges []rune) string {
	negated := len(ranges) > 0 && ranges[0] == 0 && ranges[len(ranges)-1] == unicode.MaxRune
	var b strings.Builder
	add := func(first, last rune) {
		// Half of a surrogate pair is in no text, and has no spelling in UTF-8.
		if !utf8.ValidRune(first) {
			first = 0xe000
		}
		if !utf8.ValidRune(last) {
			last = 0xd7ff
		}
		if first <= last {
			b.WriteString(character(first))
		}
		if first < last {
			b.WriteString("-" + character(last))
		}
	}
	for i := 0; i < len(ranges); i += 2 {
		if !negated {
			add(ranges[i], ranges[i+1])
		} else if i > 0 {
			add(ranges[i-1]+1, ranges[i]-1)
		}
	}
	switch {
	case b.Len() == 0 && negated:
		return "."
	case b.Len() == 0:
		return "(?:(?!.).)" // nothing matches this
	case negated:
		return "[^" + b.String() + "]"
	default:
		return "[" + b.String() + "]"
	}
}

// character leaves what is not ASCII as it is, so that PostgreSQL converts it to the database's encoding.
func character(r rune) string {
	if r >= utf8.RuneSelf || unicode.IsLetter(r) || unicode.IsDigit(r) {
		return string(r)
	}
	return fmt.Sprintf(`\u%04x`, r)
}
