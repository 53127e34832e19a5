package postgres

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
)

// A transaction changes no setting that decides what SQL means. Those are the
// role's, the database's and the DSN's.

// factsSQL takes the snapshot, after which the transaction refuses to become
// read-write. The seed is the one setting that DISCARD ALL leaves as the previous query set it.
// It uses no operators, which a new connection is slow to look up.
const factsSQL = `SELECT pg_catalog.pg_is_in_recovery(), pg_catalog.version(),
pg_catalog.current_setting('extra_float_digits'), pg_catalog.current_setting('DateStyle'), pg_catalog.current_setting('IntervalStyle'),
pg_catalog.current_setting('bytea_output'), pg_catalog.current_setting('TimeZone'), pg_catalog.current_setting('statement_timeout'),
pg_catalog.current_setting('client_connection_check_interval', true), pg_catalog.setseed($1)`

// note takes in the row of factsSQL.
func (f *facts) note(values [][]byte) {
	if f.servedBy = sqlstream.Primary; isTrue(values[0]) {
		f.servedBy = sqlstream.Replica
	}
	version, floatDigits, dateStyle, intervalStyle := string(values[1]), string(values[2]), string(values[3]), string(values[4])
	byteaOutput, zone, timeout, checkInterval := string(values[5]), string(values[6]), string(values[7]), string(values[8])
	digits, _ := strconv.Atoi(floatDigits)
	f.exactFloats = digits > 0
	f.defaultStyles = f.exactFloats && strings.HasPrefix(dateStyle, "ISO") && intervalStyle == "postgres" && byteaOutput == "hex"
	f.utc = strings.TrimPrefix(zone, "Etc/") == "UTC"
	f.canCheckClient = strings.Contains(version, "linux") && checkInterval == "0"
	f.timeout, _ = time.ParseDuration(strings.TrimSuffix(timeout, "in")) // "min"; days count as none
}

// pooledSettings returns the statements that repeat some of a DSN's settings. PgBouncer
// passes these on with SET, so DISCARD ALL undoes them, and it takes that for the client's wish.
func pooledSettings(dsnSettings map[string]string) (statements []string) {
	for name, value := range dsnSettings {
		switch strings.ToLower(name) {
		case "client_encoding", "datestyle", "intervalstyle", "timezone", "standard_conforming_strings", "application_name":
			if value != "" {
				statements = append(statements, "SET LOCAL "+name+" = "+sqltext.QuoteName(value))
			}
		}
	}
	return statements
}

// queueBegin opens the transaction, unless it is open. No Sync comes before the
// end, so if BEGIN fails, PostgreSQL skips the user's SQL instead of running it unguarded.
func (s *session) queueBegin() {
	if s.begun {
		return
	}
	s.queueSQL("BEGIN READ ONLY")
	for _, sql := range s.settings {
		s.queueSQL(sql)
	}
	s.queueSQL(factsSQL, fmt.Append(nil, rand.Float64()))
	s.queue(&pgproto3.Flush{})
}

// awaitBegin sends all that is queued, and reads the answer to queueBegin.
func (s *session) awaitBegin() error {
	start := time.Now()
	if err := s.send(); err != nil || s.begun {
		return err
	}
	if err := s.awaitRows(nil); err != nil {
		return err
	}
	f, elapsed := s.facts, time.Since(start)
	f.roundTrip = min(cmp.Or(f.roundTrip, elapsed), elapsed)
	err := s.awaitRows(f.note)
	if err == nil {
		s.begun, s.busy = true, false
	}
	return err
}

// queueGuards makes PostgreSQL end the query by itself, should this process be
// killed. It does nothing until the connection's facts are known, or a second time.
func (s *session) queueGuards() {
	if s.guarded || s.facts.roundTrip == 0 {
		return
	}
	s.guarded = true
	if s.facts.canCheckClient {
		s.queueSQL("SET LOCAL client_connection_check_interval = 1000")
	}
	// The extra second lets the server's own timer, which has the better message, come first.
	if timeout := s.StatementTimeout + time.Second; s.StatementTimeout > 0 && (s.facts.timeout == 0 || s.facts.timeout > timeout) {
		s.queueSQL(fmt.Sprint("SET LOCAL statement_timeout = ", min(timeout.Milliseconds(), math.MaxInt32)))
	}
}

func isTrue(text []byte) bool { return string(text) == "t" }

// wroteSQL catches the writes that a read-only transaction lets through, such
// as EXPLAIN ANALYZE CREATE TABLE AS. They are rolled back like everything else,
// so the user must not be told that they worked.
const wroteSQL = "SELECT pg_catalog.txid_current_if_assigned() IS NOT NULL"

// queueEnd rolls back, and clears what a rollback leaves: advisory locks and prepared statements.
func (s *session) queueEnd() {
	if !s.ending {
		s.ending = true
		s.queueSQL(wroteSQL)
		s.queue(&pgproto3.Sync{}, &pgproto3.Query{String: "ROLLBACK"}, &pgproto3.Query{String: "DISCARD ALL"})
	}
}

// endReplies is the number of ReadyForQuery messages that answer queueEnd.
const endReplies = 3

// end closes the transaction and gives the connection back. It reports whether the transaction had written.
func (s *session) end() (wrote bool) {
	if s.busy {
		s.abort()
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
	defer cancel()
	s.queueEnd()
	err := s.interruptible(ctx, func() error {
		err := s.send()
		for replies := 0; replies < endReplies && err == nil; {
			var message pgproto3.BackendMessage
			switch message, err = s.receive(); message := message.(type) {
			case *pgproto3.DataRow:
				wrote = isTrue(message.Values[0])
			case *pgproto3.ReadyForQuery:
				replies++
			}
		}
		return err
	})
	if err != nil {
		s.drop() // which rolls back too
	} else {
		s.release()
	}
	return wrote
}
