package gaq

import "slices"

// Update is one whole epoch of one query.
type Update struct {
	Epoch  int64
	Branch string

	Messages []*Message // in the order to apply them
	First    bool       // of its subscription: nothing that a view held before still counts
}

// epochs puts one subscription's messages together into updates.
type epochs struct {
	measures []string // of the query
	pending  *Message // half an epoch
	started  bool     // a full refresh has been delivered
	missed   []string // the measures of what was passed over before that
	latest   int64    // the epoch of the last update
	stale    bool     // the stream was disturbed since the last update, so leftovers may arrive
}

// add returns the update that m completes, or nil.
func (e *epochs) add(m *Message) (*Update, error) {
	if e.started && !m.FullRefresh && m.Len > 0 && m.epoch < e.latest {
		return nil, violation("want epoch %d or a later one, got %v", e.latest, m)
	}
	other := e.pending
	e.pending = nil
	if other != nil && (!m.half || m.epoch != other.epoch || m.FullRefresh == other.FullRefresh) {
		if !e.stale {
			return nil, violation("want the stream that completes %v, got %v", other, m)
		}
		other = nil
	}
	u := &Update{Epoch: m.epoch, Branch: m.branch, First: !e.started}
	switch {
	case m.half && other == nil:
		e.pending = m
		return nil, nil
	// A full refresh is authoritative, so it goes last whichever arrived first.
	case m.half && m.FullRefresh:
		u.Messages = []*Message{other, m}
	case m.half:
		u.Messages = []*Message{m, other}
	default:
		u.Messages = []*Message{m}
	}
	if !e.started && !e.startsWith(u.Messages) {
		return nil, nil
	}
	e.started, e.stale, e.latest = true, false, m.epoch
	return u, nil
}

// startsWith reports whether an epoch can be the first view. A delta alone cannot,
// as it would pass some cells off as all of them. It is passed over, and then only
// a full refresh of the measures that it changed will do.
func (e *epochs) startsWith(messages []*Message) bool {
	last := messages[len(messages)-1]
	if last.FullRefresh && !slices.ContainsFunc(e.missed, func(measure string) bool { return !last.carries(measure) }) {
		return true
	}
	for _, m := range messages {
		for _, measure := range e.measures {
			if m.Len > 0 && m.carries(measure) && !slices.Contains(e.missed, measure) {
				e.missed = append(e.missed, measure)
			}
		}
	}
	return false
}

// fail drops any half epoch. What the failed epoch changed is lost, so no delta
// counts until there has been a full refresh of every measure.
func (e *epochs) fail() { *e = epochs{measures: e.measures, missed: e.measures, stale: true} }
