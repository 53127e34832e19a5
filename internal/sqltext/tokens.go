// Package sqltext holds PostgreSQL's lexical rules: tokens, statements, names and
// positions. It parses no grammar. Start at Tokens or Split.
package sqltext

import (
	"iter"
	"slices"
	"strings"
)

// Kind is a class of token.
type Kind uint8

// The kinds of token. The zero Kind is no token.
const (
	Word        Kind = iota + 1 // a keyword or a name without quotes
	QuotedName                  // "a" or U&"a"
	String                      // 'a', E'a', U&'a', B'1', X'f', N'a' or $tag$a$tag$
	Number                      // without a sign
	Param                       // $1
	Operator                    // such as * or ->>
	Comment                     // without the line end that closes it
	Punctuation                 // :: or any other single character, such as ; or \
)

// Token is a piece of SQL text.
type Token struct {
	Kind     Kind
	Unclosed bool // the text ended inside this string, quoted name or block comment
	Offset   int  // in bytes
	Text     string
}

// End returns the offset of the byte after t.
func (t Token) End() int { return t.Offset + len(t.Text) }

// Is reports whether t is one of these keywords or signs, in any case.
func (t Token) Is(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return len(text) == len(t.Text) && strings.EqualFold(text, t.Text) })
}

// Tokens yields everything in sql but its white space. Any text has tokens, valid
// or not. It assumes standard_conforming_strings, which is PostgreSQL's default.
func Tokens(sql string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for at := skip(sql, 0, isSpace); at < len(sql); {
			kind, length := scan(sql[at:])
			t := Token{Kind: kind, Offset: at, Text: sql[at:], Unclosed: length == unclosed}
			if !t.Unclosed {
				t.Text = t.Text[:length]
			}
			if !yield(t) {
				return
			}
			at = skip(sql, t.End(), isSpace)
		}
	}
}

// unclosed stands for the length of a token whose end is missing.
const unclosed = -1

// scan returns the kind and length of the token that s begins with.
func scan(s string) (Kind, int) {
	switch c, next := s[0], byteAt(s, 1); {
	case c == '\'':
		return String, stringEnd(s, 1, false)
	case c == '"':
		return QuotedName, quoteEnd(s, 1, '"', false)
	case next == '\'' && strings.IndexByte("eEbBxXnN", c) >= 0:
		return String, stringEnd(s, 2, c|0x20 == 'e')
	case next == '&' && c|0x20 == 'u' && byteAt(s, 2) == '\'':
		return String, stringEnd(s, 3, false)
	case next == '&' && c|0x20 == 'u' && byteAt(s, 2) == '"':
		return QuotedName, quoteEnd(s, 3, '"', false)
	case isLetter(c):
		return Word, skip(s, 1, func(c byte) bool { return isLetter(c) || isDigit(c) || c == '$' })
	case isDigit(c) || c == '.' && isDigit(next):
		return Number, numberEnd(s)
	case c == '$':
		return scanDollar(s)
	case c == '-' && next == '-':
		return Comment, skip(s, 2, isInLine)
	case c == '/' && next == '*':
		return Comment, blockCommentEnd(s)
	case isOperator(c):
		return Operator, operatorEnd(s)
	case c == ':' && next == ':':
		return Punctuation, 2
	default:
		return Punctuation, 1
	}
}

// quoteEnd finds the end of quoted text, in which a doubled quote stands for itself.
func quoteEnd(s string, i int, quote byte, backslashes bool) int {
	for ; i < len(s); i++ {
		if s[i] == quote && byteAt(s, i+1) != quote {
			return i + 1
		} else if s[i] == quote || s[i] == '\\' && backslashes {
			i++
		}
	}
	return unclosed
}

// stringEnd also follows a string that goes on, in new quotes, on a later line.
func stringEnd(s string, i int, backslashes bool) int {
	for {
		end := quoteEnd(s, i, '\'', backslashes)
		if end == unclosed {
			return end
		}
		for i = skip(s, end, isSpace); strings.HasPrefix(s[i:], "--"); {
			i = skip(s, skip(s, i, isInLine), isSpace)
		}
		if byteAt(s, i) != '\'' || !strings.ContainsAny(s[end:i], "\r\n") {
			return end
		}
		i++
	}
}

func scanDollar(s string) (Kind, int) {
	if isDigit(byteAt(s, 1)) {
		return Param, skip(s, 1, isDigit)
	}
	end := skip(s, 1, isLetterOrDigit)
	if byteAt(s, end) != '$' {
		return Punctuation, 1
	}
	tag := s[:end+1]
	if body := strings.Index(s[len(tag):], tag); body >= 0 {
		return String, body + 2*len(tag)
	}
	return String, unclosed
}

// blockCommentEnd counts levels, because comments nest.
func blockCommentEnd(s string) int {
	for i, depth := 2, 1; i+1 < len(s); i++ {
		switch s[i : i+2] {
		case "/*":
			i, depth = i+1, depth+1
		case "*/":
			if i, depth = i+1, depth-1; depth == 0 {
				return i + 1
			}
		}
	}
	return unclosed
}

func numberEnd(s string) int {
	if s[0] == '0' && strings.IndexByte("xXoObB", byteAt(s, 1)) >= 0 {
		return skip(s, 2, isLetterOrDigit)
	}
	inNumber := func(c byte) bool { return isDigit(c) || c == '_' }
	end := skip(s, 0, inNumber)
	if byteAt(s, end) == '.' {
		end = skip(s, end+1, inNumber)
	}
	exponent := end + 1
	if sign := byteAt(s, exponent); sign == '+' || sign == '-' {
		exponent++
	}
	if byteAt(s, end)|0x20 == 'e' && isDigit(byteAt(s, exponent)) {
		return skip(s, exponent, inNumber)
	}
	return end
}

// operatorEnd stops at a comment. It leaves a final sign to the next token, as in
// a=-1, unless the operator holds a character that standard SQL does not use.
func operatorEnd(s string) int {
	const longest = 64 // PostgreSQL's limit, which also keeps a long run of signs cheap
	end := 1
	for end < longest && isOperator(byteAt(s, end)) && !strings.HasPrefix(s[end:], "--") && !strings.HasPrefix(s[end:], "/*") {
		end++
	}
	if end == 1 || strings.ContainsAny(s[:end], "~!@#^&|`?%") {
		return end
	}
	return max(1, len(strings.TrimRight(s[:end], "+-")))
}

// skip returns the offset of the first byte from i on that does not match.
func skip(s string, i int, match func(byte) bool) int {
	for i < len(s) && match(s[i]) {
		i++
	}
	return i
}

// byteAt returns zero past the end.
func byteAt(s string, i int) byte {
	if i < len(s) {
		return s[i]
	}
	return 0
}

// isLetter takes all that is not ASCII for a letter, as PostgreSQL does.
func isLetter(c byte) bool        { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= 0x80 }
func isDigit(c byte) bool         { return '0' <= c && c <= '9' }
func isLetterOrDigit(c byte) bool { return isLetter(c) || isDigit(c) }
func isSpace(c byte) bool         { return c == ' ' || '\t' <= c && c <= '\r' }
func isInLine(c byte) bool        { return c != '\n' && c != '\r' }
func isOperator(c byte) bool      { return strings.IndexByte("+-*/<>=~!@#^&|`?%", c) >= 0 }
