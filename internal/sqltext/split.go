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
	var body definition
	for t := range Tokens(script) {
		if !body.holds(t) && t.Text == ";" {
			finish(true)
			body = definition{}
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

// definition follows a CREATE statement, the only kind that has semicolons inside it:
// in a rule's parentheses, or in a function's BEGIN ATOMIC. In a query, a semicolon
// ends even an open parenthesis, so that the mistake is reported at once.
type definition struct {
	first, previous Token
	depth           int
}

// holds takes the statement's next token, and reports whether that is inside a body.
func (d *definition) holds(t Token) bool {
	switch {
	case t.Kind == Comment:
		return false
	case d.first.Kind == 0:
		d.first = t
	case !d.first.Is("create"):
		return false
	case t.Is("(", "case") || t.Is("atomic") && d.previous.Is("begin"):
		d.depth++
	case t.Is(")", "end"):
		d.depth--
	}
	d.previous = t
	return d.depth > 0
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
