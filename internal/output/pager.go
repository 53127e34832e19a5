package output

import (
	"context"
	"errors"
	"io"
	"os/exec"

	"peekq/internal/fault"
	"peekq/internal/term"
)

// pagerDestination streams into a pager, which it starts with the first rows, so that
// a request that fails early opens none.
type pagerDestination struct {
	cmd    *exec.Cmd
	abort  context.CancelCauseFunc
	status *status

	stdin  io.WriteCloser
	exited chan error
	trail  trail
}

func (d *pagerDestination) Write(p []byte) (int, error) {
	if d.stdin == nil {
		if err := d.start(); err != nil {
			return 0, fault.New(fault.Output, "cannot start the pager: %w", err)
		}
	}
	n, err := d.trail.write(d.stdin, p)
	if err != nil {
		return n, term.PipeClosed()
	}
	return n, nil
}

func (d *pagerDestination) start() error {
	d.status.stop()
	stdin, err := d.cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := d.cmd.Start(); err != nil {
		return err
	}
	d.stdin, d.exited = stdin, make(chan error, 1)
	go func() {
		d.exited <- d.cmd.Wait()
		d.abort(term.PipeClosed())
	}()
	return nil
}

func (d *pagerDestination) commit() error      { return nil }
func (d *pagerDestination) void(reason string) { d.trail.finish(d.stdin, voidLine(reason)) }

func (d *pagerDestination) close() error {
	if d.stdin == nil {
		return nil
	}
	_ = d.stdin.Close() // already closed if the pager has left
	// A pager that a signal ended (-1) did not fail: the user or the system said stop.
	if exit, ok := errors.AsType[*exec.ExitError](<-d.exited); ok && exit.ExitCode() > 0 {
		return fault.New(fault.Output, "the pager failed: %w", exit).WithHint("check PAGER")
	}
	return nil
}
