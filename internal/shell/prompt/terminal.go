// Package prompt reads what a user types: with an editor on a Terminal, or a
// line at a time at a Plain prompt.
//
// It borrows Bubble Tea's key decoder but not its program loop, which drops the
// keys that follow Enter, and waits for answers that some terminals never give.
package prompt

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"sync"
	"time"

	xterm "golang.org/x/term"

	"peekq/internal/fault"
	"peekq/internal/shell/editor"
	"peekq/internal/term"
)

// escapeWait is how long the rest of a key's sequence may take to arrive.
const escapeWait = 50 * time.Millisecond

// ErrEdit comes with a text that the user wants in their own editor.
var ErrEdit = errors.New("the text is to be edited")

// mode is a state of the terminal.
type mode uint8

const (
	released mode = iota // as it was found
	running              // Ctrl-C is a signal, and other keys wait unseen for the next prompt
	editing              // each key arrives as it is
)

// Terminal runs an editor on a terminal that can move its cursor.
type Terminal struct {
	editor   *editor.Editor
	in, out  term.Stream
	input    input
	redraw   chan os.Signal // a resize, or nil from Refresh
	original *xterm.State
	unhook   func()

	mu     sync.Mutex // Ctrl-Z may come from outside at any time
	mode   mode
	screen screen
	lost   bool // to another job, for good
}

// Open takes over the terminal. The caller defers Close.
func Open(ctx context.Context, in, out term.Stream, e *editor.Editor) (*Terminal, error) {
	original, err := xterm.GetState(int(in.File.Fd()))
	if err != nil {
		return nil, fault.New(fault.Usage, "cannot use the terminal: %w", err)
	}
	t := &Terminal{editor: e, in: in, out: out, input: input{source: in.File}, redraw: make(chan os.Signal, 8), original: original}
	notifyRedraw(t.redraw)
	t.unhook = term.OnSuspend(ctx, in.File, func(stop func()) {
		t.mu.Lock()
		defer t.mu.Unlock()
		was := t.mode
		if was == editing {
			t.leaveTranscript("")
		}
		t.enter(released)
		stop()
		// Killed while in the background, the process would only be stopped again if it touched the terminal.
		t.lost = term.InBackground(in.File)
		t.enter(was)
		t.Refresh()
	})
	return t, nil
}

// Refresh has the editor drawn again, such as with more completions. Any goroutine may call it.
func (t *Terminal) Refresh() {
	select {
	case t.redraw <- nil:
	default:
	}
}

// Close leaves the terminal as Open found it.
func (t *Terminal) Close() {
	t.unhook()
	signal.Stop(t.redraw)
	t.setMode(released)
}

// Release calls f, such as another program, with the terminal as Open found it.
func (t *Terminal) Release(f func() error) error {
	t.setMode(released)
	defer t.setMode(running)
	return f()
}

func (t *Terminal) setMode(m mode) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.enter(m)
}

// enter ignores errors: a terminal that refuses a mode has hung up, and the next read says so.
func (t *Terminal) enter(m mode) {
	if m == t.mode || t.lost {
		return
	}
	switch m {
	case released:
		_ = xterm.Restore(int(t.in.File.Fd()), t.original)
		t.write([]byte(pasteOff))
	default:
		_ = setKeyMode(int(t.in.File.Fd()), t.original, m)
		t.write([]byte(pasteOn))
	}
	t.mode = m
}

func (t *Terminal) write(out []byte) {
	if !t.lost {
		_, _ = t.out.File.Write(out)
	}
}

// Read lets the user edit, starting from text, and returns what they submit. That
// is empty after Ctrl-C. The error is io.EOF at the end of the input, ErrEdit, or else the cause of ctx.
func (t *Terminal) Read(ctx context.Context, prompt, text string) (string, error) {
	t.setMode(editing)
	defer t.setMode(running)
	t.locked(func() {
		t.editor.Prompt = prompt
		t.editor.Reset(text)
	})
	for overdue := false; ; {
		action := t.press(overdue)
		if action == editor.None {
			var err error
			if overdue, err = t.wait(ctx); err != nil {
				t.locked(func() { t.leaveTranscript("") })
				return "", err
			}
		}
		switch action {
		case editor.Submit:
			return t.editor.Text(), nil
		case editor.EditOutside:
			return t.editor.Text(), ErrEdit
		case editor.Cancel:
			return "", nil
		case editor.Quit:
			return "", io.EOF
		case editor.Suspend:
			term.Suspend()
		}
	}
}

func (t *Terminal) locked(f func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f()
}

// press gives the editor the pending keys, up to one that asks for an action, and then draws it.
func (t *Terminal) press(overdue bool) editor.Action {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.editor.Resize(t.out.Size())
	for {
		e, ok := t.input.next(overdue)
		if !ok {
			break
		}
		if e.pasted != "" {
			t.editor.Paste(e.pasted)
		}
		if e.key == (editor.Key{}) {
			continue
		}
		switch action := t.editor.Press(e.key); action {
		case editor.None:
		case editor.ClearScreen:
			t.screen = screen{}
			t.write([]byte(clearScreen))
		case editor.Suspend:
			return action
		case editor.EditOutside:
			t.write(t.screen.erase()) // the next prompt has the text
			return action
		case editor.Cancel:
			t.leaveTranscript("^C")
			return action
		default:
			t.leaveTranscript("")
			return action
		}
	}
	if t.input.paste == nil {
		t.write(t.screen.draw(t.editor.View()))
	}
	return editor.None
}

// wait returns when there is something new to draw. Overdue says that the rest of a key did not come.
func (t *Terminal) wait(ctx context.Context) (overdue bool, err error) {
	if err := context.Cause(ctx); err != nil {
		return false, err
	}
	var late <-chan time.Time
	if t.input.undecided() {
		late = time.After(escapeWait)
	}
	select {
	case c := <-t.input.more():
		if t.input.add(c) != nil {
			return false, cmp.Or(context.Cause(ctx), io.EOF) // the terminal has hung up
		}
	case <-late:
		return true, nil
	case resized := <-t.redraw:
		if width, _ := t.out.Size(); resized != nil {
			t.locked(func() { t.write(t.screen.rewrap(width)) })
		}
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
	return false, nil
}

// leaveTranscript replaces the frame by the whole text, and moves to a new line.
func (t *Terminal) leaveTranscript(mark string) {
	t.write(append(t.screen.erase(), t.editor.Transcript()+mark+"\r\n"...))
}
