package arrowjson

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow/ipc"
)

// Positions of members in the tables of Arrow's Message.fbs and Schema.fbs.
const (
	messageKind, messageHeader, messageBodyLength, messageMetadata = 1, 2, 3, 4

	schemaFields, schemaMetadata = 1, 2

	fieldName, fieldTypeKind, fieldType, fieldDictionary, fieldChildren, fieldMetadata = 0, 2, 3, 4, 5, 6

	batchRows, batchNodes, batchBuffers, batchCompression, batchVariadicCounts = 0, 1, 2, 3, 4

	dictionaryID   = 0 // in a field's encoding and in a dictionary batch
	dictionaryData = 1
	timestampZone  = 1
	pairKey        = 0
	pairValue      = 1
)

// pairSize is that of a FieldNode (length, null count) and of a Buffer (offset, length).
const pairSize = 16

// header is what framing needs from an IPC message's flatbuffer.
type header struct {
	kind       ipc.MessageType
	bodyLength int64
	buffers    []byte
	compressed bool
}

// checkHeader visits everything in a header that arrow-go allocates for or
// recurses into. Running out of memory or stack cannot be recovered from, and
// flatbuffer offsets may form cycles or share one table a billion times.
// An offset outside the header panics, which Reader.Next reports.
func (s *shapes) checkHeader(data []byte) (header, error) {
	message := root(data)
	h := header{
		kind:       ipc.MessageType(message.GetByteSlot(slot(messageKind), 0)),
		bodyLength: message.GetInt64Slot(slot(messageBodyLength), 0),
	}
	var w walk
	if err := w.metadata(message, messageMetadata); err != nil {
		return h, err
	}
	content, want := message.child(messageHeader), s.batch
	switch h.kind {
	case ipc.MessageSchema:
		if err := w.metadata(content, schemaMetadata); err != nil {
			return h, err
		}
		err := w.fields(content, schemaFields, 1, &w.batch)
		*s = w.shapes
		return h, err
	case ipc.MessageDictionaryBatch:
		content, want = content.child(dictionaryData), s.dictionaries[content.GetInt64Slot(slot(dictionaryID), 0)]
	case ipc.MessageRecordBatch:
	default:
		return h, damaged("want a schema or a batch, got %v", h.kind)
	}
	h.buffers, h.compressed = content.vector(batchBuffers, pairSize), content.has(batchCompression)
	return h, checkCounts(content, want)
}

// checkCounts also makes sure that a batch lists all that its schema calls for:
// arrow-go would read on past the end of a short list, into bytes that nothing has checked.
func checkCounts(batch table, want shape) error {
	if rows := batch.GetUint64Slot(slot(batchRows), 0); rows > MaxRows {
		return overLimit("a batch of %d rows is over the limit of %d", rows, MaxRows)
	}
	nodes, counts := batch.vector(batchNodes, pairSize), batch.vector(batchVariadicCounts, 8)
	got := shape{nodes: len(nodes) / pairSize, buffers: len(batch.vector(batchBuffers, pairSize)) / pairSize, views: len(counts) / 8}
	for ; len(nodes) > 0; nodes = nodes[pairSize:] {
		// A value takes at least two bytes as text.
		if values := binary.LittleEndian.Uint64(nodes); values > MaxBytes/2 {
			return overLimit("a column of %d values is over the limit of %d MiB as text", values, MaxBytes>>20)
		}
	}
	for ; len(counts) > 0; counts = counts[8:] {
		want.buffers += int(min(binary.LittleEndian.Uint64(counts), MaxMetadata))
	}
	if got.nodes < want.nodes || got.buffers < want.buffers || got.views < want.views {
		return damaged("want a batch of %+v, got %+v", want, got)
	}
	return nil
}

// checkBuffers returns the size of a batch's buffers once decompressed, which must fit in room.
func (h header) checkBuffers(body []byte, room int) (int, error) {
	const (
		storedAsIs = 1<<64 - 1
		bestRatio  = 128 << 10 / 4 // Zstandard's largest block, from its shortest; LZ4 does far less
	)
	total := 0
	for buffers := h.buffers; len(buffers) > 0; buffers = buffers[pairSize:] {
		offset, size := binary.LittleEndian.Uint64(buffers), binary.LittleEndian.Uint64(buffers[8:])
		if size == 0 {
			continue
		}
		if end := uint64(len(body)); offset > end || size > end-offset {
			return 0, damaged("a buffer of %d bytes at %d lies outside its batch of %d", size, offset, end)
		}
		if h.compressed {
			switch declared := binary.LittleEndian.Uint64(body[offset : offset+size]); {
			case declared == storedAsIs:
			case declared > size*bestRatio:
				return 0, damaged("a compressed buffer of %d bytes claims to hold %d", size, declared)
			default:
				size = declared
			}
		}
		if size > uint64(room-total) {
			return 0, overLimit("a buffer that expands to %d bytes takes it over the limit of %d MiB", size, MaxBytes>>20)
		}
		total += int(size)
	}
	return total, nil
}
