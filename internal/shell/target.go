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

// target is where statements go, and the names that it is known to have.
type target struct {
	*session.Session
	catalog *catalog.Catalog

	names       atomic.Pointer[complete.Index]
	namesDue    bool        // they are to be loaded before the next prompt
	namesMissed atomic.Bool // loading failed, for a reason that may pass
	cancelLoad  context.CancelFunc
	loading     sync.WaitGroup
}

// aim makes s the target. If it fails, the old one stays.
func (sh *shell) aim(ctx context.Context, s *session.Session) error {
	// A token command may ask a question, which it could not do from the background.
	if err := sh.released(func() error { _, err := s.Client(ctx); return err }); err != nil {
		return err
	}
	sh.target.stopLoading()
	sh.target = &target{Session: s, catalog: catalog.New(s), namesDue: true}
	sh.target.names.Store(new(complete.Index))
	return nil
}

// connect opens a profile beside the first session, so that the credential of that one goes to no other server.
func (sh *shell) connect(ctx context.Context, name string) error {
	if name == "" {
		sh.target.namesDue = true
		sh.confirm(true, "the target is %s", sh.target.Target())
		return nil
	}
	opts := session.Options{Protocol: sh.opts.Session.Protocol, Verbose: sh.opts.Session.Verbose}
	s, err := session.OpenOther(sh.Console, unquote(name), sh.first, opts)
	if err != nil {
		return err
	}
	if err := sh.aim(ctx, s); err != nil {
		s.Close()
		return err
	}
	sh.closeOther()
	sh.other = s
	return nil
}

func (sh *shell) closeOther() {
	if sh.other != nil {
		sh.other.Close()
	}
}

func (sh *shell) setTenant(ctx context.Context, name string) error {
	s, err := sh.target.WithTenant(unquote(name))
	if err != nil {
		return err
	}
	return sh.aim(ctx, s)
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
	t.stopLoading()
	t.namesDue = false
	ctx, t.cancelLoad = context.WithCancel(ctx)
	t.loading.Go(func() {
		err := t.readNames(ctx, func(names *complete.Index) {
			t.names.Store(names)
			changed()
		})
		refusal, refused := errors.AsType[*transport.StatusError](err)
		t.namesMissed.Store(fault.KindOf(err) == fault.Unavailable || refused && refusal.Status == http.StatusUnauthorized)
	})
}

// readNames gives the tables to use as soon as it has them, since their columns take much longer.
func (t *target) readNames(ctx context.Context, use func(*complete.Index)) error {
	tables, err := t.catalog.Tables(ctx, "")
	if err != nil {
		return err
	}
	use(complete.NewIndex(tables))
	if tables, err = t.catalog.Load(ctx); err != nil {
		return err
	}
	index := complete.NewIndex(tables)
	use(index)
	// A service may deny any of these and still list its tables.
	types, typesErr := t.catalog.Types(ctx)
	index = index.WithTypes(types)
	use(index)
	functions, functionsErr := t.catalog.Functions(ctx)
	system, systemErr := t.catalog.LoadSystem(ctx)
	use(index.With(functions, system))
	return errors.Join(typesErr, functionsErr, systemErr)
}

func (t *target) stopLoading() {
	if t.cancelLoad != nil {
		t.cancelLoad()
		t.loading.Wait()
	}
}
