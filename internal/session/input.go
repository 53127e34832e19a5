package session

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
	"peekq/internal/textfile"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The bounds on a file of SQL. Each statement in it has the request's own limit.
const (
	maxScriptBytes = 16 << 20
	maxStatements  = 100_000 // all are prepared before the first is sent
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

// ReadStatements returns a request for each statement to run. A statement that stands
// alone, and uses no variable, is sent as it is. A value that nothing uses is a mistake.
func (c *Console) ReadStatements(ctx context.Context, in Input) ([]Statement, error) {
	params, err := in.params()
	if err != nil {
		return nil, err
	}
	scripts, err := c.readScripts(ctx, in)
	if err != nil {
		return nil, err
	}
	statements, err := split(scripts)
	if err != nil {
		return nil, err
	}
	empty := len(statements) == 0 // the request's own check, or the server, says so
	if empty || len(statements) == 1 && len(scripts[0].Text) <= sqlstream.MaxSQLBytes {
		statements = []Statement{{Request: sqlstream.Request{SQL: scripts[0].Text}, script: scripts[0]}}
	}
	if count := int64(len(statements)); in.Only > count {
		return nil, fault.New(fault.Usage, "--statement %d: the SQL has only %s", in.Only, human.Count(count, "statement"))
	}
	if empty || len(statements) == 1 && len(in.Vars) == 0 {
		statements[0].Params = params
		statements[0].dropLongComments()
		return statements, nil
	}
	return in.bindAll(statements, scripts, params)
}

// params returns the values of $1, $2, … as a JSON array, or nil.
func (in Input) params() (jsontext.Value, error) {
	switch i := slices.IndexFunc(in.Params, func(param string) bool { return !utf8.ValidString(param) }); {
	case i >= 0:
		return nil, fault.New(fault.Usage, "parameter %d is not valid UTF-8", i+1)
	case in.Params != nil:
		return json.Marshal(in.Params)
	case in.ParamsJSON != "":
		return jsontext.Value(in.ParamsJSON), nil
	default:
		return nil, nil
	}
}

func split(scripts []Script) ([]Statement, error) {
	var statements []Statement
	for _, script := range scripts {
		parts, name := sqltext.Split(script.Text), cmp.Or(script.Name, "standard input")
		if len(parts) == 0 && len(scripts) > 1 {
			return nil, fault.New(fault.Usage, "%s holds no statement", name)
		}
		if len(parts) > maxStatements {
			return nil, fault.New(fault.Usage, "%s holds more than the limit of %s", name, human.Count(maxStatements, "statement"))
		}
		for _, part := range parts {
			statements = append(statements, script.statementAt(part))
		}
	}
	return statements, nil
}

// bindAll gives each statement the values that it uses, and returns those to run.
// A value counts as used even by a statement that Only leaves out.
func (in Input) bindAll(statements []Statement, scripts []Script, array jsontext.Value) ([]Statement, error) {
	var params []jsontext.Value
	if array != nil && (array.Kind() != '[' || json.Unmarshal(array, &params) != nil) {
		return nil, fault.New(fault.Usage, "want the parameters as a valid JSON array")
	}
	first, last := 0, len(statements)-1 // those to run
	if in.Only > 0 {
		first, last = int(in.Only)-1, int(in.Only)-1
	}
	used := map[string]bool{}
	for i := range statements {
		s := &statements[i]
		if s.dropLongComments(); len(statements) > 1 {
			s.number = i + 1
			if err := s.refuseSetting(); err != nil && i <= last {
				return nil, err
			}
		}
		if err := s.bind(in.Vars, params); err != nil && first <= i && i <= last {
			return nil, err
		}
		for _, source := range s.bound.Sources {
			used[source.Name], used[strconv.Itoa(source.Number)] = true, true
		}
	}
	return statements[first : last+1], unusedValue(scripts, in.Vars, len(params), used)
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
