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
