package arrowjson

// Members of Schema.fbs's Type union.
const (
	typeNull          = 1
	typeUtf8          = 5
	typeTimestamp     = 10
	typeStruct        = 13
	typeUnion         = 14
	typeFixedSizeList = 16
	typeLargeUtf8     = 20
	typeUtf8View      = 24
)

// shape counts what a batch must list: its field nodes, its buffers, and the
// columns that have a number of further buffers.
type shape struct{ nodes, buffers, views int }

// add takes in a field of one of the types that typeOf accepts. A schema with
// any other is refused before its first batch.
func (s *shape) add(kind byte) {
	s.nodes++
	switch kind {
	case typeNull:
	case typeStruct, typeFixedSizeList:
		s.buffers++
	case typeUtf8, typeLargeUtf8:
		s.buffers += 3
	case typeUtf8View:
		s.buffers, s.views = s.buffers+2, s.views+1
	default:
		s.buffers += 2
	}
}

// shapes are those of a stream's batches.
type shapes struct {
	batch        shape
	dictionaries map[int64]shape // by id
}

// walk goes over a header, adding up what it would occupy if nothing in it were shared.
type walk struct {
	shapes
	size int
}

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

func (w *walk) fields(owner table, member, depth int, batch *shape) error {
	for field := range owner.children(member) {
		if depth > MaxDepth {
			return overLimit("its types nest deeper than the limit of %d", MaxDepth)
		}
		if !field.has(fieldDictionary) {
			if err := w.field(field, depth, batch); err != nil {
				return err
			}
			continue
		}
		// The batch has only indices, and the values have a batch of their own.
		batch.nodes, batch.buffers = batch.nodes+1, batch.buffers+2
		var values shape
		if err := w.field(field, depth, &values); err != nil {
			return err
		}
		if w.dictionaries == nil {
			w.dictionaries = map[int64]shape{}
		}
		encoding := field.child(fieldDictionary)
		w.dictionaries[encoding.GetInt64Slot(slot(dictionaryID), 0)] = values
	}
	return nil
}

func (w *walk) field(field table, depth int, batch *shape) error {
	name, kind := field.vector(fieldName, 1), field.GetByteSlot(slot(fieldTypeKind), 0)
	var zone []byte
	switch kind {
	case typeTimestamp:
		zone = field.child(fieldType).vector(timestampZone, 1)
	case typeUnion: // its list of type ids would be one more length to check
		return unsupported(string(name), "union")
	}
	batch.add(kind)
	if err := w.add(name, zone); err != nil {
		return err
	}
	if err := w.metadata(field, fieldMetadata); err != nil {
		return err
	}
	return w.fields(field, fieldChildren, depth+1, batch)
}
