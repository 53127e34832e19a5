package config

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"peekq/internal/fault"
)

// IsDatabaseURL reports whether text leads straight to PostgreSQL.
func IsDatabaseURL(text string) bool {
	return strings.HasPrefix(text, "postgres://") || strings.HasPrefix(text, "postgresql://")
}

// RedactDatabaseURLs hides the passwords of the URLs in a message. It may quote one that was given as an argument, as psql takes it.
func RedactDatabaseURLs(text string) string {
	if !strings.Contains(text, "postgres://") && !strings.Contains(text, "postgresql://") {
		return text
	}
	text = regexp.MustCompile(`(postgres(?:ql)?://[^\s:/]*:)\S*@`).ReplaceAllString(text, "$1***@")
	return regexp.MustCompile(`([?&]\w*password=)[^\s&"]*`).ReplaceAllString(text, "$1***")
}

// cutPasswords parses a database's URL, and takes out its passwords. It reports whether there were any.
func cutPasswords(text string) (u *url.URL, found bool, err error) {
	u, err = url.Parse(text)
	// An @ further on means that a character of the password was taken for the end of the host.
	if err != nil || u.Fragment != "" || strings.Contains(u.EscapedPath(), "@") || u.Path == "" && u.Host != "" && strings.Contains(u.RawQuery, "@") {
		return nil, false, errMalformedDatabaseURL()
	}
	if _, found = u.User.Password(); found {
		u.User = url.User(u.User.Username())
	}
	var kept []string
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		escaped, _, _ := strings.Cut(pair, "=")
		switch key, err := url.QueryUnescape(escaped); {
		case err != nil || strings.Contains(key, "@"):
			return nil, false, errMalformedDatabaseURL()
		case strings.HasSuffix(strings.ToLower(strings.TrimSpace(key)), "password"):
			found = true
		default:
			kept = append(kept, pair)
		}
	}
	u.RawQuery = strings.Join(kept, "&")
	return u, found, nil
}

func errMalformedDatabaseURL() error {
	return errors.New("want a URL such as postgres://user@host:5432/name or postgres:///name?host=/run/postgresql, with special characters percent-encoded")
}

func parseDatabaseURL(text string) (*url.URL, error) {
	u, hadPassword, err := cutPasswords(text)
	if hadPassword {
		return nil, errors.New("want a URL without a password, which others could read here; put it in PGPASSWORD or ~/.pgpass, or the whole URL in PEEKQ_URL")
	}
	return u, err
}

// hidePasswords moves a database's URL with a password, which only a variable may hold, out of the way of messages.
func (l *layer) hidePasswords() {
	if !IsDatabaseURL(l.URL) {
		return
	}
	if u, found, _ := cutPasswords(l.URL); found {
		whole, _ := url.Parse(l.URL) // written again, an @ in the password is escaped
		l.URL, l.dsn = spellDatabaseURL(u), spellDatabaseURL(whole)
	}
}

// spellDatabaseURL keeps the two slashes, which String leaves out of a URL with no user, host or path.
func spellDatabaseURL(u *url.URL) string {
	return u.Scheme + "://" + strings.TrimPrefix(strings.TrimPrefix(u.String(), u.Scheme+":"), "//")
}

// resolveDatabase returns the connection for a valid database URL. The settings of a
// server do not apply. They are ignored where they may be meant for another, and refused as flags.
func resolveDatabase(protocol Protocol, text string, layers []layer) (*Connection, error) {
	if protocol == GAQ {
		return nil, fault.New(fault.Usage, "this command needs an Atoti server, and the URL is a PostgreSQL database's").
			WithHint("give the server's https:// URL with --url or --profile, or try --demo")
	}
	for _, setting := range []Setting{Env, Tenant, TokenFile, TokenEnv, CAFile} {
		if *setting.Field(&layers[0].Settings) != "" {
			return nil, fault.New(fault.Usage, "--%s does not apply to a postgres:// URL", setting.Flag()).
				WithHint("the URL says it all: the role, the database, and for TLS sslmode and sslrootcert")
		}
	}
	u, _ := parseDatabaseURL(text)
	c := &Connection{URL: u, DSN: spellDatabaseURL(u)}
	for _, l := range slices.Backward(layers) {
		if l.Limit != 0 {
			c.Limit = l.Limit
		}
		if l.profile != "" && sameURL(l.URL, c.URL) {
			c.Profile = l.profile
		}
		if l.dsn != "" && sameURL(l.URL, c.URL) {
			c.DSN = l.dsn
		}
	}
	return c, nil
}
