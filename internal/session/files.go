package session

import (
	"context"
	"os"

	"peekq/internal/fault"
	"peekq/internal/interrupt"
	"peekq/internal/textfile"
)

// ReadScript reads the file at path, or standard input for "-".
func (c *Console) ReadScript(ctx context.Context, path string) (Script, error) {
	if path == "-" {
		text, err := textfile.Read(c.In.Reader(ctx), "standard input", maxScriptBytes)
		if cause := context.Cause(ctx); cause != nil {
			err = cause
		}
		return Script{Text: string(text)}, err
	}
	text, err := interrupt.Call(ctx, func() ([]byte, error) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return nil, fault.New(fault.Usage, "%s is a folder, not a file of SQL", path)
		}
		return textfile.ReadFile(path, maxScriptBytes)
	})
	return Script{Name: path, Text: string(text)}, err
}

// OpenStream opens a saved stream, or standard input for "" and "-".
func (c *Console) OpenStream(ctx context.Context, path string) (*os.File, error) {
	if path == "" || path == "-" {
		if c.In.Terminal {
			return nil, fault.New(fault.Usage, "no stream was given").WithHint("name a file, or pipe the stream in")
		}
		return c.In.File, nil
	}
	return interrupt.Call(ctx, func() (*os.File, error) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return nil, fault.New(fault.Usage, "%s is a folder, not a saved stream", path)
		}
		file, err := os.Open(path)
		if err != nil {
			return nil, fault.Wrap(fault.Usage, err)
		}
		return file, nil
	})
}
