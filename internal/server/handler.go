package server

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/google/uuid"

	"peekq/internal/sqlstream"
)

// handler takes a request from admission to its terminal.
type handler struct {
	Config
	slots chan struct{} // holds one element per running query
}

// ServeHTTP logs codes but no messages, since those quote SQL and parameters.
func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")

	id := r.Header.Get(sqlstream.HeaderRequestID)
	if uuid.Validate(id) != nil {
		id = "-"
	}
	line := []slog.Attr{slog.String("id", id)}
	if report, refused := h.respond(w, r, start); refused == nil {
		line = append(append(line, slog.Int("status", http.StatusOK)), report...)
	} else {
		refused.write(w)
		defer linger(w, r)
		line = append(line, slog.Int("status", refused.status), slog.String("code", refused.code))
		if refused.cause != nil {
			line = append(line, slog.String("cause", refused.cause.Error()))
		}
	}
	h.Log.LogAttrs(r.Context(), slog.LevelInfo, "request", append(line, slog.Float64("ms", milliseconds(time.Since(start))))...)
}

// respond either streams a response and describes it for the log, or writes nothing and says why.
func (h *handler) respond(w http.ResponseWriter, r *http.Request, start time.Time) ([]slog.Attr, *refusal) {
	request, refused := h.Access.admit(r)
	if refused != nil {
		return nil, refused
	}
	if refused := h.takeSlot(r.Context()); refused != nil {
		return nil, refused
	}
	defer func() { <-h.slots }()
	session, refused := h.open(r)
	if refused != nil {
		return nil, refused
	}
	defer session.Close()
	return h.stream(r.Context(), w, session, request, start), nil
}

func (h *handler) takeSlot(ctx context.Context) *refusal {
	ctx, cancel := withTimeout(ctx, h.QueueTimeout, nil)
	defer cancel()
	select {
	case h.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return refuse(http.StatusServiceUnavailable, "TOO_MANY_QUERIES", "the server is at its limit of running queries, %d", h.MaxQueries)
	}
}

func (h *handler) open(r *http.Request) (Session, *refusal) {
	ctx, cancel := withTimeout(r.Context(), h.OpenTimeout, nil)
	defer cancel()
	session, err := h.Engine.Open(ctx, dbRead(r))
	switch {
	case err == nil:
		return session, nil
	case h.ShowCauses:
		return nil, refuse(http.StatusServiceUnavailable, "DATABASE_UNAVAILABLE", "%v", err)
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, refuse(http.StatusGatewayTimeout, "DATABASE_TIMEOUT", "the database did not answer within %v", h.OpenTimeout).because(err)
	default:
		return nil, refuse(http.StatusServiceUnavailable, "DATABASE_UNAVAILABLE", "the database is unavailable; the server's log says why").because(err)
	}
}

func (h *handler) stream(ctx context.Context, w http.ResponseWriter, session Session, request sqlstream.Request, start time.Time) []slog.Attr {
	w.Header().Set("Content-Type", sqlstream.MediaType)
	w.Header().Set("X-Accel-Buffering", "no") // asks nginx to relay each record at once
	body := newDownstream(w, h.StallTimeout)
	defer body.stop()
	records := sqlstream.NewWriter(body, sqlstream.Hello{
		RequestID: request.ID,
		ServedBy:  session.ServedBy(),
		Limits: sqlstream.Limits{
			RowLimit:         request.Limit,
			ByteLimit:        sqlstream.ByteCeiling,
			MaxFrameBytes:    MaxFrameBytes,
			WorkerBatchBytes: MaxFrameBytes,
		},
	})

	ctx, cancel := withTimeout(ctx, h.StatementTimeout,
		Failure(CodeCanceled, "the query ran past the server's statement time-out of %v", h.StatementTimeout))
	defer cancel()
	err := errors.Join(records.Hello(), body.flush())
	if err == nil {
		err = run(ctx, session, request, records)
	}
	failure := explain(ctx, err)
	timing := sqlstream.Timing{"elapsedMs": milliseconds(time.Since(start)), "downstreamWaitMs": milliseconds(body.waited())}
	lost := errors.Join(records.Terminal(failure, timing), body.flush())

	var report []slog.Attr
	switch {
	case errors.Is(lost, os.ErrDeadlineExceeded):
		report = []slog.Attr{slog.String("outcome", "stalled")}
	case lost != nil || failure != nil && errors.Is(context.Cause(ctx), context.Canceled):
		report = []slog.Attr{slog.String("outcome", "disconnected")}
	case failure != nil:
		report = []slog.Attr{slog.Any("outcome", sqlstream.OutcomeError), slog.String("code", failure.Code)}
	case err != nil:
		report = []slog.Attr{slog.Any("outcome", sqlstream.OutcomeTruncated)}
	default:
		report = []slog.Attr{slog.Any("outcome", sqlstream.OutcomeComplete)}
	}
	return append(report, slog.Int64("rows", records.Rows()), slog.Any("servedBy", session.ServedBy()))
}

func run(ctx context.Context, session Session, request sqlstream.Request, records *sqlstream.Writer) error {
	// Databases take a NUL for the end of the text, and would run only part of it.
	if offset := strings.IndexByte(request.SQL, 0); offset >= 0 {
		return FailureAt(request.SQL, offset, CodeBadCharacter, "the SQL has a NUL character in it")
	}
	err := session.Query(ctx, request, uniqueNames{records})
	switch {
	case !errors.Is(err, ErrRowTooLarge):
		return err
	case records.Rows() == request.Limit:
		return records.Row(nil) // a row past the limit only truncates, whatever its size
	default:
		return records.RowTooLarge()
	}
}

// explain returns the terminal's error for what a query returned, or nil if its rows count.
func explain(ctx context.Context, err error) *sqlstream.QueryError {
	if err == nil || errors.Is(err, sqlstream.ErrTruncated) {
		return nil
	}
	// What an interrupted engine reports says less than the reason for interrupting it.
	for _, reason := range []error{context.Cause(ctx), err} {
		if failure, ok := errors.AsType[*sqlstream.QueryError](reason); ok {
			return failure
		}
	}
	if ctx.Err() != nil {
		return Failure(CodeCanceled, "the request was closed")
	}
	return Failure(CodeInternal, "%v", err)
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
