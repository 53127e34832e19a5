package session

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"runtime"

	"peekq/internal/fault"
	"peekq/internal/output"
)

// Print runs produce and prints its rows. They are committed unless its error
// voids them, and its context also ends once the output is of no more use.
// Print fills in the streams of opts.
func (c *Console) Print(ctx context.Context, opts output.Options, produce func(context.Context, *output.Output) error) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	opts.Stdout, opts.Stderr, opts.Abort, opts.Color = c.Out, c.Err, abort, c.ColorMode(opts.Color)
	out, err := output.Open(ctx, opts)
	if err != nil {
		return err
	}
	err = produce(ctx, out)
	if failure := out.End(err); failure != nil {
		err = out.Void(failure)
	} else {
		err = cmp.Or(out.Commit(), err)
	}
	// A pager that could not run looks like a closed pipe, so its own error says more.
	if closeErr := out.Close(); closeErr != nil && (!fault.Voids(err) || fault.KindOf(err) == fault.PipeClosed) {
		return closeErr
	}
	if note := out.Note(); !fault.Voids(err) && note != "" {
		c.Note("%s", note)
	}
	return err
}

// Pager returns the command in PAGER. It runs through the shell, as in other tools, since it may hold arguments.
func (c *Console) Pager() *exec.Cmd {
	cmd := exec.Command("sh", "-c", cmp.Or(c.Getenv("PAGER"), "less"))
	if runtime.GOOS == "windows" {
		cmd = exec.Command("cmd", "/c", cmp.Or(c.Getenv("PAGER"), "more"))
	}
	cmd.Stdout, cmd.Stderr = c.Out.File, c.Err.File
	// less scrolls the whole table sideways. Unless told otherwise, it passes colour on, and leaves at once if all fits.
	cmd.Env = append(os.Environ(), "LESS=-S "+cmp.Or(c.Getenv("LESS"), "-FRX"))
	return cmd
}
