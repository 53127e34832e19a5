// Package session runs statements for a user: one connection for many of them,
// with its credential, and the messages that say how each ended. Start at
// NewConsole and Open.
package session

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"peekq/internal/config"
	"peekq/internal/output"
	"peekq/internal/term"
	"peekq/internal/transport"
)

// Console is what a command gets from the process: its streams and variables.
// Its messages are safe for a terminal and free of secrets, from any goroutine.
type Console struct {
	In, Out, Err term.Stream
	Getenv       func(string) string
	LookupEnv    func(string) (string, bool) // unlike Getenv, it tells an empty variable from none
	Version      string

	writing  sync.Mutex
	messages io.Writer // standard error, until a signal finds it blocked
	hurry    context.CancelFunc
	keeping  sync.Mutex
	secrets  []transport.Credential

	passwordOwner atomic.Pointer[string] // the one account, among several connections, that PGPASSWORD is for
}

// NewConsole returns a Console on the given files. Once ctx ends, a message no longer waits for a blocked stderr.
func NewConsole(ctx context.Context, stdin, stdout, stderr *os.File, lookupEnv func(string) (string, bool)) *Console {
	getenv := func(name string) string { value, _ := lookupEnv(name); return value }
	dumb := getenv("TERM") == "dumb"
	ctx, hurry := context.WithCancel(ctx)
	c := &Console{
		In: term.NewStream(stdin, dumb), Out: term.NewStream(stdout, dumb), Err: term.NewStream(stderr, dumb),
		Getenv: getenv, LookupEnv: lookupEnv, messages: output.NewWriter(ctx, stderr), hurry: hurry,
	}
	if token, err := transport.Bearer(getenv(config.TokenVariable)); err == nil {
		c.keepSecret(token)
	}
	return c
}

// Hurry says that the command is past its deadline, so that a message no longer waits for a blocked stderr either.
func (c *Console) Hurry() { c.hurry() }

// Write puts whole lines on standard error as they are, for a log that does its own escaping.
func (c *Console) Write(lines []byte) (int, error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	return c.messages.Write(lines)
}

// Note prints a message under peekq's name.
func (c *Console) Note(format string, args ...any) { c.Println("peekq: "+format, args...) }

// Println prints one line on standard error.
func (c *Console) Println(format string, args ...any) {
	fmt.Fprintln(c, c.clean(fmt.Sprintf(format, args...)))
}

// clean makes text one line that is safe to show, on a terminal and in a CI job's log.
func (c *Console) clean(text string) string {
	const mostCharacters = 8192 // a server's message may fill a frame
	text = c.Redact(text)
	if size := term.Head([]byte(text), mostCharacters); size < len(text) {
		text = text[:size] + term.Ellipsis
	}
	text = term.DisarmCI(term.Escape(text))
	// GitHub Actions also obeys a line that begins with ::, as a wrapped line of a server's message may.
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		text = strings.Replace(text, ":", `\u003a`, 1)
	}
	return text
}

func (c *Console) keepSecret(secret transport.Credential) {
	c.keeping.Lock()
	defer c.keeping.Unlock()
	c.secrets = append(c.secrets, secret)
}

// Redact removes from text every credential that has been read so far, and the password of any database's URL.
func (c *Console) Redact(text string) string {
	c.keeping.Lock()
	defer c.keeping.Unlock()
	for _, secret := range c.secrets {
		text = secret.Redact(text)
	}
	return config.RedactDatabaseURLs(text)
}

// ColorMode applies NO_COLOR, which an explicit --color always overrides.
func (c *Console) ColorMode(flag term.ColorMode) term.ColorMode {
	if flag == term.ColorAuto && c.Getenv("NO_COLOR") != "" {
		return term.ColorNever
	}
	return flag
}

// ConfigPath names the file of profiles. It is empty where the system has no folder for one.
func (c *Console) ConfigPath() string {
	if path := c.Getenv(config.FileVariable); path != "" {
		return path
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "peekq", "config.yaml")
}
