package session

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"peekq/internal/fault"
	"peekq/internal/safefile"
	"peekq/internal/sqlstream"
	"peekq/internal/transport"
)

// outcomeFailed is the summary's outcome when no terminal had the last word.
const outcomeFailed sqlstream.Outcome = "failed"

// summary is the object that --summary writes. What is not known is null.
type summary struct {
	RequestID *string               `json:"requestId"`
	Outcome   sqlstream.Outcome     `json:"outcome"`
	Counts    *sqlstream.Counts     `json:"counts"`
	Timing    *sqlstream.Timing     `json:"timing"`
	ServedBy  *sqlstream.ServedBy   `json:"servedBy"`
	Error     *sqlstream.QueryError `json:"error"`
	ExitCode  int                   `json:"exitCode"`
	Target    *string               `json:"target"`
}

// Summarize calls show, which uses p, and then writes how that went to the file
// at path. The file is opened first, so that a bad path costs no query.
func (p *Preview) Summarize(ctx context.Context, path string, exitCode func(error) int, show func() error) error {
	file, err := safefile.Create(ctx, path, safefile.Usual)
	if err != nil {
		return err
	}
	defer file.Discard()

	outcome := show()
	s := p.summary(outcome)
	if s.ExitCode = exitCode(outcome); s.Error != nil {
		s.Error.Code, s.Error.Message = p.Redact(s.Error.Code), p.Redact(s.Error.Message)
	}
	text, _ := json.Marshal(s, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // the reader lets in no number that JSON lacks
	if _, err = file.Write(append(text, '\n')); err == nil {
		err = file.Commit()
	}
	return errors.Join(err, outcome)
}

func (p *Preview) summary(err error) summary {
	s := summary{Outcome: outcomeFailed}
	if p.target != "" {
		s.Target = &p.target
	}
	if p.statement.ID != "" {
		s.RequestID = &p.statement.ID
	}
	if p.reader != nil && p.reader.Hello() != nil {
		s.ServedBy = &p.reader.Hello().ServedBy
	}
	queryErr, queryFailed := errors.AsType[*sqlstream.QueryError](err)
	if queryFailed || !fault.Voids(err) {
		terminal := p.reader.Terminal()
		s.Outcome, s.Counts, s.Timing = terminal.Outcome, &terminal.Counts, &terminal.Timing
		if queryFailed {
			s.Error = new(*queryErr)
		}
		return s
	}
	s.Error = &sqlstream.QueryError{Code: fault.KindOf(err).String(), Message: err.Error()}
	if status, ok := errors.AsType[*transport.StatusError](err); ok && status.Code != "" {
		s.Error.Code = status.Code
	}
	return s
}
