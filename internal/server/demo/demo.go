// Package demo is a server.Engine on an in-memory SQLite database of generated
// data, which makes every command usable with nothing set up. Start at Start.
package demo

import (
	"context"
	"log/slog"
	"net"
	"net/url"

	"golang.org/x/sync/errgroup"

	"peekq/internal/server"
)

// maxQueries bounds the demo's memory, together with maxMemory.
const maxQueries = 8

// Server is a running demo.
type Server struct {
	server.Access
	URL *url.URL

	stop    context.CancelFunc
	serving errgroup.Group
}

// Start serves the demo on a free loopback port, behind a random token. It has
// no time-outs, since its client is its own process, which may sit in a pager.
func Start() (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	s := &Server{
		Access: server.NewAccess(),
		URL:    &url.URL{Scheme: "http", Host: listener.Addr().String()},
		stop:   stop,
	}
	s.serving.Go(func() error {
		engine := NewEngine()
		defer engine.Close()
		return server.Serve(ctx, listener, server.Config{
			Engine: engine, Access: s.Access, Log: slog.New(slog.DiscardHandler), MaxQueries: maxQueries,
		})
	})
	return s, nil
}

// Close drops any running query and frees everything. It is safe to repeat.
func (s *Server) Close() error {
	s.stop()
	return s.serving.Wait()
}
