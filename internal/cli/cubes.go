package cli

import (
	"context"

	"github.com/spf13/cobra"

	"peekq/internal/config"
	"peekq/internal/gaq"
	"peekq/internal/sqlstream"
)

type cubesOptions struct {
	connection connectionFlags
	output     outputFlags
}

func newCubesCommand(a *app) *cobra.Command {
	var opts cubesOptions
	cmd := &cobra.Command{
		Use:   "cubes [CUBE]",
		Short: "List an Atoti server's cubes, levels and measures",
		Long: `List the levels and measures of every cube on an Atoti server, or of one.
A level's name or key is what "watch" takes for --by and --where.`,
		Example: `  peekq cubes --demo
  peekq cubes --profile risk Risk -o risk.csv
  peekq cubes --demo | jq -r 'select(.kind == "measure") | .name'`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, args []string) error { return runCubes(cmd.Context(), a, &opts, args) },
	}
	cmd.Flags().SortFlags = false
	opts.output.bind(cmd)
	opts.connection.bind(a, cmd, config.GAQ)
	return cmd
}

func runCubes(ctx context.Context, a *app, opts *cubesOptions, args []string) error {
	var cubes []gaq.Cube
	err := opts.connection.withClient(ctx, a, func(client sqlstream.Client) (err error) {
		cubes, err = (&gaq.Client{HTTP: client.HTTP}).Cubes(ctx)
		return err
	})
	if err != nil {
		return err
	}
	if len(args) == 1 {
		cube, err := gaq.FindCube(cubes, args[0])
		if err != nil {
			return err
		}
		cubes = []gaq.Cube{*cube}
	}
	return opts.output.printTable(ctx, a, gaq.Contents(cubes))
}
