package transport

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"time"

	"peekq/internal/interrupt"
)

// requestBody is a body that Do can send again.
type requestBody struct {
	io.Reader
	data []byte
}

func (requestBody) Close() error { return nil }

// SetBody replaces req's body. net/http cannot rewind it, so Do alone decides what is sent again.
func SetBody(req *http.Request, body []byte) {
	req.Body, req.ContentLength = nil, int64(len(body))
	if len(body) > 0 {
		req.Body = requestBody{bytes.NewReader(body), body}
	}
}

// Do sends req and returns the response, whatever its status. The caller closes
// the body. If req's context ends, Do and the body's Read return its cause.
// It sends a request again only if the server cannot have begun it.
func (c *Client) Do(req *http.Request) (*http.Response, error) {
	const mostAttempts = 64
	for attempt := 1; ; attempt++ {
		resp, err := c.doOnce(req)
		body, repeatable := req.Body.(requestBody)
		if err == nil || !repeatable || !neverBegan(err) || attempt == mostAttempts {
			return resp, err
		}
		interrupt.Sleep(req.Context(), time.Duration(attempt-1)*time.Millisecond)
		req = req.Clone(req.Context())
		SetBody(req, body.data)
	}
}

// neverBegan spots the three ways in which HTTP/2 proves that a request was not processed. net/http
// gives them only as text. Its own resending would also cover a PROTOCOL_ERROR, which proves nothing.
func neverBegan(err error) bool {
	if _, cause, ok := strings.Cut(err.Error(), "http2: Transport: cannot retry err ["); ok {
		return strings.Contains(cause, "graceful shutdown GOAWAY") || strings.Contains(cause, "REFUSED_STREAM")
	}
	// A body that cannot be rewound fails so only if its connection ended before the request wrote anything.
	return strings.Contains(err.Error(), "net/http: cannot rewind body after connection loss")
}
