package server

import (
	"context"
	"log/slog"
	"net"
	"net/url"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Local is a server whose client is its own process.
type Local struct {
	Access
	URL *url.URL

	stop    context.CancelFunc
	serving errgroup.Group
}

// StartLocal serves engine behind a random token, and closes it at the end. It has
// no time-outs, since its client may sit in a pager.
func StartLocal(listener net.Listener, engine Engine, maxQueries int) *Local {
	ctx, stop := context.WithCancel(context.Background())
	l := &Local{Access: NewAccess(), URL: &url.URL{Scheme: "http", Host: listener.Addr().String()}, stop: stop}
	l.serving.Go(func() error {
		defer engine.Close()
		return Serve(ctx, listener, Config{
			Engine: engine, Access: l.Access, Log: slog.New(slog.DiscardHandler), MaxQueries: maxQueries, ShowCauses: true,
		})
	})
	return l
}

// Close drops any running query and frees everything. It is safe to repeat.
func (l *Local) Close() error {
	l.stop()
	return l.serving.Wait()
}

// PipeListener accepts connections in memory, so nothing outside the process can reach it.
type PipeListener struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

// NewPipeListener returns a listener that only its own Dial leads to.
func NewPipeListener() *PipeListener {
	return &PipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}
}

// Dial has the form of net.Dialer.DialContext, and ignores the address.
func (l *PipeListener) Dial(ctx context.Context, _, _ string) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case l.conns <- server:
		return client, nil
	case <-l.closed:
		return nil, net.ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Accept implements net.Listener.
func (l *PipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// Close implements net.Listener.
func (l *PipeListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

// Addr names localhost, so that a client sees that its token stays on this machine.
func (*PipeListener) Addr() net.Addr { return &net.UnixAddr{Net: "pipe", Name: "localhost"} }
