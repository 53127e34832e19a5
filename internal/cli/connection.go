package cli

import (
	"context"
	"net/http"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"peekq/internal/config"
	"peekq/internal/fault"
	"peekq/internal/server/demo"
	"peekq/internal/sqlstream"
	"peekq/internal/transport"
)

// connectionFlags are the flags that lead to a server.
type connectionFlags struct {
	protocol config.Protocol
	settings config.Settings
	profile  string
	demo     bool
	verbose  bool
}

func (f *connectionFlags) bind(a *app, cmd *cobra.Command, protocol config.Protocol) {
	f.protocol = protocol
	bindSettings(cmd, &f.settings, protocol.Settings(), true)
	flags := cmd.Flags()
	flags.StringVar(&f.profile, "profile", "", "use the saved connection `NAME` [PEEKQ_PROFILE]")
	flags.BoolVar(&f.demo, "demo", false, "use the built-in server and its sample data")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "trace each request on stderr")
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

// resolve returns the connection that the flags, variables and profiles describe.
func (f *connectionFlags) resolve(a *app) (*config.Connection, error) {
	profiles, err := config.Load(a.configPath())
	if err != nil {
		return nil, err
	}
	return config.Resolve(f.protocol, config.Sources{Flags: f.settings, Profile: f.profile, Getenv: a.getenv, Profiles: profiles})
}

// resolveDemo returns the connection to a demo server. The user's own settings
// and secrets are for other servers, so only the flags count.
func (f *connectionFlags) resolveDemo(url, token, env, tenant string) (*config.Connection, error) {
	variables := map[string]string{"PEEKQ_URL": url, "PEEKQ_TOKEN": token, "PEEKQ_ENV": env, "PEEKQ_TENANT": tenant}
	return config.Resolve(f.protocol, config.Sources{
		Flags:    f.settings,
		Getenv:   func(name string) string { return variables[name] },
		Profiles: &config.Profiles{},
	})
}

// client reads the connection's credential, and returns the HTTP client that sends it.
func (f *connectionFlags) client(ctx context.Context, a *app, conn *config.Connection) (*transport.Client, error) {
	credential, err := conn.Login.Credential(ctx, a.stderr.File)
	if err != nil {
		return nil, err
	}
	a.secrets, a.withheld = append(a.secrets, credential), conn.Withheld
	options := transport.Config{
		URL:        conn.URL,
		Credential: credential,
		CAFile:     conn.CAFile,
		AllowHTTP:  conn.AllowHTTP,
		Proxy:      http.ProxyFromEnvironment,
		UserAgent:  "peekq/" + buildVersion(),
	}
	if f.verbose {
		options.Trace = func(line string) { a.println("%s", line) }
	}
	return transport.New(options)
}

// resolveSQL is resolve for the commands that speak v1, and starts the demo if
// it was asked for. The caller defers stop.
func (f *connectionFlags) resolveSQL(a *app) (conn *config.Connection, stop func(), err error) {
	if !f.demo {
		conn, err = f.resolve(a)
		return conn, func() {}, err
	}
	server, err := demo.Start()
	if err != nil {
		return nil, nil, fault.New(fault.Unavailable, "cannot start the demo: %w", err)
	}
	stop = func() { _ = server.Close() } // the command's outcome is settled by then
	if conn, err = f.resolveDemo(server.URL.String(), server.Token, server.Env, server.Tenant); err != nil {
		stop()
	}
	return conn, stop, err
}

// configPath is empty where the system names no folder for it; there are then no profiles.
func (a *app) configPath() string {
	if path := a.getenv("PEEKQ_CONFIG"); path != "" {
		return path
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "peekq", "config.yaml")
}
