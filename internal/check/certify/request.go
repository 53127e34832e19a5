package certify

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"peekq/internal/interrupt"
	"peekq/internal/result"
	"peekq/internal/sqlstream"
	"peekq/internal/transport"
)

// draft is a valid request, until a probe's changes make it something else.
type draft struct {
	*http.Request
	about    string // describes the request in a failure
	id       string
	limit    int64
	members  map[string]jsontext.Value
	rewrite  func(body []byte) []byte
	chunked  bool
	holdBack time.Duration // the wait before the second half of the body
	http1    bool
	timeout  time.Duration
	stall    time.Duration // the pause in reading after the first row
}

type change func(*draft)

// newDraft returns the request, which lasts as long as ctx.
func (t *trial) newDraft(ctx context.Context, changes []change) (*draft, error) {
	valid := sqlstream.Request{ID: sqlstream.NewRequestID(), SQL: "SELECT 1 AS n", Limit: sqlstream.DefaultLimit}
	req, err := t.client.NewRequest(ctx, valid)
	if err != nil {
		return nil, err
	}
	d := &draft{Request: req, about: valid.SQL, id: valid.ID, limit: valid.Limit, timeout: requestTimeout}
	if err := json.UnmarshalRead(req.Body, &d.members); err != nil {
		return nil, err
	}
	for _, change := range changes {
		change(d)
	}
	body, err := json.Marshal(d.members, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	if d.rewrite != nil {
		body = d.rewrite(body)
	}
	transport.SetBody(req, body)
	if d.chunked {
		req.ContentLength = -1
	}
	if d.holdBack > 0 {
		// On a connection that will be reused, a server may read the body out before it answers.
		req.Close, req.Body = true, sendInHalves(ctx, body, d.holdBack)
	}
	return d, nil
}

// sendInHalves starts with half, because some proxies pass no headers on before the first byte of the body.
func sendInHalves(ctx context.Context, body []byte, pause time.Duration) io.ReadCloser {
	r, w := io.Pipe()
	go func() {
		defer w.Close()
		if _, err := w.Write(body[:len(body)/2]); err == nil && interrupt.Sleep(ctx, pause) {
			_, _ = w.Write(body[len(body)/2:]) // the server may have answered and gone
		}
	}()
	return r
}

// as bundles changes under a description.
func as(about string, changes ...change) change {
	return func(d *draft) {
		for _, change := range changes {
			change(d)
		}
		d.about = about
	}
}

func sql(text string) change {
	return as(text, member("sql", string(result.AppendString(nil, text))))
}

func limit(rows int64) change {
	return func(d *draft) { d.limit, d.members["limit"] = rows, strconv.AppendInt(nil, rows, 10) }
}

func member(name, value string) change {
	return func(d *draft) { d.members[name] = jsontext.Value(value) }
}

// withMember is like member, and describes the request by the value.
func withMember(name, value string) change { return as(name+": "+value, member(name, value)) }

func noMember(name string) change {
	return as("no "+name, func(d *draft) { delete(d.members, name) })
}

func header(name, value string) change {
	return as(name+": "+value, func(d *draft) { d.Header.Set(name, value) })
}

func noHeader(name string) change {
	return as("no "+name, func(d *draft) { d.Header.Del(name) })
}

// twice repeats a header's value, so that only the repetition can be at fault.
func twice(name string) change {
	return as(name+" twice", func(d *draft) { d.Header.Add(name, d.Header.Get(name)) })
}

func method(name string) change { return as(name, func(d *draft) { d.Method = name }) }

func body(rewrite func([]byte) []byte) change { return func(d *draft) { d.rewrite = rewrite } }

func holdBack(pause time.Duration) change { return func(d *draft) { d.holdBack = pause } }

func stall(pause time.Duration) change { return func(d *draft) { d.stall = pause } }

// heavy leaves time for 64 MiB over a slow link.
func heavy(d *draft) { d.timeout = 3 * time.Minute }

func onPrimary(d *draft) { d.Header.Set(sqlstream.HeaderDBRead, "primary") }
func chunked(d *draft)   { d.chunked = true }
func overHTTP1(d *draft) { d.http1 = true }

func noBody([]byte) []byte     { return nil }
func cutShort(b []byte) []byte { return b[:len(b)-1] }

func gzipped(b []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(b) // a bytes.Buffer takes everything
	_ = w.Close()
	return packed.Bytes()
}

func noCredential(d *draft) {
	d.Header.Del("Authorization")
	d.Header.Del("Cookie")
}

// wrongCredential keeps the credential's form and nothing of its secret, which a server may log when it refuses it.
func wrongCredential(d *draft) {
	cookies := d.Header.Get("Cookie")
	if cookies == "" {
		d.Header.Set("Authorization", "Bearer "+rand.Text())
		return
	}
	var pairs []string
	for pair := range strings.SplitSeq(strings.TrimSuffix(cookies, ";"), ";") {
		name, _, _ := strings.Cut(pair, "=")
		pairs = append(pairs, name+"="+rand.Text())
	}
	d.Header.Set("Cookie", strings.Join(pairs, ";"))
}
