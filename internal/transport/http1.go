package transport

import "net/http"

// HTTP1 returns a client like c that never speaks HTTP/2, and has connections of its own.
func (c *Client) HTTP1() *Client {
	only := c.http.Clone()
	only.Protocols = new(http.Protocols)
	only.Protocols.SetHTTP1(true)
	only.TLSClientConfig.NextProtos = nil
	return &Client{config: c.config, http: only}
}
