package cli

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
}

// summaryFile is opened before the request, so that a bad path costs no query. Without --summary it is nil.
type summaryFile struct{ *safefile.File }

func createSummary(ctx context.Context, path string) (*summaryFile, error) {
	if path == "" {
		return nil, nil
	}
	file, err := safefile.Create(ctx, path, safefile.Usual)
	return &summaryFile{file}, err
}

func (f *summaryFile) discard() {
	if f != nil {
		f.Discard()
	}
}

func (f *summaryFile) write(a *app, p *preview, outcome error) error {
	if f == nil {
		return nil
	}
	s := summarize(p, outcome)
	if s.Error != nil {
		s.Error.Code, s.Error.Message = a.redact(s.Error.Code), a.redact(s.Error.Message)
	}
	text, err := json.Marshal(s, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return fault.Wrap(fault.Output, err)
	}
	if _, err := f.Write(append(text, '\n')); err != nil {
		return err
	}
	return f.Commit()
}

func summarize(p *preview, err error) summary {
	s := summary{Outcome: outcomeFailed, ExitCode: exitCode(err)}
	if p.request.ID != "" {
		s.RequestID = &p.request.ID
	}
	if p.reader != nil && p.reader.Hello() != nil {
		s.ServedBy = &p.reader.Hello().ServedBy
	}
	queryErr, queryFailed := errors.AsType[*sqlstream.QueryError](err)
	if err == nil || queryFailed || fault.KindOf(err) == fault.Truncated {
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
