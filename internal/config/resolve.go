package config

import (
	"cmp"
	"errors"
	"net/url"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/sqlstream"
)

const (
	defaultPriority = "high"
	profileVariable = "PEEKQ_PROFILE"
)

// FileVariable names another file of profiles than the user's own.
const FileVariable = "PEEKQ_CONFIG"

// Sources are everything that a connection is made from.
type Sources struct {
	Flags     Settings
	Profile   string // from --profile
	LookupEnv func(string) (string, bool)
	Profiles  *Profiles

	apart bool // the variables are for another connection
}

func (src Sources) getenv(name string) string {
	value, _ := src.LookupEnv(name)
	return value
}

// Connection is a checked way to one server.
type Connection struct {
	Profile   string // whose server this is, if any's
	URL       *url.URL
	DSN       string // for a postgres:// URL: all of it, with any password, so never for a message
	Scope     sqlstream.Scope
	CAFile    string
	AllowHTTP bool
	Limit     int64 // a profile's default row limit, or 0
	Login     Login
	Cookie    Login  // a cookie beside Login's token, which only certify sends
	Withheld  string // why a credential that was found is not being sent, if so
}

// layer is one source's say.
type layer struct {
	Settings
	name      func(Setting) string // how this source calls a setting
	profile   string
	isDefault bool // the profile is one that the user did not name
	variables bool
	dsn       string // see hidePasswords
}

// firstWith returns the source that decides a setting.
func firstWith(setting Setting, layers []layer) (_ layer, found bool) {
	for _, l := range layers {
		if *setting.Field(&l.Settings) != "" {
			return l, true
		}
	}
	return layer{}, false
}

// Resolve takes each setting from the first source that has it: the flags, a
// profile that the user named, the environment, the default profile.
func Resolve(protocol Protocol, src Sources) (*Connection, error) {
	layers, err := src.layers()
	if err != nil {
		return nil, err
	}
	var merged Settings
	var problems []error
	for _, setting := range protocol.Settings() {
		source, _ := firstWith(setting, layers)
		value := *setting.Field(&source.Settings)
		if err := setting.Check(value); err != nil {
			problems = append(problems, fault.New(fault.Usage, "%s: %w", source.name(setting), err))
		}
		*setting.Field(&merged) = value
	}
	required := targetSettings(protocol, merged.URL)
	problems = append(problems, src.disagreement(protocol, layers), cmp.Or(src.emptyVariable(required, layers), src.missing(required, layers)))
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}

	if IsDatabaseURL(merged.URL) {
		return resolveDatabase(protocol, merged.URL, layers)
	}
	c := &Connection{CAFile: merged.CAFile, Scope: sqlstream.Scope{
		Env: merged.Env, Tenant: merged.Tenant,
		Priority: cmp.Or(merged.Priority, defaultPriority), DBRead: sqlstream.DBRead(merged.DBRead),
	}}
	c.URL, _ = parseURL(merged.URL) // checked above
	for _, l := range layers {
		c.Limit = cmp.Or(c.Limit, l.Limit)
		if l.profile != "" && sameURL(l.URL, c.URL) {
			c.Profile = l.profile
		}
		// A profile vouches for the network to its own server only.
		c.AllowHTTP = c.AllowHTTP || l.AllowHTTP && (l.profile == "" || sameURL(l.URL, c.URL))
	}
	c.chooseLogin(protocol, layers, src.getenv)
	return c, nil
}

func (src Sources) layers() ([]layer, error) {
	flags := layer{Settings: src.Flags, name: func(s Setting) string { return "--" + s.Flag() }}
	variables := layer{variables: true, name: func(s Setting) string { return s.Variable }}
	getenv := src.getenv
	if src.apart {
		getenv, flags.name = func(string) string { return "" }, func(s Setting) string { return s.Key }
	}
	for _, setting := range All() {
		if setting.Variable != "" {
			// Trimmed, since a file of variables saved on Windows leaves a CR on each.
			*setting.Field(&variables.Settings) = strings.TrimSpace(getenv(setting.Variable))
		}
	}
	variables.hidePasswords()
	variables.token, variables.cookie = getenv(TokenVariable), getenv("PEEKQ_COOKIE")

	named := cmp.Or(src.Profile, strings.TrimSpace(getenv(profileVariable)))
	name := cmp.Or(named, src.Profiles.Default)
	if name == "" {
		return []layer{flags, variables}, nil
	}
	settings, err := src.Profiles.Get(name)
	if err != nil {
		return nil, err
	}
	profile := layer{Settings: settings, profile: name, name: func(s Setting) string { return "profile " + name + ": " + s.Key }}
	if named != "" {
		return []layer{flags, profile, variables}, nil
	}
	profile.isDefault = true
	return []layer{flags, variables, profile}, nil
}

// sameServer reports whether text names u's scheme, host and port.
func sameServer(text string, u *url.URL) bool {
	other, err := parseURL(text)
	port := func(u *url.URL) string {
		return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	}
	return err == nil && other.Scheme == u.Scheme && strings.EqualFold(other.Hostname(), u.Hostname()) && port(other) == port(u)
}

// sameURL also wants the same path prefix, since a gateway may route prefixes to different owners.
func sameURL(text string, u *url.URL) bool {
	other, err := parseURL(text)
	// A database's URL also has a role and settings, which decide what a query sees.
	return err == nil && sameServer(text, u) && other.Path == u.Path && other.User.String() == u.User.String() && other.RawQuery == u.RawQuery
}
