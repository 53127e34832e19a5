package config

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	"peekq/internal/fault"
	"peekq/internal/interrupt"
	"peekq/internal/textfile"
	"peekq/internal/transport"
)

const maxTokenBytes = 64 << 10

// Login is where a credential comes from. Nothing is read or run before Credential.
type Login struct {
	settings Settings
	getenv   func(string) string
}

func (s Settings) hasToken() bool { return s.token != "" || s.tokenKeys() != nil }

// tokenKeys names the sources of a token that s has. A profile may have only one.
func (s Settings) tokenKeys() []string {
	var keys []string
	for _, key := range tokenSources() {
		if s.Value(key) != "" || key == KeyTokenCommand && s.TokenCommand != nil {
			keys = append(keys, key)
		}
	}
	return keys
}

func tokenSources() []string { return []string{KeyTokenCommand, TokenFile.Key, TokenEnv.Key} }

// CredentialKey names the key that gives s its credential, or is empty.
func (s Settings) CredentialKey() string {
	if keys := s.tokenKeys(); keys != nil {
		return keys[0]
	} else if s.User != "" {
		return User.Key
	}
	return ""
}

// checkToken refuses more than one source for the token.
func (s Settings) checkToken() error {
	if keys := s.tokenKeys(); len(keys) > 1 {
		return fmt.Errorf("want %s or %s, got both", keys[0], keys[1])
	}
	return nil
}

func (s Settings) hasCredential() bool { return s.hasToken() || s.cookie != "" || s.User != "" }

// chooseLogin takes the first source's credential that may go to c.URL.
func (c *Connection) chooseLogin(protocol Protocol, layers []layer, getenv func(string) string) {
	variableURL := layers[slices.IndexFunc(layers, func(l layer) bool { return l.variables })].URL
	toProfile := slices.ContainsFunc(layers, func(l layer) bool { return l.profile != "" && sameURL(l.URL, c.URL) })
	variablesElsewhere := toProfile && variableURL != "" && !sameServer(variableURL, c.URL)
	const elsewhere = "the credential in the environment was not sent, because PEEKQ_URL names another server"

	for _, l := range layers {
		if protocol != GAQ {
			l.User = ""
		}
		switch {
		case !l.hasCredential():
		case l.profile != "" && !sameURL(l.URL, c.URL):
			c.Withheld = fmt.Sprintf("the credential of profile %s was not sent, because it is for that profile's URL only", l.profile)
		case l.variables && variablesElsewhere:
			c.Withheld = elsewhere
		case !l.hasToken() && l.cookie == "" && variablesElsewhere:
			c.Withheld = elsewhere // the user's password is a variable too
		default:
			c.Login, c.Withheld = Login{settings: l.Settings, getenv: getenv}, ""
			if l.hasToken() && l.profile == "" && !variablesElsewhere {
				c.Cookie.settings.cookie = getenv("PEEKQ_COOKIE")
			}
			return
		}
	}
}

// IsZero reports whether there is no credential.
func (l Login) IsZero() bool { return !l.settings.hasCredential() }

// IsCookie reports whether the credential is a browser's session.
func (l Login) IsCookie() bool { return !l.settings.hasToken() && l.settings.cookie != "" }

// TokenVariable names the variable that stands for the token in a command for the user to run.
func (l Login) TokenVariable() string { return cmp.Or(l.settings.TokenEnv, TokenVariable) }

// Credential reads the secret, if there is one. A token command may prompt on stderr.
func (l Login) Credential(ctx context.Context, stderr *os.File) (transport.Credential, error) {
	var (
		s          = l.settings
		source     string
		credential transport.Credential
		token      []byte
		err        error
	)
	switch {
	case s.token != "":
		source, token = TokenVariable, []byte(s.token)
	case s.TokenFile != "":
		// The path is left out: people put the token itself there by mistake.
		source = "the token file"
		token, err = interrupt.Call(ctx, func() ([]byte, error) { return readTokenFile(s.TokenFile) })
	case s.TokenEnv != "":
		// An empty one is an error, where falling back could send PEEKQ_TOKEN to the wrong server.
		source, token = "token_env "+s.TokenEnv, []byte(l.getenv(s.TokenEnv))
	case s.TokenCommand != nil:
		source = "token_command " + s.TokenCommand[0]
		token, err = runTokenCommand(ctx, s.TokenCommand, stderr)
	case s.cookie != "":
		source = "PEEKQ_COOKIE"
		credential, err = transport.Cookie(s.cookie)
	case s.User != "":
		source = "Basic authentication"
		credential, err = transport.Basic(s.User, l.getenv("PEEKQ_PASSWORD"))
	}
	if err == nil && s.hasToken() {
		credential, err = transport.Bearer(string(token))
	}
	if cause := context.Cause(ctx); cause != nil {
		return credential, cause
	}
	if err != nil {
		return credential, fault.New(fault.Usage, "%s: %w", source, err)
	}
	return credential, nil
}

func readTokenFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fault.WithoutPath(err)
	}
	defer f.Close()
	return textfile.Read(f, "its content", maxTokenBytes)
}

// runTokenCommand gives the command no standard input, which may hold the SQL.
func runTokenCommand(ctx context.Context, args []string, stderr *os.File) ([]byte, error) {
	output := &cappedBuffer{}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = output, stderr
	cmd.WaitDelay = 200 * time.Millisecond // an agent that it starts may keep the pipe open
	if err := cmd.Run(); output.text.Len() <= maxTokenBytes && (cmd.ProcessState == nil || !cmd.ProcessState.Success()) {
		return nil, err
	}
	return textfile.Read(&output.text, "its output", maxTokenBytes)
}

// cappedBuffer refuses more once it is over maxTokenBytes, which ends a command that never would.
type cappedBuffer struct{ text bytes.Buffer }

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if b.text.Len() > maxTokenBytes {
		return 0, io.ErrShortWrite
	}
	return b.text.Write(p)
}
