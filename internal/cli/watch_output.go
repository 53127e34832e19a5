package cli

import (
	"cmp"
	"context"
	"io"

	"peekq/internal/fault"
	"peekq/internal/gaq"
	"peekq/internal/output/format"
)

// updateOutput shows a watch's updates: on a screen, or as a change log.
type updateOutput interface {
	gaq.Listener
	io.Closer
}

func (opts *watchOptions) startOutput(ctx context.Context, a *app, w *watcher, abort context.CancelCauseFunc) (updateOutput, error) {
	if opts.isLive(a) {
		return opts.startScreen(ctx, a, w, abort), nil
	}
	return opts.startChangeLog(ctx, a, w, abort)
}

func (opts *watchOptions) isLive(a *app) bool {
	return a.Out.Terminal && opts.output.file() == "" && opts.output.format != format.JSONL
}

// checkOutput refuses what only a single result can be printed with.
func (opts *watchOptions) checkOutput(a *app) error {
	name := cmp.Or(opts.output.format, formatOfFile(opts.output.path), format.JSONL)
	switch {
	case opts.once:
		return nil
	case opts.output.atomic || opts.output.pager:
		return fault.New(fault.Usage, "--atomic and --pager need --once")
	case name == format.JSONL || name == format.Table && opts.isLive(a):
		return nil
	default:
		return fault.New(fault.Usage, "the format %s needs --once: updates come as jsonl, or as a table on a terminal", name)
	}
}
