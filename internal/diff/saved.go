package diff

import (
	"bufio"
	"context"
	"os"

	"peekq/internal/fault"
	"peekq/internal/interrupt"
	"peekq/internal/result"
	"peekq/internal/sqlstream"
	"peekq/internal/textfile"
)

// savedFile returns the side in a saved stream or a snapshot. It is read once, so it may be a pipe.
func savedFile(path string) Side {
	snapshot := new(Snapshot) // stays empty for a stream
	return Side{Name: path, snapshot: snapshot, read: func(ctx context.Context, w result.Writer) error {
		file, err := interrupt.Call(ctx, func() (*os.File, error) { return os.Open(path) })
		if err != nil {
			return fault.Wrap(fault.Usage, err)
		}
		defer file.Close()
		src := bufio.NewReader(interrupt.Reader(ctx, file))
		if first, _ := src.Peek(1); len(first) == 0 || first[0] == 0 { // the length of a stream's hello begins so, and no text does
			return result.Copy(w, sqlstream.NewReader(src, sqlstream.ReaderOptions{}))
		}
		text, err := textfile.Read(src, path, maxSnapshotBytes)
		if !looksLikeSnapshot(text) {
			return fault.New(fault.Usage, "the file is neither a stream nor a snapshot").
				WithHint("keep a result to compare with by `peekq query --limit all --save FILE`")
		} else if err != nil {
			return err
		}
		parsed, err := parseSnapshot(path, text)
		if err != nil {
			return err
		}
		*snapshot = *parsed
		return snapshot.copy(w)
	}}
}
