package arrowjson

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	flatbuffers "github.com/google/flatbuffers/go"
)

// Positions of members in the tables of Arrow's Message.fbs and Schema.fbs.
const (
	messageKind, messageHeader, messageBodyLength, messageMetadata = 1, 2, 3, 4

	schemaFields, schemaMetadata = 1, 2

	fieldName, fieldTypeKind, fieldType, fieldChildren, fieldMetadata = 0, 2, 3, 5, 6

	batchRows, batchNodes, batchBuffers, batchCompression, batchVariadicCounts = 0, 1, 2, 3, 4

	dictionaryData = 1
	timestampZone  = 1
	pairKey        = 0
	pairValue      = 1
)

// Members of Schema.fbs's Type union that hold something of variable length.
const typeTimestamp, typeUnion = 10, 14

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
func checkHeader(data []byte) (header, error) {
	message := table{flatbuffers.Table{Bytes: data[:len(data):len(data)], Pos: flatbuffers.GetUOffsetT(data)}}
	h := header{
		kind:       ipc.MessageType(message.GetByteSlot(slot(messageKind), 0)),
		bodyLength: message.GetInt64Slot(slot(messageBodyLength), 0),
	}
	var w walk
	if err := w.metadata(message, messageMetadata); err != nil {
		return h, err
	}
	content := message.child(messageHeader)
	switch h.kind {
	case ipc.MessageSchema:
		if err := w.metadata(content, schemaMetadata); err != nil {
			return h, err
		}
		return h, w.fields(content, schemaFields, 1)
	case ipc.MessageDictionaryBatch:
		content = content.child(dictionaryData)
	case ipc.MessageRecordBatch:
	default:
		return h, damaged("want a schema or a batch, got %v", h.kind)
	}
	h.buffers, h.compressed = content.vector(batchBuffers, pairSize), content.has(batchCompression)
	return h, checkCounts(content, len(h.buffers)/pairSize)
}

func checkCounts(batch table, buffers int) error {
	if rows := batch.GetUint64Slot(slot(batchRows), 0); rows > MaxRows {
		return overLimit("a batch of %d rows is over the limit of %d", rows, MaxRows)
	}
	for nodes := batch.vector(batchNodes, pairSize); len(nodes) > 0; nodes = nodes[pairSize:] {
		// A value takes at least two bytes as text.
		if values := binary.LittleEndian.Uint64(nodes); values > MaxBytes/2 {
			return overLimit("a column of %d values is over the limit of %d MiB as text", values, MaxBytes>>20)
		}
	}
	for counts := batch.vector(batchVariadicCounts, 8); len(counts) > 0; counts = counts[8:] {
		if n := binary.LittleEndian.Uint64(counts); n > uint64(buffers) {
			return damaged("a column claims %d of the batch's %d buffers", n, buffers)
		}
	}
	return nil
}

// checkBuffers returns the size of a batch's buffers once decompressed, which must fit in room.
func (h header) checkBuffers(body []byte, room int) (int, error) {
	const storedAsIs = 1<<64 - 1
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
			if declared := binary.LittleEndian.Uint64(body[offset : offset+size]); declared != storedAsIs {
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

// walk adds up what a header would occupy if nothing in it were shared.
type walk struct{ size int }

func (w *walk) add(texts ...[]byte) error {
	const perTable = 32
	w.size += perTable
	for _, text := range texts {
		w.size += len(text)
	}
	if w.size > MaxMetadata {
		return overLimit("its header expands to more than the limit of %d MiB", MaxMetadata>>20)
	}
	return nil
}

func (w *walk) metadata(owner table, member int) error {
	for pair := range owner.children(member) {
		if err := w.add(pair.vector(pairKey, 1), pair.vector(pairValue, 1)); err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) fields(owner table, member, depth int) error {
	for field := range owner.children(member) {
		if depth > MaxDepth {
			return overLimit("its types nest deeper than the limit of %d", MaxDepth)
		}
		name := field.vector(fieldName, 1)
		var zone []byte
		switch field.GetByteSlot(slot(fieldTypeKind), 0) {
		case typeTimestamp:
			zone = field.child(fieldType).vector(timestampZone, 1)
		case typeUnion:
			return unsupported(string(name), "union")
		}
		if err := w.add(name, zone); err != nil {
			return err
		}
		if err := w.metadata(field, fieldMetadata); err != nil {
			return err
		}
		if err := w.fields(field, fieldChildren, depth+1); err != nil {
			return err
		}
	}
	return nil
}
