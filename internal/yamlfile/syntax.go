package yamlfile

import (
	"regexp"
	"strconv"
	"strings"
)

// syntaxError turns the parser's "yaml: line 3: …" into "name:3: …", or into the cause if that is a common one.
func (f *File) syntaxError(err error) error {
	line, message := 0, strings.TrimPrefix(err.Error(), "yaml: ")
	if rest, ok := strings.CutPrefix(message, "line "); ok {
		rest, message, _ = strings.Cut(rest, ": ")
		line, _ = strconv.Atoi(rest)
	}
	// The parser's line can be a little before or after the cause.
	const reach = 2
	number := 0
	for text := range strings.Lines(string(f.source)) {
		if number++; number < line-reach || number > line+reach {
			continue
		}
		if cause := commonCause(strings.TrimLeft(text, " "), message); cause != "" {
			return f.mistake(number, "invalid YAML: %s", cause)
		}
	}
	return f.mistake(line, "invalid YAML: %s", message).
		WithHint(`look at that line and the ones after it: indent with spaces, and quote text that holds ": ", " #" or brackets`)
}

// commonCause spots a habit from another kind of file in a line, which explains the parser's message.
func commonCause(line, message string) string {
	switch {
	case strings.HasPrefix(line, "```"):
		return "a Markdown code fence; remove it"
	case strings.HasPrefix(line, "\t") && (strings.Contains(message, "tab") || strings.Contains(message, "cannot start any token")):
		return "the line is indented with a tab; use spaces"
	case strings.HasPrefix(line, "//"):
		return "a comment starts with #, not //"
	case strings.Contains(message, "expected ',' or") && regexp.MustCompile(`[\[{,:] *\$\{`).MatchString(line):
		return `inside { } or [ ], a variable needs quotes: "${name}"`
	default:
		return ""
	}
}
