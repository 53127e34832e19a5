package yamlfile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"peekq/internal/fault"
	"peekq/internal/human"
)

// Node is a value in a File, with aliases followed. A Node for a key that is
// absent gives zero values and records nothing.
type Node struct {
	file    *File
	raw     *yaml.Node // nil if absent
	line    int
	key     string // the key that it is the value of, for messages
	keyLine int
	expand  func(Node) string // see Expanding
}

// Expanding returns n such that each scalar in it, at any depth, is read as the
// text that expand gives for it. Keys stay as they are, and nil turns that off.
func (n Node) Expanding(expand func(Node) string) Node {
	n.expand = expand
	return n
}

func (f *File) node(raw *yaml.Node) Node {
	n := Node{file: f, raw: raw, line: raw.Line}
	if raw.Kind == yaml.AliasNode {
		n.raw = raw.Alias
	}
	return n
}

// Line returns the line on which n starts; for an absent Node, that of its mapping.
func (n Node) Line() int { return n.line }

// KeyLine returns the line of the key that n is the value of, and otherwise its Line.
func (n Node) KeyLine() int { return cmp.Or(n.keyLine, n.line) }

// Exists reports whether n is in the file, if only as null.
func (n Node) Exists() bool { return n.raw != nil }

// IsNull reports whether n is written as null, ~ or nothing at all.
func (n Node) IsNull() bool { return n.is(yaml.ScalarNode) && n.raw.ShortTag() == "!!null" }

// IsScalar reports whether n is a single value other than null.
func (n Node) IsScalar() bool { return n.is(yaml.ScalarNode) && !n.IsNull() }

// IsList reports whether n is a sequence.
func (n Node) IsList() bool { return n.is(yaml.SequenceNode) }

// IsMapping reports whether n is a mapping.
func (n Node) IsMapping() bool { return n.is(yaml.MappingNode) }

func (n Node) is(kind yaml.Kind) bool { return n.Exists() && n.raw.Kind == kind }

// Fail records a problem at n's line and returns it, so that a hint can be added.
// Only the first problem of a scalar is kept, since later ones follow from it.
func (n Node) Fail(format string, args ...any) Problem {
	problem := n.file.mistake(n.line, format, args...)
	if n.IsScalar() {
		if n.file.faulted[n.raw] || len(n.file.problems) >= maxProblems {
			return Problem{problem}
		}
		n.file.faulted[n.raw] = true
		if i := strings.IndexFunc(n.raw.Value, isOdd); i >= 0 {
			name, _ := oddAt(n.raw.Value, i)
			problem = problem.WithHint("the text holds %s", name)
		}
	}
	n.file.record(problem)
	return Problem{problem}
}

// FailKey is Fail at the line of the key that n is the value of.
func (n Node) FailKey(format string, args ...any) Problem {
	n.line = n.KeyLine()
	return n.Fail(format, args...)
}

// Problem is a mistake that is already on record in its File.
type Problem struct{ err *fault.Error }

// WithHint adds a line that says what to do next, and returns p.
func (p Problem) WithHint(format string, args ...any) Problem {
	return Problem{p.err.WithHint(format, args...)}
}

// FailUnknown records that name is none of the valid ones, and suggests the
// one that is near. The argument what is the kind of name, such as "key".
func (n Node) FailUnknown(what, name string, valid []string) Problem {
	const mostListed = 16
	problem := n.Fail("unknown %s %q", what, name)
	if len(valid) == 0 || len(n.file.problems) >= maxProblems {
		return problem
	}
	hint := human.Suggest(name, valid)
	if len(valid) <= mostListed && (len(valid) > 1 || hint == "") {
		hint += " valid here: " + strings.Join(valid, ", ")
	}
	return problem.WithHint("%s", strings.TrimSpace(hint))
}

// Want records that n is not what was wanted, such as "a list".
func (n Node) Want(what string) Problem { return n.mismatch(what, n.shape()) }

func (n Node) mismatch(want, got string) Problem {
	if n.key == "" {
		return n.Fail("want %s, got %s", want, got)
	}
	return n.Fail("%s: want %s, got %s", n.key, want, got)
}

// shape describes n without quoting it, since a misplaced value may be a secret.
func (n Node) shape() string {
	switch {
	case n.IsMapping():
		return "a mapping"
	case n.IsList():
		return "a list"
	case n.IsNull() || !n.Exists():
		return "nothing"
	default:
		return "a single value"
	}
}

// scalar returns n's spelling, or records that it is not a scalar.
func (n Node) scalar(want string) (string, bool) {
	switch {
	case n.IsScalar() && n.expand != nil:
		return n.expand(n.Expanding(nil)), true
	case n.IsScalar():
		return n.raw.Value, true
	case n.Exists():
		n.Want(want)
	}
	return "", false
}

// Text returns any scalar but null as it is spelled, so that 007, 1.10 and
// 2031-03-08 mean the same with and without quotes.
func (n Node) Text() string {
	text, _ := n.scalar("text")
	return text
}

// OneOf returns n's Text, which must be among valid.
func (n Node) OneOf(valid ...string) string {
	text, ok := n.scalar("one of " + strings.Join(valid, ", "))
	if ok && !slices.Contains(valid, text) {
		n.FailUnknown(n.key, text, valid)
		return ""
	}
	return text
}

// Int returns a whole number, written in decimal, that is no less than least.
func (n Node) Int(least int64) int64 {
	return parse(n, fmt.Sprintf("a whole number from %d up", least), func(text string) (int64, bool) {
		value, err := strconv.ParseInt(strings.ReplaceAll(strings.TrimSuffix(text, ".0"), "_", ""), 10, 64) // programs write 9 as 9.0
		return value, err == nil && value >= least
	})
}

// Bool returns true or false, which may be spelled as in YAML 1.1 too.
func (n Node) Bool() bool {
	return parse(n, "true or false", func(text string) (value, ok bool) {
		err := (&yaml.Node{Kind: yaml.ScalarNode, Value: text}).Decode(&value)
		return value, err == nil
	})
}

// Duration returns a positive duration; see human.ParseDuration.
func (n Node) Duration() time.Duration {
	return parse(n, human.DurationForms, func(text string) (time.Duration, bool) {
		value, ok := human.ParseDuration(text)
		return value, ok && value > 0
	})
}

func parse[T any](n Node, want string, convert func(string) (T, bool)) (zero T) {
	text, ok := n.scalar(want)
	if !ok {
		return zero
	}
	value, ok := convert(text)
	if !ok {
		n.mismatch(want, strconv.Quote(text))
		return zero
	}
	return value
}

// List returns the items of a sequence.
func (n Node) List() []Node {
	if !n.IsList() {
		if n.Exists() {
			n.Want("a list")
		}
		return nil
	}
	items := make([]Node, len(n.raw.Content))
	for i, raw := range n.raw.Content {
		items[i] = n.file.node(raw)
		items[i].key, items[i].expand = n.key, n.expand
	}
	return items
}

// OneOrList is List, except that anything else counts as a list of one.
func (n Node) OneOrList() []Node {
	if n.Exists() && !n.IsList() {
		return []Node{n}
	}
	return n.List()
}

// Texts returns the Text of each item of OneOrList.
func (n Node) Texts() []string {
	var texts []string
	for _, item := range n.OneOrList() {
		texts = append(texts, item.Text())
	}
	return texts
}
