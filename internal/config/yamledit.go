package config

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

func scalar(tag, value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Value: value}
}

// keyIndex returns where key stands in a mapping's Content, or -1. Its value follows it.
func keyIndex(mapping *yaml.Node, key string) int {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

// setKey keeps the comments around a value that it replaces.
func setKey(mapping *yaml.Node, key string, value *yaml.Node) {
	i := keyIndex(mapping, key)
	if i < 0 {
		if len(mapping.Content) == 0 {
			mapping.Style = 0 // {} grows into a block
		}
		mapping.Content = append(mapping.Content, scalar("!!str", key), value)
		return
	}
	name, old := mapping.Content[i], mapping.Content[i+1]
	if value.Kind == yaml.MappingNode {
		name.LineComment = joinComments(name.LineComment, old.LineComment)
	} else {
		value.LineComment = old.LineComment
	}
	value.HeadComment, value.FootComment = old.HeadComment, old.FootComment
	mapping.Content[i+1] = value
}

// mappingAt returns the mapping under key, ready to be changed, and makes it if need be.
func mappingAt(parent *yaml.Node, key string) *yaml.Node {
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	if i := keyIndex(parent, key); i >= 0 {
		switch old := parent.Content[i+1]; old.Kind {
		case yaml.MappingNode:
			return old
		case yaml.AliasNode: // becomes a merge, so that the change stays here
			mapping.Content = []*yaml.Node{scalar("", "<<"), {Kind: yaml.AliasNode, Value: old.Value, Alias: old.Alias}}
		}
	}
	setKey(parent, key, mapping)
	return mapping
}

// removeKey hands the comments above and below the entry to a neighbour.
func removeKey(mapping *yaml.Node, key string) {
	i := keyIndex(mapping, key)
	if i < 0 {
		return
	}
	comments := joinComments(mapping.Content[i].HeadComment, mapping.Content[i].FootComment)
	mapping.Content = slices.Delete(mapping.Content, i, i+2)
	switch {
	case i < len(mapping.Content):
		mapping.Content[i].HeadComment = joinComments(comments, mapping.Content[i].HeadComment)
	case i > 0:
		mapping.Content[i-2].FootComment = joinComments(mapping.Content[i-2].FootComment, comments)
	default:
		mapping.Style = yaml.FlowStyle
		mapping.FootComment = joinComments(comments, mapping.FootComment)
	}
}

func joinComments(first, second string) string { return strings.TrimSpace(first + "\n" + second) }

// untagMerges stops the encoder from writing each << as !!merge <<.
func untagMerges(node *yaml.Node) {
	if node.Tag == "!!merge" {
		node.Tag = ""
	}
	for _, child := range node.Content {
		untagMerges(child)
	}
}
