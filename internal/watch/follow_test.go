package watch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"peekq/internal/fault"
	"peekq/internal/gaq"
	"peekq/internal/gaq/gaqwrite"
	"peekq/internal/gaq/view"
	"peekq/internal/transport"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const secret = "s3cret-token"

// scripted is a server that plays one handler per subscribe, and keeps every call.
type scripted struct {
	base       string
	subscribes []http.HandlerFunc
	others     map[string]http.HandlerFunc // by endpoint, in place of the usual reply

	mu                     sync.Mutex
	calls                  []string
	publishers, subscribed int
}

func (s *scripted) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	endpoint, ok := strings.CutPrefix(r.URL.EscapedPath(), s.base)
	s.mu.Lock()
	s.calls = append(s.calls, strings.TrimSpace(fmt.Sprintf("%s %s %s", r.Method, endpoint, body)))
	handler := s.others[endpoint]
	switch {
	case handler != nil:
	case !ok:
		handler = http.NotFound
	case r.Header.Get("Authorization") != "Bearer "+secret || len(body) > 0 && r.Header.Get("Content-Type") != "application/json":
		handler = status(http.StatusBadRequest)
	case endpoint == gaq.CreatePath:
		s.publishers++
		handler = answer(fmt.Sprintf(`{"publisherId":"p%d"}`, s.publishers))
	case endpoint == gaq.SubscribePath:
		handler = s.subscribes[s.subscribed]
		s.subscribed++
	default:
		handler = status(http.StatusOK)
	}
	s.mu.Unlock()
	handler(w, r)
}

func (s *scripted) start(t *testing.T) *gaq.Client {
	if s.base == "" {
		s.base = gaq.BasePath
	}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	address, _ := url.Parse(server.URL)
	credential, _ := transport.Bearer(secret)
	client, err := transport.New(transport.Config{URL: address, Credential: credential})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return &gaq.Client{HTTP: client}
}

func (s *scripted) wantStopped(t *testing.T) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	for n := range s.publishers {
		if !slices.Contains(s.calls, fmt.Sprintf(`DELETE /publisher/stop {"publisherId":"p%d"}`, n+1)) {
			t.Errorf("p%d was not stopped: %q", n+1, s.calls)
		}
	}
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func answer(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
}

// ends sends a stream and then ends the response.
func ends(stream []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", gaq.MediaType)
		_, _ = w.Write(stream)
		w.(http.Flusher).Flush()
	}
}

// holds sends a stream and keeps the response open.
func holds(stream []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ends(stream)(w, r)
		<-r.Context().Done()
	}
}

// breaks sends a stream and then drops the connection.
func breaks(stream []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ends(stream)(w, r)
		panic(http.ErrAbortHandler)
	}
}

func refresh(queryID string, epoch int64, rows ...[]any) gaqwrite.Message {
	return gaqwrite.Message{QueryID: queryID, Epoch: epoch, Levels: texts("x"), Measures: floats("A"), Rows: rows}
}

func stopAfter(n int) func(*view.View) error {
	return func(*view.View) error {
		if n--; n == 0 {
			return errEnough
		}
		return nil
	}
}

func simple(name string) gaq.Query {
	return gaq.Query{Name: name, Cube: "Risk", Measures: []string{"A"}}
}

func TestLifecycleOnTheWire(t *testing.T) {
	const discovery = `{"catalogs":[{"cubes":[{"name":"My/Cube","unknown":1,"dimensions":[{"name":"D","hierarchies":[
		{"name":"H","levels":[{"name":"ALL","type":"ALL"},{"name":"Zone"},{"name":"Area"},{"name":"Desk"}]}]}]}]}]}`
	s := &scripted{
		base:       "/activeviam/pivot/rest/v10/cube/My%2FCube/queries/continuous-gaq",
		subscribes: []http.HandlerFunc{holds(encode(t, refresh("q7", 1)).Bytes())},
		others:     map[string]http.HandlerFunc{gaq.DiscoveryPath: answer(discovery)},
	}
	client := s.start(t)
	w, log := newWatch(gaq.Query{
		Cube: "My/Cube", Measures: []string{"A"}, By: []string{"Zone", "Area@H", "Zone@H@D"}, Branch: "trial", Context: map[string]string{"k": "5"},
		Where: []gaq.Condition{{Level: "Desk", Member: "R&D"}, {Level: "Desk@H@D", Member: "a,b=c"}, {Level: "Zone", Not: true}},
	})
	log.after = stopAfter(1)
	if err := client.Resolve(t.Context(), w.Queries); err != nil {
		t.Fatal(err)
	}
	if err := w.Follow(t.Context(), client); !errors.Is(err, errEnough) {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{
		"GET " + gaq.DiscoveryPath,
		"POST " + gaq.BasePath + gaq.CreatePath,
		"POST /publisher/create",
		`POST /subscribe {"publisherId":"p1","gaqQueryRequest":{"cubeName":"My/Cube","measures":["A"],"branch":"trial","context":{"k":"5"},` +
			`"coordinates":{"Zone@H@D":["[*]"],"Area@H@D":["[*]"]},` +
			`"filter":{"isInConditions":{"values":{"Desk@H@D":["R&D","a,b=c"]}},"notInConditions":{"values":{"Zone@H@D":[""]}}}}}`,
		`DELETE /unsubscribe {"publisherId":"p1","queryId":"q7"}`,
		`DELETE /publisher/stop {"publisherId":"p1"}`,
	}, s.calls); diff != "" {
		t.Error(diff)
	}
}

func TestLevelNames(t *testing.T) {
	s := &scripted{others: map[string]http.HandlerFunc{gaq.DiscoveryPath: answer(`{"catalogs":[{"cubes":[{"name":"Risk","dimensions":[{"name":"D",
		"hierarchies":[{"name":"Buyer","levels":[{"name":"City"}]},{"name":"Seller","levels":[{"name":"City"}]}]}]}]}]}`)}}
	client := s.start(t)
	resolve := func(cube, level string) error {
		return client.Resolve(t.Context(), []gaq.Query{{Cube: cube, By: []string{level}}})
	}
	if err := resolve("Risk", "a@b@c"); err != nil || len(s.calls) > 0 {
		t.Errorf("a full key: got %v and the calls %q", err, s.calls)
	}
	wantError(t, resolve("Risk", "City"), fault.Usage, "it may be City@Buyer@D, City@Seller@D")
	wantError(t, resolve("Risk", "Cty"), fault.Usage, "has City@Buyer@D, City@Seller@D")
	wantError(t, resolve("risk", "City"), fault.Usage, "the server has Risk")
}

func TestEveryWayOutStopsThePublisher(t *testing.T) {
	first := encode(t, refresh("q1", 1, []any{"k", 1.0})).Bytes()
	var failure bytes.Buffer
	if err := gaqwrite.Failure(&failure, "p1", "q1", "bad "+secret); err != nil {
		t.Fatal(err)
	}
	half := encode(t, refresh("q1", 1), gaqwrite.Message{Epoch: 2, Half: true}).Bytes()
	for text, c := range map[string]struct {
		subscribe http.HandlerFunc
		kind      fault.Kind
	}{
		"the server ended the stream":    {ends(first), fault.Protocol},
		"ended inside an Arrow message":  {ends(first[:len(first)-8]), fault.Protocol},
		"the stream broke off":           {breaks(first), fault.Protocol},
		"epoch 2 came without its other": {ends(half), fault.Protocol},
		"damaged Arrow message":          {holds([]byte("not an Arrow stream")), fault.Protocol},
		`the media type "text/html`:      {answer("<html>"), fault.Protocol},
		"which is that of no query here": {holds(encode(t, refresh("q1", 1), refresh("q2", 1)).Bytes()), fault.Protocol},
		"subscribing to one: HTTP 403":   {status(http.StatusForbidden), fault.Denied},
		"subscribing to one: HTTP 503":   {status(http.StatusServiceUnavailable), fault.Unavailable},
		"one failed: bad [redacted]":     {holds(failure.Bytes()), fault.Failed},
	} {
		t.Run(text, func(t *testing.T) {
			s := &scripted{subscribes: []http.HandlerFunc{c.subscribe}}
			w, _ := newWatch(simple("one"))
			wantError(t, w.Follow(t.Context(), s.start(t)), c.kind, text)
			s.wantStopped(t)
		})
	}
}

func TestCancelledWhileCreating(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	s := &scripted{publishers: 1, others: map[string]http.HandlerFunc{gaq.CreatePath: func(w http.ResponseWriter, r *http.Request) {
		cancel(errEnough)
		answer(`{"publisherId":"p1"}`)(w, r)
	}}}
	w, _ := newWatch(simple("one"))
	if err := w.Follow(ctx, s.start(t)); !errors.Is(err, errEnough) {
		t.Error(err)
	}
	s.wantStopped(t)
}

func TestCancelledWhileCreateHangs(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancelCause(t.Context())
	s := &scripted{others: map[string]http.HandlerFunc{gaq.CreatePath: func(_ http.ResponseWriter, r *http.Request) {
		cancel(errEnough)
		<-r.Context().Done()
	}}}
	w, log := newWatch(simple("one"))
	err := w.Follow(ctx, s.start(t))
	if !errors.Is(err, errEnough) || len(log.warnings) != 1 || !strings.Contains(log.warnings[0], "may be left running") {
		t.Errorf("got %v and the warnings %q", err, log.warnings)
	}
}

func TestCancellingDoesNotHideAnEarlierError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := &scripted{
		subscribes: []http.HandlerFunc{ends(nil)},
		others:     map[string]http.HandlerFunc{gaq.StopPath: func(http.ResponseWriter, *http.Request) { cancel() }},
	}
	w, _ := newWatch(simple("one"))
	wantError(t, w.Follow(ctx, s.start(t)), fault.Protocol, "the server ended the stream")
}

func TestStopFollowsAnUnsubscribeThatHangs(t *testing.T) {
	t.Parallel()
	s := &scripted{
		subscribes: []http.HandlerFunc{holds(encode(t, refresh("q1", 1)).Bytes())},
		others: map[string]http.HandlerFunc{
			gaq.UnsubscribePath: func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
			gaq.StopPath:        status(http.StatusInternalServerError),
		},
	}
	w, log := newWatch(simple("one"))
	log.after = stopAfter(1)
	if err := w.Follow(t.Context(), s.start(t)); !errors.Is(err, errEnough) {
		t.Error(err)
	}
	if len(log.warnings) != 1 || !strings.Contains(log.warnings[0], `the publisher "p1" may still be running`) {
		t.Errorf("warnings: %q", log.warnings)
	}
}

func TestQueriesOnOneConnectionOrTwo(t *testing.T) {
	a, b := encode(t, refresh("qa", 1, []any{"a", 1.0})).Bytes(), encode(t, refresh("qb", 1, []any{"b", 2.0})).Bytes()
	second := make(chan struct{})
	for name, subscribes := range map[string][]http.HandlerFunc{
		"two": {holds(a), holds(b)},
		"one": {func(w http.ResponseWriter, r *http.Request) {
			ends(a)(w, r)
			<-second
			holds(b)(w, r)
		}, func(http.ResponseWriter, *http.Request) { close(second) }},
	} {
		s := &scripted{subscribes: subscribes}
		w, log := newWatch(simple("first"), simple("second"))
		log.after = stopAfter(2)
		err := w.Follow(t.Context(), s.start(t))
		if out := log.out.String(); !errors.Is(err, errEnough) || s.publishers != 1 || !strings.Contains(out, `"second","epoch":1,"op":"upsert","key":{"x":"b"}`) {
			t.Errorf("%s: %v, with %d publishers:\n%s", name, err, s.publishers, out)
		}
	}
}

func TestReconnectResumesFromAFullRefresh(t *testing.T) {
	t.Parallel()
	before, half, early := refresh("q1", 5, []any{"same", 1.0}, []any{"gone", 2.0}), refresh("q1", 6, []any{"half", 0.0}), refresh("q2", 1, []any{"early", 0.0})
	after := refresh("q2", 2, []any{"same", 1.0}, []any{"new", 3.0})
	half.Half, early.Delta = true, true
	before.PublisherID, half.PublisherID, early.PublisherID, after.PublisherID = "p1", "p1", "p3", "p3"
	s := &scripted{subscribes: []http.HandlerFunc{
		breaks(append(encode(t, before, half).Bytes(), 0xff, 0xff)), status(http.StatusBadGateway), holds(encode(t, early, after).Bytes()),
	}}
	w, log := newWatch(simple("q1"))
	var saved bytes.Buffer
	w.Reconnect, w.Save, log.after = true, &saved, stopAfter(2)
	if err := w.Follow(t.Context(), s.start(t)); !errors.Is(err, errEnough) {
		t.Fatal(err)
	}
	s.wantStopped(t)
	const resumed = `{"query":"q1","epoch":2,"op":"remove","key":{"x":"gone"}}
{"query":"q1","epoch":2,"op":"upsert","key":{"x":"new"},"values":{"A":3}}
{"query":"q1","epoch":2,"op":"commit","rows":2}
`
	if out := log.out.String(); strings.Count(out, `"op":"stale"`) != 2 || !strings.HasSuffix(out, resumed) {
		t.Errorf("got\n%s", out)
	}
	if out, err := replay(&saved, "A"); err != nil || !strings.HasSuffix(out, resumed) {
		t.Errorf("replaying what was saved: %v\n%s", err, out)
	}
}

func TestReconnectGivesUpOnWhatWillNotMend(t *testing.T) {
	t.Parallel()
	for text, c := range map[string]struct {
		server *scripted
		kind   fault.Kind
	}{
		"HTTP 401": {&scripted{subscribes: []http.HandlerFunc{ends(nil), status(http.StatusUnauthorized)}}, fault.Denied},
		"damaged":  {&scripted{subscribes: []http.HandlerFunc{holds([]byte("not an Arrow stream"))}}, fault.Protocol},
		"HTTP 503": {&scripted{others: map[string]http.HandlerFunc{gaq.CreatePath: status(http.StatusServiceUnavailable)}}, fault.Unavailable},
	} {
		w, _ := newWatch(simple("one"))
		w.Reconnect = true
		wantError(t, w.Follow(t.Context(), c.server.start(t)), c.kind, text)
		c.server.wantStopped(t)
	}
}
