package sqlstream

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"peekq/internal/result"
)

// ErrTruncated is Writer.Row's answer to a row that a limit leaves no room for.
var ErrTruncated = errors.New("the result is truncated")

// The codes of the error terminals that the protocol itself can force.
const (
	CodeColumnNames   = "INVALID_COLUMN_NAMES"
	CodeFrameTooLarge = "FRAME_TOO_LARGE"
)

// terminalReserve is the part of byteLimit that rows leave for the terminal.
// An error's message is cut to the room that is left.
const terminalReserve = 1024

// Writer writes one stream that keeps the promises of its hello. The calls are
// Hello, then Begin and Row unless the query fails first, then Terminal.
// Each frame is one Write, so dst should buffer.
type Writer struct {
	dst       io.Writer
	hello     Hello
	frame     []byte
	headBytes int // of the last row's frame, before its values
	written   int64
	rows      int64
	reason    *TruncationReason
}

// NewWriter returns a Writer whose stream opens with hello.
func NewWriter(dst io.Writer, hello Hello) *Writer {
	return &Writer{dst: dst, hello: hello}
}

// Rows counts the rows written.
func (w *Writer) Rows() int64 { return w.rows }

// Hello writes the first record.
func (w *Writer) Hello() error {
	if err := encode(w, "hello", w.hello); err != nil {
		return err
	}
	return w.write()
}

// Begin writes the schema. If v1 cannot carry the columns, it writes nothing
// and returns the *QueryError to end the stream with.
func (w *Writer) Begin(columns []result.Column) error {
	if err := checkColumnNames(columns); err != nil {
		return refusal(CodeColumnNames, "%v; give each column its own alias, as in SELECT 1 AS a, 2 AS b", err)
	}
	type field struct {
		Name       string        `json:"name"`
		DataTypeID result.TypeID `json:"dataTypeID"`
	}
	var schema struct {
		Fields []field `json:"fields"`
	}
	for _, column := range columns {
		schema.Fields = append(schema.Fields, field{column.Name, column.Type})
	}
	if err := encode(w, "schema", schema); err != nil {
		return err
	}
	if room := w.room(terminalReserve); w.payloadBytes() > room {
		return refusal(CodeFrameTooLarge, "the schema takes %d bytes, over the limit of %d; select fewer columns", w.payloadBytes(), room)
	}
	return w.write()
}

// Row writes a row of valid cells. It returns ErrTruncated if the result must
// end here, or the *QueryError to end the stream with if no frame can hold the row.
func (w *Writer) Row(row result.Row) error {
	if w.rows == w.hello.Limits.RowLimit {
		w.reason = new(RowLimit)
		return ErrTruncated
	}
	// Most rows begin as the one before does, but for the last digit of seq.
	const beforeSeq, afterSeq = "\x00\x00\x00\x00" + `{"v":1,"type":"row","seq":`, `,"values":[`
	frame := w.frame[:w.headBytes]
	if digit := byte(w.rows % 10); digit > 0 {
		frame[w.headBytes-len(afterSeq)-1] = '0' + digit
	} else {
		frame = append(strconv.AppendInt(append(frame[:0], beforeSeq...), w.rows, 10), afterSeq...)
		w.headBytes = len(frame)
	}
	for i, cell := range row {
		if i > 0 {
			frame = append(frame, ',')
		}
		frame = append(frame, cell...)
	}
	w.frame = append(frame, ']', '}')

	switch size := w.payloadBytes(); {
	case size > w.hello.Limits.MaxFrameBytes:
		return w.RowTooLarge()
	case size > w.room(terminalReserve):
		w.reason = new(ByteLimit)
		return ErrTruncated
	}
	w.rows++
	return w.write()
}

// RowTooLarge is Row's error for an oversized next row, for callers that can
// tell before they have built it.
func (w *Writer) RowTooLarge() *QueryError {
	return refusal(CodeFrameTooLarge, "row %d is over the frame limit of %d bytes; select less of it, as in substr(column, 1, 1000)",
		w.rows+1, w.hello.Limits.MaxFrameBytes)
}

// Terminal ends the stream: as an error if failure is set, as truncated if Row
// refused a row, and as complete otherwise.
func (w *Writer) Terminal(failure *QueryError, timing Timing) error {
	t := Terminal{
		RequestID: w.hello.RequestID,
		Counts:    Counts{RetainedRowCount: w.rows, RowCountLowerBound: w.rows},
		Timing:    timing,
		ServedBy:  w.hello.ServedBy,
	}
	switch {
	case failure != nil:
		t.Outcome, t.Error = OutcomeError, new(*failure)
	case w.reason != nil:
		t.Outcome, t.Counts.TruncationReason = OutcomeTruncated, w.reason
		t.Counts.RowCountLowerBound++
	default:
		t.Outcome, t.Counts.CompleteRowCount = OutcomeComplete, &w.rows
	}
	for {
		if err := encode(w, "terminal", t); err != nil {
			return err
		}
		if w.payloadBytes() <= w.room(0) {
			return w.write()
		}
		if t.Error == nil || len(t.Error.Message) <= 2*len("…") {
			return fmt.Errorf("the limits leave no room for a terminal of %d bytes", w.payloadBytes())
		}
		t.Error.Message = strings.ToValidUTF8(t.Error.Message[:len(t.Error.Message)/2], "") + "…"
	}
}

func refusal(code, format string, args ...any) *QueryError {
	return &QueryError{Code: code, Message: fmt.Sprintf(format, args...), Retryable: new(false)}
}

// encode makes a record of body's members the next frame.
func encode[T any](w *Writer, recordType string, body T) error {
	members, err := json.Marshal(body, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	w.frame = append(w.frame[:0], make([]byte, prefixBytes)...)
	w.frame = fmt.Appendf(w.frame, `{"v":1,"type":%q,%s`, recordType, members[1:])
	return nil
}

func (w *Writer) payloadBytes() int64 { return int64(len(w.frame) - prefixBytes) }

// room is the largest payload that can come next and leave reserve bytes of byteLimit.
func (w *Writer) room(reserve int64) int64 {
	return min(w.hello.Limits.MaxFrameBytes, w.hello.Limits.ByteLimit-w.written-prefixBytes-reserve)
}

func (w *Writer) write() error {
	binary.BigEndian.PutUint32(w.frame, uint32(w.payloadBytes()))
	w.written += int64(len(w.frame))
	_, err := w.dst.Write(w.frame)
	return err
}

// AppendString is result.AppendString, several times as fast on text that needs no escapes.
func AppendString(dst, text []byte) []byte {
	quoted := append(append(append(dst, '"'), text...), '"')
	if bytes.IndexByte(text, '\\') < 0 && skipString(quoted, len(dst)) == len(quoted) {
		return quoted
	}
	return result.AppendString(dst, text)
}
