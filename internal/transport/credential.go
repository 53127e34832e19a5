package transport

import (
	"encoding/base64"
	"strings"

	"peekq/internal/fault"
)

// Credential authenticates requests. The zero value is none. Its errors never show the secret.
type Credential struct {
	header string
	scheme string // what stands before the secret in the header
	secret string
	parts  []string // pieces of the secret that a server might echo
}

// Bearer returns a session token's credential. Whitespace around the token is dropped.
func Bearer(token string) (Credential, error) {
	token = strings.TrimSpace(token)
	if token == "" {
		return Credential{}, fault.New(fault.Usage, "the token is empty")
	}
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return Credential{}, fault.New(fault.Usage, "the token has a space, control character or non-ASCII character inside").
			WithHint(`give the token alone, on one line, without the word "Bearer"`)
	}
	return Credential{header: "Authorization", scheme: "Bearer ", secret: token}, nil
}

// Cookie returns a browser session's credential, from name=value or several such joined by semicolons.
func Cookie(pairs string) (Credential, error) {
	credential := Credential{header: "Cookie", secret: strings.TrimSpace(pairs)}
	if strings.ContainsFunc(credential.secret, func(r rune) bool { return r < ' ' || r > '~' }) {
		return Credential{}, fault.New(fault.Usage, "the cookie has a control character or non-ASCII character inside")
	}
	for pair := range strings.SplitSeq(strings.TrimSuffix(credential.secret, ";"), ";") {
		name, value, ok := strings.Cut(strings.TrimSpace(pair), "=")
		if !ok || name == "" || strings.Contains(name, " ") {
			return Credential{}, fault.New(fault.Usage, "the cookie is not of the form name=value")
		}
		credential.parts = append(credential.parts, value)
	}
	return credential, nil
}

// Basic returns a user's credential.
func Basic(user, password string) (Credential, error) {
	if strings.Contains(user, ":") {
		return Credential{}, fault.New(fault.Usage, "the user name has a colon in it").
			WithHint("give the password in PEEKQ_PASSWORD")
	}
	secret := base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
	return Credential{header: "Authorization", scheme: "Basic ", secret: secret, parts: []string{password}}, nil
}

// IsZero reports whether there is no credential.
func (c Credential) IsZero() bool { return c.header == "" }

// String keeps the secret out of formatted text.
func (c Credential) String() string { return c.scheme + redacted }

const redacted = "[redacted]"

// Redact removes the secret from text that a server may have echoed it in.
func (c Credential) Redact(text string) string {
	// A shorter one is no secret, and is bound to occur in ordinary words.
	const shortest = 6
	for _, secret := range append([]string{c.secret}, c.parts...) {
		if len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, redacted)
		}
	}
	return text
}

// Redact is the Redact of the client's credential.
func (c *Client) Redact(text string) string { return c.config.Credential.Redact(text) }
