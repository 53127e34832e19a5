package main

import (
	"encoding/pem"
	"math"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"

	"peekq/internal/output/format"
)

// systemRoots is where Debian keeps them.
const systemRoots = "/etc/ssl/certs/ca-certificates.crt"

// benchTLS has curl as its peer, since query.js speaks plain HTTP only.
func benchTLS(b *bench) error {
	small, large := mixedRows.generate(100, math.MaxInt), mixedRows.generate(math.MaxInt, largeBytes)
	for _, w := range []tlsWork{
		{name: "100 rows, HTTPS, HTTP/2", body: small, http2: true, repeat: 20},
		{name: "100 rows, HTTPS, HTTP/1.1", body: small, repeat: 20},
		{name: "100 rows, HTTPS, HTTP/2, 20 ms away", body: small, http2: true, repeat: 5, roundTrip: 20 * time.Millisecond},
		{name: "55 MiB, HTTPS, HTTP/2", body: large, http2: true},
		{name: "55 MiB, HTTPS, HTTP/1.1", body: large},
	} {
		if err := b.compareOverTLS(w); err != nil {
			return err
		}
	}
	return nil
}

type tlsWork struct {
	name      string
	body      *body
	http2     bool
	roundTrip time.Duration
	repeat    int
}

// compareOverTLS has both clients load all of the system's roots, as users' do. The server's certificate is one more.
func (b *bench) compareOverTLS(w tlsWork) error {
	server := httptest.NewUnstartedServer(w.body)
	server.EnableHTTP2 = w.http2
	server.StartTLS()
	defer server.Close()
	url := server.URL
	if w.roundTrip > 0 {
		relay, stop, err := farAway(server.Listener.Addr().String(), w.roundTrip)
		if err != nil {
			return err
		}
		defer stop()
		url = "https://" + relay
	}

	roots, err := os.ReadFile(systemRoots)
	if err != nil {
		return err
	}
	bundle := filepath.Join(b.dir, "roots.pem")
	roots = append(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})...)
	if err := os.WriteFile(bundle, roots, 0o600); err != nil {
		return err
	}
	return b.compare(work{
		name: w.name, env: append(connectionEnv(url), "SSL_CERT_FILE="+bundle, "CURL_CA_BUNDLE="+bundle), repeat: w.repeat,
		peer:     &command{name: "curl, only downloading", args: curlArgs(url, "SELECT", w.body.rows)},
		commands: []command{b.query(w.body, format.JSONL)},
	})
}
