package cli

import (
	"context"

	"github.com/spf13/cobra"

	"peekq/internal/config"
	"peekq/internal/session"
	"peekq/internal/sqlstream"
)

// connectionFlags are the flags that lead to a server.
type connectionFlags struct{ session.Options }

func (f *connectionFlags) bind(a *app, cmd *cobra.Command, protocol config.Protocol) {
	f.Protocol = protocol
	bindSettings(cmd, &f.Settings, protocol.Settings(), true)
	flags := cmd.Flags()
	flags.StringVar(&f.Profile, "profile", "", "use the saved connection `NAME` [PEEKQ_PROFILE]")
	flags.BoolVar(&f.Demo, "demo", false, "use the built-in server and its sample data")
	flags.BoolVarP(&f.Verbose, "verbose", "v", false, "trace each request on stderr")
	completeFlag(cmd, "profile", a.completeProfiles)
	cmd.MarkFlagsMutuallyExclusive("demo", "url")
	cmd.MarkFlagsMutuallyExclusive("demo", "profile")
}

func bindSettings(cmd *cobra.Command, target *config.Settings, settings []config.Setting, nameVariables bool) {
	for _, setting := range settings {
		usage := setting.Usage
		if nameVariables && setting.Variable != "" {
			usage += " [" + setting.Variable + "]"
		}
		cmd.Flags().StringVar(setting.Field(target), setting.Flag(), "", usage)
		if setting.Key == config.DBRead.Key {
			completeFlag(cmd, setting.Flag(), cobra.FixedCompletions(texts(sqlstream.DBReads), cobra.ShellCompDirectiveNoFileComp))
		} else if !setting.IsPath {
			completeFlag(cmd, setting.Flag(), cobra.NoFileCompletions)
		}
	}
	cmd.Flags().BoolVar(&target.AllowHTTP, "allow-http", false, "send the credential over plain HTTP beyond loopback")
}

// withFiles adds the files that the connection reads to those that a command must keep distinct.
func (f *connectionFlags) withFiles(files map[string]string) map[string]string {
	files["--token-file"], files["--ca-file"] = f.Settings.TokenFile, f.Settings.CAFile
	return files
}

// withSession calls use with a session on the server that the flags lead to.
func (f *connectionFlags) withSession(a *app, use func(*session.Session) error) error {
	s, err := session.Open(a.Console, f.Options)
	if err != nil {
		return err
	}
	defer s.Close()
	return use(s)
}

// withClient is withSession for a command that makes its own requests.
func (f *connectionFlags) withClient(ctx context.Context, a *app, use func(sqlstream.Client) error) error {
	return f.withSession(a, func(s *session.Session) error {
		client, err := s.Client(ctx)
		if err != nil {
			return err
		}
		return use(client)
	})
}
