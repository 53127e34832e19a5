package config

import (
	"cmp"
	"slices"
	"strings"

	"peekq/internal/fault"
)

// ResolveOther resolves a second connection, from src.Profile, which may also be a
// postgres:// URL, and src.Flags.Tenant. The other flags and the variables describe
// the first, which may be nil, and their credential is shared only at the same URL.
func ResolveOther(protocol Protocol, src Sources, first *Connection) (*Connection, error) {
	name := src.Profile
	src.Flags, src.apart = Settings{Tenant: src.Flags.Tenant}, true
	if !slices.Contains(src.Profiles.Names, name) && strings.Contains(name, "://") {
		if !IsDatabaseURL(name) {
			return nil, fault.New(fault.Usage, "want the other server as a profile or a postgres:// URL, got a URL of another kind").
				WithHint("save it with its environment, tenant and credential: `peekq profile set`")
		}
		src.Profile, src.Profiles, src.Flags.URL = "", &Profiles{}, name
	}
	if tenant := src.Flags.Tenant; tenant != "" && IsDatabaseURL(cmp.Or(src.Flags.URL, src.Profiles.settings[name].URL)) {
		return nil, fault.New(fault.Usage, "a postgres:// connection has no tenants, so there is no tenant %q to use", tenant)
	}
	c, err := Resolve(protocol, src)
	switch {
	case err != nil:
		return nil, err
	case c.DSN != "":
	case first != nil && sameURL(c.URL.String(), first.URL):
		c.CAFile, c.AllowHTTP = cmp.Or(c.CAFile, first.CAFile), c.AllowHTTP || first.AllowHTTP
		if c.Login.IsZero() {
			c.Login, c.Withheld = first.Login, first.Withheld
		}
	case c.Login.isBasic() && passwordIsElsewhere(c, first, src.getenv(URL.Variable)):
		c.Login, c.Withheld = Login{}, "PEEKQ_PASSWORD was not sent, because it is for another server"
	case c.Login.IsZero() && c.Withheld == "":
		c.Withheld = "profile " + name + " has no credential of its own, and the one in the flags or variables is not for its server"
	}
	return c, nil
}

func (l Login) isBasic() bool { return !l.IsZero() && !l.settings.hasToken() && !l.IsCookie() }

// passwordIsElsewhere reports whether PEEKQ_PASSWORD is another server's than c's.
// Only Atoti takes it, so beside a first connection that does not, it can be c's.
func passwordIsElsewhere(c, first *Connection, variableURL string) bool {
	if first != nil {
		return first.Login.isBasic()
	}
	return variableURL != "" && !sameServer(strings.TrimSpace(variableURL), c.URL)
}

// SameAs reports whether c and other read the same data in the same way.
func (c *Connection) SameAs(other *Connection) bool {
	a, b := c.Scope, other.Scope
	return sameURL(c.URL.String(), other.URL) && a.Env == b.Env && a.Tenant == b.Tenant && a.DBRead.AllowsReplica() == b.DBRead.AllowsReplica()
}
