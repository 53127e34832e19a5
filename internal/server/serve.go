package server

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	maxHeaderBytes = 64 << 10
	idleTimeout    = 2 * time.Minute
	// terminalWait is how long interrupted queries get to send their terminals.
	terminalWait = 2 * time.Second
	stopWait     = time.Second
)

// Access is the one session and scope that a server admits.
type Access struct {
	Token  string
	Env    string
	Tenant string
}

// NewAccess returns a random token and a local scope.
func NewAccess() Access { return Access{Token: rand.Text(), Env: "local", Tenant: "local"} }

// Config describes a server. A time-out of zero is none.
type Config struct {
	Engine Engine
	Access Access
	Log    *slog.Logger // gets one line per request
	// ShowCauses tells clients why the database is unavailable, which can name its address.
	ShowCauses bool

	MaxQueries       int           // running at once
	QueueTimeout     time.Duration // for one of them to end, before 503
	RequestTimeout   time.Duration // for a request's headers and body to arrive
	OpenTimeout      time.Duration // for Engine.Open, before 504
	StatementTimeout time.Duration // from hello to the terminal
	StallTimeout     time.Duration // for the client to take one block of the response
	ShutdownGrace    time.Duration // for running queries to end; zero drops them
}

// Serve answers requests on listener until ctx ends, and then shuts down. When
// it returns, listener and every connection are closed.
//
// It speaks HTTP/1.1 only: net/http's HTTP/2 server hides the Expect header,
// which v1 must refuse.
func Serve(ctx context.Context, listener net.Listener, config Config) error {
	queries, interrupt := context.WithCancelCause(context.WithoutCancel(ctx))
	defer interrupt(nil)
	h := &handler{Config: config, slots: make(chan struct{}, config.MaxQueries)}
	server := &http.Server{
		Handler:        h,
		BaseContext:    func(net.Listener) context.Context { return queries },
		ReadTimeout:    config.RequestTimeout,
		IdleTimeout:    idleTimeout,
		MaxHeaderBytes: maxHeaderBytes,
		ErrorLog:       slog.NewLogLogger(config.Log.Handler(), slog.LevelWarn),
	}
	serving, running := errgroup.WithContext(ctx)
	serving.Go(func() error { return server.Serve(listener) })
	<-running.Done()

	if config.ShutdownGrace > 0 && !drain(server, config.ShutdownGrace) {
		interrupt(Failure(CodeShutdown, "the server is shutting down"))
		drain(server, terminalWait)
	}
	_ = server.Close() // only a listener's Close can fail, and nothing more is accepted either way
	interrupt(nil)
	h.awaitQueries()
	if err := serving.Wait(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// awaitQueries waits for the slots of queries that were told to stop. It gives up
// on one that cannot hear it, such as SQLite inside a single long function call.
func (h *handler) awaitQueries() {
	giveUp := time.After(stopWait)
	for range h.MaxQueries {
		select {
		case h.slots <- struct{}{}:
		case <-giveUp:
			return
		}
	}
}

// drain stops taking requests, and reports whether those in progress ended in time.
func drain(server *http.Server, wait time.Duration) bool {
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	return server.Shutdown(ctx) == nil
}

// withTimeout is context.WithTimeoutCause, for which zero means no time-out.
func withTimeout(ctx context.Context, timeout time.Duration, cause error) (context.Context, context.CancelFunc) {
	if timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, timeout, cause)
}
