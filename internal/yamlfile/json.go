package yamlfile

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"peekq/internal/result"
)

// JSON returns n as compact JSON, or nil if n is absent. A number keeps its
// digits. What only YAML reads as a number or a date (007, 0x1F, 2031-03-08) is a string.
func (n Node) JSON() jsontext.Value {
	if !n.Exists() {
		return nil
	}
	return n.appendJSON(nil)
}

func (n Node) appendJSON(dst []byte) []byte {
	switch {
	case n.IsList():
		dst = append(dst, '[')
		for i, item := range n.List() {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = item.appendJSON(dst)
		}
		return append(dst, ']')
	case n.IsMapping():
		dst = append(dst, '{')
		for i, entry := range n.Entries() {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = append(result.AppendString(dst, entry.Name), ':')
			dst = entry.Value.appendJSON(dst)
		}
		return append(dst, '}')
	case n.IsNull():
		return append(dst, "null"...)
	case n.raw.Style == 0 && n.raw.ShortTag() == "!!bool":
		return append(dst, strings.ToLower(n.raw.Value)...)
	case n.raw.Style == 0 && isJSONNumber(n.raw.Value):
		return append(dst, n.raw.Value...)
	default:
		return result.AppendString(dst, n.Text())
	}
}

func isJSONNumber(text string) bool {
	value := jsontext.Value(text)
	return value.Kind() == '0' && value.IsValid()
}
