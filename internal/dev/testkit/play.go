// Package testkit holds what tests share: scripted v1 responses, a server that
// plays them, and a pseudo-terminal with a screen. It uses none of the product's
// code, so that it is a witness of its own.
package testkit

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// RequestID and Limit stand for the request in a stream made without one.
const (
	RequestID = "019c2f41-89d5-7a33-a6be-2a7115814f62"
	Limit     = 100
)

// player writes a v1 body from a script with one step on each line:
//
//	hello                  a valid hello
//	schema id:20 note:25   a schema, from names and type ids
//	row 1,"a"              the next row, from the inside of its values
//	rows 5000 1,"a"        that row, so many times
//	complete               a terminal for the rows so far; so are the next two
//	truncated row_limit
//	error {"code":"X","message":"m"}
//	{"v":1,…}              any payload; $ID and $LIMIT are the request's
//	frame "\xff"           any payload, as a Go string
//	raw "\x00\x00"         bytes with no prefix, as a Go string
//
// A step that makes a record may end in ` | OLD => NEW`, any number of times, to alter it.
type player struct {
	dst   io.Writer
	id    string
	limit int64
	rows  int
}

// Stream returns the body that a script describes. It panics on a mistake in the script.
func Stream(script string) []byte {
	var body bytes.Buffer
	p := &player{dst: &body, id: RequestID, limit: Limit}
	for line := range strings.Lines(script) {
		if err := p.step(line); err != nil {
			panic(err)
		}
	}
	return body.Bytes()
}

// Frame returns payload with its length prefix.
func Frame(payload string) []byte {
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(payload))), payload...)
}

func (p *player) step(line string) error {
	edits := strings.Split(strings.TrimSpace(line), " | ")
	verb, rest, _ := strings.Cut(edits[0], " ")
	switch {
	case verb == "" || verb[0] == '#':
		return nil
	case verb == "raw" || verb == "frame":
		text, err := strconv.Unquote(rest)
		if err != nil {
			panic(fmt.Sprintf("script line %q: %v", line, err))
		}
		if verb == "frame" {
			text = string(Frame(text))
		}
		_, err = io.WriteString(p.dst, text)
		return err
	case verb == "rows":
		count, values, _ := strings.Cut(rest, " ")
		n, err := strconv.Atoi(count)
		for ; err == nil && n > 0; n-- {
			err = p.step("row " + values)
		}
		return err
	}
	payload := p.record(verb, rest, edits[0])
	for _, edit := range edits[1:] {
		old, replacement, _ := strings.Cut(edit, " =>")
		if !strings.Contains(payload, old) {
			panic(fmt.Sprintf("script line %q: no %q in %s", line, old, payload))
		}
		payload = strings.Replace(payload, old, strings.TrimPrefix(replacement, " "), 1)
	}
	payload = strings.ReplaceAll(strings.ReplaceAll(payload, "$ID", p.id), "$LIMIT", strconv.FormatInt(p.limit, 10))
	_, err := p.dst.Write(Frame(payload))
	return err
}

func (p *player) record(verb, rest, line string) string {
	terminal := func(bound int, complete, reason, failure string) string {
		return fmt.Sprintf(`{"v":1,"type":"terminal","requestId":"$ID","outcome":%q,"counts":{"retainedRowCount":%d,`+
			`"rowCountLowerBound":%d,"completeRowCount":%s,"truncationReason":%s},`+
			`"timing":{"elapsedMs":4.2,"downstreamWaitMs":0},"servedBy":"replica","error":%s}`,
			verb, p.rows, bound, complete, reason, failure)
	}
	switch verb {
	case "hello":
		return `{"v":1,"type":"hello","requestId":"$ID","limits":{"rowLimit":$LIMIT,"byteLimit":67108864,` +
			`"maxFrameBytes":1048576,"workerBatchBytes":1048576},"servedBy":"replica"}`
	case "schema":
		var fields []string
		for field := range strings.FieldsSeq(rest) {
			name, id, _ := strings.Cut(field, ":")
			fields = append(fields, `{"name":"`+name+`","dataTypeID":`+id+`}`)
		}
		return `{"v":1,"type":"schema","fields":[` + strings.Join(fields, ",") + `]}`
	case "row":
		p.rows++
		return `{"v":1,"type":"row","seq":` + strconv.Itoa(p.rows-1) + `,"values":[` + rest + `]}`
	case "complete":
		return terminal(p.rows, strconv.Itoa(p.rows), "null", "null")
	case "truncated":
		return terminal(p.rows+1, "null", strconv.Quote(rest), "null")
	case "error":
		return terminal(p.rows, "null", "null", rest)
	}
	if verb[0] != '{' {
		panic(fmt.Sprintf("script line %q: unknown step", line))
	}
	return line
}
