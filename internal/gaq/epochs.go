package gaq

// Update is one whole epoch of one query.
type Update struct {
	Epoch  int64
	Branch string

	messages []*message // in the order to apply them
	first    bool       // of its subscription: nothing that a view held before still counts
}

// epochs puts one subscription's messages together into updates.
type epochs struct {
	pending *message // half an epoch
	started bool     // a full refresh has been delivered
	stale   bool     // the stream was disturbed since the last update, so leftovers may arrive
}

// add returns the update that m completes, or nil.
func (e *epochs) add(m *message) (*Update, error) {
	other := e.pending
	e.pending = nil
	if other != nil && (!m.half || m.epoch != other.epoch || m.fullRefresh == other.fullRefresh) {
		if !e.stale {
			return nil, violation("want the stream that completes %v, got %v", other, m)
		}
		other = nil
	}
	u := &Update{Epoch: m.epoch, Branch: m.branch, first: !e.started}
	switch {
	case m.half && other == nil:
		e.pending = m
		return nil, nil
	// A full refresh is authoritative, so it goes last whichever arrived first.
	case m.half && m.fullRefresh:
		u.messages = []*message{other, m}
	case m.half:
		u.messages = []*message{m, other}
	case m.fullRefresh || e.started:
		u.messages = []*message{m}
	case e.stale:
		return nil, nil
	default:
		return nil, violation("want a full refresh first, got %v", m)
	}
	e.started, e.stale = true, false
	return u, nil
}

// fail drops any half epoch.
func (e *epochs) fail() { e.pending, e.stale = nil, true }
