package cli

import (
	"crypto/tls"
	"net"
	"strconv"

	"github.com/spf13/cobra"

	"peekq/internal/fault"
	"peekq/internal/textfile"
)

const maxPEMBytes = 1 << 20

// listenOptions say where serve listens, and how.
type listenOptions struct {
	address   string
	cert, key string
	allowHTTP bool
}

func (o *listenOptions) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.address, "listen", "127.0.0.1:7433", "listen on `HOST:PORT`; port 0 picks a free one")
	flags.StringVar(&o.cert, "tls-cert", "", "serve HTTPS with the PEM certificate chain in `FILE`")
	flags.StringVar(&o.key, "tls-key", "", "the certificate's PEM key, in `FILE`")
	flags.BoolVar(&o.allowHTTP, "allow-http", false, "serve plain HTTP beyond loopback, behind a proxy that adds TLS")
	completeFlag(cmd, "listen", cobra.NoFileCompletions)
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	cmd.MarkFlagsMutuallyExclusive("tls-cert", "allow-http")
}

// listenPlace is a place that is safe to listen on.
type listenPlace struct {
	host    string // as a client should write it
	address *net.TCPAddr
	tls     *tls.Config // nil for plain HTTP
}

func (p listenPlace) exposed() bool { return !p.address.IP.IsLoopback() }

func (o *listenOptions) resolve() (listenPlace, error) {
	var place listenPlace
	var err error
	if place.host, _, err = net.SplitHostPort(o.address); err == nil {
		place.address, err = net.ResolveTCPAddr("tcp", o.address)
	}
	if err != nil {
		return place, fault.New(fault.Usage, "--listen: %w", err).WithHint("give a host and a port, as in 127.0.0.1:7433")
	}
	if place.host == "" || place.address.IP.IsUnspecified() {
		place.host = "localhost"
	}
	if o.cert != "" {
		certificate, err := o.loadCertificate()
		if err != nil {
			return place, fault.New(fault.Usage, "--tls-cert and --tls-key: %w", err)
		}
		place.tls = &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"http/1.1"}}
	} else if place.exposed() && !o.allowHTTP {
		return place, fault.New(fault.Usage, "refusing to serve plain HTTP on %s, which is beyond loopback", o.address).
			WithHint("pass --tls-cert and --tls-key, or --allow-http behind a proxy that adds TLS")
	}
	return place, nil
}

func (o *listenOptions) loadCertificate() (tls.Certificate, error) {
	cert, err := textfile.ReadFile(o.cert, maxPEMBytes)
	if err != nil {
		return tls.Certificate{}, err
	}
	key, err := textfile.ReadFile(o.key, maxPEMBytes)
	if err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(cert, key)
}

// listen returns the listener and its URL.
func (p listenPlace) listen() (net.Listener, string, error) {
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
