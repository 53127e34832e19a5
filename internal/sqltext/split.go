package sqltext

import "strings"

// Statement is one statement of a script.
type Statement struct {
	SQL    string // with the comments before it, and without the comments and semicolon after it
	Offset int    // of SQL in the script, in bytes
	Line   int    // on which SQL begins, from 1
	Ended  bool   // a semicolon follows
}

// Split cuts a script at its semicolons, and leaves out what holds only comments.
// An unclosed string, name or comment belongs to the last statement.
func Split(script string) []Statement {
	var statements []Statement
	start, end := -1, 0 // of the statement in hand, which has code if end is past start
	line, counted := 1, 0
	finish := func(ended bool) {
		if start >= 0 && end > start {
			line, counted = line+lineEnds(script[counted:start]), start
			statements = append(statements, Statement{SQL: script[start:end], Offset: start, Line: line, Ended: ended})
		}
		start = -1
	}
	for t := range Tokens(script) {
		if t.Text == ";" {
			finish(true)
			continue
		}
		if start < 0 {
			start = t.Offset
		}
		if t.Kind != Comment || t.Unclosed {
			end = t.End()
		}
	}
	finish(false)
	return statements
}

// FirstWord returns the token that says what kind of statement sql is: the first
// after any comments, semicolons and opening parentheses. It is zero if there is none.
func FirstWord(sql string) Token {
	for t := range Tokens(sql) {
		if t.Kind != Comment && !t.Is("(", ";") {
			return t
		}
	}
	return Token{}
}

// lineEnds counts each of LF, CRLF and CR as one.
func lineEnds(text string) int {
	return strings.Count(text, "\n") + strings.Count(text, "\r") - strings.Count(text, "\r\n")
}
