package session

import (
	"errors"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/sqlstream"
)

// conclude follows the last result with its footer, and returns its error with the next step.
func (p *Preview) conclude(err error) error {
	if p.reader != nil && p.reader.Hello() != nil {
		p.statement.ID = p.reader.Hello().RequestID
	}
	p.NoteUnknown(err)
	switch {
	case fault.Voids(err):
	case p.AllowTruncated:
		p.ending(err)()
		return nil
	default:
		p.ending(nil)()
	}
	return p.explain(err)
}

// ending returns a function that prints the footer of the latest result, and the note of a truncation.
func (p *Preview) ending(truncation error) func() {
	footer := p.footer()
	if truncation != nil {
		truncation = p.statement.locate(truncation)
	}
	return func() {
		if width, _ := p.Err.Size(); p.Err.Terminal {
			p.printWrapped("", footer, width)
		}
		if truncation != nil {
			p.Note("%v", truncation)
		}
	}
}

func (p *Preview) footer() string {
	terminal := p.reader.Terminal()
	parts := []string{human.Count(terminal.Counts.RetainedRowCount, "row")}
	if terminal.Outcome == sqlstream.OutcomeTruncated {
		parts[0] += " (truncated)"
	}
	if p.elapsed > 0 {
		parts = append(parts, human.Elapsed(p.elapsed))
	}
	if parts = append(parts, string(terminal.ServedBy)); p.target != "" {
		parts = append(parts, p.target)
	}
	return strings.Join(parts, " · ")
}

// explain adds what to do next to the error of the latest statement.
func (p *Preview) explain(err error) error {
	if cut, ok := errors.AsType[*sqlstream.Truncation](err); ok {
		hint := p.moreRows()
		if *cut.TruncationReason == sqlstream.ByteLimit {
			hint = "the server sends at most " + human.Count(cut.ByteLimit, "byte") + ": select fewer or shorter columns" + p.orAccept()
		}
		err = fault.Wrap(fault.Truncated, err).WithHint("%s", hint)
	}
	return p.statement.explain(err, p.InShell)
}

func (p *Preview) moreRows() string {
	switch {
	case p.InShell:
		return `for every row, type \limit all`
	case p.target == "":
		return "save the stream again with --limit all" + p.orAccept()
	default:
		return "raise the limit, up to --limit all" + p.orAccept()
	}
}

func (p *Preview) orAccept() string {
	if p.InShell {
		return ""
	}
	return ", or accept this with --allow-truncated"
}

// NoteUnknown names the members that Lenient let pass, once the output has ended with err.
func (p *Preview) NoteUnknown(err error) {
	if p.unknown != nil && fault.KindOf(err) != fault.PipeClosed {
		p.Note("ignored unknown members: %s", strings.Join(p.unknown, ", "))
	}
}
