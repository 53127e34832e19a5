// Package demo is a server.Engine on an in-memory SQLite database of generated
// data, which makes every command usable with nothing set up. Start at Start.
package demo

import (
	"net"

	"peekq/internal/server"
)

// maxQueries bounds the demo's memory, together with maxMemory.
const maxQueries = 8

// Start serves the demo on a free loopback port. The caller closes it.
func Start() (*server.Local, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return server.StartLocal(listener, NewEngine(), maxQueries), nil
}
