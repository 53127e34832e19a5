// Package transport is peekq's HTTP client: TLS, proxy, credentials, HTTP
// errors and the -v trace. It never has a request run twice, follows no
// redirect, and asks for no compression. Start at New.
package transport

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"peekq/internal/fault"
	"peekq/internal/textfile"
)

const (
	connectTimeout = 10 * time.Second
	maxCABytes     = 16 << 20
	maxHeaderBytes = 1 << 20
)

// Config describes the way to one server.
type Config struct {
	URL        *url.URL // may have a path prefix
	Credential Credential
	Withheld   string                                                               // why a credential that was found is not being sent, to explain a 401 or 403
	CAFile     string                                                               // trusted in place of the system's roots
	AllowHTTP  bool                                                                 // lets the credential travel unencrypted beyond loopback
	Proxy      *url.URL                                                             // from ProxyFor
	Dial       func(ctx context.Context, network, address string) (net.Conn, error) // nil for the network
	UserAgent  string
	Trace      func(line string) // for -v; the line is not yet escaped
}

// Client talks to one server. It is safe for concurrent use, and reuses connections.
type Client struct {
	config         Config
	http           *http.Transport
	connectTimeout time.Duration
}

// New returns a Client, unless config is unsafe or its CA file unusable.
func New(config Config) (*Client, error) {
	if err := CheckCleartext(config.URL, config.AllowHTTP); err != nil && !config.Credential.IsZero() {
		return nil, err
	}
	if config.URL.Path == "" {
		config.URL = config.URL.ResolveReference(&url.URL{Path: "/"}) // or JoinPath would give a relative path
	}
	roots, err := loadRoots(config.CAFile)
	if err != nil {
		return nil, err
	}
	if roots == nil && config.URL.Scheme == "https" {
		// crypto/x509 reads the system's roots once, which takes longer than a handshake. It would
		// begin when the server's certificate arrives; this has it begin while the connection is made.
		go func() { _, _ = x509.SystemCertPool() }()
	}
	return &Client{config: config, connectTimeout: connectTimeout, http: &http.Transport{
		Proxy:                  http.ProxyURL(config.Proxy),
		DialContext:            config.Dial,
		TLSClientConfig:        &tls.Config{RootCAs: roots},
		ForceAttemptHTTP2:      true,
		DisableCompression:     true,
		MaxIdleConnsPerHost:    64,
		MaxResponseHeaderBytes: maxHeaderBytes,
		ReadBufferSize:         64 << 10,
	}}, nil
}

// CheckCleartext returns an error if a credential for u would cross a network unencrypted, unless that is allowed.
func CheckCleartext(u *url.URL, allowed bool) error {
	if allowed || u.Scheme == "https" || IsLoopback(u.Hostname()) {
		return nil
	}
	return fault.New(fault.Usage, "refusing to send a credential over plain HTTP to %s", u.Host).
		WithHint("use an https:// URL, or pass --allow-http if you trust the network")
}

// IsLoopback reports whether host can only mean this machine.
func IsLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

func loadRoots(path string) (*x509.CertPool, error) {
	if path == "" {
		return nil, nil
	}
	pem, err := textfile.ReadFile(path, maxCABytes)
	if err != nil {
		return nil, fault.New(fault.Usage, "CA file: %v", err).WithHint("give a file of PEM certificates")
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fault.New(fault.Usage, "the CA file %s holds no PEM certificate", path)
	}
	return roots, nil
}

// WithCredential returns a client that shares c's connections, and sends another credential.
func (c *Client) WithCredential(credential Credential) *Client {
	other := *c
	other.config.Credential = credential
	return &other
}

// Close closes the idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// NewRequest returns a request with the credential, for an escaped path under
// the server's URL. A nil body is none.
func (c *Client) NewRequest(ctx context.Context, method, path string, header http.Header, body []byte) *http.Request {
	req := (&http.Request{Method: method, URL: c.config.URL.JoinPath(path), Header: http.Header{}}).WithContext(ctx)
	maps.Copy(req.Header, header)
	req.Header.Set("User-Agent", c.config.UserAgent)
	if credential := c.config.Credential; !credential.IsZero() {
		req.Header.Set(credential.header, credential.scheme+credential.secret)
	}
	SetBody(req, body)
	return req
}

func (c *Client) doOnce(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(req.Context())
	// One deadline covers the name lookup, the proxy's tunnel and the TLS handshake.
	connecting := time.AfterFunc(c.connectTimeout, func() {
		cancel(c.unreachable(fmt.Errorf("no connection after %v", c.connectTimeout)))
	})
	defer connecting.Stop()
	trace := c.startTrace(req)
	resp, err := c.http.RoundTrip(req.WithContext(trace.attach(ctx, func() { connecting.Stop() })))
	if err != nil {
		if ctx.Err() != nil {
			err = CauseOf(ctx)
		} else {
			err = c.unreachable(err)
		}
		cancel(nil)
		return nil, err
	}
	trace.response(resp)
	resp.Body = &responseBody{ReadCloser: resp.Body, ctx: ctx, cancel: cancel, trace: trace}
	return resp, nil
}

// responseBody tells a cancelled request from a broken connection.
type responseBody struct {
	io.ReadCloser
	ctx    context.Context
	cancel context.CancelCauseFunc
	trace  *tracer
}

func (b *responseBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.trace.received(n, err)
	if err != nil && b.ctx.Err() != nil {
		err = CauseOf(b.ctx)
	}
	return n, err
}

func (b *responseBody) Close() error {
	defer b.cancel(nil)
	return b.ReadCloser.Close()
}

// HTTP1 returns a client like c that never speaks HTTP/2, and has connections of its own.
func (c *Client) HTTP1() *Client {
	only := c.http.Clone()
	only.Protocols = new(http.Protocols)
	only.Protocols.SetHTTP1(true)
	only.TLSClientConfig.NextProtos = nil
	return &Client{config: c.config, connectTimeout: c.connectTimeout, http: only}
}
