package suite

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/interrupt"
	"peekq/internal/result"
	"peekq/internal/sqlstream"
	"peekq/internal/transport"
	"peekq/internal/watch"
)

const pollTimeout = 10 * time.Second

// Wait polls until every server that the checks use is up, which any answer but 502, 503 and
// 504 shows. It gives up after limit. It calls waiting with the cause when a server's first poll fails.
func (r *Runner) Wait(ctx context.Context, limit time.Duration, waiting func(target string, why error)) error {
	limited, cancel := withTimeout(ctx, limit)
	defer cancel()
	up := map[Connection]bool{}
	for _, check := range r.checks {
		connections := []Connection{check.connection}
		if check.expect.sameAs.stated() {
			connections = append(connections, check.otherConnection())
		}
		for _, connection := range connections {
			if up[connection] {
				continue
			}
			server := &querier{Session: r.sessions[connection], onRead: func() {}}
			down := pollUntilUp(limited, server, check.definition, waiting)
			if ctx.Err() != nil {
				return context.Cause(ctx)
			} else if down != nil {
				return fault.New(fault.Unavailable, "%s did not come up within %s: %w", server.Target(), human.Duration(limit), down)
			}
			up[connection] = true
		}
	}
	return nil
}

func pollUntilUp(ctx context.Context, server *querier, check *definition, waiting func(string, error)) (down error) {
	for pause := firstPause; ctx.Err() == nil; pause = min(2*pause, longestPause) {
		switch err := poll(ctx, server, check); {
		case ctx.Err() != nil: // keep a cause that says more than "timed out"
		case !isDown(err):
			return nil
		default:
			if down == nil {
				waiting(server.Target(), err)
			}
			down = err
		}
		interrupt.Sleep(ctx, pause)
	}
	return cmp.Or(down, context.Cause(ctx))
}

func poll(ctx context.Context, server *querier, check *definition) error {
	ctx, cancel := withTimeout(ctx, pollTimeout)
	defer cancel()
	if check.cube != nil {
		return watch.FirstView(ctx, server.Session, *check.cube, result.Discard, func(error) {})
	}
	return server.Run(ctx, sqlstream.Request{SQL: "SELECT 1", Limit: 1}, result.Discard)
}

func isDown(err error) bool {
	if refusal, ok := errors.AsType[*transport.StatusError](err); ok {
		return http.StatusBadGateway <= refusal.Status && refusal.Status <= http.StatusGatewayTimeout
	}
	if queryErr, ok := errors.AsType[*sqlstream.QueryError](err); ok {
		return isRetryable(queryErr) // such as a database that is still starting
	}
	return fault.KindOf(err) == fault.Unavailable
}
