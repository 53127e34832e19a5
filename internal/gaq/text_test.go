package gaq

import (
	"strings"
	"testing"
)

// FuzzText covers the small parsers of text: failure events and conditions.
func FuzzText(f *testing.F) {
	f.Add("FailureEvent[streamId=p, queryId=q, id=1, type=T, message=a, b], cause=FailureEvent[type=U, message=c, cause=null]]")
	f.Add("Region@Geo!=A=B")
	f.Fuzz(func(t *testing.T, text string) {
		for failure := parseFailure(text); failure != nil && text != ""; failure = failure.Cause {
			if !strings.Contains(text, failure.Message) || !strings.Contains(text, failure.Type) {
				t.Errorf("%+v is not from %q", failure, text)
			}
		}
		if condition, err := ParseCondition(text); err == nil && (condition.Level == "" || !strings.HasSuffix(text, "="+condition.Member)) {
			t.Errorf("%+v is not from %q", condition, text)
		}
	})
}

func TestFailureTexts(t *testing.T) {
	const head = "FailureEvent[streamId=p, queryId=q, id=1, type=T, message="
	for text, want := range map[string]string{
		head + "a, b=[c], cause=null]":                   "T: a, b=[c]",
		head + "x, cause=y, cause=null]":                 "T: x, cause=y",
		head + "a, cause=" + head + "b\nc, cause=null]]": "T: a; caused by T: b\nc",
		head + "cut": head + "cut",
		"":           "the server gave no reason",
	} {
		if got := parseFailure(text).Error(); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
