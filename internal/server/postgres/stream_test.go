package postgres_test

import (
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"peekq/internal/dev/pgtest"
	"peekq/internal/dev/servertest"
	"peekq/internal/dev/testkit"
	"peekq/internal/fault"
	"peekq/internal/result"
	"peekq/internal/server"
	"peekq/internal/server/postgres"
	"peekq/internal/sqlstream"
	"peekq/internal/transport"
)

const (
	endless = "SELECT generate_series(1, 2000000000), repeat('x', 1000)"
	// oneThenAsleep yields a row, and then sleeps for longer than any test.
	oneThenAsleep = "SELECT n, pg_sleep((n - 1) * 3600) FROM generate_series(1, 2) n"
)

func TestRowLimit(t *testing.T) { bothWays(t, testRowLimit) }

func testRowLimit(t *testing.T, s *servertest.Server) {
	// The sizes lie around the points where batches and their window grow.
	for _, limit := range []int{1, 2, 7, 8, 9, 127, 128, 256, 257, 258, 5000} {
		var rows []string
		for n := range limit {
			rows = append(rows, strconv.Itoa(n+1))
		}
		all := strings.Join(rows, "\n")
		s.Run(fmt.Sprintf("SELECT generate_series(1, %d)", limit), "", int64(limit)).Want(t, "complete", all)
		s.Run(fmt.Sprintf("SELECT generate_series(1, %d)", limit), "", sqlstream.MaxSafeInteger).Want(t, "complete", all)
		s.Run("SELECT generate_series(1, 2000000000)", "", int64(limit)).Want(t, "row_limit", all)
	}
	s.Run("SELECT 1 WHERE false", "", 1).Want(t, "complete", "")
	s.Run("SELECT 2 / (3 - generate_series(1, 9))", "", 1).Want(t, "row_limit", "1") // the third row is never computed
	s.Run("SELECT 2 / (3 - generate_series(1, 9))", "", 9).Want(t, "22012", "1\n2")
}

func TestByteLimit(t *testing.T) {
	stream := serveShared(t, server.Config{}).Begin(servertest.Request("SELECT generate_series(1, 2000000000), repeat('x', 500000)", "", 1000))
	for stream.Next() {
		continue
	}
	if fault.KindOf(stream.Err()) != fault.Truncated {
		t.Fatal(stream.Err())
	}
	if got := (servertest.Result{Terminal: stream.Terminal()}); got.Ending() != "byte_limit" || got.Counts.RetainedRowCount != sqlstream.ByteCeiling/500000 {
		t.Errorf("got %s after %d rows", got.Ending(), got.Counts.RetainedRowCount)
	}
}

func TestErrors(t *testing.T) { bothWays(t, testErrors) }

func testErrors(t *testing.T, s *servertest.Server) {
	for _, c := range []struct {
		sql, code string
		position  int64
	}{
		{"/* é東😀 */ SELECT nope", "42703", 18},
		{"\nSELEC 1", "42601", 2},
		{"SELECT query_to_xml('SELECT nope', true, true, '')", "42703", 0}, // the position there is not in the user's SQL
		{"SELECT 1 AS __proto__", "INVALID_COLUMN_NAMES", 0},
		{"SELECT repeat('x', 1500000)::int", "22P02", 0}, // a message longer than a frame
		{"SELECT repeat('x', 3000000)::int", "FRAME_TOO_LARGE", 0},
	} {
		if got := s.Run(c.sql, "", 1); got.Ending() != c.code || got.Error.Position != c.position || *got.Error.Retryable {
			t.Errorf("%s: got %s %.200v, want %s at %d", c.sql, got.Ending(), got.Error, c.code, c.position)
		}
	}
}

func TestAHugeValueIsNeverHeld(t *testing.T) { bothWays(t, testAHugeValueIsNeverHeld) }

func testAHugeValueIsNeverHeld(t *testing.T, s *servertest.Server) {
	for _, size := range []int{server.MaxFrameBytes, 64 << 20} {
		sql := fmt.Sprintf("SELECT repeat('12345678', n) FROM (VALUES (0), (%d)) v(n)", size/8)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		s.Run(sql, "", 2).Want(t, "FRAME_TOO_LARGE", `""`)
		s.Run(sql, "", 1).Want(t, "row_limit", `""`)
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 32<<20 {
			t.Errorf("refusing %d bytes allocated %d", size, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func TestRowsArriveAsYieldedAndADisconnectCancels(t *testing.T) {
	stream := serveShared(t, server.Config{}).Begin(servertest.Request("SELECT n, pg_sleep(n / 201 * 3600) FROM pg_catalog.generate_series(1, 201) n", "", 1000))
	for range 200 {
		if !stream.Next() {
			t.Fatal(stream.Err())
		}
	}
	awaitSessions(t, shared(t), "1", "wait_event = 'PgSleep'")
	servertest.Must(t, stream.Close())
	awaitSessions(t, shared(t), "0", "state <> 'idle'")
}

func TestHelloComesWhileTheQueryWaitsForALock(t *testing.T) {
	s := serveShared(t, server.Config{})
	holder, err := pgconn.Connect(t.Context(), shared(t).DSN(pgtest.Superuser))
	servertest.Must(t, err)
	servertest.Must(t, holder.Exec(t.Context(), "BEGIN; LOCK things").Close())

	leaving := s.Begin(servertest.Request("TABLE things", "", 1))
	awaitSessions(t, shared(t), "1", "wait_event_type = 'Lock'")
	servertest.Must(t, leaving.Close())
	awaitSessions(t, shared(t), "0", "wait_event_type = 'Lock'")

	staying := s.Begin(servertest.Request("TABLE things", "", 1))
	servertest.Must(t, holder.Close(t.Context()))
	staying.Finish().Want(t, "complete", "1")
}

func TestStatementTimeout(t *testing.T) {
	s := serveShared(t, server.Config{StatementTimeout: 100 * time.Millisecond})
	got := s.Run("SELECT set_config('statement_timeout', '0', false), pg_sleep(3600)", "", 1)
	if got.Ending() != "57014" || !strings.Contains(got.Error.Message, "100ms") {
		t.Errorf("got %s (%v)", got.Ending(), got.Error)
	}
	awaitSessions(t, shared(t), "0", "state <> 'idle'")
}

func TestReplica(t *testing.T) {
	primary := shared(t)
	replica, err := primary.StartReplica()
	servertest.Must(t, err)
	t.Cleanup(func() { servertest.Must(t, replica.Close()) })
	s := serve(t, postgres.Config{DSN: primary.DSN(pgtest.Reader), ReplicaDSN: replica.DSN(pgtest.Reader)}, server.Config{})
	ask := func(client servertest.Client, read sqlstream.DBRead, want sqlstream.ServedBy) {
		t.Helper()
		client.Scope.DBRead = read
		got := client.Run("SELECT pg_is_in_recovery()", "", 1)
		if got.Want(t, "complete", strconv.FormatBool(want == sqlstream.Replica)); got.ServedBy != want {
			t.Errorf("x-db-read %q: servedBy %s, want %s", read, got.ServedBy, want)
		}
	}
	for read, want := range map[sqlstream.DBRead]sqlstream.ServedBy{"": "primary", "primary": "primary", "strong": "primary", "replica": "replica", "eventual": "replica"} {
		ask(s.Client, read, want)
	}
	ask(serveShared(t, server.Config{}).Client, "replica", sqlstream.Primary)
	ask(serve(t, postgres.Config{DSN: replica.DSN(pgtest.Reader)}, server.Config{}).Client, "primary", sqlstream.Replica)

	servertest.Must(t, primary.Exec("DROP TABLE IF EXISTS streamed; CREATE TABLE streamed AS SELECT 7"))
	s.Scope.DBRead = "replica"
	testkit.Eventually(t, "the table to reach the replica", func() bool { return s.Run("TABLE streamed", "", 1).Rows == "7" })

	replica.Crash()
	ask(s.Client, "replica", sqlstream.Primary)
	servertest.Must(t, replica.Restart())
	ask(s.Client, "replica", sqlstream.Replica)
	servertest.Must(t, replica.Exec("SELECT pg_promote()"))
	ask(s.Client, "replica", sqlstream.Primary)
}

func TestDatabaseKilledMidStream(t *testing.T) {
	cluster := pgtest.New(t)
	s := serve(t, postgres.Config{DSN: cluster.DSN(pgtest.Reader)}, server.Config{MaxQueries: 4})
	for ending, kill := range map[string]func(){
		"08006": cluster.Crash,
		"57P01": func() {
			value(t, cluster, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'reader'")
		},
	} {
		stream := s.Begin(servertest.Request(oneThenAsleep, "", 9))
		s.Run("SELECT 1", "", 1).Want(t, "complete", "1") // leaves an idle connection, which dies too
		if !stream.Next() {
			t.Fatal(stream.Err())
		}
		kill()
		if got := stream.Finish(); got.Ending() != ending || !*got.Error.Retryable {
			t.Errorf("got %s (%v), want %s and retryable", got.Ending(), got.Error, ending)
		}
		servertest.Must(t, cluster.Restart())
		s.Run("SELECT 2", "", 1).Want(t, "complete", "2")
	}

	cluster.Crash()
	_, err := s.Query(t.Context(), servertest.Request("SELECT 1", "", 1), sqlstream.ReaderOptions{})
	if refused, ok := errors.AsType[*transport.StatusError](err); !ok || refused.Status != http.StatusServiceUnavailable || refused.Code != "DATABASE_UNAVAILABLE" {
		t.Errorf("with the database down: got %v", err)
	}
	servertest.Must(t, cluster.Restart())
	s.Run("SELECT 3", "", 1).Want(t, "complete", "3")
}

// TestMain checks that no goroutine is left either.
func TestTwoHundredClients(t *testing.T) {
	t.Cleanup(func() { awaitSessions(t, shared(t), "0", "true") })
	s := serveShared(t, server.Config{MaxQueries: 16, StallTimeout: 2 * time.Second}) // time enough for those that leave to do so first
	stalled := make(chan *sqlstream.Rows, 200)
	var clients sync.WaitGroup
	for i := range 200 {
		clients.Go(func() {
			var request sqlstream.Request
			switch i % 20 {
			case 0, 1:
				request = servertest.Request(endless, "", 1e9)
			case 2, 3, 4:
				request = servertest.Request(oneThenAsleep, "", 9)
			default:
				s.Run("SELECT $1::int FROM generate_series(1, 300)", fmt.Sprintf("[%d]", i), 300).
					Want(t, "complete", strings.Repeat(fmt.Sprintln(i), 299)+strconv.Itoa(i))
				return
			}
			if body, err := s.Query(t.Context(), request, sqlstream.ReaderOptions{}); err != nil {
				t.Error(err)
			} else if i%20 == 0 {
				stalled <- body
			} else {
				_ = body.Close()
			}
		})
	}
	clients.Wait()
	testkit.Eventually(t, "every request to be logged", func() bool { return strings.Count(s.Log(), "\n") == 200 })
	for outcome, want := range map[string]int{"complete": 150, "stalled": 10, "disconnected": 40} {
		if got := strings.Count(s.Log(), "outcome="+outcome); got != want {
			t.Errorf("%d requests were %s, want %d", got, outcome, want)
		}
	}
	awaitSessions(t, shared(t), "0", "state <> 'idle'")
	for len(stalled) > 0 {
		body := <-stalled
		if err := result.Copy(result.Discard, body); body.Terminal() != nil || !strings.Contains(err.Error(), "incomplete stream") {
			t.Error("a dropped client saw a clean end")
		}
		_ = body.Close()
	}
}
