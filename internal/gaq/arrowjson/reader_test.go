package arrowjson

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/go-json-experiment/json/jsontext"
	flatbuffers "github.com/google/flatbuffers/go"

	"peekq/internal/fault"
	"peekq/internal/result"
)

func fixture(t testing.TB, name string) []byte {
	data, err := os.ReadFile("../../../testdata/gaq/" + name + ".arrows")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// readAll fails the test unless the input gives valid cells or a protocol error.
func readAll(t *testing.T, input []byte) error {
	for r := NewReader(bytes.NewReader(input), nil); ; {
		table, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			if fault.KindOf(err) != fault.Protocol {
				t.Fatalf("not a protocol error: %v", err)
			}
			return err
		}
		for rows := range table.Rows(make([]result.Row, 1)) {
			for i, cell := range rows[0] {
				if state := len(cell) == 0 || IsUnchanged(cell); state && !table.Columns[i].Delta || !state && !jsontext.Value(cell).IsValid() {
					t.Fatalf("not a cell: %q", cell)
				}
			}
		}
	}
}

func allocatedBy(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// Every length, count and offset in a stream is some aligned 32-bit word.
func TestAbsurdNumberInEveryWord(t *testing.T) {
	for _, name := range []string{"types", "keys", "history-zstd"} {
		stream := fixture(t, name)
		stream = stream[:min(len(stream), 6000)]
		for at := 0; at+4 <= len(stream); at += 4 {
			for _, word := range []uint32{0, 1<<27 - 1, 1<<31 - 1, 1<<32 - 8} {
				damaged := slices.Clone(stream)
				binary.LittleEndian.PutUint32(damaged[at:], word)
				if used := allocatedBy(func() { _ = readAll(t, damaged) }); used > 16<<20 {
					t.Fatalf("%s with %#x at %d: allocated %d bytes", name, word, at, used)
				}
			}
		}
	}
}

func message(b *flatbuffers.Builder, kind ipc.MessageType, header flatbuffers.UOffsetT, bodyLength int64) []byte {
	b.StartObject(5)
	b.PrependByteSlot(messageKind, byte(kind), 0)
	b.PrependUOffsetTSlot(messageHeader, header, 0)
	b.PrependInt64Slot(messageBodyLength, bodyLength, 0)
	b.Finish(b.EndObject())
	prefix := binary.LittleEndian.AppendUint32(nil, continuation)
	return append(binary.LittleEndian.AppendUint32(prefix, uint32(len(b.FinishedBytes()))), b.FinishedBytes()...)
}

// sharedFields is a small schema in which each field has the one below it as every child.
func sharedFields(depth, children int) []byte {
	b := flatbuffers.NewBuilder(0)
	b.StartObject(7)
	table := b.EndObject()
	for level := range depth {
		list := b.CreateVectorOfTables(slices.Repeat([]flatbuffers.UOffsetT{table}, children))
		b.StartObject(7)
		if level == depth-1 {
			b.PrependUOffsetTSlot(schemaFields, list, 0)
		} else {
			b.PrependUOffsetTSlot(fieldChildren, list, 0)
		}
		table = b.EndObject()
	}
	return message(b, ipc.MessageSchema, table, 0)
}

func announcedBody(size int64) []byte {
	b := flatbuffers.NewBuilder(0)
	b.StartObject(5)
	return message(b, ipc.MessageRecordBatch, b.EndObject(), size)
}

func TestRefusalsAreCheap(t *testing.T) {
	for want, input := range map[string][]byte{
		"header expands to more than the limit": sharedFields(12, 100),
		"nest deeper than the limit":            sharedFields(100_000, 1),
		"a batch of 1099511627776 bytes":        announcedBody(1 << 40),
		"ended inside an Arrow message":         announcedBody(200 << 20),
		"a header of 2147483647 bytes":          {0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f},
		`got "<!DOCTYP"`:                        []byte("<!DOCTYPE html>"),
	} {
		var err error
		used := allocatedBy(func() { err = readAll(t, input) })
		if err == nil || !strings.Contains(err.Error(), want) || used > 8<<20 {
			t.Errorf("got %v after allocating %d bytes, want %q", err, used, want)
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, name := range []string{"history", "history-lz4", "history-zstd", "types", "keys"} {
		f.Add(fixture(f, name))
	}
	f.Fuzz(func(t *testing.T, input []byte) { _ = readAll(t, input) })
}

// The input is a dictionary delta whose offsets span 2 GiB, which arrow-go would allocate to join it to its dictionary.
func TestAbsurdDictionaryDelta(t *testing.T) {
	entry, err := os.ReadFile("testdata/fuzz/FuzzReader/absurd-dictionary-delta")
	if err != nil {
		t.Fatal(err)
	}
	input, err := strconv.Unquote(string(entry[bytes.IndexByte(entry, '"') : bytes.LastIndexByte(entry, '"')+1]))
	if err != nil {
		t.Fatal(err)
	}
	if used := allocatedBy(func() { err = readAll(t, []byte(input)) }); err == nil || used > 8<<20 {
		t.Errorf("got %v after allocating %d bytes", err, used)
	}
}

func TestEdgesOfDatesAndTimes(t *testing.T) {
	const day = 24 * 60 * 60 * 1000
	for _, c := range []struct {
		dataType arrow.DataType
		ticks    int64
		want     string // empty for a refusal
	}{
		{arrow.FixedWidthTypes.Date64, -1, `"1969-12-31"`},
		{arrow.FixedWidthTypes.Date64, -day, `"1969-12-31"`},
		{arrow.FixedWidthTypes.Date64, -day - 1, `"1969-12-30"`},
		{arrow.FixedWidthTypes.Date64, day - 1, `"1970-01-01"`},
		{arrow.FixedWidthTypes.Time32s, day / 1000, `"24:00:00"`},
		{arrow.FixedWidthTypes.Time32ms, day - 1, `"23:59:59.999"`},
		{arrow.FixedWidthTypes.Time64us, day * 1000, `"24:00:00.000000"`},
		{arrow.FixedWidthTypes.Time64ns, 0, `"00:00:00.000000000"`},
		{arrow.FixedWidthTypes.Time32ms, day + 1, ""},
		{arrow.FixedWidthTypes.Time64us, -1, ""},
		{arrow.FixedWidthTypes.Timestamp_ms, -1, `"1969-12-31T23:59:59.999Z"`},
	} {
		values := memory.NewBufferBytes(binary.LittleEndian.AppendUint64(nil, uint64(c.ticks)))
		column := array.MakeFromData(array.NewData(c.dataType, 1, []*memory.Buffer{nil, values}, nil, 0, 0))
		schema := arrow.NewSchema([]arrow.Field{{Name: "t", Type: c.dataType}}, nil)
		var stream bytes.Buffer
		w := ipc.NewWriter(&stream, ipc.WithSchema(schema))
		if err := errors.Join(w.Write(array.NewRecordBatch(schema, []arrow.Array{column}, 1)), w.Close()); err != nil {
			t.Fatal(err)
		}
		got := ""
		table, err := NewReader(&stream, nil).Next()
		if err == nil {
			for rows := range table.Rows(make([]result.Row, 1)) {
				got = string(rows[0][0])
			}
		}
		if got != c.want {
			t.Errorf("%v %d: got %s, %v; want %s", c.dataType, c.ticks, got, err, c.want)
		}
	}
}
