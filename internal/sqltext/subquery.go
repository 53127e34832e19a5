package sqltext

import (
	"errors"
	"fmt"
)

// IsQuery reports whether sql begins as a statement that can be a subquery does.
func IsQuery(sql string) bool { return FirstWord(sql).Is("select", "values", "table", "with") }

// Subquery returns sql in parentheses, without its final semicolon. It refuses
// what would reach outside them: a second statement, or anything left open.
func Subquery(sql string) (string, error) {
	statements := Split(sql)
	if len(statements) != 1 {
		return "", fmt.Errorf("want one statement, got %d", len(statements))
	}
	depth := 0
	for t := range Tokens(statements[0].SQL) {
		switch {
		case t.Unclosed:
			return "", fmt.Errorf("the SQL ends inside the quotes or comment at %.20q", t.Text)
		case t.Text == "(":
			depth++
		case t.Text == ")":
			if depth--; depth < 0 {
				return "", errors.New("the SQL closes a parenthesis that is not open")
			}
		}
	}
	if depth > 0 {
		return "", errors.New("the SQL leaves a parenthesis open")
	}
	// On lines of their own, the parentheses stay out of the line that an error shows.
	return "(\n" + statements[0].SQL + "\n)", nil
}
