package server

import (
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// refusal is an HTTP error: a failure before the stream begins.
type refusal struct {
	Code    string `json:"code"`
	Message string `json:"message"`

	status int
	cause  error // for the operator's log, not for the client
}

func refuse(status int, code, format string, args ...any) *refusal {
	return &refusal{status: status, Code: code, Message: fmt.Sprintf(format, args...)}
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
	w.WriteHeader(r.status)
	_ = json.MarshalWrite(w, r, jsontext.AllowInvalidUTF8(true)) // a client that has left needs no answer
}
