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

// misspelling matches a variable as other tools write one: {{name}}, or a text that is only $name.
var misspelling = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{\{ *` + variableName + ` *\}\}|^\$` + variableName + `$`)
})

// nameIn returns the name in a match of reference, if it has one.
func nameIn(match string) (string, bool) { return strings.CutSuffix(match[len("${"):], "}") }

// variables are the values in force in one file.
type variables struct {
	values    map[string]string
	required  map[string]bool // declared without a default
	empty     map[string]bool // given as empty, and without a default
	mentioned map[string]bool
	inserted  int
}

// newVariables adds the name of each variable that is declared or used to mentioned.
func newVariables(defaults yamlfile.Node, overrides map[string]string, mentioned map[string]bool) *variables {
	v := &variables{values: map[string]string{}, required: map[string]bool{}, empty: map[string]bool{}, mentioned: mentioned}
	var entries []yamlfile.Entry
	if !defaults.IsNull() { // as it is when every default is commented out
		entries = defaults.Entries()
	}
	for _, entry := range entries {
		mentioned[entry.Name] = true
		if v.required[entry.Name] = entry.Value.IsNull(); !v.required[entry.Name] {
			v.values[entry.Name] = entry.Value.Text()
		}
	}
	for name, value := range overrides {
		// An empty value is what an unset variable of a shell or a CI job gives. Only a default shows that one is optional.
		if _, hasDefault := v.values[name]; value == "" && !hasDefault {
			v.empty[name] = true
		}
		v.values[name] = value
	}
	return v
}

// firstIn returns a variable that text refers to, in any spelling. The name is empty if there is none.
func (v *variables) firstIn(text string) (spelled, name string) {
	if strings.Contains(text, "${") {
		for _, match := range reference().FindAllString(text, -1) {
			if name, ok := nameIn(match); ok {
				return match, name
			}
		}
	}
	return v.firstMisspelled(text)
}

// firstMisspelled finds what would be sent as it stands, and so select no rows, where a variable's value was meant.
func (v *variables) firstMisspelled(text string) (spelled, name string) {
	if strings.HasPrefix(text, "$") || strings.Contains(text, "{{") {
		for _, match := range misspelling().FindAllString(text, -1) {
			name := strings.Trim(match, "${ }")
			if _, defined := v.values[name]; defined || v.required[name] {
				return match, name
			}
		}
	}
	return "", ""
}

// in returns node with the variables filled in wherever its text is read.
func (v *variables) in(node yamlfile.Node) yamlfile.Node { return node.Expanding(v.expand) }

// expand returns a node's text with its variables filled in.
func (v *variables) expand(node yamlfile.Node) string {
	return v.expandWith(node, func(value string) string { return value })
}

// expandWith passes each value through quote. A value is never expanded in turn.
func (v *variables) expandWith(node yamlfile.Node, quote func(string) string) string {
	text := node.Text()
	if spelled, name := v.firstMisspelled(text); name != "" {
		node.Fail("%s would not be replaced by the variable's value", spelled).WithHint("write ${%s}", name)
	}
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
		case v.empty[name]:
			node.Fail("the variable %q is required, and --var gives it as empty", name).
				WithHint(`pass a value; if it may be empty, declare it as vars: {%s: ""}`, name)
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
		return "0"
	})
}
