package transport

import (
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/net/http2"
)

func TestOnlyARequestThatNeverBeganIsSentAgain(t *testing.T) {
	reset := func(code http2.ErrCode) func(*http2.Framer, uint32) error {
		return func(f *http2.Framer, stream uint32) error { return f.WriteRSTStream(stream, code) }
	}
	for name, c := range map[string]struct {
		refuse   func(f *http2.Framer, stream uint32) error
		requests int32
	}{
		"GOAWAY":         {func(f *http2.Framer, _ uint32) error { return f.WriteGoAway(0, http2.ErrCodeNo, nil) }, 2},
		"REFUSED_STREAM": {reset(http2.ErrCodeRefusedStream), 2},
		"PROTOCOL_ERROR": {reset(http2.ErrCodeProtocol), 1},
		"INTERNAL_ERROR": {reset(http2.ErrCodeInternal), 1},
	} {
		var requests atomic.Int32
		client := http2Client(t, func(f *http2.Framer, frame http2.Frame) error {
			if frame.Header().Type != http2.FrameHeaders {
				return nil
			}
			if requests.Add(1) == 1 {
				return c.refuse(f, frame.Header().StreamID)
			}
			return answer(f, frame.Header().StreamID)
		})
		if err := post(t, client); requests.Load() != c.requests || (err == nil) != (c.requests == 2) {
			t.Errorf("%s: want %d requests, got %d and %v", name, c.requests, requests.Load(), err)
		}
	}
}

// GOAWAY may come after a request has been given its connection, and before it has written anything.
func TestARequestWhoseConnectionEndsFirstTakesAnother(t *testing.T) {
	var requests atomic.Int32
	first, gone := make(chan *http2.Framer, 1), make(chan struct{})
	client := http2Client(t, func(f *http2.Framer, frame http2.Frame) error {
		switch frame := frame.(type) {
		case *http2.PingFrame:
			if frame.IsAck() {
				close(gone)
			}
		case *http2.HeadersFrame:
			if requests.Add(1) == 1 {
				first <- f // this request stays open, and so does its connection
				return nil
			}
			return answer(f, frame.StreamID)
		}
		return nil
	})
	var connections atomic.Int32
	var server *http2.Framer
	client.config.Trace = func(line string) {
		if strings.Contains(line, "connected to") && connections.Add(1) == 2 {
			_ = server.WriteGoAway(1, http2.ErrCodeNo, nil)
			_ = server.WritePing(false, [8]byte{}) // its answer shows that the client has read the GOAWAY
			<-gone
		}
	}
	go func() { _ = post(t, client) }() // ends with the test
	server = <-first
	if err := post(t, client); err != nil || requests.Load() != 2 {
		t.Errorf("want 2 requests, got %d and %v", requests.Load(), err)
	}
}

func answer(f *http2.Framer, stream uint32) error {
	const status200 = 0x88 // in HPACK's static table
	return f.WriteHeaders(http2.HeadersFrameParam{StreamID: stream, BlockFragment: []byte{status200}, EndHeaders: true, EndStream: true})
}

// http2Client returns a client of a plain HTTP/2 server that gives each frame to handle.
func http2Client(t *testing.T, handle func(*http2.Framer, http2.Frame) error) *Client {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	serve := func(conn net.Conn) {
		defer conn.Close()
		_, _ = io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface)))
		framer := http2.NewFramer(conn, conn)
		for err := framer.WriteSettings(); err == nil; {
			var frame http2.Frame
			if frame, err = framer.ReadFrame(); err == nil {
				err = handle(framer, frame)
			}
		}
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go serve(conn)
		}
	}()
	client := newClient(t, listener.Addr().String())
	client.http.Protocols = new(http.Protocols)
	client.http.Protocols.SetUnencryptedHTTP2(true)
	return client
}
