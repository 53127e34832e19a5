package rules

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"peekq/internal/result"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
)

// statement collects the parameters of one statement about a Source while its text is written.
type statement struct {
	*Source
	params       []result.Cell
	placeholders map[string]string // what each $n of the user's has become
}

func (s *Source) newStatement() *statement {
	return &statement{Source: s, placeholders: map[string]string{}}
}

func (s *statement) request(limit int64, format string, args ...any) sqlstream.Request {
	return sqlstream.Request{ID: sqlstream.NewRequestID(), SQL: fmt.Sprintf(format, args...), Params: JoinParams(s.params), Limit: limit}
}

// JoinParams returns the JSON array of a request's parameters, or nil if there are none.
func JoinParams(params []result.Cell) []byte {
	var array []byte
	for _, param := range params {
		array = append(append(array, ','), param...)
	}
	if array == nil {
		return nil
	}
	array[0] = '['
	return append(array, ']')
}

// bind returns the placeholder of a new parameter.
func (s *statement) bind(cell result.Cell) string {
	s.params = append(s.params, cell)
	return "$" + strconv.Itoa(len(s.params))
}

func (s *statement) bindText(text string) string { return s.bind(result.AppendString(nil, text)) }

// embed returns the user's SQL in parentheses, with its parameters numbered anew.
// PostgreSQL refuses a parameter that a statement does not use, so only those in sql are bound.
func (s *statement) embed(sql string) string {
	var b strings.Builder
	done := 0
	for token := range sqltext.Tokens(sql) {
		if n := paramNumber(token); n > 0 && n <= len(s.Params) {
			if s.placeholders[token.Text] == "" {
				s.placeholders[token.Text] = s.bind(s.Params[n-1])
			}
			b.WriteString(sql[done:token.Offset] + s.placeholders[token.Text])
			done = token.End()
		}
	}
	return "(" + b.String() + sql[done:] + "\n)" // the line break ends a last comment
}

func paramNumber(token sqltext.Token) int {
	if token.Kind != sqltext.Param {
		return 0
	}
	n, _ := strconv.Atoi(token.Text[1:])
	return n
}

// relation returns what stands after FROM. A table keeps its name, which the user's conditions may use.
func (s *statement) relation() string {
	if s.SQL != "" {
		return s.embed(s.SQL) + " AS " + s.name()
	}
	return s.Table.String()
}

// from returns the relation with the user's condition and more.
func (s *statement) from(conditions ...string) string {
	from := s.relation()
	if s.Where != "" {
		conditions = append([]string{s.embed(s.Where)}, conditions...)
	}
	if len(conditions) == 0 {
		return from
	}
	return from + " WHERE " + strings.Join(conditions, " AND ")
}

func (s *Source) name() string {
	if s.SQL != "" {
		return "result"
	}
	return sqltext.QuoteName(s.Table.Name)
}

func (s *Source) column(name string) string { return s.name() + "." + sqltext.QuoteName(name) }

// ReadCondition returns sql in a form that can stand in parentheses as one condition, or says why
// it cannot. The condition has len(used) parameters to choose from, and those that it uses are marked.
func ReadCondition(sql string, used []bool) (string, error) {
	if _, err := sqltext.Subquery(sql); err != nil {
		return "", err
	}
	sql = sqltext.Split(sql)[0].SQL
	if first := sqltext.FirstWord(sql); first.Is("where") {
		return "", errors.New("want only the condition, without WHERE")
	}
	for token := range sqltext.Tokens(sql) {
		if n := paramNumber(token); n >= 1 && n <= len(used) {
			used[n-1] = true
		} else if token.Kind == sqltext.Param {
			return "", fmt.Errorf("params has no value for %s", token.Text)
		}
	}
	return sql, nil
}
