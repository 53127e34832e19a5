package pgtest

import (
	"sync"
	"testing"
)

// Shared is one cluster for all the tests of a package that do it no harm. It
// starts when the first of them asks for it, and the package's TestMain closes it.
type Shared struct {
	Fixtures string // run once, as the superuser

	once    sync.Once
	cluster *Cluster
	err     error
}

// Get returns the cluster. See Require for what happens without PostgreSQL.
func (s *Shared) Get(tb testing.TB) *Cluster {
	tb.Helper()
	s.once.Do(func() {
		if s.cluster, s.err = Start(); s.err == nil && s.Fixtures != "" {
			s.err = s.cluster.Exec(s.Fixtures)
		}
	})
	Require(tb, s.err)
	return s.cluster
}

// Close ends the cluster, if it was started.
func (s *Shared) Close() error {
	if s.cluster == nil {
		return nil
	}
	return s.cluster.Close()
}
