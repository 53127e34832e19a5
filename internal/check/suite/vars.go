package suite

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"peekq/internal/yamlfile"
)

// maxInsertedBytes limits the text that variables add to one file.
const maxInsertedBytes = 16 << 20

const variableName = `[\pL_][\pL\pN_.-]*`

// reference matches the escape $${, a ${name}, or any other ${, which is a mistake.
var reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\$\{|\$\{(?:` + variableName + `\})?`) })

// nameIn returns the name in a match of reference, if it has one.
func nameIn(match string) (string, bool) { return strings.CutSuffix(match[len("${"):], "}") }

// firstVariable returns the name of the first variable that text refers to.
func firstVariable(text string) (string, bool) {
	if !strings.Contains(text, "${") {
		return "", false
	}
	for _, match := range reference().FindAllString(text, -1) {
		if name, ok := nameIn(match); ok {
			return name, true
		}
	}
	return "", false
}

// variables are the values in force in one file.
type variables struct {
	values    map[string]string
	required  map[string]bool // declared without a default
	mentioned map[string]bool
	inserted  int
}

// newVariables adds the name of each variable that is declared or used to mentioned.
func newVariables(defaults yamlfile.Node, overrides map[string]string, mentioned map[string]bool) *variables {
	v := &variables{values: map[string]string{}, required: map[string]bool{}, mentioned: mentioned}
	for _, entry := range defaults.Entries() {
		mentioned[entry.Name] = true
		if v.required[entry.Name] = entry.Value.IsNull(); !v.required[entry.Name] {
			v.values[entry.Name] = entry.Value.Text()
		}
	}
	maps.Copy(v.values, overrides)
	return v
}

// expand returns a node's text with its variables filled in.
func (v *variables) expand(node yamlfile.Node) string {
	return v.expandWith(node, func(value string) string { return value })
}

// expandWith passes each value through quote. A value is never expanded in turn.
func (v *variables) expandWith(node yamlfile.Node, quote func(string) string) string {
	text := node.Text()
	if !strings.Contains(text, "${") {
		return text
	}
	return reference().ReplaceAllStringFunc(text, func(match string) string {
		if match == "$${" {
			return "${"
		}
		name, wellFormed := nameIn(match)
		value, defined := v.values[name]
		v.inserted += len(value)
		switch {
		case !wellFormed:
			node.Fail("want a variable's name and } after ${").WithHint("for the two characters themselves, write $${")
		case !defined && v.required[name]:
			node.Fail("the variable %q has no value", name).WithHint("pass --var %s=VALUE", name)
		case !defined:
			node.FailUnknown("variable", name, slices.Sorted(maps.Keys(v.values))).
				WithHint("declare it under vars, or pass --var %s=VALUE", name)
		case v.inserted > maxInsertedBytes:
			node.Fail("variables expand the file past the limit of %d bytes", maxInsertedBytes)
		default:
			v.mentioned[name] = true
			return quote(value)
		}
		return "0" // suits every place, so that one mistake makes one message
	})
}
