package cli

import (
	"context"
	"net"
	"net/http"

	"peekq/internal/config"
	"peekq/internal/fault"
	"peekq/internal/gaq"
	"peekq/internal/gaq/demo"
)

// gaqClient returns the client for watch and cubes, and starts the demo if it
// was asked for. The caller defers stop.
func (f *connectionFlags) gaqClient(ctx context.Context, a *app) (client *gaq.Client, stop func(), err error) {
	conn, stop, err := f.resolveGAQ(a)
	if err != nil {
		return nil, nil, err
	}
	transport, err := f.client(ctx, a, conn)
	if err != nil {
		stop()
		return nil, nil, err
	}
	return &gaq.Client{HTTP: transport}, stop, nil
}

func (f *connectionFlags) resolveGAQ(a *app) (*config.Connection, func(), error) {
	if !f.demo {
		conn, err := f.resolve(a)
		return conn, func() {}, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, fault.New(fault.Unavailable, "starting the demo: %w", err)
	}
	server := &http.Server{Handler: demo.Handler()}
	go func() { _ = server.Serve(listener) }() // it returns when stopped
	stop := func() { _ = server.Close() }
	conn, err := f.resolveDemo("http://"+listener.Addr().String(), "", "", "")
	if err != nil {
		stop()
	}
	return conn, stop, err
}
