package report

import (
	"fmt"
	"strings"

	"peekq/internal/output/format"
)

// How much of a text or a list a Mismatch shows.
const (
	shownRunes = 120
	shownItems = 40
)

// Brief cuts text that is too long for a line of a report. Redact it first, or half a secret could remain.
func Brief(text string) string {
	if short := fmt.Sprintf("%.*s", shownRunes, text); len(short) < len(text) {
		return short + "…"
	}
	return text
}

// Name is Brief for a column's name, in which it also shows a space that is not an ordinary one.
func Name(name string) string { return Brief(format.ShowName(name).String()) }

// List words the first items of a list.
func List[T any](items []T, describe func(T) string) string {
	var parts []string
	for _, item := range items[:min(len(items), shownItems)] {
		parts = append(parts, Brief(describe(item)))
	}
	if len(items) > shownItems {
		parts = append(parts, fmt.Sprintf("and %d more", len(items)-shownItems))
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// Lines returns texts as samples without row numbers.
func Lines(texts []string) (samples []Sample) {
	for _, text := range texts {
		samples = append(samples, Sample{Text: text})
	}
	return samples
}
