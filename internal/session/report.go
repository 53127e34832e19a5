package session

import (
	"cmp"
	"errors"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
	"peekq/internal/term"
	"peekq/internal/transport"
)

// statementError ties a failure to the statement that met it.
type statementError struct {
	error
	statement Statement
}

func (e statementError) Unwrap() error { return e.error }

// explain adds the next step and the statement's place to a failure.
func (s Statement) explain(err error, inShell bool) error {
	if err == nil {
		return nil
	}
	if s.script.Text == "" {
		s.script.Text = s.SQL
	}
	return statementError{s.locate(fault.Wrap(fault.KindOf(err), err).WithHint("%s", advice(err, s.Request, inShell))), s}
}

// Locate takes the failure of SQL that has s as a subquery. If the mistake is in s,
// it returns one that points into s's own script, and so at the line that the user wrote.
func (s Statement) Locate(err error) error {
	failed, _ := errors.AsType[statementError](err)
	offset, known := ErrorOffset(err)
	parts := sqltext.Split(s.SQL)
	if !known || len(parts) != 1 {
		return err
	}
	start := strings.Index(failed.statement.SQL, parts[0].SQL)
	if offset -= start; start < 0 || offset < 0 || offset > len(parts[0].SQL)+len("\n") { // SQL that stops short fails at the closing parenthesis
		return err
	}
	queryErr, _ := errors.AsType[*sqlstream.QueryError](err)
	moved := *queryErr
	moved.Position = sqltext.Position(s.SQL, parts[0].Offset+min(offset, len(parts[0].SQL)))
	s.ID, s.inProcess = failed.statement.ID, failed.statement.inProcess
	return s.explain(fault.Wrap(fault.KindOf(err), &moved), false)
}

// ErrorOffset returns the byte in its script at which a statement went wrong, if that is known.
func ErrorOffset(err error) (offset int, known bool) {
	failed, _ := errors.AsType[statementError](err)
	return failed.statement.errorOffset(err)
}

// Report prints a failure's cause, what to do next, and the request id.
func (c *Console) Report(err error) { c.report("", err) }

// joinedError is what errors.Join returns.
type joinedError interface {
	error
	Unwrap() []error
}

func (c *Console) report(prefix string, err error) {
	if joined, ok := errors.AsType[joinedError](err); ok {
		if context, ok := strings.CutSuffix(err.Error(), joined.Error()); ok {
			for _, part := range joined.Unwrap() {
				c.report(prefix+context, part)
			}
			return
		}
	}
	message, notes := err.Error(), []string(nil)
	if _, ok := errors.AsType[*sqlstream.QueryError](err); ok {
		message, notes = sqlstream.CutNotes(message)
	}
	width, _ := c.Err.Size()
	c.printWrapped("", "peekq: "+prefix+message, width)
	const logWidth = 80 // for what is wrapped or cut even without a terminal
	failed, _ := errors.AsType[statementError](err)
	if offset, known := ErrorOffset(err); known {
		script := failed.statement.script.Text
		for _, line := range sqltext.Caret(script, sqltext.Position(script, offset), cmp.Or(width, logWidth)-2) {
			c.Println("  %s", line)
		}
	}

	for _, note := range notes {
		c.printWrapped("  ", note, cmp.Or(width, logWidth))
	}
	for _, hint := range fault.Hints(err) {
		c.printWrapped("  ", "hint: "+hint, width)
	}
	if status, ok := errors.AsType[*transport.StatusError](err); ok && status.Withheld != "" {
		c.printWrapped("  ", "note: "+status.Withheld, width)
	}
	// The id finds the request in a server's log, which is of no use for a truncation.
	if failed.statement.ID != "" && !failed.statement.inProcess && fault.Voids(err) {
		c.Println("  request id: %s", failed.statement.ID)
	}
}

// printWrapped prints a paragraph, broken between words to fit width, unless that is 0.
func (c *Console) printWrapped(indent, text string, width int) {
	words := strings.Split(c.clean(text), " ")
	line := indent + words[0]
	for _, word := range words[1:] {
		if width > 0 && strings.TrimSpace(line) != "" && term.Width(line)+1+term.Width(word) > width {
			c.Println("%s", line)
			line = "   "
		}
		line += " " + word
	}
	c.Println("%s", line)
}
