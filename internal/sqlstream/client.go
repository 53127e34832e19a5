package sqlstream

import (
	"context"
	"io"
	"maps"
	"mime"
	"net/http"
	"slices"

	"peekq/internal/fault"
	"peekq/internal/transport"
)

// The protocol's own request headers.
const (
	HeaderEnv       = "x-env-id"
	HeaderTenant    = "x-tenant-id"
	HeaderPriority  = "x-priority"
	HeaderRequestID = "x-req-id"
	HeaderDBRead    = "x-db-read"
)

// DBRead is the read consistency that a request asks for. Empty leaves it to the server.
type DBRead string

// DBReads lists the values of DBRead.
var DBReads = []DBRead{"primary", "strong", "replica", "eventual"}

// Valid reports whether d is one of DBReads.
func (d DBRead) Valid() bool { return slices.Contains(DBReads, d) }

// AllowsReplica reports whether d accepts data that may lag.
func (d DBRead) AllowsReplica() bool { return d == "replica" || d == "eventual" }

// Scope is where and how a client's queries run.
type Scope struct {
	Env      string
	Tenant   string
	Priority string
	DBRead   DBRead
}

// Header returns the headers of a request in this scope, but for its credential.
func (s Scope) Header(requestID string) http.Header {
	header := http.Header{"Accept": {MediaType}, "Content-Type": {RequestMediaType}}
	header.Set(HeaderEnv, s.Env)
	header.Set(HeaderTenant, s.Tenant)
	header.Set(HeaderPriority, s.Priority)
	header.Set(HeaderRequestID, requestID)
	if s.DBRead != "" {
		header.Set(HeaderDBRead, string(s.DBRead))
	}
	return header
}

// Client sends queries to one service. It is safe for concurrent use, and copies share connections.
type Client struct {
	HTTP  *transport.Client
	Scope Scope
}

// NewRequest returns the HTTP request for r, if r is within every limit.
func (c Client) NewRequest(ctx context.Context, r Request) (*http.Request, error) {
	body, err := r.Body()
	if err != nil {
		return nil, err
	}
	return c.HTTP.NewRequest(ctx, http.MethodPost, Path, c.Scope.Header(r.ID), body), nil
}

// Rows is a response that is being read. Closing it before its end cancels the query.
type Rows struct {
	*Reader
	io.Closer
}

// Query sends r, once, and returns its rows, which the caller closes.
// Cancelling ctx closes the request.
func (c Client) Query(ctx context.Context, r Request, opts ReaderOptions) (*Rows, error) {
	req, err := c.NewRequest(ctx, r)
	if err != nil {
		return nil, err
	}
	resp, err := c.HTTP.Do(req)
	if err != nil {
		return nil, err
	}
	if err := c.CheckResponse(resp); err != nil {
		_ = resp.Body.Close()
		return nil, err
	}
	opts.RequestID, opts.Limit = r.ID, r.Limit
	return &Rows{NewReader(resp.Body, opts), resp.Body}, nil
}

// CheckResponse returns nil if resp's body is a v1 stream. Otherwise it may have read from the body.
func (c Client) CheckResponse(resp *http.Response) error {
	if resp.StatusCode != http.StatusOK {
		err := c.HTTP.StatusError(resp)
		if advice := statusAdvice(resp.StatusCode); advice != "" {
			err.Hints = append(err.Hints, advice)
		}
		return err
	}
	if types := resp.Header.Values("Content-Type"); len(types) != 1 || !IsMediaType(types[0]) {
		return fault.New(fault.Protocol, "HTTP 200 with the media type %q, not %s", brief(resp.Header.Get("Content-Type")), MediaType).
			WithHint("this is often a login page or another service: check the URL and the session")
	}
	if encoding := resp.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return fault.New(fault.Protocol, "the response has the content encoding %q, which was not asked for", brief(encoding)).
			WithHint("turn off compression for this route in the proxy")
	}
	return nil
}

// IsMediaType reports whether a header's value is MediaType, in any spelling that HTTP counts as the same.
func IsMediaType(value string) bool {
	wantType, wantParams, _ := mime.ParseMediaType(MediaType)
	gotType, gotParams, err := mime.ParseMediaType(value)
	return err == nil && gotType == wantType && maps.Equal(gotParams, wantParams)
}

// statusAdvice gives the specification's meaning of a status, and a next step.
func statusAdvice(status int) string {
	switch status {
	case http.StatusBadRequest:
		return "the server found the correlation, fields, parameters or a protocol header invalid: compare the request (--dry-run) with its message"
	case http.StatusForbidden:
		return "check that the session may use this environment and tenant (--env, --tenant)"
	case http.StatusMethodNotAllowed:
		return "the route takes only POST, which was sent: check that no proxy rewrites the method, and that the URL is the service's"
	case http.StatusNotAcceptable:
		return "the server did not get the exact v1 Accept value: check that it speaks v1, and that no proxy rewrites the header"
	case http.StatusRequestEntityTooLarge:
		return "the request is over an admission limit: send shorter SQL or fewer parameters"
	case http.StatusUnsupportedMediaType:
		return "the content type or encoding is unsupported: plain JSON was sent, so check that no proxy compresses or relabels it"
	case http.StatusExpectationFailed:
		return "Expect is unsupported: none was sent, so check that no proxy adds it"
	case http.StatusServiceUnavailable:
		return "the execution service is unavailable: look at the error code, and try again later"
	case http.StatusGatewayTimeout:
		return "the initial headers or a bounded database phase timed out: narrow the query before you run it again"
	default:
		return ""
	}
}
