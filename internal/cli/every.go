package cli

import (
	"context"

	"github.com/spf13/cobra"

	"peekq/internal/fault"
	"peekq/internal/result"
	"peekq/internal/session"
	"peekq/internal/watch"
)

// repeatFlags make query run its statement again and again.
type repeatFlags struct{ watch.Repeat }

// bind follows query's other flags, since it rules some of them out.
func (f *repeatFlags) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var((*durationValue)(&f.Every), "every", "run again every `DURATION`, such as 2s: a live table on a terminal, else each run's rows")
	flags.Var((*countValue)(&f.Count), "count", "with --every, stop after `N` runs")
	for _, flag := range []string{"pager", "browse", "save", "summary", "request-id", "dry-run"} {
		cmd.MarkFlagsMutuallyExclusive("every", flag)
	}
}

func (f *repeatFlags) check(cmd *cobra.Command) error {
	switch {
	case f.Every > 0:
		return nil
	case cmd.Flags().Changed("every"):
		return fault.New(fault.Usage, "--every: want a duration above zero, such as 2s")
	case f.Count > 0:
		return fault.New(fault.Usage, "--count needs --every").WithHint("to limit the rows, use --limit")
	default:
		return nil
	}
}

// run repeats a statement in place of p.Query. The timeout is that of each run.
func (f *repeatFlags) run(ctx context.Context, p *session.Preview, s *session.Session, statement session.Statement, timeout durationValue) error {
	if _, err := s.Client(ctx); err != nil { // before the live table, since it may prompt
		return err
	}
	f.Console, f.Output, f.AllowTruncated, f.Target = p.Console, p.Output, p.AllowTruncated, s.Target()
	f.Output.MayCut = session.MayCut(p.AllowTruncated, statement.Limit > 0)
	err := f.Run(ctx, func(ctx context.Context, w result.Writer) error {
		ctx, cancel := timeout.asTimeout(ctx)
		defer cancel()
		return p.Read(ctx, s, statement, w)
	})
	p.NoteUnknown(err)
	return err
}
