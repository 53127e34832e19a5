// Package demo is a Continuous GAQ server over generated trades. It speaks the
// HTTP and Arrow protocol as the published documents describe it.
package demo

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"peekq/internal/gaq"
	"peekq/internal/gaq/gaqwrite"
)

const (
	interval     = 150 * time.Millisecond // between epochs
	splitEvery   = 10                     // such an epoch comes as two streams
	batchSize    = 100
	maxBodyBytes = 1 << 20
)

type server struct {
	mu      sync.Mutex
	lastID  int
	running map[gaq.IDs]scope // publishers, and their queries
}

// scope is the life of a publisher or a query.
type scope struct {
	ctx context.Context
	end context.CancelFunc
}

// Start serves the demo on a free loopback port, until stop is called.
func Start() (url string, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: newHandler()}
	go func() { _ = server.Serve(listener) }() // it returns when stopped
	return "http://" + listener.Addr().String(), func() { _ = server.Close() }, nil
}

func newHandler() http.Handler {
	s := &server{running: map[gaq.IDs]scope{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+gaq.DiscoveryPath, func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, discovery()) })
	for _, base := range []string{gaq.BasePath, gaq.GuideBasePath} {
		mux.HandleFunc("POST "+base+gaq.CreatePath, s.create)
		mux.HandleFunc("POST "+base+gaq.SubscribePath, s.subscribe)
		mux.HandleFunc("DELETE "+base+gaq.UnsubscribePath, s.end)
		mux.HandleFunc("DELETE "+base+gaq.StopPath, s.end)
	}
	return http.MaxBytesHandler(mux, maxBodyBytes)
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, body) // a client that has left needs no reply
}

func refuse(w http.ResponseWriter, status int, message string) {
	reply(w, status, map[string]string{"message": message})
}

// start adds a query to a publisher, or a publisher if that is "".
func (s *server) start(publisherID string) (gaq.IDs, context.Context, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	ids, parent := gaq.IDs{PublisherID: "p" + strconv.Itoa(s.lastID)}, context.Background()
	if publisherID != "" {
		publisher, ok := s.running[gaq.IDs{PublisherID: publisherID}]
		if !ok {
			return ids, nil, false
		}
		ids, parent = gaq.IDs{PublisherID: publisherID, QueryID: "q" + strconv.Itoa(s.lastID)}, publisher.ctx
	}
	ctx, end := context.WithCancel(parent)
	s.running[ids] = scope{ctx, end}
	return ids, ctx, true
}

func (s *server) finish(ids gaq.IDs) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	running, ok := s.running[ids]
	if ok {
		running.end()
		delete(s.running, ids)
	}
	return ok
}

func (s *server) create(w http.ResponseWriter, _ *http.Request) {
	ids, _, _ := s.start("")
	reply(w, http.StatusOK, ids)
}

func (s *server) end(w http.ResponseWriter, r *http.Request) {
	var ids gaq.IDs
	if err := json.UnmarshalRead(r.Body, &ids); err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
	} else if !s.finish(ids) {
		refuse(w, http.StatusNotFound, "no such publisher or query")
	}
}

func (s *server) subscribe(w http.ResponseWriter, r *http.Request) {
	var body gaq.Subscription
	if err := json.UnmarshalRead(r.Body, &body); err != nil || body.PublisherID == "" {
		refuse(w, http.StatusBadRequest, "want a publisherId and a gaqQueryRequest")
		return
	}
	ids, ctx, ok := s.start(body.PublisherID)
	if !ok {
		refuse(w, http.StatusNotFound, "no such publisher")
		return
	}
	defer s.finish(ids)
	defer context.AfterFunc(r.Context(), func() { s.finish(ids) })()

	w.Header().Set("Content-Type", gaq.MediaType)
	flush := http.NewResponseController(w).Flush
	// Writing fails only once the client has left, and then there is nobody to tell.
	if p, err := newPlan(body.Request); err != nil {
		_ = gaqwrite.Failure(w, ids.PublisherID, ids.QueryID, fmt.Sprintf(
			"FailureEvent[streamId=%s, queryId=%s, id=1, type=BadArgumentException, message=%v, cause=null]", ids.PublisherID, ids.QueryID, err))
		_ = flush()
		<-ctx.Done()
	} else {
		_ = p.publish(ctx, w, flush, gaqwrite.Message{
			PublisherID: ids.PublisherID, QueryID: ids.QueryID, Branch: cmp.Or(body.Request.Branch, "master"), BatchSize: batchSize,
		})
	}
}

// publish writes a full refresh, and then each epoch that changes the result.
func (p *plan) publish(ctx context.Context, w io.Writer, flush func() error, m gaqwrite.Message) error {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	b := newBook()
	var before totals
	for m.Epoch = 1; ; m.Epoch++ {
		now := p.aggregate(b)
		for _, message := range p.epoch(m, before, now) {
			if err := message.Write(w); err != nil {
				return err
			}
		}
		if err := flush(); err != nil {
			return err
		}
		select {
		case <-ticker.C:
			before = now
			b.advance()
		case <-ctx.Done():
			return nil
		}
	}
}

func (p *plan) epoch(m gaqwrite.Message, before, now totals) []gaqwrite.Message {
	delta := m
	delta.Delta = true
	switch last := len(p.measures) - 1; {
	case m.Epoch == 1:
		return []gaqwrite.Message{p.message(m, p.measures, before, now)}
	case m.Epoch%splitEvery == 0 && last > 0:
		m.Half, delta.Half = true, true
		return []gaqwrite.Message{p.message(delta, p.measures[:last], before, now), p.message(m, p.measures[last:], before, now)}
	}
	if delta = p.message(delta, p.measures, before, now); len(delta.Rows) == 0 {
		return nil
	}
	return []gaqwrite.Message{delta}
}
