package server

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"peekq/internal/result"
)

const lingerTimeout = time.Second

// refusal is an HTTP error: a failure before the stream begins.
type refusal struct {
	status  int
	code    string
	message string
	cause   error // for the operator's log, not for the client
}

func refuse(status int, code, format string, args ...any) *refusal {
	return &refusal{status: status, code: code, message: fmt.Sprintf(format, args...)}
}

func (r *refusal) because(cause error) *refusal {
	r.cause = cause
	return r
}

func (r *refusal) write(w http.ResponseWriter) {
	header := w.Header()
	header.Set("Content-Type", "application/json")
	// To keep the connection, net/http would read the rest of the body before it answers.
	header.Set("Connection", "close")
	switch r.status {
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	case http.StatusMethodNotAllowed:
		header.Set("Allow", http.MethodPost)
	case http.StatusServiceUnavailable:
		header.Set("Retry-After", "1")
	}
	body := fmt.Appendf(nil, `{"code":%s,"message":%s}`+"\n", result.AppendString(nil, r.code), result.AppendString(nil, r.message))
	header.Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(r.status)
	_, _ = w.Write(body) // a client that has left needs no answer
}

// linger sends a refusal on its way, and then discards what is left of the request.
// Closing a socket with unread input resets it, which can cost the client the answer.
func linger(w http.ResponseWriter, r *http.Request) {
	response := http.NewResponseController(w)
	if errors.Join(response.Flush(), response.SetReadDeadline(time.Now().Add(lingerTimeout))) == nil {
		_, _ = io.Copy(io.Discard, r.Body) // however that ends, the connection is done with
	}
}
