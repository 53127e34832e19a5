package yamlfile

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// The limits of a file once every alias is replaced by what it names. They make
// any walk over a File cheap.
const (
	maxValues        = 1 << 20
	maxExpandedBytes = 16 << 20
	maxDepth         = 64
)

// structure walks a document through its aliases, until a limit is passed.
type structure struct {
	file          *File
	values, bytes int
}

// checkStructure records excess in f, any tag that is not YAML's own, and any key that is repeated or is not text.
func checkStructure(f *File) {
	s := structure{file: f}
	s.walk(f.Document.Content[0], 0)
}

// walk reports whether the limits still hold.
func (s *structure) walk(raw *yaml.Node, depth int) bool {
	n := s.file.node(raw)
	s.values++
	s.bytes += len(n.raw.Value)
	switch {
	case depth > maxDepth:
		n.Fail("values are nested deeper than the limit of %d, or an alias contains itself", maxDepth)
		return false
	case s.values > maxValues:
		n.Fail("aliases expand the file past the limit of %d values", maxValues)
		return false
	case s.bytes > maxExpandedBytes:
		n.Fail("aliases expand the file past the limit of %d bytes", maxExpandedBytes)
		return false
	}
	// The message leaves the tag out, since it may be a secret that starts with "!".
	if n.raw.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(n.raw.Tag, "!!") {
		n.Fail("YAML reads a word that starts with ! as a tag, and drops it").WithHint("quote a value that starts with !")
	}

	if n.IsMapping() {
		s.checkKeys(n.raw.Content)
	}
	for i, child := range n.raw.Content {
		// A name is only ever shown, so it may be written in any way.
		if isName := n.IsMapping() && i%2 == 1 && n.raw.Content[i-1].Value == "name"; child.Kind == yaml.ScalarNode && child.Style == 0 && !isName && len(s.file.doubts) < maxDoubts {
			s.file.node(child).checkEdges()
		}
		if !s.walk(child, depth+1) {
			return false
		}
	}
	return true
}

func (s *structure) checkKeys(pairs []*yaml.Node) {
	lines := make(map[string]int, len(pairs)/2)
	for i := 0; i < len(pairs); i += 2 {
		key := s.file.node(pairs[i])
		if key.raw.Kind != yaml.ScalarNode {
			key.Fail("want text as a key, got %s", key.shape()).WithHint("quote a value that starts with { or [")
		} else if first, repeated := lines[key.raw.Value]; repeated {
			key.Fail("duplicate key %q, first used on line %d", key.raw.Value, first)
		} else {
			lines[key.raw.Value] = key.line
		}
	}
}
