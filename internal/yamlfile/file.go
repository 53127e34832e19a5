// Package yamlfile reads the YAML files that people write: profiles, check
// suites and live queries.
//
// Read a File, walk it from Root, and then ask Err. A Node that has the wrong
// shape gives a zero value and records a problem with its file and line, so that
// a loader needs no error handling of its own and one run shows every mistake:
//
//	f, err := yamlfile.Read(path)
//	…
//	top := f.Root().Fields("name", "tags")
//	name, tags := top.Require("name").Text(), top.Get("tags").Texts()
//	return f.Err()
package yamlfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/textfile"
)

// MaxBytes limits the size of a file.
const MaxBytes = 1 << 20

// How many problems Err lists, and how many doubts Doubts does.
const (
	maxProblems = 20
	maxDoubts   = 5
)

// File is a parsed file, with the problems found in it so far.
type File struct {
	Name string
	// Document is the file as written, with its comments and aliases, for
	// editing and encoding. That of an empty file holds an empty mapping.
	Document *yaml.Node

	source   []byte   // as the parser saw it
	lines    [][]rune // of source, once they are needed
	problems []error
	doubts   []error
	faulted  map[*yaml.Node]bool // the scalars that already have a problem
}

// Mistake is a problem at a place in a file.
type Mistake struct {
	File string
	Line int // 0 if unknown
	Err  error
}

func (m *Mistake) Unwrap() error { return m.Err }

func (m *Mistake) Error() string {
	if m.Line == 0 {
		return fmt.Sprintf("%s: %v", m.File, m.Err)
	}
	return fmt.Sprintf("%s:%d: %v", m.File, m.Line, m.Err)
}

func (f *File) mistake(line int, format string, args ...any) *fault.Error {
	return fault.Wrap(fault.Usage, &Mistake{f.Name, line, fmt.Errorf(format, args...)})
}

// Read parses the file at path. Errors are of kind fault.Usage, and wrap
// fs.ErrNotExist if there is no such file.
func Read(path string) (*File, error) {
	text, err := textfile.ReadFile(path, MaxBytes)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse is Read for UTF-8 text that is already in memory.
func Parse(name string, text []byte) (*File, error) {
	f := &File{Name: name, faulted: map[*yaml.Node]bool{}}
	if values := estimateValues(text); values > maxEstimate {
		return nil, f.mistake(0, "about %s keys and values, over the limit of %s", human.Number(values), human.Number(maxEstimate)).
			WithHint("split the file")
	}
	// YAML reads CRLF as LF, but this parser then puts a blank line after each comment.
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	f.source = requoteJSON(text)
	decoder := yaml.NewDecoder(bytes.NewReader(f.source))
	for {
		document := new(yaml.Node)
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, cmp.Or(f.blameOddCharacter(), f.syntaxError(err))
		}
		switch root := f.node(document.Content[0]); {
		case root.IsNull():
		case f.Document != nil:
			root.Fail("a second YAML document starts here").WithHint("keep one document in each file")
			return nil, f.Err()
		default:
			f.Document = document
		}
	}
	if f.Document == nil {
		root := &yaml.Node{Kind: yaml.MappingNode, Line: 1, HeadComment: comments(text)}
		f.Document = &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{root}}
	}
	if checkStructure(f); f.problems != nil {
		return nil, f.Err()
	}
	return f, nil
}

// Root returns the top of the document.
func (f *File) Root() Node { return f.node(f.Document.Content[0]) }

// Err returns the problems recorded so far, joined, or nil. Each is of kind fault.Usage.
// Any Doubts come before them, since those are the likely cause.
func (f *File) Err() error {
	if f.problems == nil {
		return nil
	}
	return errors.Join(slices.Concat(f.doubts, f.problems)...)
}

// Doubts returns the first few places where the file is valid, but may not say what it seems to.
func (f *File) Doubts() []error { return f.doubts }

func (f *File) record(problem error) { f.problems = appendNew(f.problems, problem, maxProblems) }

// appendNew adds err to a list that has room and lacks it. An anchor that is used ten times is still one mistake.
func appendNew(list []error, err error, room int) []error {
	if len(list) >= room || slices.ContainsFunc(list, func(known error) bool { return known.Error() == err.Error() }) {
		return list
	}
	return append(list, err)
}

// comments returns the comment lines of text. The parser drops them if a file holds nothing else.
func comments(text []byte) string {
	var lines []string
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// requoteJSON respells the strings of a JSON text, because the YAML parser knows
// neither `\/` nor surrogate pairs. Lines stay where they are. Other text is
// returned as it is.
func requoteJSON(text []byte) []byte {
	decoder := jsontext.NewDecoder(bytes.NewReader(text), jsontext.AllowDuplicateNames(true))
	var out []byte
	for done := 0; ; {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return append(out, text[done:]...)
		} else if err != nil {
			return text
		}
		if token.Kind() == '"' {
			start := done + bytes.IndexByte(text[done:], '"')
			out = strconv.AppendQuote(append(out, text[done:start]...), token.String())
			done = int(decoder.InputOffset())
		}
	}
}
