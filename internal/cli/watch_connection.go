package cli

import (
	"context"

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
	url, stop, err := demo.Start()
	if err != nil {
		return nil, nil, fault.New(fault.Unavailable, "cannot start the demo: %w", err)
	}
	conn, err := f.resolveDemo(url, "", "", "")
	if err != nil {
		stop()
	}
	return conn, stop, err
}
