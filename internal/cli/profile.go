package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"peekq/internal/config"
	"peekq/internal/result"
)

func newProfileCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "profile",
		Short: "Save, list, choose and remove connections",
		Long: `A profile is a saved connection. Profiles live in peekq/config.yaml in your
configuration folder, or at PEEKQ_CONFIG. They say where a token comes from, and never hold one.

Flags win, then a profile that you name, then variables, then the default profile.
A profile's credential goes only to that profile's URL.`,
		Example: `  peekq profile set beta --url https://beta.example.com --env beta --tenant tenant-a -- pass show beta
  peekq profile use beta
  peekq profile list`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("want set, list, use or remove, got %q", args[0])
			}
			return nil
		},
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true}, // in "profile add --url", the mistake is add
		RunE:               func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newProfileSetCommand(a), newProfileListCommand(a), &cobra.Command{
		Use:               "use NAME",
		Short:             "Make a profile the default",
		Example:           "  peekq profile use beta",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeProfileArgument,
		RunE: func(cmd *cobra.Command, args []string) error {
			return config.Use(cmd.Context(), a.ConfigPath(), args[0])
		},
	}, &cobra.Command{
		Use:               "remove NAME",
		Short:             "Delete a profile",
		Example:           "  peekq profile remove beta",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeProfileArgument,
		RunE: func(cmd *cobra.Command, args []string) error {
			return config.Remove(cmd.Context(), a.ConfigPath(), args[0])
		},
	})
	return cmd
}

func newProfileSetCommand(a *app) *cobra.Command {
	var change config.Change
	cmd := &cobra.Command{
		Use:   "set NAME [flags] [-- TOKEN_COMMAND...]",
		Short: "Create a profile, or change some of its settings",
		Long: `Create a profile, or change the settings that you give and keep the rest.
The words after -- become its token_command: a program that prints the token, run without a shell.`,
		Example: `  peekq profile set beta --url https://beta.example.com --env beta --tenant tenant-a --token-file ~/.beta-token
  peekq profile set beta -- pass show beta
  peekq profile set beta --token-env BETA_TOKEN
  peekq profile set beta --limit 500 --unset db_read`,
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash >= 0 && dash < len(args) {
				args, change.Settings.TokenCommand = args[:dash], args[dash:]
			}
			if len(args) != 1 {
				return errors.New("want one profile name; a token command goes after --")
			}
			change.Name = args[0]
			return nil
		},
		ValidArgsFunction: a.completeProfileArgument,
		RunE:              func(cmd *cobra.Command, _ []string) error { return runProfileSet(cmd, a, change) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	bindSettings(cmd, &change.Settings, config.All(), false)
	for _, setting := range config.All() {
		if !setting.PicksTarget {
			_ = flags.SetAnnotation(setting.Flag(), mayBeEmpty, []string{})
		}
	}
	flags.Var((*rowLimitValue)(&change.Settings.Limit), "limit", "keep at most `N` rows, or all, unless a query says otherwise")
	flags.StringArrayVar(&change.Unset, "unset", nil, "drop the setting `KEY`")
	completeFlag(cmd, "unset", cobra.FixedCompletions(config.Keys(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func runProfileSet(cmd *cobra.Command, a *app, change config.Change) error {
	for _, key := range config.Keys() { // --flag "" unsets
		if cmd.Flags().Changed(strings.ReplaceAll(key, "_", "-")) && change.Settings.Value(key) == "" {
			change.Unset = append(change.Unset, key)
		}
	}
	path := a.ConfigPath()
	if err := config.Set(cmd.Context(), path, change); err != nil || !a.Err.Terminal {
		return err
	}
	a.Note("saved the profile %s in %s", change.Name, path)
	if profiles, err := config.Load(path); err == nil && profiles.Default == "" {
		a.Println("  hint: name it with --profile %s, or make it the default with `peekq profile use %[1]s`", change.Name)
	}
	return nil
}

func newProfileListCommand(a *app) *cobra.Command {
	var output outputFlags
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the profiles",
		Example: "  peekq profile list\n  peekq profile list --format vertical",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			profiles, err := config.Load(a.ConfigPath())
			if err != nil {
				return err
			}
			return output.printTable(cmd.Context(), a, profileTable(profiles))
		},
	}
	output.bind(cmd)
	return cmd
}

func profileTable(profiles *config.Profiles) *result.Table {
	columns := []result.Column{{Name: "name", Type: result.Text}, {Name: "default", Type: result.Bool}}
	table := &result.Table{Columns: append(columns, result.TextColumns(config.URL.Key, config.Env.Key, config.Tenant.Key, "credential")...)}
	for name, settings := range profiles.All() {
		// Only the kind of credential: a command's arguments may be private.
		credential := settings.CredentialKey()
		row := result.Row{result.AppendString(nil, name), strconv.AppendBool(nil, name == profiles.Default)}
		table.Add(append(row, result.TextsOrNulls(settings.URL, settings.Env, settings.Tenant, credential)...))
	}
	return table
}

func (a *app) completeProfiles(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	profiles, err := config.Load(a.ConfigPath())
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return profiles.Names, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completeProfileArgument(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return a.completeProfiles(cmd, args, typed)
}
