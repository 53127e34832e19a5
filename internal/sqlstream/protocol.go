// Package sqlstream is the one home of the rules of SQL Query Stream v1: the
// request and its limits, the framing, and the four records.
//
// A client starts at Client.Query, or at NewReader for a saved stream. A server
// starts at ParseRequest and NewWriter. docs/protocol.md lists the readings
// chosen where the specification is silent.
package sqlstream

import (
	"strings"

	"peekq/internal/human"
)

// The endpoint and its media types.
const (
	Path             = "/api/sql/api/query/stream/v1"
	MediaType        = "application/vnd.rokks.sql-query-stream+json; version=1"
	RequestMediaType = "application/json"
)

// Ceilings that bind every response, whatever its hello advertises.
const (
	MaxHelloBytes = 64 << 10
	FrameCeiling  = 16 << 20 // for maxFrameBytes and workerBatchBytes
	ByteCeiling   = 64 << 20 // for byteLimit
)

// The reader's own bounds, far above any real stream. Without them one frame
// could take fifty times its size in memory.
const (
	maxColumns = 16 << 10 // PostgreSQL allows 1,664
	maxMembers = 1 << 10  // of an object that is no cell
)

// MaxSafeInteger is the largest count or limit: what JavaScript holds exactly.
const MaxSafeInteger = 1<<53 - 1

// ServedBy names the database that ran a query.
type ServedBy string

// The values of ServedBy.
const (
	Primary ServedBy = "primary"
	Replica ServedBy = "replica"
)

// Outcome is how a query ended.
type Outcome string

// The values of Outcome.
const (
	OutcomeComplete  Outcome = "complete"
	OutcomeTruncated Outcome = "truncated"
	OutcomeError     Outcome = "error"
)

// TruncationReason names the limit that cut a result.
type TruncationReason string

// The values of TruncationReason.
const (
	RowLimit  TruncationReason = "row_limit"
	ByteLimit TruncationReason = "byte_limit"
)

// Hello is a stream's first record.
type Hello struct {
	RequestID string   `json:"requestId"`
	Limits    Limits   `json:"limits"`
	ServedBy  ServedBy `json:"servedBy"`
}

// Limits are the bounds that a hello promises for its stream.
type Limits struct {
	RowLimit         int64 `json:"rowLimit"`
	ByteLimit        int64 `json:"byteLimit"`     // the whole body, prefixes included
	MaxFrameBytes    int64 `json:"maxFrameBytes"` // one payload, without its prefix
	WorkerBatchBytes int64 `json:"workerBatchBytes"`
}

// Terminal is a stream's last record.
type Terminal struct {
	RequestID string      `json:"requestId"`
	Outcome   Outcome     `json:"outcome"`
	Counts    Counts      `json:"counts"`
	Timing    Timing      `json:"timing"`
	ServedBy  ServedBy    `json:"servedBy"`
	Error     *QueryError `json:"error"`
}

// Counts are a terminal's row counts. A nil member is null on the wire.
type Counts struct {
	RetainedRowCount   int64             `json:"retainedRowCount"`
	RowCountLowerBound int64             `json:"rowCountLowerBound"`
	CompleteRowCount   *int64            `json:"completeRowCount"`
	TruncationReason   *TruncationReason `json:"truncationReason"`
}

// Truncation is the error of a result whose rows are valid, but not all.
type Truncation struct {
	Counts
	Limits
}

func (t *Truncation) Error() string {
	return "truncated (" + string(*t.TruncationReason) + "): got " + human.Count(t.RetainedRowCount, "row") +
		" of at least " + human.Number(t.RowCountLowerBound)
}

// Timing maps the server's names for its phases to durations.
type Timing map[string]float64

// QueryError is the error of an error terminal.
type QueryError struct {
	Code      string `json:"code"`
	Message   string `json:"message"`
	Position  int64  `json:"position,omitzero"` // 1-based, in code points of the SQL; 0 if unknown
	Retryable *bool  `json:"retryable,omitzero"`
}

func (e *QueryError) Error() string {
	text, notes := CutNotes("query failed: " + e.Code + ": " + e.Message)
	if e.Retryable != nil && *e.Retryable {
		text += " (retryable)"
	}
	return strings.Join(append([]string{text}, notes...), "\n")
}

// CutNotes parts an error's message from the lines that PostgreSQL adds to it,
// which begin with DETAIL or HINT. An error terminal has no member for them.
func CutNotes(text string) (message string, notes []string) {
	for _, label := range []string{"\nHINT: ", "\nDETAIL: "} {
		if i := strings.LastIndex(text, label); i >= 0 {
			text, notes = text[:i], append([]string{text[i+1:]}, notes...)
		}
	}
	return text, notes
}
