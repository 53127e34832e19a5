package shell

import (
	"os"
	"path/filepath"
	"strings"

	"peekq/internal/session"
	"peekq/internal/sqltext"
)

// step is a statement, or a backslash command, which takes the rest of its line.
type step struct {
	sqltext.Statement        // for a command, SQL is its argument
	command           string // such as \dt; empty for a statement
	script            session.Script
}

// split cuts what was entered into its steps. A command also ends a statement that lacks its semicolon.
func split(text string) []step {
	if word := strings.Trim(text, "; \t\r\n"); word == "exit" || word == "quit" || word == "help" {
		text = `\` + word
	}
	var steps []step
	for at := 0; at < len(text); {
		start, end := findCommand(text[at:])
		for _, statement := range sqltext.Split(text[at : at+start]) {
			statement.Offset += at
			steps = append(steps, step{Statement: statement})
		}
		if start < end {
			name, argument := cutWord(text[at+start : at+end])
			steps = append(steps, step{command: strings.TrimRight(name, ";"), Statement: sqltext.Statement{
				SQL: strings.TrimRight(argument, "; \t"), Offset: at + end - len(argument), Ended: true,
			}})
		}
		at += end
	}
	return steps
}

// findCommand returns the bounds of the first command in text. Both are its length if there is none.
func findCommand(text string) (start, end int) {
	for t := range sqltext.Tokens(text) {
		if t.Text == `\` {
			return t.Offset, t.Offset + commandLength(text[t.Offset:])
		}
	}
	return len(text), len(text)
}

// commandLength gives a command the rest of its line. Only the query of \stats goes
// on to its semicolon, since its first line alone may well be valid, and have other rows.
func commandLength(text string) int {
	line := text
	if n := strings.IndexAny(text, "\r\n"); n >= 0 {
		line = text[:n]
	}
	if name, argument := cutWord(line); name != `\stats` || !sqltext.IsQuery(argument) {
		return len(line)
	}
	for t := range sqltext.Tokens(text[1:]) {
		if t.Is(";", `\`) {
			return 1 + t.Offset
		}
	}
	return len(text)
}

func cutWord(text string) (word, rest string) {
	if n := strings.IndexAny(text, " \t"); n >= 0 {
		return text[:n], strings.TrimLeft(text[n:], " \t")
	}
	return text, ""
}

// unquote takes off the single quotes that psql's users put around a value or a file's name.
func unquote(argument string) string {
	if len(argument) >= 2 && argument[0] == '\'' && argument[len(argument)-1] == '\'' {
		return strings.ReplaceAll(argument[1:len(argument)-1], "''", "'")
	}
	return argument
}

// expand reads a file's name as a user types it. No other shell is there to expand ~.
func expand(argument string) string {
	name := unquote(argument)
	if name == "-" {
		return "./-" // standard input has the keys, or the script itself
	}
	if rest, found := strings.CutPrefix(name, "~/"); found {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return name
}
