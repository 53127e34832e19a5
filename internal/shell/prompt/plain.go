package prompt

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"

	"peekq/internal/term"
)

// Plain reads lines that the terminal itself edits, and writes no escape sequences.
type Plain struct {
	input input
	out   io.Writer
	ready func(text string) bool
}

// NewPlain returns a prompt that gathers lines until ready accepts them.
func NewPlain(in io.Reader, out io.Writer, ready func(text string) bool) *Plain {
	return &Plain{input: input{source: in}, out: out, ready: ready}
}

// Read is as Terminal.Read. The user can only add to text, and ends it with Enter.
func (p *Plain) Read(ctx context.Context, prompt, text string) (string, error) {
	fmt.Fprint(p.out, prompt)
	if text != "" {
		for line := range strings.SplitSeq(text, "\n") {
			fmt.Fprintln(p.out, term.Escape(line))
		}
		text += "\n"
	}
	for ; ; fmt.Fprint(p.out, "... ") {
		line, err := p.line(ctx)
		if err != nil {
			fmt.Fprintln(p.out)
			return "", err
		}
		if text += line; p.ready(text) {
			return strings.TrimRight(text, "\r\n"), nil
		}
	}
}

func (p *Plain) line(ctx context.Context) (string, error) {
	for {
		if n := bytes.IndexByte(p.input.pending, '\n') + 1; n > 0 {
			line := string(p.input.pending[:n])
			p.input.pending = p.input.pending[n:]
			return line, nil
		}
		select {
		case c := <-p.input.more():
			if p.input.add(c) != nil {
				return "", io.EOF
			}
		case <-ctx.Done():
			p.input.pending = nil
			return "", context.Cause(ctx)
		}
	}
}

// Release calls f.
func (*Plain) Release(f func() error) error { return f() }

// Refresh does nothing.
func (*Plain) Refresh() {}

// Close does nothing: the terminal was never changed.
func (*Plain) Close() {}
