package server

import (
	"crypto/tls"
	"net"
	"strconv"

	"peekq/internal/fault"
	"peekq/internal/textfile"
)

const maxPEMBytes = 1 << 20

// ListenOptions say where a server listens, and how.
type ListenOptions struct {
	Address           string
	CertFile, KeyFile string // for HTTPS
	AllowHTTP         bool   // beyond loopback
}

// Place is an address that is safe to listen on.
type Place struct {
	host    string // as a client should write it
	address *net.TCPAddr
	tls     *tls.Config // nil for plain HTTP
}

// Exposed reports whether other machines can reach p.
func (p Place) Exposed() bool { return !p.address.IP.IsLoopback() }

// Resolve loads the certificate. It refuses plain HTTP beyond loopback, unless that is allowed.
func (o ListenOptions) Resolve() (Place, error) {
	var place Place
	var err error
	if place.host, _, err = net.SplitHostPort(o.Address); err == nil {
		place.address, err = net.ResolveTCPAddr("tcp", o.Address)
	}
	if err != nil {
		return place, fault.New(fault.Usage, "--listen: %w", err).WithHint("give a host and a port, as in 127.0.0.1:7433")
	}
	if place.host == "" || place.address.IP.IsUnspecified() {
		place.host = "localhost"
	}
	if o.CertFile != "" {
		certificate, err := o.loadCertificate()
		if err != nil {
			return place, fault.New(fault.Usage, "--tls-cert and --tls-key: %w", err)
		}
		place.tls = &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"http/1.1"}}
	} else if place.Exposed() && !o.AllowHTTP {
		return place, fault.New(fault.Usage, "refusing to serve plain HTTP on %s, which is beyond loopback", o.Address).
			WithHint("pass --tls-cert and --tls-key, or --allow-http behind a proxy that adds TLS")
	}
	return place, nil
}

func (o ListenOptions) loadCertificate() (tls.Certificate, error) {
	cert, err := textfile.ReadFile(o.CertFile, maxPEMBytes)
	if err != nil {
		return tls.Certificate{}, err
	}
	key, err := textfile.ReadFile(o.KeyFile, maxPEMBytes)
	if err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(cert, key)
}

// Listen returns the listener and its URL.
func (p Place) Listen() (net.Listener, string, error) {
	listener, err := net.ListenTCP("tcp", p.address)
	if err != nil {
		return nil, "", fault.Wrap(fault.Usage, err).WithHint("choose another address with --listen; port 0 picks a free one")
	}
	authority := net.JoinHostPort(p.host, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	if p.tls == nil {
		return listener, "http://" + authority, nil
	}
	return tls.NewListener(listener, p.tls), "https://" + authority, nil
}
