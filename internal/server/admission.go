package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"io"
	"mime"
	"net/http"
	"os"
	"strings"

	"peekq/internal/sqlstream"
)

const sessionCookie = "session"

// admit applies every rule for a request. It reads the body last, and only for
// a client that has authenticated.
func (a Access) admit(r *http.Request) (sqlstream.Request, *refusal) {
	for _, check := range []func(*http.Request) *refusal{
		checkRoute, checkDuplicates, a.checkSession, a.checkScope, checkMedia, checkOptions,
	} {
		if refused := check(r); refused != nil {
			return sqlstream.Request{}, refused
		}
	}
	return readRequest(r)
}

func checkRoute(r *http.Request) *refusal {
	switch {
	case r.URL.Path != sqlstream.Path:
		return refuse(http.StatusNotFound, "NOT_FOUND", "the only endpoint is %s", sqlstream.Path)
	case r.Method != http.MethodPost:
		return refuse(http.StatusMethodNotAllowed, "METHOD_NOT_ALLOWED", "want POST, got %.20s", r.Method)
	}
	return nil
}

func checkDuplicates(r *http.Request) *refusal {
	for _, name := range []string{
		"Authorization", "Accept", "Content-Type", "Content-Encoding", sqlstream.HeaderEnv, sqlstream.HeaderTenant,
		sqlstream.HeaderPriority, sqlstream.HeaderRequestID, sqlstream.HeaderDBRead,
	} {
		if n := len(r.Header.Values(name)); n > 1 {
			return refuse(http.StatusBadRequest, "DUPLICATE_HEADER", "want one %s header, got %d", name, n)
		}
	}
	return nil
}

func (a Access) checkSession(r *http.Request) *refusal {
	// Comparing digests hides the token's length as well as its content.
	got, want := sha256.Sum256([]byte(sessionToken(r))), sha256.Sum256([]byte(a.Token))
	if subtle.ConstantTimeCompare(got[:], want[:]) != 1 || a.Token == "" {
		return refuse(http.StatusUnauthorized, "UNAUTHENTICATED", "want this server's token, as Bearer or in the %s cookie", sessionCookie)
	}
	return nil
}

// sessionToken returns the token that r presents. Authorization, if sent, decides alone.
func sessionToken(r *http.Request) string {
	if authorization := r.Header.Get("Authorization"); authorization != "" {
		if scheme, token, _ := strings.Cut(authorization, " "); strings.EqualFold(scheme, "Bearer") {
			return strings.TrimLeft(token, " ")
		}
	} else if cookies := r.CookiesNamed(sessionCookie); len(cookies) == 1 {
		return cookies[0].Value
	}
	return ""
}

func (a Access) checkScope(r *http.Request) *refusal {
	switch env, tenant := r.Header.Get(sqlstream.HeaderEnv), r.Header.Get(sqlstream.HeaderTenant); {
	case env == "" || tenant == "":
		return refuse(http.StatusBadRequest, "MISSING_SCOPE", "want both %s and %s", sqlstream.HeaderEnv, sqlstream.HeaderTenant)
	case env == a.Env && tenant == a.Tenant:
		return nil
	case strings.Contains(env+tenant, ","): // a proxy may join repeated headers into a list
		return refuse(http.StatusBadRequest, "DUPLICATE_HEADER", "want one value each in %s and %s, got a list", sqlstream.HeaderEnv, sqlstream.HeaderTenant)
	default:
		return refuse(http.StatusForbidden, "FORBIDDEN_SCOPE", "the session has no access to environment %.80q and tenant %.80q", env, tenant)
	}
}

func checkMedia(r *http.Request) *refusal {
	accept, contentType, encoding := r.Header.Get("Accept"), r.Header.Get("Content-Type"), r.Header.Get("Content-Encoding")
	switch {
	case len(r.Header.Values("Expect")) > 0:
		return refuse(http.StatusExpectationFailed, "EXPECT_UNSUPPORTED", "send the body without an Expect header")
	case !sqlstream.IsMediaType(accept):
		return refuse(http.StatusNotAcceptable, "NOT_ACCEPTABLE", "want Accept: %s, got %.80q", sqlstream.MediaType, accept)
	case !isJSON(contentType):
		return refuse(http.StatusUnsupportedMediaType, "UNSUPPORTED_CONTENT_TYPE", "want Content-Type: %s, got %.80q", sqlstream.RequestMediaType, contentType)
	case encoding != "" && !strings.EqualFold(encoding, "identity"):
		return refuse(http.StatusUnsupportedMediaType, "UNSUPPORTED_CONTENT_ENCODING", "want an uncompressed body, got Content-Encoding %.80q", encoding)
	}
	return nil
}

// isJSON allows charset=utf-8, which many HTTP libraries add and which changes nothing.
func isJSON(contentType string) bool {
	mediaType, params, err := mime.ParseMediaType(contentType)
	if strings.EqualFold(params["charset"], "utf-8") {
		delete(params, "charset")
	}
	return err == nil && mediaType == sqlstream.RequestMediaType && len(params) == 0
}

func checkOptions(r *http.Request) *refusal {
	switch priority, read := r.Header.Get(sqlstream.HeaderPriority), dbRead(r); {
	case r.Header.Get(sqlstream.HeaderRequestID) == "":
		return refuse(http.StatusBadRequest, "INVALID_CORRELATION", "want the request's UUID in %s", sqlstream.HeaderRequestID)
	case priority == "" || strings.Contains(priority, ","):
		return refuse(http.StatusBadRequest, "INVALID_HEADER", "want one priority in %s, such as high", sqlstream.HeaderPriority)
	case len(r.Header.Values(sqlstream.HeaderDBRead)) > 0 && !read.Valid():
		return refuse(http.StatusBadRequest, "INVALID_HEADER", "want one of %q in %s, got %.80q", sqlstream.DBReads, sqlstream.HeaderDBRead, read)
	}
	return nil
}

func dbRead(r *http.Request) sqlstream.DBRead {
	return sqlstream.DBRead(r.Header.Get(sqlstream.HeaderDBRead))
}

func readRequest(r *http.Request) (sqlstream.Request, *refusal) {
	const tooLarge = "REQUEST_TOO_LARGE"
	var body []byte
	var err error
	if r.ContentLength <= sqlstream.MaxBodyBytes {
		body, err = io.ReadAll(io.LimitReader(r.Body, sqlstream.MaxBodyBytes+1))
	}
	switch {
	case r.ContentLength > sqlstream.MaxBodyBytes || len(body) > sqlstream.MaxBodyBytes:
		return sqlstream.Request{}, refuse(http.StatusRequestEntityTooLarge, tooLarge, "the request body is over the limit of %d bytes", sqlstream.MaxBodyBytes)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return sqlstream.Request{}, refuse(http.StatusRequestTimeout, "REQUEST_TIMEOUT", "the request body did not arrive in time")
	case err != nil:
		return sqlstream.Request{}, refuse(http.StatusBadRequest, "INVALID_REQUEST", "the request body is incomplete")
	}

	request, err := sqlstream.ParseRequest(body)
	if invalid, ok := errors.AsType[*sqlstream.RequestError](err); ok && invalid.TooLarge {
		return request, refuse(http.StatusRequestEntityTooLarge, tooLarge, "%v", err)
	} else if err != nil {
		return request, refuse(http.StatusBadRequest, "INVALID_REQUEST", "%v", err)
	}
	if id := r.Header.Get(sqlstream.HeaderRequestID); id != request.ID {
		return request, refuse(http.StatusBadRequest, "INVALID_CORRELATION", "want %s to equal requestId %q, got %.80q", sqlstream.HeaderRequestID, request.ID, id)
	}
	return request, nil
}
