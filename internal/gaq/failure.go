package gaq

import (
	"cmp"
	"strings"
)

// Failure is a failure event, which a server sends in place of an update.
type Failure struct {
	Type, Message string
	Cause         *Failure

	queryID string
}

// maxCauses bounds the work on a hostile chain. What lies deeper stays as text.
const maxCauses = 32

// parseFailure reads
//
//	FailureEvent[streamId=…, queryId=…, id=…, type=…, message=…, cause=null or another event]
//
// Nothing in it is quoted, so a message may hold commas and brackets. Text of
// any other shape becomes the message.
func parseFailure(text string) *Failure { return parseEvent(text, maxCauses) }

func parseEvent(text string, causes int) *Failure {
	const open = "FailureEvent["
	fields, opened := strings.CutPrefix(text, open)
	fields, closed := strings.CutSuffix(fields, "]")
	head, rest, hasMessage := strings.Cut(fields, ", message=")
	if !opened || !closed || !hasMessage || causes == 0 {
		return &Failure{Message: cmp.Or(text, "the server gave no reason")}
	}
	f := &Failure{}
	for field := range strings.SplitSeq(head, ", ") {
		switch name, value, _ := strings.Cut(field, "="); {
		case name == "type":
			f.Type = value
		case name == keyQuery && value != "null":
			f.queryID = value
		}
	}
	if message, cause, ok := strings.Cut(rest, ", cause="+open); ok && strings.HasSuffix(cause, "]") {
		f.Message, f.Cause = message, parseEvent(open+cause, causes-1)
	} else {
		f.Message = strings.TrimSuffix(rest, ", cause=null")
	}
	return f
}

func (f *Failure) Error() string {
	text := f.Message
	if f.Type != "" {
		text = f.Type + ": " + text
	}
	if f.Cause != nil {
		text += "; caused by " + f.Cause.Error()
	}
	return text
}
