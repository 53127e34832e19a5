package editor

import (
	"slices"
	"strings"
)

// recall is the walk through earlier texts.
type recall struct {
	entries []string
	point   int            // where the cursor goes in the newest entry, if pointed is set
	pointed bool           // the newest entry failed at a known place
	index   int            // of the entry being edited; len(entries) for the new text
	drafts  map[int]buffer // what was left at each index, so that walking on loses no edit
}

func (r *recall) reset() { r.index, r.drafts = len(r.entries), map[int]buffer{} }

func (r *recall) step(b *buffer, by int) {
	if to := r.index + by; 0 <= to && to <= len(r.entries) {
		r.drafts[r.index], r.index = *b, to
		*b = r.load(to)
	}
}

func (r *recall) load(index int) buffer {
	b, drafted := r.drafts[index]
	if !drafted && index < len(r.entries) {
		b = buffer{text: r.entries[index], cursor: len(r.entries[index])}
		if r.pointed && index == len(r.entries)-1 {
			b.moveTo(r.point)
		}
	}
	return b
}

// Remember makes text the newest entry of the history, and reports false if it already was. Reset follows it.
func (e *Editor) Remember(text string) bool {
	r := &e.recall
	if r.pointed = false; len(r.entries) > 0 && r.entries[len(r.entries)-1] == text {
		return false
	}
	r.entries = append(r.entries, text)
	return true
}

// PointAt has the newest entry come back with the cursor at a byte offset.
func (e *Editor) PointAt(offset int) { e.recall.point, e.recall.pointed = offset, true }

// suggestion returns the rest of the newest entry that starts with the text. It
// shows in grey after the cursor, so there is none without colour.
func (e *Editor) suggestion() string {
	if !e.Color || e.search != nil || e.cursor < len(e.text) || strings.TrimSpace(e.text) == "" || e.recall.index < len(e.recall.entries) {
		return ""
	}
	for _, entry := range slices.Backward(e.recall.entries) {
		if rest, found := strings.CutPrefix(entry, e.text); found {
			return rest
		}
	}
	return ""
}

// search is the state of Ctrl-R.
type search struct {
	query    string
	original buffer
	index    int // of the entry that is shown; len(entries) before the first match
	match    Span
	failed   bool
}

// pressInSearch reports whether key was the search's. Any other key ends it on the entry that was found.
func (e *Editor) pressInSearch(key Key) bool {
	s := e.search
	switch {
	case key.Text != "":
		e.searchFor(s.query + key.Text)
	case key.Name == "backspace" || key.Name == "ctrl+h":
		query := buffer{text: s.query}
		s.index = len(e.recall.entries)
		e.searchFor(s.query[:query.before(len(s.query))])
	case key.Name == "ctrl+r":
		e.searchFrom(s.index-1, -1, e.text)
	case key.Name == "ctrl+s":
		e.searchFrom(s.index+1, +1, e.text)
	case key.Name == "ctrl+g" || key.Name == "ctrl+c":
		e.buffer, e.search = s.original, nil
	default:
		if e.search = nil; s.index < len(e.recall.entries) {
			e.recall.drafts[e.recall.index], e.recall.index = s.original, s.index
		}
		return slices.Contains([]string{"enter", "ctrl+j", "tab"}, key.Name)
	}
	return true
}

func (e *Editor) searchFor(query string) {
	e.search.query = query
	e.searchFrom(min(e.search.index, len(e.recall.entries)-1), -1, "")
}

// searchFrom shows the nearest entry, other than skip, that holds the query in any case.
func (e *Editor) searchFrom(index, step int, skip string) {
	s, query := e.search, strings.ToLower(e.search.query)
	for ; 0 <= index && index < len(e.recall.entries); index += step {
		entry := e.recall.entries[index]
		if at := strings.Index(strings.ToLower(entry), query); at >= 0 && entry != skip {
			e.buffer = buffer{text: entry}
			e.moveTo(at)
			s.index, s.match, s.failed = index, Span{at, at + len(query), Selected}, false
			return
		}
	}
	s.failed = true
}
