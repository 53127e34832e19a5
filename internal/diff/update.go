package diff

import (
	"bytes"
	"context"
	"errors"
	"io/fs"

	"peekq/internal/fault"
	"peekq/internal/result"
	"peekq/internal/safefile"
	"peekq/internal/textfile"
)

// UpdateSnapshot stores side's result at path, without the ignored columns, and
// reports whether it wrote. A snapshot that already matches is left as it is, and so
// is any file if the result is not whole, or if it is not a snapshot that peekq could have written.
func UpdateSnapshot(ctx context.Context, path string, side Side, opts Options) (written bool, err error) {
	old, err := snapshotToReplace(path)
	if err != nil {
		return false, err
	}
	if old != nil {
		if report, err := Compare(ctx, side, old.Side(path), opts); err == nil && report.Same() {
			return false, nil
		}
	}
	text, err := takeSnapshot(ctx, side, opts)
	if err == nil {
		err = safefile.Write(ctx, path, safefile.Usual, text)
	}
	return err == nil, err
}

// snapshotToReplace returns the snapshot at path, or nil if it is missing or damaged.
func snapshotToReplace(path string) (*Snapshot, error) {
	text, err := textfile.ReadFile(path, maxSnapshotBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	isOurs := looksLikeSnapshot(text)
	switch {
	case err != nil && !isOurs:
		return nil, err
	case !isOurs && len(bytes.TrimSpace(text)) > 0:
		return nil, fault.New(fault.Usage, "%s is not a snapshot, so it was not replaced", path).WithHint("name another file, or remove this one")
	}
	snapshot, err := parseSnapshot(path, text)
	if errors.Is(err, errNewerSnapshot) {
		return nil, err
	}
	return snapshot, nil
}

func takeSnapshot(ctx context.Context, side Side, opts Options) ([]byte, error) {
	m, err := readAlone(ctx, side, opts)
	if err != nil {
		return nil, err
	}
	visible := len(m.columns)
	if revealed := side.reveal(m, left); revealed != nil {
		hides, err := revealed.hidesAny(ctx)
		if err != nil && !isNotUnderstood(err) {
			return nil, err
		}
		if hides {
			if m, err = readAlone(ctx, revealed.Side, Options{Key: opts.Key}); err != nil {
				return nil, err
			}
		}
	}
	return m.snapshot(len(m.columns) - visible)
}

// readAlone compares a whole result with itself, which shows a repeated key or an unknown column.
func readAlone(ctx context.Context, side Side, opts Options) (*matcher, error) {
	var table result.Table
	if err := side.read(ctx, &table); err != nil {
		return nil, err
	}
	report, err := Compare(ctx, InMemory(side.Name, &table), InMemory(side.Name, &table), opts)
	if blamed, ok := errors.AsType[*SideError](err); ok {
		return nil, blamed.Err
	} else if err != nil {
		return nil, err
	}
	return report.matcher, nil
}
