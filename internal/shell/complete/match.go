package complete

import (
	"slices"
	"strings"

	"peekq/internal/shell/editor"
	"peekq/internal/sqltext"
)

// mostItems is more than anyone scrolls through, and bounds the work for a key.
const mostItems = 200

type candidate struct {
	editor.Item
	key   string // what is matched, in lower case
	loose bool   // it may also be found by a part of its key
}

// named returns the candidate for a name from the database.
func named(name, note string) candidate {
	return candidate{editor.Item{Text: sqltext.QuoteNameIfNeeded(name), Note: note}, strings.ToLower(name), true}
}

// word returns a candidate that only its start can find, since there are so many of its kind.
func word(text, note string) candidate {
	return candidate{Item: editor.Item{Text: text, Note: note}, key: strings.ToLower(text)}
}

// pack puts the keys side by side in memory. A search reads them all, and names
// as a large catalogue leaves them would each cost a miss of the processor's cache.
func pack(candidates []candidate) {
	keys := make([]string, len(candidates))
	for i, c := range candidates {
		keys[i] = c.key
	}
	all := strings.Join(keys, "")
	for i, key := range keys {
		candidates[i].key, all = all[:len(key)], all[len(key):]
	}
}

// match returns the candidates that start with typed, and then those that hold it.
// If there are none, it returns those that hold its letters in order: ordl finds order_lines.
func match(typed string, groups [][]candidate) []editor.Item {
	typed = strings.ToLower(typed)
	var items []editor.Item
	add := func(matches func(c *candidate) bool) {
		for _, group := range groups {
			for i := 0; i < len(group) && len(items) < mostItems; i++ {
				c := &group[i]
				if matches(c) && !slices.ContainsFunc(items, func(item editor.Item) bool { return item.Text == c.Text }) {
					items = append(items, c.Item)
				}
			}
		}
	}
	add(func(c *candidate) bool { return c.key == typed })
	add(func(c *candidate) bool { return strings.HasPrefix(c.key, typed) })
	if len(typed) > 2 || items == nil {
		add(func(c *candidate) bool { return c.loose && strings.Contains(c.key, typed) })
	}
	if items == nil {
		add(func(c *candidate) bool { return c.loose && holdsInOrder(c.key, typed) })
	}
	return items
}

func holdsInOrder(key, letters string) bool {
	for i := range len(letters) {
		at := strings.IndexByte(key, letters[i])
		if at < 0 {
			return false
		}
		key = key[at+1:]
	}
	return true
}
