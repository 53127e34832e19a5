package cli

import (
	"context"

	"github.com/spf13/cobra"

	"peekq/internal/session"
	"peekq/internal/term"
)

type decodeOptions struct {
	preview previewFlags
	path    string
	records bool
}

func newDecodeCommand(a *app) *cobra.Command {
	var opts decodeOptions
	cmd := &cobra.Command{
		Use:   "decode [FILE]",
		Short: "Validate and print a saved v1 stream",
		Long: `Validate and print a v1 stream that curl or "query --save" kept, from FILE or
standard input. The rules, formats and exit codes are those of query.`,
		Example: `  peekq decode preview.stream
  peekq decode preview.stream -o rows.csv
  peekq decode --records broken.stream | tail -n 3
  peekq query --dry-run "SELECT 1 AS one" | sh | peekq decode`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				opts.path = args[0]
			}
			return runDecode(cmd.Context(), a, &opts)
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().BoolVar(&opts.records, "records", false, "print each record as a line of JSON, up to any fault")
	opts.preview.bind(cmd)
	for _, flag := range []string{"format", "output", "atomic", "pager", "browse", "value", "no-header"} {
		cmd.MarkFlagsMutuallyExclusive("records", flag)
	}
	return cmd
}

func runDecode(ctx context.Context, a *app, opts *decodeOptions) error {
	return opts.preview.run(ctx, a, map[string]string{"the stream": opts.path}, func(p *session.Preview) error {
		file, err := a.OpenStream(ctx, opts.path)
		if err != nil {
			return err
		}
		defer file.Close()
		if opts.records {
			return p.Records(ctx, term.Stream{File: file})
		}
		return p.Decode(ctx, term.Stream{File: file})
	})
}
