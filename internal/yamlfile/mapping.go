package yamlfile

import (
	"slices"
	"strings"
)

// Entry is a key of a mapping with its value.
type Entry struct {
	Name       string
	Key, Value Node
}

// Entries returns a mapping's entries in the file's order. Those that a merge
// key (<<) brings stand in its place, unless the mapping has them itself.
func (n Node) Entries() []Entry {
	if !n.IsMapping() {
		if n.Exists() {
			n.Want("a mapping")
		}
		return nil
	}
	pairs := n.raw.Content
	taken := make(map[string]bool, len(pairs)/2)
	for i := 0; i < len(pairs); i += 2 {
		taken[n.file.node(pairs[i]).raw.Value] = true
	}
	var entries []Entry
	for i := 0; i < len(pairs); i += 2 {
		key, value := n.file.node(pairs[i]), n.file.node(pairs[i+1])
		value.key, value.keyLine = key.raw.Value, key.line
		value.expand = n.expand
		if key.raw.ShortTag() != "!!merge" {
			entries = append(entries, Entry{Name: key.raw.Value, Key: key, Value: value})
			continue
		}
		for _, source := range value.OneOrList() {
			for _, entry := range source.Entries() {
				if !taken[entry.Name] {
					taken[entry.Name] = true
					entries = append(entries, entry)
				}
			}
		}
	}
	return entries
}

// Fields is a mapping whose keys are fixed.
type Fields struct {
	mapping Node
	entries []Entry
	faulty  bool // a problem is already recorded, and probably explains any missing key
}

// Fields returns n as a mapping, and records each key that is not among known.
func (n Node) Fields(known ...string) Fields {
	fields := Fields{mapping: n, entries: n.Entries(), faulty: n.Exists() && !n.IsMapping()}
	sorted := slices.Sorted(slices.Values(known))
	for _, entry := range fields.entries {
		if _, found := slices.BinarySearch(sorted, entry.Name); !found {
			entry.Key.FailUnknown("key", entry.Name, known)
			fields.faulty = true
		}
	}
	return fields
}

// Get returns the value of key, which may be absent.
func (f Fields) Get(key string) Node {
	for _, entry := range f.entries {
		if entry.Name == key {
			return entry.Value
		}
	}
	return Node{file: f.mapping.file, line: f.mapping.line, key: key}
}

// Require is Get, and records a problem if key is absent.
// The message names any others that would do in its place.
func (f Fields) Require(key string, others ...string) Node {
	value := f.Get(key)
	if !value.Exists() && !f.faulty {
		if problem := value.Fail("missing key %q", key); others != nil {
			problem.WithHint("or give one of: %s", strings.Join(others, ", "))
		}
	}
	return value
}
