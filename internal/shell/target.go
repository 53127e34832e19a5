package shell

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"

	"peekq/internal/catalog"
	"peekq/internal/fault"
	"peekq/internal/session"
	"peekq/internal/shell/complete"
	"peekq/internal/transport"
)

// target is the server that statements go to, and the names that it is known to have.
type target struct {
	*session.Session
	catalog *catalog.Catalog

	names       atomic.Pointer[complete.Index]
	namesDue    bool        // they are to be loaded before the next prompt
	namesMissed atomic.Bool // loading failed, for a reason that may pass
	stopLoading context.CancelFunc
	loading     sync.WaitGroup
}

// connect changes the target. If it fails, the old one stays.
func (sh *shell) connect(ctx context.Context, opts session.Options) error {
	s, err := session.Open(sh.Console, opts)
	if err != nil {
		return err
	}
	// A token command may ask a question, which it could not do from the background.
	if err := sh.released(func() error { _, err := s.Client(ctx); return err }); err != nil {
		s.Close()
		return err
	}
	if sh.target != nil {
		sh.target.close()
	}
	sh.target, sh.opts.Session = &target{Session: s, catalog: catalog.New(s), namesDue: true, stopLoading: func() {}}, opts
	sh.target.names.Store(new(complete.Index))
	return nil
}

// released calls f with the terminal as the shell found it.
func (sh *shell) released(f func() error) error {
	if sh.reader == nil {
		return f()
	}
	return sh.reader.Release(f)
}

func (t *target) close() {
	t.stopLoading()
	t.loading.Wait()
	t.Close()
}

// retryNames follows a statement that worked: the server is back, or the token is new.
func (t *target) retryNames() {
	if t.namesMissed.Swap(false) {
		t.namesDue = true
	}
}

// loadNames reads the catalogue in the background, if that is due. It says nothing of a
// failure: statements may work all the same, and if not they report the cause.
func (t *target) loadNames(ctx context.Context, changed func()) {
	if !t.namesDue {
		return
	}
	t.namesDue = false
	t.stopLoading()
	ctx, t.stopLoading = context.WithCancel(ctx)
	t.loading.Go(func() {
		tables, err := t.catalog.Tables(ctx, "")
		if err == nil {
			t.names.Store(complete.NewIndex(tables, nil)) // the columns take much longer
			changed()
			tables, err = t.catalog.Load(ctx)
		}
		if err == nil {
			functions, _ := t.catalog.Functions(ctx)
			t.names.Store(complete.NewIndex(tables, functions))
			changed()
		}
		refusal, refused := errors.AsType[*transport.StatusError](err)
		t.namesMissed.Store(fault.KindOf(err) == fault.Unavailable || refused && refusal.Status == http.StatusUnauthorized)
	})
}
