package transport

import (
	"net/url"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"peekq/internal/fault"
)

// ProxyFor returns the proxy that the usual variables name for server, or nil.
// One that cannot be read is an error, where net/http would go round it in silence.
func ProxyFor(server *url.URL, getenv func(string) string) (*url.URL, error) {
	lookUp := func(name string) (variable, value string) {
		if upper := strings.ToUpper(name); getenv(upper) != "" {
			name = upper
		}
		return name, strings.TrimSpace(getenv(name))
	}
	variable, text := lookUp(server.Scheme + "_proxy")
	_, exempt := lookUp("no_proxy")
	// A proxy for loopback would carry the credential off this machine.
	if text == "" || IsLoopback(server.Hostname()) {
		return nil, nil
	}
	const anyProxy = "http://proxy" // only to ask whether NO_PROXY exempts the server
	if used, _ := (&httpproxy.Config{HTTPProxy: anyProxy, HTTPSProxy: anyProxy, NoProxy: exempt}).ProxyFunc()(server); used == nil {
		return nil, nil
	}

	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	// A password with a bare / ? or # ends the host early, and leaves the @ behind it.
	proxy, err := url.Parse(text)
	if err != nil || proxy.Hostname() == "" || strings.Contains(proxy.Path+proxy.RawQuery+proxy.Fragment, "@") {
		return nil, fault.New(fault.Usage, "%s is not a URL such as http://user:password@proxy.example.com:3128", variable).
			WithHint("in a password, write %% as %%25, / as %%2F, ? as %%3F and # as %%23")
	}
	return proxy, nil
}
