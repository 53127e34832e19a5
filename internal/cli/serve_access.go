package cli

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"peekq/internal/config"
	"peekq/internal/fault"
	"peekq/internal/output"
	"peekq/internal/server"
	"peekq/internal/term"
	"peekq/internal/transport"
)

// export is a variable that a client needs.
type export struct{ name, value string }

// serveAccess returns what the variables admit, and the values made up for those that are unset.
func serveAccess(a *app) (server.Access, []export, error) {
	access := server.NewAccess()
	var made []export
	for _, part := range []struct {
		variable string
		target   *string
		check    func(string) error
	}{
		{config.TokenVariable, &access.Token, func(token string) error { _, err := transport.Bearer(token); return err }},
		{config.Env.Variable, &access.Env, config.Env.Check},
		{config.Tenant.Variable, &access.Tenant, config.Tenant.Check},
	} {
		value := a.Getenv(part.variable)
		if value == "" {
			made = append(made, export{part.variable, *part.target})
		} else if err := part.check(value); err != nil {
			return access, nil, fault.New(fault.Usage, "%s: %w", part.variable, err)
		} else {
			*part.target = strings.TrimSpace(value) // as a client does with its token
		}
	}
	return access, made, nil
}

// printExports makes one write, so that a script that sees the first line can read them all.
func printExports(ctx context.Context, a *app, exports []export) error {
	if slices.ContainsFunc(exports, func(e export) bool { return e.name == config.TokenVariable }) {
		if err := makePrivate(a.Out.File); err != nil {
			return fault.New(fault.Output, "cannot keep the token in standard output from other users: %w", fault.WithoutPath(err)).
				WithHint("redirect it to a file of your own, or set %s", config.TokenVariable)
		}
	}
	var lines []byte
	for _, e := range exports {
		lines = fmt.Appendf(lines, "export %s=%s\n", e.name, term.ShellQuote(e.value))
	}
	_, err := output.NewWriter(ctx, a.Out.File).Write(lines)
	return err
}

// makePrivate leaves a regular file to its owner. A shell's redirection makes it readable by all.
func makePrivate(file *os.File) error {
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || runtime.GOOS == "windows" { // where access does not go by mode
		return err
	}
	return file.Chmod(info.Mode().Perm() &^ 0o077)
}
