// Package shell is the prompt at which an analyst explores a database: statements,
// backslash commands, and the last result. Start at Run.
package shell

import (
	"context"
	"errors"
	"io"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/output"
	"peekq/internal/session"
	"peekq/internal/shell/editor"
	"peekq/internal/shell/history"
	"peekq/internal/shell/prompt"
	"peekq/internal/term"
)

// Options are the settings that a shell starts with. Its commands change them.
type Options struct {
	Session   session.Options
	Output    output.Options
	Limit     int64        // 0 leaves it to the profile
	Vars      session.Vars // not nil
	Pager     bool
	NoHistory bool
}

// reader is a prompt.Terminal or a prompt.Plain.
type reader interface {
	Read(ctx context.Context, prompt, text string) (string, error)
	Release(func() error) error
	Refresh()
	Close()
}

type shell struct {
	*session.Console
	opts   Options
	target *target
	first  *session.Session // that the flags led to
	other  *session.Session // that \c has opened, or nil

	reader  reader // nil while standard input runs as a script
	editor  *editor.Editor
	history history.File // empty if none is kept
	draft   string       // what the next prompt starts with

	statement step        // the last one, for commands such as \e and \watch
	unsent    bool        // the command in hand has ended that statement, and takes its place
	last      *lastResult // nil after a failure
	including int         // how many files deep \i is
	truncated int64       // results so far
}

// errQuit ends the shell as a success.
var errQuit = errors.New("quit")

// Run prompts until the user leaves. With no terminal on standard input, it runs that as a script.
func Run(ctx context.Context, console *session.Console, opts Options) error {
	first, err := session.Open(console, opts.Session)
	if err != nil {
		return err
	}
	sh := &shell{Console: console, opts: opts, target: &target{}, first: first}
	defer func() {
		sh.target.stopLoading()
		sh.closeOther()
		first.Close()
	}()
	if err := sh.aim(ctx, first); err != nil {
		return err
	}
	run := sh.converse
	if !console.In.Terminal {
		run = sh.runInput
	}
	if err := run(ctx); !errors.Is(err, errQuit) {
		return err
	}
	return nil
}

func (sh *shell) converse(ctx context.Context) error {
	// A Ctrl-C that falls between two statements must not end the shell either.
	_, done := term.Interruptible(ctx)
	defer done()
	if err := sh.openReader(ctx); err != nil {
		return err
	}
	defer sh.reader.Close()
	sh.Println(`\dt lists the tables, \? shows help, and \q leaves. Statements can only read.`)
	for ctx.Err() == nil {
		sh.target.loadNames(ctx, sh.reader.Refresh)
		entry, err := sh.read(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && strings.TrimSpace(entry) != "" {
			sh.remember(entry)
			err = sh.runEntry(ctx, entry)
		}
		switch {
		case errors.Is(err, errQuit), fault.KindOf(err) == fault.PipeClosed && !sh.Out.Terminal:
			return err
		case err != nil && ctx.Err() == nil && fault.KindOf(err) != fault.PipeClosed:
			sh.report(err)
		}
	}
	return context.Cause(ctx)
}

// report leaves the request id out of a Ctrl-C, which is routine at a prompt.
func (sh *shell) report(err error) {
	if sh.reader != nil && fault.KindOf(err) == fault.Interrupted {
		err = fault.New(fault.Interrupted, "%v", err)
	}
	sh.Report(err)
}

// released calls f with the terminal as the shell found it.
func (sh *shell) released(f func() error) error {
	if sh.reader == nil {
		return f()
	}
	return sh.reader.Release(f)
}

// screen is where the prompt goes. It keeps out of the rows, so that they can go to a file or a pipe.
func (sh *shell) screen() term.Stream {
	if !sh.Err.Terminal && sh.Out.Terminal {
		return sh.Out
	}
	return sh.Err
}

func (sh *shell) openReader(ctx context.Context) (err error) {
	screen := sh.screen()
	sh.editor = editor.New(language{sh}, sh.loadHistory())
	sh.editor.Color = sh.ColorMode(sh.opts.Output.Color).On(screen)
	if screen.Interactive() {
		sh.reader, err = prompt.Open(ctx, sh.In, screen, sh.editor)
	} else {
		sh.reader = prompt.NewPlain(sh.In.File, screen.File, language{sh}.Ready)
	}
	return err
}

func (sh *shell) read(ctx context.Context) (string, error) {
	ctx, done := term.Interruptible(ctx)
	defer done()
	draft := sh.draft
	sh.draft = ""
	entry, err := sh.reader.Read(ctx, term.Escape(sh.target.Target())+"> ", draft)
	if errors.Is(err, prompt.ErrEdit) {
		sh.draft = entry // in case the editor fails
		return "", sh.editText(ctx, entry)
	}
	if fault.KindOf(err) == fault.Interrupted {
		return "", nil
	}
	return strings.TrimRight(entry, " \t\n"), err
}

func (sh *shell) loadHistory() (entries []string) {
	if sh.opts.NoHistory {
		return nil
	}
	var err error
	if sh.history, err = history.Find(sh.Getenv); err == nil {
		entries, err = sh.history.Load()
	}
	sh.checkHistory(err)
	return entries
}

func (sh *shell) remember(entry string) {
	if isFarewell(entry) {
		return // so that Up in the next shell finds the last statement
	}
	if isNew := sh.editor.Remember(entry); isNew && sh.history != "" && sh.Redact(entry) == entry {
		sh.checkHistory(sh.history.Add(entry))
	}
}

// checkHistory lets the shell go on without a history that it cannot use.
func (sh *shell) checkHistory(err error) {
	if err != nil {
		sh.history = ""
		sh.Note("no history is kept: %v", err)
	}
}

func isFarewell(entry string) bool {
	steps := split(entry)
	if len(steps) != 1 {
		return false
	}
	c, _ := findByName(steps[0].command)
	return c.name == `\q`
}
