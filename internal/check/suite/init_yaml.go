package suite

import (
	"strconv"
	"strings"
	"unicode"
)

// wrap joins the items of a flow mapping, on lines of a readable length.
func wrap(items []string) string {
	const width, indent = 100, "\n                "
	var b strings.Builder
	used := 0
	for i, item := range items {
		if i > 0 && used+len(item) > width {
			b.WriteString("," + indent)
			used = 0
		} else if i > 0 {
			b.WriteString(", ")
		}
		b.WriteString(item)
		used += len(", ") + len(item)
	}
	return b.String()
}

// expandable is scalar for a place where variables are replaced.
func expandable(text string) string { return scalar(strings.ReplaceAll(text, "${", "$${")) }

// scalar writes text as YAML that reads the same inside and outside braces, without quotes if it can.
func scalar(text string) string {
	needsQuotes := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.() ", r)
	}
	switch {
	case !strings.ContainsFunc(text, needsQuotes) && text == strings.TrimSpace(text) && text != "" && !strings.EqualFold(text, "null"):
		return text
	case !strings.ContainsFunc(text, func(r rune) bool { return r == '\'' || !unicode.IsPrint(r) }):
		return "'" + text + "'"
	default:
		return strconv.Quote(text) // Go's escapes are YAML's too
	}
}
