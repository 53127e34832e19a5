package main

import (
	"net"
	"path/filepath"
	"time"
)

// farAway relays TCP on loopback to address, as if that were a round trip away.
// The address may be a socket's path. Connecting costs a round trip too, which the first bytes wait for.
func farAway(address string, roundTrip time.Duration) (relay string, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	network := "tcp"
	if filepath.IsAbs(address) {
		network = "unix"
	}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			connected := time.Now().Add(roundTrip)
			far, err := net.Dial(network, address)
			if err != nil {
				_ = near.Close()
				continue
			}
			go delay(far, near, connected, roundTrip/2)
			go delay(near, far, connected, roundTrip/2)
		}
	}()
	return listener.Addr().String(), func() { _ = listener.Close() }, nil
}

// delay copies src to dst. Each piece arrives oneWay after it was sent, and none is sent before start.
func delay(dst, src net.Conn, start time.Time, oneWay time.Duration) {
	type piece struct {
		data []byte
		due  time.Time
	}
	pieces := make(chan piece, 1024)
	go func() {
		defer dst.Close()
		for p := range pieces {
			time.Sleep(time.Until(p.due))
			_, _ = dst.Write(p.data) // the reader notices a broken connection
		}
	}()
	defer close(pieces)
	for buffer := make([]byte, 64<<10); ; {
		n, err := src.Read(buffer)
		if err != nil {
			return
		}
		pieces <- piece{append([]byte(nil), buffer[:n]...), time.Now().Add(max(time.Until(start), 0) + oneWay)}
	}
}
