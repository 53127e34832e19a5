package arrowjson

import (
	"iter"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"
)

// table reads a flatbuffer table by member position, since arrow-go keeps its
// generated accessors internal. Its methods panic on offsets out of range.
type table struct{ flatbuffers.Table }

func root(data []byte) table {
	return table{flatbuffers.Table{Bytes: slices.Clip(data), Pos: flatbuffers.GetUOffsetT(data)}}
}

func slot(member int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*member) }

func (t table) offset(member int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(slot(member)))
}

func (t table) has(member int) bool { return t.offset(member) != 0 }

func (t table) at(pos flatbuffers.UOffsetT) table {
	return table{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(pos)}}
}

// child returns a member that is a table, and that the format requires.
func (t table) child(member int) table {
	if !t.has(member) {
		panic("its header lacks a required part")
	}
	return t.at(t.Pos + t.offset(member))
}

// span locates a member that is a vector of elements of the given size.
func (t table) span(member, size int) (start, end int) {
	offset := t.offset(member)
	if offset == 0 {
		return 0, 0
	}
	start = int(t.Vector(offset))
	return start, start + t.VectorLen(offset)*size
}

// vector returns the bytes of such a member.
func (t table) vector(member, size int) []byte {
	start, end := t.span(member, size)
	return t.Bytes[start:end]
}

// children yields the elements of a member that is a vector of tables.
func (t table) children(member int) iter.Seq[table] {
	return func(yield func(table) bool) {
		size := len(t.vector(member, flatbuffers.SizeUOffsetT))
		for i := 0; i < size; i += flatbuffers.SizeUOffsetT {
			if !yield(t.at(t.Vector(t.offset(member)) + flatbuffers.UOffsetT(i))) {
				return
			}
		}
	}
}
