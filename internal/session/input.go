package session

import (
	"context"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"peekq/internal/fault"
	"peekq/internal/interrupt"
	"peekq/internal/textfile"

	"github.com/go-json-experiment/json"
)

// Input is the SQL that a command line gives, and its values. With no Argument and no Paths, it is on standard input.
type Input struct {
	Argument   *string
	Paths      []string
	Params     []string // for $1, $2, …, as text
	ParamsJSON string   // or as one JSON array
	Vars       Vars
	Only       int64 // the number of the one statement to run, or 0
}

// ReadStatements returns the statements to run.
func (c *Console) ReadStatements(ctx context.Context, in Input) ([]Statement, error) {
	values := Values{Vars: in.Vars}
	if in.ParamsJSON != "" {
		values.Params = []byte(in.ParamsJSON)
	}
	if i := slices.IndexFunc(in.Params, func(param string) bool { return !utf8.ValidString(param) }); i >= 0 {
		return nil, fault.New(fault.Usage, "parameter %d is not valid UTF-8", i+1)
	} else if in.Params != nil {
		values.Params, _ = json.Marshal(in.Params) // cannot fail for valid text
	}
	scripts, err := c.readScripts(ctx, in)
	if err != nil {
		return nil, err
	}
	return Prepare(scripts, values, in.Only)
}

func (c *Console) readScripts(ctx context.Context, in Input) ([]Script, error) {
	paths := in.Paths
	switch {
	case in.Argument != nil: // "$(cat file)" brings the file's byte order mark along
		text, err := textfile.Read(strings.NewReader(*in.Argument), "the SQL argument", len(*in.Argument)*2)
		return []Script{{Text: string(text)}}, err
	case paths == nil && c.In.Terminal:
		return nil, fault.New(fault.Usage, "no SQL was given").
			WithHint(`give it as an argument (peekq query "SELECT 1 AS one"), in a file (-f FILE), or through a pipe; peekq shell has a prompt`)
	case paths == nil:
		paths = []string{"-"}
	}
	scripts := make([]Script, len(paths))
	for i, path := range paths {
		var err error
		if scripts[i], err = c.ReadScript(ctx, path); err != nil {
			return nil, err
		}
	}
	return scripts, nil
}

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
