package output_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"peekq/internal/fault"
	"peekq/internal/output"
	"peekq/internal/output/format"
	"peekq/internal/result"
)

func TestFileGetsAllResultsOrNone(t *testing.T) {
	for want, last := range map[string]error{
		"a\na\nb\nb\n": fault.New(fault.Truncated, "truncated"),
		"older":        fault.New(fault.Failed, "failed"),
	} {
		path := filepath.Join(t.TempDir(), "rows")
		if err := os.WriteFile(path, []byte("older"), 0o600); err != nil {
			t.Fatal(err)
		}
		out, err := output.Open(t.Context(), output.Options{Path: path, Format: format.CSV, Abort: func(error) {}, MayCut: func(error) bool { return true }})
		if err != nil {
			t.Fatal(err)
		}
		write := func(name string, outcome error) error {
			return errors.Join(out.Begin([]result.Column{{Name: name}}), out.Row(result.TextsOrNulls(name)), out.End(outcome))
		}
		if err := errors.Join(write("a", nil), write("b", last)); err != nil {
			_ = out.Void(err)
		} else if err := out.Commit(); err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(path); string(got) != want || errors.Join(err, out.Close()) != nil {
			t.Errorf("after %v, the file holds %q, want %q", last, got, want)
		}
	}
}
