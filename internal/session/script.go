package session

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"peekq/internal/fault"
	"peekq/internal/result"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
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

// Statement is a request, and where in a script the user wrote it.
type Statement struct {
	sqlstream.Request

	script Script
	offset int           // of the statement in script.Text
	bound  sqltext.Bound // what the SQL was made of; zero if it is sent as written
	number int           // among several, from 1; 0 for the only one

	inProcess bool // it ran inside this process, so no server's log has its id
}

func (s Script) statementAt(part sqltext.Statement) Statement {
	return Statement{Request: sqlstream.Request{SQL: part.SQL}, script: s, offset: part.Offset}
}

// Bind returns the statement that stands in script at part, with its variables as parameters.
func (v Vars) Bind(script Script, part sqltext.Statement) (Statement, error) {
	s := script.statementAt(part)
	if err := s.refuseSetting(); err != nil {
		return s, err
	}
	return s, s.bind(v, nil)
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
