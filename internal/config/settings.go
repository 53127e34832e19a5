// Package config resolves flags, environment variables and saved profiles into
// one connection. Start at Resolve; Load gives the profiles.
package config

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"peekq/internal/sqlstream"
)

// TokenVariable holds a Bearer token. No flag or profile does.
const TokenVariable = "PEEKQ_TOKEN"

// Settings are what one source says: the flags, the environment or a profile. A zero field says nothing.
type Settings struct {
	URL, Env, Tenant, Priority, DBRead string
	TokenFile, TokenEnv, User, CAFile  string
	TokenCommand                       []string
	AllowHTTP                          bool
	Limit                              int64

	token, cookie string // from the environment only
}

// Setting is one of the settings that every source can give as text.
type Setting struct {
	Key         string // in a profile
	Variable    string // empty if it has none
	Usage       string
	IsPath      bool
	PicksTarget bool // it decides whose data a query sees
	Field       func(*Settings) *string
	check       func(string) error
}

// Flag returns the name of the setting's flag.
func (s Setting) Flag() string { return strings.ReplaceAll(s.Key, "_", "-") }

// Check says what is wrong with a value, without repeating one that may hold a secret.
func (s Setting) Check(value string) error {
	if s.check == nil || value == "" {
		return nil
	}
	return s.check(value)
}

// The settings, one by one.
var (
	URL = Setting{
		Key: "url", Variable: "PEEKQ_URL", Usage: "the server's `URL`, with any path prefix; or a database's, postgres://user@host/name", PicksTarget: true,
		Field: func(s *Settings) *string { return &s.URL },
		check: func(value string) error { _, err := parseURL(value); return err },
	}
	Env = Setting{
		Key: "env", Variable: "PEEKQ_ENV", Usage: "the environment's `ID`", PicksTarget: true,
		Field: func(s *Settings) *string { return &s.Env }, check: checkHeaderValue,
	}
	Tenant = Setting{
		Key: "tenant", Variable: "PEEKQ_TENANT", Usage: "the tenant's `ID`", PicksTarget: true,
		Field: func(s *Settings) *string { return &s.Tenant }, check: checkHeaderValue,
	}
	Priority = Setting{
		Key: "priority", Variable: "PEEKQ_PRIORITY", Usage: "the query's `PRIORITY`; " + defaultPriority + " if unset",
		Field: func(s *Settings) *string { return &s.Priority }, check: checkHeaderValue,
	}
	DBRead = Setting{
		Key: "db_read", Variable: "PEEKQ_DB_READ", Usage: "read `CONSISTENCY`: primary, strong, replica or eventual",
		Field: func(s *Settings) *string { return &s.DBRead }, check: checkDBRead,
	}
	TokenFile = Setting{
		Key: "token_file", Usage: "read the Bearer token from `FILE` instead of PEEKQ_TOKEN", IsPath: true,
		Field: func(s *Settings) *string { return &s.TokenFile },
	}
	TokenEnv = Setting{
		Key: "token_env", Usage: "read the Bearer token from the variable `NAME` instead of PEEKQ_TOKEN",
		Field: func(s *Settings) *string { return &s.TokenEnv }, check: checkVariableName,
	}
	User = Setting{
		Key: "user", Variable: "PEEKQ_USER", Usage: "the `NAME` for Atoti's Basic authentication, with PEEKQ_PASSWORD",
		Field: func(s *Settings) *string { return &s.User },
	}
	CAFile = Setting{
		Key: "ca_file", Variable: "PEEKQ_CA_FILE", Usage: "trust the PEM certificates in `FILE` instead of the system's", IsPath: true,
		Field: func(s *Settings) *string { return &s.CAFile },
	}
)

// All lists every Setting.
func All() []Setting {
	return []Setting{URL, Env, Tenant, Priority, DBRead, TokenFile, TokenEnv, User, CAFile}
}

// Protocol is what a command speaks, which decides the settings that it needs.
type Protocol uint8

// The protocols.
const (
	SQLStream Protocol = iota
	GAQ
)

// Settings lists the settings that apply to p.
func (p Protocol) Settings() []Setting {
	if p == GAQ {
		return []Setting{URL, TokenFile, User, CAFile}
	}
	return []Setting{URL, Env, Tenant, Priority, DBRead, TokenFile, CAFile}
}

func parseURL(text string) (*url.URL, error) {
	if IsDatabaseURL(text) {
		return parseDatabaseURL(text)
	}
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return nil, errors.New("want a URL such as https://host.example.com, http://localhost:8080 or postgres://user@host/name")
	case u.User != nil:
		return nil, errors.New("want a URL without a user or password; give the credential in a variable or a token file")
	case u.RawQuery != "" || u.Fragment != "":
		return nil, errors.New("want a URL without a query or fragment")
	}
	// People paste the endpoint's whole URL from the specification's example.
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), sqlstream.Path)
	return u, nil
}

// ParseLimit reads a row limit: a decimal number, or "all" for as many as a response can hold.
func ParseLimit(text string) (int64, error) {
	if strings.EqualFold(text, allRows) {
		return sqlstream.AllRows, nil
	}
	limit, err := strconv.ParseInt(text, 10, 64)
	if err != nil || limit < 1 || limit > sqlstream.MaxSafeInteger {
		return 0, fmt.Errorf("want a whole number from 1 to %d, or %s", int64(sqlstream.MaxSafeInteger), allRows)
	}
	return limit, nil
}

const allRows = "all"

// checkVariableName does not show the value, which may be the token itself. It wants
// capitals, since most tokens have small letters and could otherwise pass for a name.
func checkVariableName(value string) error {
	isOther := func(r rune) bool { return r != '_' && (r < 'A' || r > 'Z') && (r < '0' || r > '9') }
	if strings.ContainsFunc(value, isOther) || unicode.IsDigit(rune(value[0])) {
		return errors.New("want a variable's name in capitals, such as BETA_TOKEN, without a $ and not its value")
	}
	return nil
}

func checkHeaderValue(value string) error {
	if strings.ContainsFunc(value, unicode.IsControl) || strings.TrimSpace(value) != value {
		return fmt.Errorf("want text without control characters or outer spaces, got %q", value)
	}
	return nil
}

func checkDBRead(value string) error {
	if !sqlstream.DBRead(value).Valid() {
		return fmt.Errorf("want one of %q, got %q", sqlstream.DBReads, value)
	}
	return nil
}
