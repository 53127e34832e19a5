package suite

import (
	"cmp"
	"context"

	"peekq/internal/config"
	"peekq/internal/fault"
	"peekq/internal/session"
)

// Connect opens each connection that checks use, and reads its credential. So a mistake
// in any of them is found before a request is sent to one. The caller calls Close, even after an error.
func (r *Runner) Connect(ctx context.Context, checks []Check) error {
	r.checks, r.sessions, r.updated = checks, map[Connection]*session.Session{}, map[string]bool{}
	// The command's own connection comes first, since a profile for the same server may share its credential.
	var first *session.Session
	for _, check := range checks {
		if check.connection.Profile == "" {
			s, err := r.session(ctx, check.connection, nil)
			if err != nil {
				return err
			}
			first = cmp.Or(first, s)
		}
	}
	for _, check := range checks {
		own, err := r.session(ctx, check.connection, first)
		if tenant := check.connection.Tenant; err == nil && tenant != "" {
			_, err = own.WithTenant(tenant) // it refuses a database, which has no tenants and would pass for each
		}
		if err != nil {
			return check.mistake(check.line, err)
		}
		if sameAs := check.expect.sameAs; sameAs.stated() {
			other, err := r.session(ctx, check.otherConnection(), first)
			if err == nil && own.SameAs(other.Connection) {
				err = fault.New(fault.Usage, "same_as would compare %s with itself, which cannot fail", own.Target())
			}
			if err != nil {
				return check.mistake(sameAs.line, err)
			}
		}
	}
	return nil
}

func (r *Runner) session(ctx context.Context, to Connection, first *session.Session) (*session.Session, error) {
	if s := r.sessions[to]; s != nil {
		return s, nil
	}
	s, err := r.open(to, first)
	if err != nil {
		return nil, err
	}
	r.sessions[to] = s
	_, err = s.Client(ctx)
	return s, err
}

func (r *Runner) open(to Connection, first *session.Session) (*session.Session, error) {
	for known, s := range r.sessions {
		if known.Tenant = to.Tenant; known == to && to.Tenant != "" && s.Scope.Tenant != "" {
			return s.WithTenant(to.Tenant) // which shares the credential and the pool
		}
	}
	opts := r.Options
	if to.Cube {
		opts.Protocol = config.GAQ
	}
	if opts.Settings.Tenant = cmp.Or(to.Tenant, opts.Settings.Tenant); to.Profile != "" {
		return session.OpenOther(r.Console, to.Profile, first, opts)
	}
	return session.Open(r.Console, opts)
}

// Target names the server of the first check.
func (r *Runner) Target() string { return r.sessions[r.checks[0].connection].Target() }

// Close closes the connections.
func (r *Runner) Close() {
	for _, s := range r.sessions {
		s.Close()
	}
}
