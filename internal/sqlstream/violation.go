package sqlstream

import (
	"fmt"
	"strings"
)

// Rule names one rule of the response.
type Rule string

// The rules that a Reader enforces.
const (
	RuleIncomplete    Rule = "incomplete"     // the body holds whole frames, and ends after a terminal
	RuleFrameLength   Rule = "frame-length"   // a length is positive and within its ceiling
	RuleByteLimit     Rule = "byte-limit"     // the body stays within byteLimit
	RuleJSON          Rule = "json"           // a payload is exactly one UTF-8 JSON object
	RuleMembers       Rule = "members"        // each member is present once, and of its type
	RuleUnknownMember Rule = "unknown-member" // no other member is present
	RuleVersion       Rule = "version"        // v is 1
	RuleOrder         Rule = "order"          // hello, schema, rows, terminal
	RuleRequestID     Rule = "request-id"     // hello and terminal carry the request's id
	RuleLimits        Rule = "limits"         // hello's limits match the request and the ceilings
	RuleColumnNames   Rule = "column-names"   // non-empty, unique, not __proto__
	RuleSequence      Rule = "sequence"       // seq counts from zero without gaps
	RuleWidth         Rule = "width"          // a row is as wide as the schema
	RuleRowLimit      Rule = "row-limit"      // no more rows than the request's limit
	RuleServedBy      Rule = "served-by"      // the terminal's equals hello's
	RuleCounts        Rule = "counts"         // counts agree with the rows delivered
	RuleOutcome       Rule = "outcome"        // each outcome's null invariants
	RuleTrailing      Rule = "trailing"       // nothing follows the terminal
	RuleCapacity      Rule = "capacity"       // the reader's own bounds on columns and members
)

// ProtocolError reports the first rule that a stream breaks.
type ProtocolError struct {
	Rule   Rule
	Record int   // counted from 1
	Offset int64 // of that record's length prefix in the body
	Detail string
}

func (e *ProtocolError) Error() string {
	what := fmt.Sprintf("protocol violation (rule %s)", e.Rule)
	if e.Rule == RuleIncomplete {
		what = "incomplete stream"
	}
	return fmt.Sprintf("%s: record %d at byte offset %d: %s", what, e.Record, e.Offset, e.Detail)
}

// violation leaves the position for the Reader to fill in.
func violation(rule Rule, format string, args ...any) *ProtocolError {
	return &ProtocolError{Rule: rule, Detail: fmt.Sprintf(format, args...)}
}

// brief shortens text from the peer for a message.
func brief[T ~string | ~[]byte](text T) string {
	const most = 80
	if len(text) <= most {
		return string(text)
	}
	return strings.ToValidUTF8(string(text[:most]), "") + "…"
}
