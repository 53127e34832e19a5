package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"peekq/internal/fault"
	"peekq/internal/result"
)

// An error body is read only so far and so long: it may be a huge page, or never end.
const (
	maxErrorBytes = 64 << 10
	errorBodyWait = 2 * time.Second
	excerptRunes  = 200
	messageRunes  = 2000
)

// UnreachableError means that no response came.
type UnreachableError struct {
	Host string
	Err  error
}

func (e *UnreachableError) Error() string { return "no response from " + e.Host + ": " + e.Err.Error() }
func (e *UnreachableError) Unwrap() error { return e.Err }

func (c *Client) unreachable(err error) error {
	hint := "check the URL, the network and any proxy; -v shows how far the request got"
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		hint = "check the host name; for a private CA, pass --ca-file or set PEEKQ_CA_FILE"
	} else if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		hint = "the server does not speak TLS on this port: check the URL's scheme and port"
	}
	return fault.Wrap(fault.Unavailable, &UnreachableError{Host: c.config.URL.Host, Err: err}).WithHint("%s", hint)
}

// CauseOf returns why ctx ended, as an error with a kind.
func CauseOf(ctx context.Context) error {
	cause := context.Cause(ctx)
	if _, ok := errors.AsType[*fault.Error](cause); ok {
		return cause
	}
	if errors.Is(cause, context.DeadlineExceeded) {
		return fault.New(fault.Unavailable, "timed out: %w", cause)
	}
	return fault.Wrap(fault.Interrupted, cause)
}

// StatusError is a response with a status that the caller did not want.
type StatusError struct {
	Status   int
	Code     string // the server's own, if its body had one
	Message  string // the server's own, or else the media type and an excerpt
	Withheld string // from Config, if access was denied
}

func (e *StatusError) Error() string {
	parts := []string{strings.TrimSpace(fmt.Sprintf("HTTP %d %s", e.Status, http.StatusText(e.Status))), e.Code, e.Message}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

// StatusError reads the start of resp's body, and returns an error that wraps a *StatusError.
func (c *Client) StatusError(resp *http.Response) *fault.Error {
	failure := &StatusError{Status: resp.StatusCode}
	if target := resp.Header.Get("Location"); target != "" && resp.StatusCode/100 == 3 {
		failure.Message = "redirects to " + c.shorten(target, messageRunes)
	} else {
		c.describeBody(failure, resp)
	}
	kind, hint := classify(resp.StatusCode)
	if kind == fault.Denied {
		failure.Withheld = c.config.Withheld
	}
	err := fault.Wrap(kind, failure)
	if hint != "" {
		err.Hints = append(err.Hints, hint)
	}
	if after := resp.Header.Get("Retry-After"); after != "" {
		err.Hints = append(err.Hints, "the server says Retry-After: "+c.shorten(after, excerptRunes))
	}
	return err
}

func classify(status int) (kind fault.Kind, hint string) {
	switch {
	case status == http.StatusUnauthorized:
		return fault.Denied, "the credential is missing, wrong or expired: get a new one (PEEKQ_TOKEN, --token-file or PEEKQ_COOKIE)"
	case status == http.StatusForbidden:
		return fault.Denied, "the credential does not give access to this"
	case status == http.StatusNotFound:
		return fault.Rejected, "check the URL: it is the server's address and any prefix, without the endpoint's path"
	case status == http.StatusTooManyRequests:
		return fault.Unavailable, "the server is limiting requests: try again later"
	case status == http.StatusServiceUnavailable || status == http.StatusGatewayTimeout:
		return fault.Unavailable, "" // each protocol has its own reading
	case status >= 500:
		return fault.Unavailable, "the server or a gateway failed: try again later, or tell its operators"
	case status >= 400:
		return fault.Rejected, ""
	case status >= 300:
		return fault.Rejected, "redirects are never followed: use the target as the URL if you trust it; if it is a login page, renew the session"
	default:
		return fault.Protocol, "a success is HTTP 200: check the URL"
	}
}

// errorBody covers the shapes in which servers and gateways report an error.
type errorBody struct {
	Code       jsontext.Value `json:"code"`
	Message    string         `json:"message"`
	Error      jsontext.Value `json:"error"`
	ErrorChain []struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	} `json:"errorChain"` // Atoti's
}

func parseErrorBody(text []byte) (code, message string) {
	var body errorBody
	if json.Unmarshal(text, &body, jsontext.AllowInvalidUTF8(true)) != nil {
		return "", ""
	}
	if len(body.ErrorChain) > 0 {
		var links []string
		for _, link := range body.ErrorChain {
			links = append(links, link.Type+": "+link.Message)
		}
		return "", strings.Join(links, "; caused by ")
	}
	if cell := result.Cell(body.Code); len(cell) > 0 && !cell.IsNull() {
		code = cell.String()
	}
	if code == "" && body.Message == "" {
		var inner errorBody
		if json.Unmarshal(body.Error, &inner, jsontext.AllowInvalidUTF8(true)) == nil && inner.Error == nil {
			return parseErrorBody(body.Error)
		}
	}
	return code, body.Message
}

func (c *Client) describeBody(failure *StatusError, resp *http.Response) {
	giveUp := time.AfterFunc(errorBodyWait, func() { _ = resp.Body.Close() })
	defer giveUp.Stop()
	text, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBytes)) // whatever came will do

	if code, message := parseErrorBody(text); code != "" || message != "" {
		failure.Code, failure.Message = c.shorten(code, excerptRunes), c.shorten(message, messageRunes)
		return
	}
	if excerpt := strings.Join(strings.Fields(string(text)), " "); excerpt != "" {
		failure.Message = c.shorten(excerpt, excerptRunes)
		if mediaType := resp.Header.Get("Content-Type"); mediaType != "" {
			failure.Message = "(" + c.shorten(mediaType, excerptRunes) + ") " + failure.Message
		}
	}
}

// shorten redacts first, so that a cut cannot leave half a secret behind.
func (c *Client) shorten(text string, most int) string {
	runes := []rune(c.Redact(text))
	if len(runes) > most {
		runes = append(runes[:most], '…')
	}
	return string(runes)
}
