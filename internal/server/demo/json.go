package demo

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"peekq/internal/result"
	"peekq/internal/result/value"
)

// asJSONB makes a group compare as jsonb does; see compareJSON.
func asJSONB(group token) token {
	group.inner, group.typ = append(group.inner, group.text("COLLATE jsonb")), result.JSONB
	return group
}

// byBytes ends that for text made of JSON, since SQLite passes a collation up through every function.
const byBytes = "COLLATE BINARY"

// compareJSON finds documents equal whatever their spaces and the order of their members.
func compareJSON(a, b []byte) int {
	key := func(text []byte) []byte {
		if compact, err := jsontext.AppendFormat(nil, text, jsontext.AllowDuplicateNames(true)); err == nil {
			return value.AppendKey(nil, compact, result.JSONB)
		}
		return text
	}
	return bytes.Compare(key(a), key(b))
}

// jsonOperators types -> and ->>. SQLite's own ->> would give a number as a number, and true as 1.
func jsonOperators(level tokens) tokens {
	return level.replaceOperators(func(left tokens, sign token, right tokens) tokens {
		member := asJSONB(sign.group(sign.group(slices.Concat(left, tokens{sign.text("->")}, right)...)))
		if sign.Is("->>") {
			member = sign.group(sign.call("CAST", sign.call("json_scalar_text", member), sign.text("AS TEXT")), sign.text(byBytes))
			member.typ = result.Text
		}
		return tokens{member}
	}, "->", "->>")
}

// emptyAggregates makes json_agg of no rows NULL.
func emptyAggregates(level tokens) (out tokens) {
	for i := 0; i < len(level); i++ {
		t := level[i]
		if t.made && t.Is("json_group_array") {
			call := level[i:].firstChain()
			t, i = asJSONB(t.call("json", t.call("nullif", append(call, t.text(", '[]'"))...))), i+len(call)-1
		}
		out = append(out, t)
	}
	return out
}

func jsonScalarText(c call) {
	switch cell := result.Cell(c.args[0].Text()); {
	case string(cell) == "null":
	case bytes.HasPrefix(cell, []byte(`"`)) && jsontext.Value(cell).IsValid():
		c.ResultText(cell.String())
	default:
		c.ResultText(jsonbText(jsontext.Value(cell)))
	}
}

// jsonbText spells a document as PostgreSQL does: with spaces, with shorter names first, and without exponents.
func jsonbText(document jsontext.Value) string {
	var elements []jsontext.Value
	var members map[string]jsontext.Value
	var parts []string
	switch repeats := jsontext.AllowDuplicateNames(true); {
	case document.Kind() == '[' && json.Unmarshal(document, &elements, repeats) == nil:
		for _, element := range elements {
			parts = append(parts, jsonbText(element))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case document.Kind() == '{' && json.Unmarshal(document, &members, repeats) == nil:
		for _, name := range slices.SortedFunc(maps.Keys(members), func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }) {
			parts = append(parts, string(result.AppendString(nil, name))+": "+jsonbText(members[name]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case document.Kind() == '0' && bytes.ContainsAny(document, "eE") && fitsFloat(string(document)):
		number, _ := strconv.ParseFloat(string(document), 64)
		return strconv.FormatFloat(number, 'f', -1, 64)
	default:
		return string(document)
	}
}
