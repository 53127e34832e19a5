package postgres

import (
	"context"
	"net"

	"github.com/jackc/pgx/v5/pgconn"
)

// plainFallback dials for the attempts at one connection. When a server has no TLS
// and sslmode lets that pass, pgx hangs up and dials again, which costs PostgreSQL
// a second process. This hands it the same socket instead, as libpq goes on with it.
type plainFallback struct {
	dial    pgconn.DialFunc
	refused *sniffer // a socket that pgx has given up because it has no TLS
}

func (f *plainFallback) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	if kept := f.refused; kept != nil && kept.address == address {
		f.refused = nil
		return kept.Conn, nil
	}
	conn, err := f.dial(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &sniffer{Conn: conn, address: address, owner: f}, nil
}

// Close closes a socket that no attempt has taken.
func (f *plainFallback) Close() {
	if f.refused != nil {
		_ = f.refused.Conn.Close() // nothing was begun on it
		f.refused = nil
	}
}

// sniffer watches a socket's first read for the single byte with which PostgreSQL refuses TLS.
type sniffer struct {
	net.Conn
	address       string
	owner         *plainFallback
	read, refused bool
}

func (s *sniffer) Read(p []byte) (int, error) {
	n, err := s.Conn.Read(p)
	if !s.read {
		s.read, s.refused = true, len(p) == 1 && n == 1 && p[0] == 'N'
	}
	return n, err
}

func (s *sniffer) Close() error {
	if !s.refused {
		return s.Conn.Close()
	}
	s.owner.Close()
	s.owner.refused = s
	return nil
}
