package suite

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"peekq/internal/fault"
	"peekq/internal/interrupt"
	"peekq/internal/result"
	"peekq/internal/sqlstream"
	"peekq/internal/transport"
)

const (
	firstPause   = 100 * time.Millisecond
	longestPause = 2 * time.Second
	pollTimeout  = 10 * time.Second
)

// Wait polls until the server is up, which any answer but 502, 503 and 504 shows.
// It gives up after limit. If the first poll fails, it calls waiting with the cause.
func (r Runner) Wait(ctx context.Context, limit time.Duration, waiting func(error)) error {
	limited, cancel := withTimeout(ctx, limit)
	defer cancel()
	var down error
	for pause := firstPause; limited.Err() == nil; pause = min(2*pause, longestPause) {
		err := r.poll(limited)
		switch {
		case limited.Err() != nil && down != nil: // keep the cause that says more than "timed out"
		case !isDown(err) && ctx.Err() == nil:
			return nil
		default:
			if down == nil && limited.Err() == nil {
				waiting(err)
			}
			down = err
		}
		interrupt.Sleep(limited, pause)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return fault.New(fault.Unavailable, "the server did not come up within %v: %w", limit, cmp.Or(down, context.Cause(limited)))
}

func (r Runner) poll(ctx context.Context) error {
	ctx, cancel := withTimeout(ctx, pollTimeout)
	defer cancel()
	_, err := stream(ctx, r.Client, sqlstream.Request{ID: sqlstream.NewRequestID(), SQL: "SELECT 1", Limit: 1}, result.Discard, func() {})
	return err
}

func isDown(err error) bool {
	if refusal, ok := errors.AsType[*transport.StatusError](err); ok {
		return http.StatusBadGateway <= refusal.Status && refusal.Status <= http.StatusGatewayTimeout
	}
	return fault.KindOf(err) == fault.Unavailable
}
