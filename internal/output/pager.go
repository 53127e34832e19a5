package output

import (
	"context"
	"errors"
	"io"
	"os/exec"

	"peekq/internal/fault"
	"peekq/internal/term"
)

// pagerSink streams into a pager, which it starts with the first rows, so that
// a request that fails early opens none.
type pagerSink struct {
	cmd    *exec.Cmd
	abort  context.CancelCauseFunc
	status *status

	stdin  io.WriteCloser
	exited chan error
	trail  trail
}

func (s *pagerSink) Write(p []byte) (int, error) {
	if s.stdin == nil {
		if err := s.start(); err != nil {
			return 0, fault.New(fault.Output, "cannot start the pager: %w", err)
		}
	}
	n, err := s.trail.write(s.stdin, p)
	if err != nil {
		return n, term.PipeClosed()
	}
	return n, nil
}

func (s *pagerSink) start() error {
	s.status.stop()
	stdin, err := s.cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := s.cmd.Start(); err != nil {
		return err
	}
	s.stdin, s.exited = stdin, make(chan error, 1)
	go func() {
		s.exited <- s.cmd.Wait()
		s.abort(term.PipeClosed())
	}()
	return nil
}

func (s *pagerSink) commit() error      { return nil }
func (s *pagerSink) void(reason string) { s.trail.finish(s.stdin, voidLine(reason)) }

func (s *pagerSink) close() error {
	if s.stdin == nil {
		return nil
	}
	_ = s.stdin.Close() // already closed if the pager has left
	// A pager that a signal ended (-1) did not fail: the user or the system said stop.
	if exit, ok := errors.AsType[*exec.ExitError](<-s.exited); ok && exit.ExitCode() > 0 {
		return fault.New(fault.Output, "the pager failed: %w", exit).WithHint("check PAGER")
	}
	return nil
}
