package cli

import (
	"context"
	"fmt"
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
	var lines []byte
	for _, e := range exports {
		lines = fmt.Appendf(lines, "export %s=%s\n", e.name, term.ShellQuote(e.value))
	}
	_, err := output.NewWriter(ctx, a.Out.File).Write(lines)
	return err
}
