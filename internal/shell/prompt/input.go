package prompt

import (
	"bytes"
	"io"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"

	"peekq/internal/shell/editor"
)

// input reads only while a prompt waits for a key, so that no read is left behind to take
// the keys of a pager or an editor. What was read past the end of one prompt waits for the next.
type input struct {
	source  io.Reader
	pending []byte
	reading chan chunk // nil unless a read is under way

	decoder uv.EventDecoder
	paste   *bytes.Buffer // nil outside a bracketed paste
}

type chunk struct {
	data []byte
	err  error
}

// more starts a read, unless one is under way. What arrives goes to add.
func (in *input) more() <-chan chunk {
	if in.reading == nil {
		in.reading = make(chan chunk, 1)
		go func(done chan<- chunk) {
			data := make([]byte, 4096) // a terminal gives no more at once
			n, err := in.source.Read(data)
			done <- chunk{data[:n], err}
		}(in.reading)
	}
	return in.reading
}

func (in *input) add(c chunk) error {
	in.reading, in.pending = nil, append(in.pending, c.data...)
	return c.err
}

// event is a key, a paste, or neither for a sequence that means nothing here.
type event struct {
	key    editor.Key
	pasted string
}

const (
	escape     = 0x1b
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
)

// next takes one event from what is pending, and reports false if that needs more bytes.
// Overdue says that no more have come, so that a lone ESC is the Escape key.
func (in *input) next(overdue bool) (event, bool) {
	if rest, found := bytes.CutPrefix(in.pending, []byte(pasteStart)); found && in.paste == nil {
		in.pending, in.paste = rest, new(bytes.Buffer)
	}
	if in.paste != nil && overdue && in.undecided() {
		in.paste = nil
		return event{key: editor.Key{Name: "ctrl+c"}}, true
	}
	if in.paste != nil {
		return in.nextPaste()
	}
	if len(in.pending) == 0 {
		return event{}, false
	}
	if b := in.pending[0]; b >= ' ' && b != 0x7f {
		return in.nextText(overdue)
	}
	n, decoded := in.decoder.Decode(in.pending)
	key, isKey := decoded.(uv.KeyPressEvent)
	// The first bytes of a sequence read as Escape, as a key with Alt, or as nothing.
	if in.pending[0] == escape && n == len(in.pending) && !overdue && (!isKey || n == 1 || n == 2 && (in.pending[1] == '[' || in.pending[1] == 'O')) {
		return event{}, false
	}
	if bytes.HasPrefix(in.pending[1:], []byte(pasteStart)) { // Escape and then a paste, not a paste with Alt
		n = 1
	}
	if in.pending = in.pending[n:]; !isKey {
		return event{}, true
	}
	return event{key: editor.Key{Name: key.Keystroke()}}, true
}

// undecided reports whether the last bytes mean something else if no more follow. In a paste
// whose end never came, that is Ctrl-C, which would otherwise leave the user no way out.
func (in *input) undecided() bool {
	return len(in.pending) > 0 || in.paste != nil && bytes.HasSuffix(in.paste.Bytes(), []byte{0x03})
}

// nextText takes all the characters up to a control key, so that a flood of them is one edit.
func (in *input) nextText(overdue bool) (event, bool) {
	n := 0
	for n < len(in.pending) && in.pending[n] >= ' ' && in.pending[n] != 0x7f && (overdue || utf8.FullRune(in.pending[n:])) {
		_, size := utf8.DecodeRune(in.pending[n:])
		n += size
	}
	text := string(in.pending[:n])
	in.pending = in.pending[n:]
	return event{key: editor.Key{Text: text}}, n > 0
}

// nextPaste keeps every byte up to the paste's end, which the key decoder would not.
func (in *input) nextPaste() (event, bool) {
	searched := max(in.paste.Len()-len(pasteEnd), 0)
	in.paste.Write(in.pending)
	in.pending = nil
	all := in.paste.Bytes()
	end := bytes.Index(all[searched:], []byte(pasteEnd))
	if end < 0 {
		return event{}, false
	}
	in.pending, in.paste = all[searched+end+len(pasteEnd):], nil
	return event{pasted: string(all[:searched+end])}, true
}
