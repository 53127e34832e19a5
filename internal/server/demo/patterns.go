package demo

import (
	"regexp"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// pattern compiles the expression made of an argument, once for all rows. It returns nil if the call has failed.
func (c call) pattern(argument int, expression func(call, string) string) *regexp.Regexp {
	pattern, ok := c.GetAuxData(argument).(*regexp.Regexp)
	if !ok {
		text := expression(c, c.args[argument].Text())
		var err error
		if pattern, err = regexp.Compile("(?s)" + text); err != nil {
			c.fail("2201B", "invalid regular expression: %v", err)
			return nil
		}
		if !strings.Contains(text, "*?") && !strings.Contains(text, "+?") {
			pattern.Longest() // as PostgreSQL chooses between alternatives
		}
		c.SetAuxData(argument, pattern)
	}
	return pattern
}

// matches returns the function behind an operator, which gets the pattern first.
func matches(expression func(call, string) string) func(call) {
	return func(c call) {
		if pattern := c.pattern(0, expression); pattern != nil {
			c.ResultBool(pattern.Match(c.args[1].RawText()))
		}
	}
}

// matchingPart is substring with a pattern. It gives the first group, or else the whole match.
func matchingPart(c call) {
	if c.args[1].Type() != sqlite3.TEXT {
		substring(c)
	} else if pattern := c.pattern(1, func(_ call, pattern string) string { return goSyntax(pattern) }); pattern != nil {
		text, group := c.args[0].Text(), 2*min(pattern.NumSubexp(), 1)
		if at := pattern.FindStringSubmatchIndex(text); at != nil && at[group] >= 0 {
			c.ResultText(text[at[group]:at[group+1]])
		}
	}
}

// goSyntax respells the parts of a pattern that mean something else in Go.
// Its classes of letters know only ASCII, and \b is a backspace in PostgreSQL.
func goSyntax(pattern string) string {
	const word = `\pL\p{Nd}_`
	shared := []string{`\\`, `\\`, `\b`, `\x08`, `\B`, `\\`}
	outside := strings.NewReplacer(append(shared, `\w`, "["+word+"]", `\W`, "[^"+word+"]")...)
	inside := strings.NewReplacer(append(shared, `\w`, word, "[:alpha:]", `\pL`, "[:alnum:]", `\pL\p{Nd}`, "[:upper:]", `\p{Lu}`, "[:lower:]", `\p{Ll}`)...)
	escapeOrClass := regexp.MustCompile(`\\.|\[\^?\]?(\[:\w+:\]|\\.|[^]])*\]`)
	return escapeOrClass.ReplaceAllStringFunc(pattern, func(part string) string {
		if part[0] == '[' {
			return inside.Replace(part)
		}
		return outside.Replace(part)
	})
}

// likeExpression returns the regular expression for a pattern of LIKE.
func likeExpression(c call, pattern string) string {
	escape, escaped := `\`, false
	if len(c.args) == 3 {
		escape = c.args[2].Text()
	}
	var expression strings.Builder
	for _, r := range pattern {
		switch {
		case !escaped && string(r) == escape:
			escaped = true
		case !escaped && r == '%':
			expression.WriteString(".*")
		case !escaped && r == '_':
			expression.WriteString(".")
		default:
			expression.WriteString(regexp.QuoteMeta(string(r)))
			escaped = false
		}
	}
	return "^" + expression.String() + "$"
}
