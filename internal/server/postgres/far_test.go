package postgres_test

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"peekq/internal/dev/pgtest"
	"peekq/internal/dev/servertest"
	"peekq/internal/server/postgres"
)

// oneFlight relays one connection, and returns its DSN but for the sslmode. While armed, it passes nothing
// on until it has a transaction's last statement. A client that waits for an answer before that is cut off.
func oneFlight(t *testing.T, dsn string, armed *atomic.Bool) string {
	u, err := url.Parse(dsn)
	servertest.Must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	servertest.Must(t, err)
	var relays sync.WaitGroup
	t.Cleanup(func() { _ = listener.Close(); relays.Wait() })
	relays.Go(func() {
		client, err := listener.Accept()
		if _ = listener.Close(); err != nil { // a second connection would be more round trips too
			return
		}
		defer client.Close()
		database, err := net.Dial("unix", filepath.Join(u.Query().Get("host"), ".s.PGSQL.5432"))
		if err != nil {
			return
		}
		defer database.Close()
		relays.Go(func() { _, _ = io.Copy(client, database) })
		var held []byte
		for piece := make([]byte, 64<<10); ; {
			n, err := client.Read(piece)
			if err != nil {
				return
			}
			if held = append(held, piece[:n]...); armed.Load() && !bytes.Contains(held, []byte("DISCARD ALL")) {
				_ = client.SetReadDeadline(time.Now().Add(5 * time.Second))
				continue
			}
			_ = client.SetReadDeadline(time.Time{})
			_, _ = database.Write(held)
			held = nil
		}
	})
	return "postgres://plain@" + listener.Addr().String() + "/postgres?sslmode="
}

func TestRequiredTLSIsNeverGivenUp(t *testing.T) {
	relay := oneFlight(t, shared(t).DSN(pgtest.Superuser), new(atomic.Bool))
	_, err := postgres.Connect(t.Context(), postgres.Config{DSN: relay + "require", MaxConnections: 1})
	if err == nil || !strings.Contains(err.Error(), "refused TLS") {
		t.Errorf("with sslmode=require: got %v", err)
	}
}

func TestAFarStatementTakesOneRoundTrip(t *testing.T) {
	var armed atomic.Bool
	s := serveFar(t, oneFlight(t, shared(t).DSN(pgtest.Superuser), &armed)+"disable")
	armed.Store(true)
	defer armed.Store(false)
	s.Run("SELECT 'sad'::mood, ARRAY[3::small], '{a}'::text[] FROM things WHERE n = $1", "[1]", 100).Want(t, "complete", `"sad",[3],["a"]`)
	s.Run("SELECT count(*) FROM things", "", 100).Want(t, "complete", `"1"`)
	s.Run("SELECT generate_series(1, 500)", "", 2).Want(t, "row_limit", "1\n2")
	s.Run("SELECT n FROM generate_series(1, 5000) n WHERE n > 4999", "", 1e9).Want(t, "complete", "5000")
	s.Run("SHOW array_nulls", "", 100).Want(t, "complete", `"on"`)
	s.Run("SELECT nope", "", 100).Want(t, "42703", "")
}

func TestAFarQueryStreamsAndStops(t *testing.T) {
	stream := serveFar(t, shared(t).DSN("plain")).Begin(servertest.Request(oneThenAsleep, "", 100))
	if !stream.Next() {
		t.Fatal(stream.Err())
	}
	servertest.Must(t, stream.Close())
	awaitSessions(t, shared(t), "0", "state <> 'idle'")
}

func TestAFarEngineOutlivesItsConnection(t *testing.T) {
	s := serveFar(t, shared(t).DSN("plain"))
	value(t, shared(t), "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = 'plain'")
	s.Run("SELECT 2", "", 1).Want(t, "complete", "2")
}
