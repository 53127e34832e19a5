// Package textfile reads text as people save it: UTF-8, or UTF-8 and UTF-16
// with a byte order mark.
package textfile

import (
	"bytes"
	"errors"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"peekq/internal/fault"
)

// ErrTooLarge is wrapped by the error for text over its limit.
var ErrTooLarge = errors.New("larger than the limit")

// ReadFile is Read on the file at path. Its error wraps fs.ErrNotExist if there is none.
func ReadFile(path string, limit int) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fault.Wrap(fault.Usage, err)
	}
	defer f.Close()
	return Read(f, path, limit)
}

// Read returns r's text as UTF-8, without a byte order mark and with its line
// ends unchanged. It stops reading once the text is over limit bytes. Errors
// are of kind fault.Usage and call the input name.
func Read(r io.Reader, name string, limit int) ([]byte, error) {
	decoded := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, int64(limit)+1))
	if err != nil {
		return nil, fault.New(fault.Usage, "reading %s: %w", name, err)
	}
	if len(text) > limit {
		return nil, fault.New(fault.Usage, "%s is %w of %d bytes", name, ErrTooLarge, limit)
	}
	return text, Check(text, name)
}

// Check names the first line of text that is not UTF-8. A NUL counts, since it
// is what UTF-16 without a byte order mark looks like.
func Check(text []byte, name string) error {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return fault.New(fault.Usage, "%s: line %d is not valid UTF-8 text", name, number).
				WithHint("save it as UTF-8")
		}
	}
	return nil
}
