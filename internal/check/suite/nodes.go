package suite

import (
	"strings"

	"peekq/internal/yamlfile"
)

// state reads an expectation, if its node is in the file.
func state[T any](node yamlfile.Node, read func(yamlfile.Node) T) at[T] {
	if !node.Exists() {
		return at[T]{}
	}
	return at[T]{read(node), node.KeyLine()}
}

// each returns a reader of one value or a list of them, which must not be empty.
func each[T any](noun string, read func(yamlfile.Node) T) func(yamlfile.Node) []T {
	return func(node yamlfile.Node) (values []T) {
		for _, item := range oneOrMore(node, noun) {
			values = append(values, read(item))
		}
		return values
	}
}

// forbid records a mistake for each of keys that is present. The reason follows the key's name.
func forbid(fields yamlfile.Fields, reason string, keys ...string) {
	for _, key := range keys {
		if node := fields.Get(key); node.Exists() {
			node.FailKey("%s %s", key, reason)
		}
	}
}

// nonBlank returns a node's text, which must be more than whitespace.
func nonBlank(node yamlfile.Node) string {
	text := node.Text()
	if node.IsScalar() && strings.TrimSpace(text) == "" {
		node.Fail("want text, got an empty string")
		return ""
	}
	return text
}

// items returns a list's items, of which there must be one at least.
func items(node yamlfile.Node, noun string) []yamlfile.Node {
	list := node.List()
	if node.IsList() && len(list) == 0 {
		node.Fail("want at least one %s, got an empty list", noun)
	}
	return list
}

// oneOrMore is items, where a single value counts as a list of one.
func oneOrMore(node yamlfile.Node, noun string) []yamlfile.Node {
	if node.IsList() {
		return items(node, noun)
	}
	return node.OneOrList()
}

func oneOf[T ~string](node yamlfile.Node, valid ...T) T { return T(node.OneOf(texts(valid)...)) }

func texts[T ~string](values []T) []string {
	out := make([]string, len(values))
	for i, value := range values {
		out[i] = string(value)
	}
	return out
}
