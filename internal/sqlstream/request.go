package sqlstream

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"peekq/internal/fault"
	"peekq/internal/result"
)

// The request's limits. Sizes are in UTF-8 bytes.
const (
	MaxBodyBytes     = 256 << 10
	MaxSQLBytes      = 64 << 10
	MaxParamsBytes   = 128 << 10 // as compact JSON
	MaxParams        = 1024
	MaxParamNodes    = 8192 // every value counts, the params array too
	MaxParamDepth    = 16   // of arrays and objects, the params array being the first
	MaxParamKeyBytes = 256
)

// DefaultLimit is the row limit of a request whose user names none.
const DefaultLimit = 100

// AllRows is the row limit of a request that wants as many as a response can hold.
const AllRows = MaxSafeInteger

// Request is one query.
type Request struct {
	ID     string
	SQL    string
	Params jsontext.Value // a JSON array, or nil
	Limit  int64
}

// NewRequestID returns a fresh id, which sorts by time in a server's log.
func NewRequestID() string { return uuid.Must(uuid.NewV7()).String() }

// isUUID accepts the form with hyphens only; uuid.Validate takes three more.
func isUUID(id string) bool { return len(id) == 36 && uuid.Validate(id) == nil }

// RequestError says why a request may not be sent or admitted.
type RequestError struct {
	TooLarge bool // over a limit, rather than malformed
	Detail   string
}

func (e *RequestError) Error() string { return e.Detail }

func malformed(format string, args ...any) error {
	return fault.Wrap(fault.Usage, &RequestError{Detail: fmt.Sprintf(format, args...)})
}

// within reports a size that is over its limit.
func within(what string, size, limit int, unit string) error {
	if size <= limit {
		return nil
	}
	detail := fmt.Sprintf("%s: %d %s, over the limit of %d", what, size, unit, limit)
	return fault.Wrap(fault.Usage, &RequestError{TooLarge: true, Detail: detail})
}

// Body checks r against every rule and limit, and returns it as JSON. Its error wraps a *RequestError.
func (r Request) Body() ([]byte, error) {
	params, err := r.check()
	if err != nil {
		return nil, err
	}
	body := fmt.Appendf(nil, `{"protocolVersion":1,"requestId":%q,"sql":`, r.ID)
	body = result.AppendString(body, r.SQL)
	if params != nil {
		body = append(append(body, `,"params":`...), params...)
	}
	body = fmt.Appendf(body, `,"limit":%d}`, r.Limit)
	return body, within("the request body", len(body), MaxBodyBytes, "bytes")
}

// ParseRequest is the server's side of Body, with the same checks. The Params it returns are compact.
func ParseRequest(body []byte) (Request, error) {
	if err := within("the request body", len(body), MaxBodyBytes, "bytes"); err != nil {
		return Request{}, err
	}
	if !utf8.Valid(body) {
		return Request{}, malformed("the request body is not valid UTF-8")
	}
	o := new(strict).parse("request", body)
	if version := o.count("protocolVersion"); version != 1 {
		o.fail(RuleVersion, "want protocolVersion 1, got %d", version)
	}
	r := Request{ID: o.text("requestId"), SQL: o.text("sql"), Limit: o.count("limit")}
	if o.has("params") {
		r.Params = jsontext.Value(o.take("params", "an array", isArray))
	}
	if o.done(); o.err != nil {
		return Request{}, malformed("%s", o.err.Detail)
	}
	var err error
	r.Params, err = r.check()
	return r, err
}

// check returns the compact form of r's parameters, which is what their limits measure.
func (r Request) check() (jsontext.Value, error) {
	switch {
	case !isUUID(r.ID):
		return nil, malformed("want a UUID with hyphens as the request id, got %q", brief(r.ID))
	case r.Limit < 1 || r.Limit > MaxSafeInteger:
		return nil, malformed("want a limit from 1 to %d, got %d", int64(MaxSafeInteger), r.Limit)
	case strings.TrimSpace(r.SQL) == "":
		return nil, malformed("the SQL is empty")
	case !utf8.ValidString(r.SQL) || !utf8.Valid(r.Params):
		return nil, malformed("the SQL or a parameter is not valid UTF-8")
	}
	if err := within("the SQL", len(r.SQL), MaxSQLBytes, "bytes"); err != nil || r.Params == nil {
		return nil, err
	}
	params := r.Params.Clone()
	if err := params.Compact(); err != nil {
		return nil, malformed("the parameters are not valid JSON: %s", describeSyntax(err))
	}
	if params.Kind() != '[' {
		return nil, malformed("want the parameters as a JSON array, got %s", brief(params))
	}
	if err := within("the parameters", len(params), MaxParamsBytes, "bytes"); err != nil {
		return nil, err
	}
	return params, checkParamShape(params)
}

func checkParamShape(params jsontext.Value) error {
	var entries, nodes, depth, keyBytes int
	for dec := anyJSON(params); ; {
		parent, length := dec.StackIndex(dec.StackDepth())
		topLevel := dec.StackDepth() == 1
		token, err := dec.ReadToken()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return malformed("the parameters are not valid JSON: %s", describeSyntax(err))
		}
		switch kind := token.Kind(); {
		case kind == ']' || kind == '}':
		case parent == '{' && length%2 == 0:
			keyBytes = max(keyBytes, len(token.String()))
		default:
			nodes++
			depth = max(depth, dec.StackDepth())
			if topLevel {
				entries++
			}
		}
	}
	for _, err := range []error{
		within("the parameters", entries, MaxParams, "entries"),
		within("the parameters", nodes, MaxParamNodes, "nodes"),
		within("the parameters' depth", depth, MaxParamDepth, "levels"),
		within("an object key in the parameters", keyBytes, MaxParamKeyBytes, "bytes"),
	} {
		if err != nil {
			return err
		}
	}
	return nil
}
