package gaq

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"time"

	"peekq/internal/fault"
)

// Leaving takes at most createGrace + stopTimeout, which is within 5 s.
const (
	createGrace        = 1500 * time.Millisecond
	unsubscribeTimeout = time.Second
	stopTimeout        = 3 * time.Second // including unsubscribeTimeout
)

// IDs is the reply to create, and the body of unsubscribe and stop.
type IDs struct {
	PublisherID string `json:"publisherId"`
	QueryID     string `json:"queryId,omitempty"`
}

// publisher is a publisher that exists on the server.
type publisher struct {
	*Client
	id, base, cube string
}

func (p *publisher) path(cube, endpoint string) string {
	return strings.ReplaceAll(p.base, cubePlaceholder, url.PathEscape(cube)) + endpoint
}

// create makes a publisher. If ctx ends meanwhile it waits a little for the
// reply all the same, since only the id in it can stop the publisher again.
func (c *Client) create(ctx context.Context, cube string) (*publisher, error) {
	patient, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(createGrace, func() { cancel(context.Cause(ctx)) })
	})()

	bases := []string{BasePath, GuideBasePath}
	if c.BasePath != "" {
		bases = []string{c.BasePath}
	}
	var err error
	for _, base := range bases {
		p := &publisher{Client: c, base: base, cube: cube}
		var reply IDs
		if err = c.fetch(patient, http.MethodPost, p.path(cube, CreatePath), &reply); err == nil {
			if p.id = reply.PublisherID; p.id == "" {
				return nil, violation("creating a publisher: the reply has no %s", keyPublisher)
			}
			return p, nil
		}
		if status := statusOf(err); status != http.StatusNotFound && status != http.StatusMethodNotAllowed {
			return nil, fmt.Errorf("creating a publisher: %w", err)
		}
	}
	return nil, fault.New(fault.Rejected, "creating a publisher under %s: %w", strings.Join(bases, " or "), err).
		WithHint("Continuous GAQ needs Atoti 6.1.16 or later; if the server has it at another path, pass --base-path")
}

// subscribe returns the stream of the reply, which the caller closes.
func (p *publisher) subscribe(ctx context.Context, q *Query) (io.ReadCloser, error) {
	body := Subscription{PublisherID: p.id, Request: q.request()}
	resp, err := p.send(ctx, http.MethodPost, p.path(q.Cube, SubscribePath), MediaType+", application/json;q=0.5", body)
	if err != nil {
		return nil, fmt.Errorf("subscribing to %s: %w", q.Name, err)
	}
	mediaType, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	if mediaType == MediaType || mediaType == "application/octet-stream" || mediaType == "" {
		return resp.Body, nil
	}
	defer resp.Body.Close()
	if _, err := bufio.NewReader(resp.Body).ReadByte(); errors.Is(err, io.EOF) {
		return http.NoBody, nil // the updates may come on another connection
	}
	return nil, violation("subscribing to %s: want %s, got %s", q.Name, MediaType, mediaTypeOf(resp))
}

// unsubscribe ends the subscription with that id, if there is one.
func (p *publisher) unsubscribe(ctx context.Context, q *Query, id string) {
	if id != "" {
		ctx, cancel := context.WithTimeout(ctx, unsubscribeTimeout)
		defer cancel()
		_ = p.delete(ctx, p.path(q.Cube, UnsubscribePath), id) // stopping the publisher ends it anyway
	}
}

// stop unsubscribes the queries and stops the publisher, even if ctx has ended.
func (p *publisher) stop(ctx context.Context, queries []Query, subscriptions []subscription) error {
	ctx, cancel := context.WithTimeoutCause(context.WithoutCancel(ctx), stopTimeout, fault.New(fault.Unavailable, "no reply after %v", stopTimeout))
	defer cancel()
	brief, cancel := context.WithTimeout(ctx, unsubscribeTimeout)
	defer cancel()
	for i, s := range subscriptions {
		p.unsubscribe(brief, &queries[i], s.id)
	}
	err := p.delete(ctx, p.path(p.cube, StopPath), "")
	if err == nil || statusOf(err) == http.StatusNotFound { // the server has dropped it already
		return nil
	}
	return fmt.Errorf("the publisher %.100q may still be running: stopping it: %w", p.id, err)
}

func (p *publisher) delete(ctx context.Context, path, queryID string) error {
	resp, err := p.send(ctx, http.MethodDelete, path, "*/*", IDs{PublisherID: p.id, QueryID: queryID})
	if err != nil {
		return err
	}
	return resp.Body.Close()
}
