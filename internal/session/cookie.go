package session

import (
	"context"

	"peekq/internal/transport"
)

// CookieClient returns a client that sends the cookie, if the user has one beside a token. Otherwise it is nil.
func (s *Session) CookieClient(ctx context.Context) (*transport.Client, error) {
	client, err := s.Client(ctx)
	if err != nil || s.Cookie.IsZero() {
		return nil, err
	}
	cookie, err := s.Cookie.Credential(ctx, s.console.Err.File)
	if err != nil {
		return nil, err
	}
	s.console.keepSecret(cookie)
	return client.HTTP.WithCredential(cookie), nil
}
