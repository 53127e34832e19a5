package watch

import (
	"bytes"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"peekq/internal/fault"
	"peekq/internal/gaq"
	"peekq/internal/gaq/gaqwrite"

	"github.com/google/go-cmp/cmp"
)

func failure(t *testing.T, publisherID, queryID string) []byte {
	var stream bytes.Buffer
	if err := gaqwrite.Failure(&stream, publisherID, queryID, "too slow"); err != nil {
		t.Fatal(err)
	}
	return stream.Bytes()
}

func TestStaleUntilAFullRefresh(t *testing.T) {
	const want = `{"query":"q1","epoch":1,"op":"upsert","key":{"x":"k"},"values":{"A":1}}
{"query":"q1","epoch":1,"op":"commit","rows":1}
{"query":"q1","op":"stale","reason":"q1 failed: too slow"}
{"query":"q1","epoch":3,"op":"upsert","key":{"x":"k"},"values":{"A":3}}
{"query":"q1","epoch":3,"op":"upsert","key":{"x":"missed"},"values":{"A":2}}
{"query":"q1","epoch":3,"op":"commit","rows":2}
`
	failing := slices.Concat(encode(t, refresh("q1", 1, []any{"k", 1.0})).Bytes(), failure(t, "", "q1"), encode(t, delta(3, []any{"k", 3.0})).Bytes())
	whole := func(id string) []byte {
		return encode(t, refresh(id, 3, []any{"missed", 2.0}, []any{"k", 3.0})).Bytes()
	}
	asked := make(chan struct{})
	for name, subscribes := range map[string][]http.HandlerFunc{
		"a new connection":      {holds(failing), holds(whole("q2"))},
		"after the first ended": {ends(failing), holds(whole("q2"))},
		"the same id":           {holds(failing), holds(whole("q1"))},
		"the same connection": {func(w http.ResponseWriter, r *http.Request) {
			ends(failing)(w, r)
			<-asked
			holds(whole("q2"))(w, r)
		}, func(http.ResponseWriter, *http.Request) { close(asked) }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := &scripted{subscribes: subscribes}
			s, log := newWatch(simple("q1"))
			var saved bytes.Buffer
			s.KeepGoing, s.Save, log.after = true, &saved, stopAfter(2)
			if err := s.Follow(t.Context(), server.start(t)); !errors.Is(err, errEnough) || server.publishers != 1 {
				t.Fatalf("%v, with %d publishers", err, server.publishers)
			}
			if diff := cmp.Diff(want, log.out.String()); diff != "" {
				t.Error(diff)
			}
			if server.calls[2] != `DELETE /unsubscribe {"publisherId":"p1","queryId":"q1"}` {
				t.Errorf("the failed subscription was left: %q", server.calls)
			}

			queries, _, err := gaq.QueriesIn(t.Context(), bytes.NewReader(saved.Bytes()))
			if err != nil {
				t.Fatal(err)
			}
			s, log = newWatch(queries...)
			s.KeepGoing = true
			if err := s.Replay(t.Context(), &saved); err != nil || len(queries) != 1 || log.out.String() != want {
				t.Errorf("replaying %d queries: %v\n%s", len(queries), err, log.out.String())
			}
		})
	}
}

func TestAFailingQueryLeavesTheOthersAlone(t *testing.T) {
	t.Parallel()
	server := &scripted{subscribes: []http.HandlerFunc{
		holds(failure(t, "", "a1")), holds(encode(t, refresh("b", 1, []any{"b", 1.0})).Bytes()),
		holds(failure(t, "", "a2")), holds(encode(t, refresh("a3", 2, []any{"a", 2.0})).Bytes()),
	}}
	s, log := newWatch(simple("first"), simple("second"))
	var saved bytes.Buffer
	s.KeepGoing, s.Save, log.after = true, &saved, stopAfter(2)
	err := s.Follow(t.Context(), server.start(t))
	out := log.out.String()
	if !errors.Is(err, errEnough) || strings.Contains(out, `"second","op":"stale"`) || !strings.Contains(out, `"first","epoch":2,"op":"upsert","key":{"x":"a"}`) {
		t.Fatalf("%v:\n%s", err, out)
	}
	if queries, _, err := gaq.QueriesIn(t.Context(), bytes.NewReader(saved.Bytes())); err != nil || len(queries) != 2 {
		t.Errorf("the recording has the queries %v: %v", queries, err)
	}
	s, log = newWatch(simple("first"), simple("second"))
	s.KeepGoing = true
	if err := s.Replay(t.Context(), &saved); err != nil || log.out.String() != out {
		t.Errorf("replaying: %v\n%s", err, log.out.String())
	}
}

func TestAFailureOfNoQueryMakesANewPublisher(t *testing.T) {
	t.Parallel()
	server := &scripted{subscribes: []http.HandlerFunc{
		holds(append(encode(t, refresh("q1", 1)).Bytes(), failure(t, "p1", "")...)), holds(encode(t, refresh("q2", 2)).Bytes()),
	}}
	s, log := newWatch(simple("one"))
	s.KeepGoing, log.after = true, stopAfter(2)
	if err := s.Follow(t.Context(), server.start(t)); !errors.Is(err, errEnough) || server.publishers != 2 {
		t.Errorf("%v, with %d publishers", err, server.publishers)
	}
	server.wantStopped(t)
}

func TestAnEmptyReplyWithNoOtherConnectionIsALostStream(t *testing.T) {
	t.Parallel()
	server := &scripted{subscribes: []http.HandlerFunc{ends(failure(t, "", "q1")), ends(nil)}}
	s, _ := newWatch(simple("one"))
	s.KeepGoing = true
	wantError(t, s.Follow(t.Context(), server.start(t)), fault.Protocol, "the server ended the stream")
}
