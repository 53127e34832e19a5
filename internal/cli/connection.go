package cli

import (
	"context"
	"net/http"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"peekq/internal/config"
	"peekq/internal/fault"
	cubedemo "peekq/internal/gaq/demo"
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

// withFiles adds the files that the connection reads to those that a command must keep distinct.
func (f *connectionFlags) withFiles(files map[string]string) map[string]string {
	files["--token-file"], files["--ca-file"] = f.settings.TokenFile, f.settings.CAFile
	return files
}

// resolve returns the connection that the flags, variables and profiles
// describe, or starts the demo and returns the one to that. The caller defers stop.
func (f *connectionFlags) resolve(a *app) (conn *config.Connection, stop func(), err error) {
	sources := config.Sources{Flags: f.settings, Profile: f.profile, Getenv: a.getenv, Profiles: &config.Profiles{}}
	if stop = func() {}; f.demo {
		// The user's own settings and secrets are for other servers, so only the flags count.
		var variables map[string]string
		if variables, stop, err = startDemo(f.protocol); err != nil {
			return nil, nil, fault.New(fault.Unavailable, "cannot start the demo: %w", err)
		}
		sources.Getenv = func(name string) string { return variables[name] }
	} else if sources.Profiles, err = config.Load(a.configPath()); err != nil {
		return nil, nil, err
	}
	if conn, err = config.Resolve(f.protocol, sources); err != nil {
		stop()
	}
	return conn, stop, err
}

// startDemo returns the variables that lead to a new demo server.
func startDemo(protocol config.Protocol) (variables map[string]string, stop func(), err error) {
	if protocol == config.GAQ {
		url, stop, err := cubedemo.Start()
		return map[string]string{config.URL.Variable: url}, stop, err
	}
	server, err := demo.Start()
	if err != nil {
		return nil, nil, err
	}
	return map[string]string{
		config.URL.Variable: server.URL.String(), config.TokenVariable: server.Token,
		config.Env.Variable: server.Env, config.Tenant.Variable: server.Tenant,
	}, func() { _ = server.Close() }, nil // the command's outcome is settled by then
}

// connect is resolve followed by client.
func (f *connectionFlags) connect(ctx context.Context, a *app) (*transport.Client, *config.Connection, func(), error) {
	conn, stop, err := f.resolve(a)
	if err != nil {
		return nil, nil, nil, err
	}
	client, err := f.client(ctx, a, conn)
	if err != nil {
		stop()
		return nil, nil, nil, err
	}
	return client, conn, func() {
		client.Close()
		stop()
	}, nil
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
