package session

import (
	"strings"

	"peekq/internal/config"
	"peekq/internal/fault"
	"peekq/internal/server/postgres"
)

// OpenOther opens a second connection beside first, which may be nil. Its name is
// a profile's or a postgres:// URL, and of opts only Protocol, Verbose and the tenant count.
// No credential of first goes to another server. The caller calls Close.
func OpenOther(console *Console, name string, first *Session, opts Options) (*Session, error) {
	profiles, err := config.Load(console.ConfigPath())
	if err != nil {
		return nil, err
	}
	var beside *config.Connection
	if first != nil && !first.opts.Demo {
		beside = first.Connection
	}
	s := newSession(console, Options{Protocol: opts.Protocol, Verbose: opts.Verbose})
	sources := config.Sources{Profile: name, Flags: opts.Settings, Profiles: profiles, LookupEnv: console.LookupEnv}
	if s.Connection, err = config.ResolveOther(opts.Protocol, sources, beside); err != nil {
		return nil, err
	}
	if first != nil {
		first.claimPassword()
	}
	if owner := s.claimPassword(); owner != "" {
		// An empty password hides the variable, and leaves .pgpass.
		separator := "?"
		if strings.Contains(s.DSN, "?") {
			separator = "&"
		}
		s.DSN += separator + "password="
		s.Withheld = "PGPASSWORD was not sent, because it is for " + owner
	}
	return s.withDatabase()
}

// claimPassword gives PGPASSWORD to the first account that would use it. If that
// is not s's, and s would use it too, it returns that account.
func (s *Session) claimPassword() (owner string) {
	variable := s.console.Getenv("PGPASSWORD")
	if s.DSN == "" || variable == "" {
		return ""
	}
	account, password := postgres.Account(s.DSN)
	if password != variable {
		return ""
	}
	s.console.passwordOwner.CompareAndSwap(nil, &account)
	if owner = *s.console.passwordOwner.Load(); owner == account {
		return ""
	}
	return owner
}

// WithTenant returns s for another tenant. The two share their credential and
// connections, so closing s closes both, and closing the copy does nothing.
func (s *Session) WithTenant(tenant string) (*Session, error) {
	if err := config.Tenant.Check(tenant); err != nil {
		return nil, fault.New(fault.Usage, "tenant: %w", err)
	}
	if s.Scope.Tenant == "" {
		return nil, fault.New(fault.Usage, "%s has no tenants, so there is no tenant %q to use", s.Target(), tenant)
	}
	other, connection := *s, *s.Connection
	connection.Scope.Tenant = tenant
	other.Connection, other.borrowed = &connection, true
	return &other, nil
}
