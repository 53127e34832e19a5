package arrowjson

import (
	"cmp"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"peekq/internal/result"
)

// Metadata is a schema's keys and values, in turn.
type Metadata []string

// Get returns the last value of key.
func (m Metadata) Get(key string) (string, bool) {
	for i := len(m) - 2; i >= 0; i -= 2 {
		if m[i] == key {
			return m[i+1], true
		}
	}
	return "", false
}

// decoder reads the batches of streams that have the same columns.
type decoder struct {
	*ipc.Reader
	columns []Column
}

// mostKnownBytes bounds the headers that a Reader keeps a decoder for.
const mostKnownBytes = 1 << 20

// startStream reads a schema. Each message of a query repeats it, with other values
// in its metadata, and building it again would cost more than a small delta's rows.
// So the decoder for a header is kept, under that header with those values blanked.
func (r *Reader) startStream() (*decoder, Metadata, error) {
	r.frames.received, r.frames.expanded = 0, 0
	schema, err := r.frames.Message()
	if err != nil || schema.Type() != ipc.MessageSchema {
		return nil, nil, cmp.Or(r.frames.err, damaged("it does not start with a schema"))
	}
	metadata := r.splitHeader(r.frames.header)
	if d := r.known[string(r.key)]; d != nil {
		return d, metadata, d.ContinueFromMessageReader(&r.frames)
	}

	r.frames.unread = schema
	stream, err := ipc.NewReaderFromMessageReader(&r.frames, ipc.WithAllocator(&boundedAllocator{frames: &r.frames}))
	if err != nil {
		return nil, nil, damaged("%v", err)
	}
	d, err := newDecoder(stream)
	if err == nil && r.frames.shapes.dictionaries == nil { // a dictionary must not outlive its stream
		if r.knownBytes += len(r.key); r.known == nil || r.knownBytes > mostKnownBytes {
			r.known, r.knownBytes = map[string]*decoder{}, len(r.key)
		}
		r.known[string(r.key)] = d
	}
	return d, metadata, err
}

// splitHeader returns the metadata of a schema that has passed checkHeader, and leaves the rest in r.key.
func (r *Reader) splitHeader(header []byte) Metadata {
	r.key = append(r.key[:0], header...)
	text, metadata := string(header), make(Metadata, 0, 16) // one copy serves every string
	for pair := range root(header).child(messageHeader).children(schemaMetadata) {
		keyStart, keyEnd := pair.span(pairKey, 1)
		start, end := pair.span(pairValue, 1)
		metadata = append(metadata, text[keyStart:keyEnd], text[start:end])
		clear(r.key[start:end])
	}
	return metadata
}

func newDecoder(stream *ipc.Reader) (*decoder, error) {
	d := &decoder{Reader: stream}
	for _, field := range stream.Schema().Fields() {
		dataType := field.Type
		value, _, delta := deltaChildren(dataType)
		if delta {
			dataType = dataType.(*arrow.StructType).Field(value).Type
		}
		id, ok := typeOf(dataType)
		if !ok {
			return nil, unsupported(field.Name, dataType.String())
		}
		d.columns = append(d.columns, Column{Column: result.Column{Name: field.Name, Type: id}, Delta: delta})
	}
	return d, nil
}
