package session

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/result"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
)

// The bounds on a file of SQL. Each statement in it has the request's own limit.
const (
	maxScriptBytes = 16 << 20
	maxStatements  = 100_000 // all are prepared before the first is sent
)

// Script is SQL as the user keeps it.
type Script struct {
	Name string // of its file, or empty
	Text string
}

// Vars are the values of :NAME in SQL.
type Vars map[string]string

// CheckVariableName refuses a name that SQL could not refer to.
func CheckVariableName(name string) error {
	if !sqltext.IsVariableName(name) {
		return fault.New(fault.Usage, "want a variable's name of letters, digits and _, got %q", name)
	}
	return nil
}

// Set gives a variable its value, if both are valid.
func (v Vars) Set(name, value string) error {
	if err := CheckVariableName(name); err != nil {
		return err
	}
	if !utf8.ValidString(value) {
		return fault.New(fault.Usage, "the value of %s is not valid UTF-8", name)
	}
	v[name] = value
	return nil
}

// Values are what a script's placeholders stand for.
type Values struct {
	Params jsontext.Value // a JSON array for $1, $2, …; or nil
	Vars   Vars
}

// Statement is a request, and where in a script the user wrote it.
type Statement struct {
	sqlstream.Request

	script Script
	offset int           // of the statement in script.Text
	bound  sqltext.Bound // what the SQL was made of; zero if it is sent as written
	number int           // among several, from 1; 0 for the only one

	inProcess bool // it ran inside this process, so no server's log has its id
}

// Bind returns the statement that stands in script at part, with its variables as parameters.
func (v Vars) Bind(script Script, part sqltext.Statement) (Statement, error) {
	s := Statement{Request: sqlstream.Request{SQL: part.SQL}, script: script, offset: part.Offset}
	if err := s.refuseSetting(); err != nil {
		return s, err
	}
	return s, s.bind(v, nil)
}

// Prepare returns a request for each statement of scripts. A statement that stands alone,
// and uses no variable, is sent as it is. A value that nothing uses is a mistake.
// Unless only is 0, it is the number of the one statement to return.
func Prepare(scripts []Script, values Values, only int64) ([]Statement, error) {
	var statements []Statement
	for _, script := range scripts {
		parts := sqltext.Split(script.Text)
		if len(parts) == 0 && len(scripts) > 1 {
			return nil, fault.New(fault.Usage, "%s holds no statement", script.label())
		}
		if len(parts) > maxStatements {
			return nil, fault.New(fault.Usage, "%s holds more than the limit of %s", script.label(), human.Count(maxStatements, "statement"))
		}
		for _, part := range parts {
			statements = append(statements, Statement{Request: sqlstream.Request{SQL: part.SQL}, script: script, offset: part.Offset})
		}
	}
	empty := len(statements) == 0
	if empty || len(statements) == 1 && len(scripts[0].Text) <= sqlstream.MaxSQLBytes {
		statements = []Statement{{Request: sqlstream.Request{SQL: scripts[0].Text}, script: scripts[0]}}
	}
	if count := int64(len(statements)); only > count {
		return nil, fault.New(fault.Usage, "--statement %d: the SQL has only %s", only, human.Count(count, "statement"))
	}
	if empty || len(statements) == 1 && len(values.Vars) == 0 {
		statements[0].Params = values.Params
		statements[0].dropLongComments()
		return statements, nil
	}

	var params []jsontext.Value
	if values.Params != nil && (values.Params.Kind() != '[' || json.Unmarshal(values.Params, &params) != nil) {
		return nil, fault.New(fault.Usage, "want the parameters as a valid JSON array")
	}
	used := map[string]bool{}
	for i := range statements {
		s := &statements[i]
		if s.dropLongComments(); len(statements) > 1 {
			s.number = i + 1
			if err := s.refuseSetting(); err != nil && (only == 0 || int64(s.number) <= only) {
				return nil, err
			}
		}
		if err := s.bind(values.Vars, params); err != nil && (only == 0 || int64(i+1) == only) {
			return nil, err
		}
		for _, source := range s.bound.Sources {
			used[source.Name], used[strconv.Itoa(source.Number)] = true, true
		}
	}
	if only > 0 {
		statements = statements[only-1 : only]
	}
	return statements, unusedValue(scripts, values.Vars, len(params), used)
}

func (s Script) label() string {
	if s.Name == "" {
		return "standard input"
	}
	return s.Name
}

// dropLongComments leaves out the comments above a statement, if they would put it over the limit.
func (s *Statement) dropLongComments() {
	if len(s.SQL) <= sqlstream.MaxSQLBytes {
		return
	}
	for t := range sqltext.Tokens(s.SQL) {
		if t.Kind != sqltext.Comment {
			s.SQL, s.offset = s.SQL[t.Offset:], s.offset+t.Offset
			return
		}
	}
}

// refuseSetting keeps later statements from running, and giving other rows, without the setting that their author counts on.
func (s *Statement) refuseSetting() error {
	if !sqltext.FirstWord(s.SQL).Is("set", "reset") {
		return nil
	}
	return s.locate(fault.New(fault.Usage, "a setting would not reach the statements after it").WithHint(noSettingLasts))
}

func (s *Statement) bind(vars Vars, params []jsontext.Value) error {
	if len(s.SQL) > sqlstream.MaxSQLBytes {
		return nil // the request's own check names the limit
	}
	s.bound = sqltext.Bind(s.SQL, func(name string) bool { _, ok := vars[name]; return ok })
	var values [][]byte
	for _, source := range s.bound.Sources {
		switch {
		case source.Number == 0:
			values = append(values, result.AppendString(nil, vars[source.Name]))
		case source.Number <= len(params):
			values = append(values, params[source.Number-1])
		default:
			return s.locate(fault.New(fault.Usage, "$%d has no value", source.Number).WithHint("give each parameter with -p, or use a named variable"))
		}
	}
	if s.SQL = s.bound.SQL; values == nil {
		return nil
	}
	s.Params = slices.Concat([]byte("["), bytes.Join(values, []byte(",")), []byte("]"))
	if err := s.refuseVariableAsText(); err != nil {
		return s.locate(err)
	}
	return nil
}

// locate puts the statement's place before err, if it is one of several or in a file of them.
func (s *Statement) locate(err error) error {
	offset, known := s.errorOffset(err)
	if !known {
		offset = s.sourceOffset(sqltext.FirstWord(s.SQL).Offset)
	}
	switch {
	case s.script.Name != "" && (s.number > 0 || s.offset > 0):
		return fmt.Errorf("%s:%d: %w", s.script.Name, sqltext.LineAt(s.script.Text, offset), err)
	case s.number > 0:
		return fmt.Errorf("statement %d: %w", s.number, err)
	default:
		return err
	}
}

// sourceOffset turns an offset in the SQL that was sent into one in the script.
func (s *Statement) sourceOffset(offset int) int { return s.offset + s.bound.SourceOffset(offset) }

// errorOffset returns the place in the script that a query's error is about.
func (s *Statement) errorOffset(err error) (offset int, known bool) {
	queryErr, ok := errors.AsType[*sqlstream.QueryError](err)
	if !ok {
		return 0, false
	}
	if odd, _ := OddCharacter(s.SQL, queryErr); odd >= 0 {
		return s.sourceOffset(odd), true
	}
	if s.SQL == "" || queryErr.Position < 1 || queryErr.Position > sqltext.Position(s.SQL, len(s.SQL)) {
		return 0, false
	}
	return s.sourceOffset(sqltext.Offset(s.SQL, queryErr.Position)), true
}
