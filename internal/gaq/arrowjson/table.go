package arrowjson

import (
	"iter"

	flatbuffers "github.com/google/flatbuffers/go"
)

// table reads a flatbuffer table by member position, since arrow-go keeps its
// generated accessors internal. Its methods panic on offsets out of range.
type table struct{ flatbuffers.Table }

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

// vector returns the bytes of a member that is a vector of elements of the given size.
func (t table) vector(member, size int) []byte {
	offset := t.offset(member)
	if offset == 0 {
		return nil
	}
	return t.Bytes[t.Vector(offset):][:t.VectorLen(offset)*size]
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
