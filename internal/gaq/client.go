package gaq

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"peekq/internal/fault"
	"peekq/internal/transport"
)

// The API's paths. Its documents give two bases for the same endpoints.
const (
	BasePath      = "/activeviam/pivot/rest/v10/cube/query/continuous-gaq"
	GuideBasePath = "/activeviam/pivot/rest/v10/cube/" + cubePlaceholder + "/queries/continuous-gaq"
	DiscoveryPath = "/activeviam/pivot/rest/v10/cube/discovery"

	CreatePath      = "/publisher/create"
	SubscribePath   = "/subscribe"
	UnsubscribePath = "/unsubscribe"
	StopPath        = "/publisher/stop"

	cubePlaceholder = "{cubeName}"
)

// MediaType is that of a subscription's reply.
const MediaType = "application/vnd.apache.arrow.stream"

// Limits on the calls that answer with JSON. A subscription has no deadline.
const (
	MaxReplyBytes = 64 << 20
	replyTimeout  = time.Minute
)

// Client talks to one Atoti server.
type Client struct {
	HTTP *transport.Client
	// BasePath, if set, is the only base that is tried. It may hold {cubeName}.
	BasePath string
}

// send returns the response to a request, if it is a success. A nil body is none.
func (c *Client) send(ctx context.Context, method, path, accept string, body any) (*http.Response, error) {
	header := http.Header{"Accept": {accept}}
	var text []byte
	if body != nil {
		var err error
		if text, err = json.Marshal(body, json.Deterministic(true)); err != nil {
			return nil, fault.New(fault.Usage, "the query is not valid UTF-8: %w", err)
		}
		header.Set("Content-Type", "application/json")
	}
	resp, err := c.HTTP.Do(c.HTTP.NewRequest(ctx, method, path, header, text))
	if err != nil {
		return nil, err
	}
	if resp.StatusCode/100 != 2 {
		defer resp.Body.Close()
		failure := c.HTTP.StatusError(resp)
		if resp.StatusCode == http.StatusUnauthorized {
			failure.Hints = append(failure.Hints, "for Basic authentication, pass --user and set PEEKQ_PASSWORD")
		}
		return nil, failure
	}
	return resp, nil
}

// fetch makes a call without a body, and decodes its reply.
func (c *Client) fetch(ctx context.Context, method, path string, reply any) error {
	ctx, cancel := context.WithTimeoutCause(ctx, replyTimeout, fault.New(fault.Unavailable, "no reply after %v", replyTimeout))
	defer cancel()
	resp, err := c.send(ctx, method, path, "application/json", nil)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	body := &io.LimitedReader{R: resp.Body, N: MaxReplyBytes + 1}
	switch err = json.UnmarshalRead(body, reply); {
	case body.N == 0:
		return violation("the reply is over the limit of %d MiB", MaxReplyBytes>>20)
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	default:
		return violation("want a JSON object, got %s: %s", mediaTypeOf(resp), c.HTTP.Redact(err.Error())).
			WithHint("check that the URL is that of an Atoti server")
	}
}

func mediaTypeOf(resp *http.Response) string {
	return fmt.Sprintf("HTTP %d with the media type %.100q", resp.StatusCode, resp.Header.Get("Content-Type"))
}

// statusOf returns the HTTP status that err reports, or 0.
func statusOf(err error) int {
	if failure, ok := errors.AsType[*transport.StatusError](err); ok {
		return failure.Status
	}
	return 0
}
