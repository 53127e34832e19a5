package shell

import (
	"context"
	"errors"
	"slices"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/session"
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
		rewordHints(err)
		switch sh.unsent = false; {
		case err == nil:
		case !fault.Voids(err):
			sh.report(err)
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
