package shell

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/session"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
	"peekq/internal/term"
)

// runEntry runs what was typed at the prompt. Ctrl-C ends all of it, and no more.
func (sh *shell) runEntry(ctx context.Context, entry string) error {
	ctx, done := term.Interruptible(ctx)
	defer done()
	return sh.runScript(ctx, session.Script{Text: entry})
}

func (sh *shell) runInput(ctx context.Context) error {
	script, err := sh.ReadScript(ctx, "-")
	if err != nil {
		return err
	}
	script.Name = "standard input"
	if err := sh.runScript(ctx, script); err != nil && !errors.Is(err, errQuit) || sh.truncated == 0 {
		return err
	}
	return fault.New(fault.Truncated, "%s had more rows", human.Count(sh.truncated, "result"))
}

func (sh *shell) include(ctx context.Context, file string) error {
	const mostNested = 16
	if sh.including == mostNested {
		return fault.New(fault.Usage, `\i: more than %d files deep; does %s run itself?`, mostNested, file)
	}
	sh.including++
	defer func() { sh.including-- }()
	script, err := sh.ReadScript(ctx, expand(file))
	if err != nil {
		return err
	}
	return sh.runScript(ctx, script)
}

// runScript runs the steps up to the first failure. A truncated result is reported, and stops nothing.
// The script has no name if it was typed.
func (sh *shell) runScript(ctx context.Context, script session.Script) error {
	steps := split(script.Text)
	for i, s := range steps {
		err := context.Cause(ctx)
		if s.script = script; err != nil {
			sh.unsent = false
			return err
		}
		if s.command != "" {
			err = sh.runCommand(ctx, s.command, s.SQL)
		} else if sh.statement = s; !s.Ended && i+1 < len(steps) && takesStatement(steps[i+1]) {
			sh.unsent = true
			continue
		} else {
			err = sh.query(ctx, sh.opts.Output)
		}
		if _, known := session.ErrorOffset(err); sh.unsent && known {
			s = sh.statement
		}
		switch sh.unsent = false; {
		case err == nil:
		case !fault.Voids(err):
			sh.report(err)
			sh.truncated++
		case errors.Is(err, errQuit):
			return err
		default:
			return sh.locate(err, s)
		}
	}
	return nil
}

// takesStatement reports whether a command decides what becomes of the unfinished statement before it.
func takesStatement(s step) bool {
	c, _ := findByName(s.command)
	return slices.Contains([]string{`\g`, `\gx`, `\watch`, `\browse`, `\chart`, `\o`}, c.name) || s.SQL == "" && (c.name == `\e` || c.name == `\stats`)
}

// locate says where a step failed: in the message for a file, and by the cursor for what was
// typed. It also names the table or column that was probably meant.
func (sh *shell) locate(err error, s step) error {
	if s.command != "" {
		if c, _ := findByName(s.command); s.script.Name != "" && c.name != `\i` {
			return fmt.Errorf("%s:%d: %w", s.script.Name, sqltext.LineAt(s.script.Text, s.Offset), err)
		}
		return err
	}
	offset, known := session.ErrorOffset(err)
	if !known || offset < s.Offset { // the latter is about SQL that \stats has made
		return err
	}
	if s.script.Name == "" {
		sh.editor.PointAt(offset)
	}
	const undefinedColumn, undefinedTable = "42703", "42P01"
	if failure, ok := errors.AsType[*sqlstream.QueryError](err); ok && (failure.Code == undefinedColumn || failure.Code == undefinedTable) &&
		!strings.Contains(err.Error(), "Perhaps you meant") { // PostgreSQL's own guess
		if nearest := sh.target.names.Load().Nearest(s.SQL, min(offset-s.Offset, len(s.SQL))); nearest != "" {
			return fault.Wrap(fault.KindOf(err), err).WithHint("did you mean %s?", nearest)
		}
	}
	return err
}
