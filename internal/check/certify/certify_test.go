package certify

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"peekq/internal/check/report"
	"peekq/internal/dev/servertest"
	"peekq/internal/dev/testkit"
	"peekq/internal/fault"
	"peekq/internal/server"
	"peekq/internal/sqlstream"
	"peekq/internal/transport"
)

const (
	firstRule   = "a valid request is admitted"
	incremental = "records are delivered incrementally"
	authFirst   = "authentication comes before the body is read"
	dropped     = "a dropped connection ends its query"
	byteLimit   = "a result stops at byteLimit"
	heldBack    = "a stalled reader holds the query back"
	foreign     = "a foreign tenant gets no rows"
)

var (
	everything = Options{ForeignTenant: "foreign", Heavy: true}
	scope      = sqlstream.Scope{Env: "e", Tenant: "t", Priority: "high"}
)

// light leaves out the heavy rules, and those that are named.
func light(except ...string) func(string) bool {
	return func(rule string) bool { return rule != byteLimit && rule != heldBack && !slices.Contains(except, rule) }
}

// link is how a test reaches its server.
type link struct {
	http2, cookie bool
	token         string
}

// certifyHandler runs the probes that keep accepts, or all if it is nil. HTTP goes through memory,
// and the clock is simulated. So the probes' waits cost nothing, and a busy machine cannot change a verdict.
func certifyHandler(t *testing.T, handler http.Handler, l link, keep func(rule string) bool) (results []report.Result) {
	t.Helper()
	probes := slices.DeleteFunc(allProbes(everything), func(p probe) bool { return keep != nil && !keep(p.rule) && p.rule != firstRule })
	synctest.Test(t, func(t *testing.T) {
		c := &certifier{client: sqlstream.Client{HTTP: l.connect(t, handler), Scope: scope}}
		servertest.Must(t, c.run(t.Context(), probes, func(r report.Result) error {
			results = append(results, r)
			return nil
		}))
	})
	return results
}

// connect serves handler until the test ends, and returns its client.
func (l link) connect(t *testing.T, handler http.Handler) *transport.Client {
	listener := server.NewPipeListener()
	service := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0)}}
	config := transport.Config{URL: &url.URL{Scheme: "http", Host: "127.0.0.1"}, Dial: listener.Dial}
	if service.EnableHTTP2 = l.http2; l.http2 {
		service.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
		service.StartTLS()
		config.URL.Scheme, config.CAFile = "https", filepath.Join(t.TempDir(), "ca.pem")
		servertest.Must(t, os.WriteFile(config.CAFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: service.Certificate().Raw}), 0o600))
	} else {
		service.Start()
	}
	t.Cleanup(func() {
		time.Sleep(time.Minute) // for a query that was not cancelled, since the clock stops with the test
		service.Close()
	})
	if l.token == "" {
		l.token = secret
	}
	var err error
	if l.cookie {
		config.Credential, err = transport.Cookie("theme=dark; sid=" + l.token)
	} else {
		config.Credential, err = transport.Bearer(l.token)
	}
	servertest.Must(t, err)
	client, err := transport.New(config)
	servertest.Must(t, err)
	t.Cleanup(client.Close)
	return client
}

func only(rules ...string) func(string) bool {
	return func(rule string) bool { return slices.Contains(rules, rule) }
}

// wantExceptions fails unless the results are passes, but for those in want.
func wantExceptions(t *testing.T, results []report.Result, want map[string]report.Status) {
	t.Helper()
	got, details := map[string]report.Status{}, ""
	for _, r := range results {
		if r.Status() != report.Pass {
			got[r.Name] = r.Status()
			details += fmt.Sprintf("%+v\n", r)
		}
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got)\n%s\n%s", diff, details)
	}
}

func newReference(t *testing.T) reference {
	t.Parallel()
	return reference{activity: new(sync.Map)}
}

func TestEveryAllowedAnswerPasses(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		other bool
		link
	}{
		"usual answers":                {},
		"usual answers, HTTP2, cookie": {link: link{http2: true, cookie: true}},
		"other answers, cookie":        {other: true, link: link{cookie: true}},
		"other answers, HTTP2":         {other: true, link: link{http2: true}},
	} {
		t.Run(name, func(t *testing.T) {
			server := newReference(t)
			server.other = c.other
			keep := light()
			if !c.cookie {
				keep = nil
			}
			wantExceptions(t, certifyHandler(t, server, c.link, keep), nil)
		})
	}
}

func TestEachProbeCatchesItsFlaw(t *testing.T) {
	t.Parallel()
	// These flaws cannot help breaking a second rule.
	alsoBreaks := map[string][]string{
		"a credential is required":                       {"authentication comes before the body is parsed", authFirst},
		"authentication comes before the body is parsed": {authFirst},
	}
	cheap := light(incremental, dropped, "a long result is whole and in order", "an error after the schema ends in an error terminal")
	for _, p := range allProbes(everything)[1:] { // TestNoWayIn has the first
		t.Run(p.rule, func(t *testing.T) {
			server := newReference(t)
			server.flaw = p.rule
			want := map[string]report.Status{p.rule: report.Fail}
			for _, rule := range alsoBreaks[p.rule] {
				want[rule] = report.Fail
			}
			keep := func(rule string) bool { return rule == p.rule || cheap(rule) }
			wantExceptions(t, certifyHandler(t, server, link{}, keep), want)
		})
	}
}

// A proxy's buffer lets a large result through early, but not up to its last whole record.
func TestBufferingProxyFails(t *testing.T) {
	server := newReference(t)
	server.blocks = 4096
	results := certifyHandler(t, server, link{}, only(incremental))
	wantExceptions(t, results, map[string]report.Status{incremental: report.Fail})
	if got := fmt.Sprint(results[1].Mismatches); !strings.Contains(got, "inside a record") {
		t.Errorf("got %s", got)
	}
}

// trickle takes its time over a large write, as a slow link does.
type trickle struct{ http.ResponseWriter }

func (w trickle) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w trickle) Write(p []byte) (int, error) {
	for piece := range slices.Chunk(p, 32<<10) {
		if _, err := w.ResponseWriter.Write(piece); err != nil {
			return 0, err
		}
		time.Sleep(20 * time.Millisecond)
	}
	return len(p), nil
}

func TestASlowLinkIsNoFailure(t *testing.T) {
	server := newReference(t)
	server.other, server.sleepless = true, true
	slow := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { server.ServeHTTP(trickle{w}, r) })
	wantExceptions(t, certifyHandler(t, slow, link{}, only(incremental)), map[string]report.Status{incremental: report.Skip})
}

func TestWhatAProxyHidesIsSkipped(t *testing.T) {
	server := newReference(t)
	proxy := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		r.Header.Del("Expect")
		r.Header.Set("Content-Type", r.Header.Get("Content-Type"))
		for _, name := range []string{"x-req-id", "x-env-id"} {
			r.Header.Set(name, strings.Join(r.Header.Values(name), ", "))
		}
		if strings.Contains(r.Header.Get("x-env-id"), ",") {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		w.Header().Set("Server", "nginx/1.22.1")
		server.ServeHTTP(w, r)
	})
	wantExceptions(t, certifyHandler(t, proxy, link{}, light(incremental)), map[string]report.Status{
		"Expect is refused": report.Skip, "a repeated Content-Type is refused": report.Skip, authFirst: report.Skip,
	})
}

func TestAProxyThatStreamsExcusesNothing(t *testing.T) {
	server := newReference(t)
	server.flaw = authFirst
	named := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Via", "1.1 edge")
		server.ServeHTTP(w, r)
	})
	wantExceptions(t, certifyHandler(t, named, link{}, only(authFirst)), map[string]report.Status{authFirst: report.Fail})
}

func TestAServiceThatNamesItselfIsNoProxy(t *testing.T) {
	t.Parallel()
	for _, rule := range []string{"Expect is refused", "a repeated Content-Type is refused"} {
		t.Run(rule, func(t *testing.T) {
			server := newReference(t)
			server.flaw = rule
			named := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Server", "query-stats/1.2")
				server.ServeHTTP(w, r)
			})
			wantExceptions(t, certifyHandler(t, named, link{}, only(rule)), map[string]report.Status{rule: report.Fail})
		})
	}
}

func TestAnyRefusalOfACredentialIsAllowed(t *testing.T) {
	const parsed = "authentication comes before the body is parsed"
	server := newReference(t)
	for status, want := range map[int]map[string]report.Status{http.StatusNotFound: nil, http.StatusBadRequest: {parsed: report.Skip}} {
		gate := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if server.authenticate(r) != 0 {
				w.WriteHeader(status)
			} else {
				server.ServeHTTP(w, r)
			}
		})
		wantExceptions(t, certifyHandler(t, gate, link{}, only("a credential is required", "a wrong credential is refused", parsed, authFirst)), want)
	}
}

func TestAnAdmittedRequestNeedsAValidStream(t *testing.T) {
	want := map[string]report.Status{"x-db-read takes its four values": report.Fail, "admits SQL of 65536 bytes": report.Fail}
	server := newReference(t)
	dying := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength > sqlstream.MaxSQLBytes || r.Header.Get("x-db-read") == "eventual" {
			_, _ = io.Copy(io.Discard, r.Body)
			w.Header().Set("Content-Type", mediaType)
		} else {
			server.ServeHTTP(w, r)
		}
	})
	wantExceptions(t, certifyHandler(t, dying, link{}, func(rule string) bool { return want[rule] != "" }), want)
}

func TestHTTPErrorsThatProveNothingAreSkipped(t *testing.T) {
	want := map[string]report.Status{incremental: report.Skip, "only one statement runs": report.Skip}
	server := answering(http.StatusGatewayTimeout, `pg_sleep`, answering(http.StatusInternalServerError, `; SELECT`, newReference(t)))
	wantExceptions(t, certifyHandler(t, server, link{}, func(rule string) bool { return want[rule] != "" }), want)
}

// answering gives status to the requests whose body matches pattern.
func answering(status int, pattern string, next http.Handler) http.Handler {
	refused := regexp.MustCompile(pattern)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); refused.Match(body) {
			w.WriteHeader(status)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

func TestDeclinedFunctionsAreSkipped(t *testing.T) {
	want := map[string]report.Status{}
	for _, rule := range []string{incremental, "the transaction is read-only", "an oversized row is an error", dropped, byteLimit, heldBack} {
		want[rule] = report.Skip
	}
	server := answering(http.StatusBadRequest, `pg_sleep|transaction_read_only|replace|clock_timestamp`, newReference(t))
	wantExceptions(t, certifyHandler(t, server, link{}, func(rule string) bool { return rule != authFirst }), want)
}

func TestACapOnLimitIsNoFailure(t *testing.T) {
	server := answering(http.StatusBadRequest, `"limit":\d{5}`, newReference(t))
	wantExceptions(t, certifyHandler(t, server, link{}, light(authFirst)), nil)
}

// A server that hangs up on an oversized body may have answered first.
func TestAStatusLostToAResetIsSkipped(t *testing.T) {
	const rule = "refuses a body of 327680 bytes"
	server := newReference(t)
	for _, hangUp := range []func(http.ResponseWriter){
		func(http.ResponseWriter) { panic(http.ErrAbortHandler) },
		func(w http.ResponseWriter) { w.WriteHeader(http.StatusBadGateway) },
	} {
		abrupt := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.ContentLength > sqlstream.MaxBodyBytes {
				hangUp(w)
			} else {
				server.ServeHTTP(w, r)
			}
		})
		wantExceptions(t, certifyHandler(t, abrupt, link{}, only(rule)), map[string]report.Status{rule: report.Skip})
	}
}

func TestScopes(t *testing.T) {
	const unknown = "an unknown tenant gets no rows"
	server := newReference(t)
	for name, c := range map[string]struct {
		stranger func(w http.ResponseWriter, r *http.Request) // answers for any other tenant
		want     report.Status
	}{
		"the replica admits anyone": {func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("x-db-read") == "replica" {
				r.Header.Set("x-tenant-id", "t")
			}
			server.ServeHTTP(w, r)
		}, report.Fail},
		"the default way admits anyone": {func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("x-db-read") == "" {
				r.Header.Set("x-tenant-id", "t")
			}
			server.ServeHTTP(w, r)
		}, report.Fail},
		"a replica times out only for strangers": {func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("x-db-read") == "replica" {
				w.WriteHeader(http.StatusGatewayTimeout)
			} else {
				server.ServeHTTP(w, r)
			}
		}, report.Error},
		"an error terminal refuses":   {testkit.NewMock("hello\nerror {\"code\":\"42501\",\"message\":\"no\"}").ServeHTTP, report.Pass},
		"an error after rows is late": {testkit.NewMock("hello\nschema n:23\nrow 1\nerror {\"code\":\"42501\",\"message\":\"no\"}").ServeHTTP, report.Fail},
		"a crash proves nothing":      {func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) }, report.Skip},
		"an overload proves nothing":  {func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }, report.Error},
	} {
		gate := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("x-tenant-id") == "t" {
				server.ServeHTTP(w, r)
			} else {
				c.stranger(w, r)
			}
		})
		for _, r := range certifyHandler(t, gate, link{}, only(unknown, foreign))[1:] {
			if r.Status() != c.want {
				t.Errorf("%s: want %s, got %+v", name, c.want, r)
			}
		}
	}
}

func TestOnlyAQueryThatWasSeenToEndPasses(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change func(*reference)
		link
		want report.Status
	}{
		"it is not listed":         {func(s *reference) { s.hidesActivity = true }, link{}, report.Skip},
		"a time-out ends it":       {func(s *reference) { s.flaw, s.statementTimeout = dropped, 500*time.Millisecond }, link{}, report.Skip},
		"HTTP2 resets are ignored": {func(s *reference) { s.flaw = "ignores resets" }, link{http2: true}, report.Fail},
	} {
		t.Run(name, func(t *testing.T) {
			server := newReference(t)
			c.change(&server)
			wantExceptions(t, certifyHandler(t, server, c.link, only(dropped)), map[string]report.Status{dropped: c.want})
		})
	}
}

func TestTheWaitMustBeReported(t *testing.T) {
	server := newReference(t)
	server.flaw = "reports no wait"
	wantExceptions(t, certifyHandler(t, server, link{}, only(heldBack)), map[string]report.Status{heldBack: report.Fail})
}

func TestADeploymentNeedsNoReplica(t *testing.T) {
	server := newReference(t)
	alone := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("x-db-read") == "replica" {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else {
			server.ServeHTTP(w, r)
		}
	})
	wantExceptions(t, certifyHandler(t, alone, link{}, only(foreign)), nil)
}

func TestAResultThatEndsEarlyProvesNoLimit(t *testing.T) {
	const long = "a long result is whole and in order"
	server := newReference(t)
	server.flaw = "claims byte_limit early"
	wantExceptions(t, certifyHandler(t, server, link{}, only(long, byteLimit)), map[string]report.Status{long: report.Fail, byteLimit: report.Skip})
	server.flaw = "times out early"
	wantExceptions(t, certifyHandler(t, server, link{}, only(byteLimit, heldBack)), map[string]report.Status{byteLimit: report.Skip, heldBack: report.Skip})
	server.flaw = "fails at byteLimit"
	wantExceptions(t, certifyHandler(t, server, link{}, only(byteLimit)), map[string]report.Status{byteLimit: report.Fail})
}

func TestEveryRuleNamesItsSection(t *testing.T) {
	for _, p := range allProbes(everything) {
		if p.section == "" {
			t.Errorf("%q has no section", p.rule)
		}
	}
}

func TestNoWayIn(t *testing.T) {
	server := newReference(t)
	page := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in</html>") })
	dead := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	for kind, results := range map[fault.Kind][]report.Result{
		fault.Denied:      certifyHandler(t, server, link{token: "expired"}, nil),
		fault.Protocol:    certifyHandler(t, page, link{}, nil),
		fault.Unavailable: certifyHandler(t, dead, link{}, nil),
	} {
		if len(results) != 1 || results[0].Err == nil || fault.KindOf(results[0].Err) != kind {
			t.Errorf("want one error of kind %d, got %+v", kind, results)
		}
	}
}

func TestTroubleMidwayIsNotBlamedOnARule(t *testing.T) {
	const first, second = "only POST is allowed", "the media type is exact"
	server := newReference(t)
	troubled := func(status int, from, to int64) http.Handler {
		var requests atomic.Int64
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if n := requests.Add(1); from <= n && n <= to {
				w.WriteHeader(status)
			} else {
				server.ServeHTTP(w, r)
			}
		})
	}
	run := func(handler http.Handler) []report.Result {
		return certifyHandler(t, handler, link{}, only(first, second))
	}
	wantExceptions(t, run(troubled(http.StatusUnauthorized, 3, 1000)), map[string]report.Status{first: report.Error, second: report.Skip})
	wantExceptions(t, run(troubled(http.StatusServiceUnavailable, 3, 3)), map[string]report.Status{first: report.Error})
	wantExceptions(t, run(troubled(http.StatusTooManyRequests, 3, 4)), nil)
	wantExceptions(t, run(troubled(http.StatusInternalServerError, 3, 3)), map[string]report.Status{first: report.Fail})
}

func TestProbesNameNoTableAndWriteNothing(t *testing.T) {
	server := newReference(t)
	server.other = true // which draws out every fallback
	var (
		statement = regexp.MustCompile(`"sql":"((?:[^"\\]|\\.)*)"`)
		reads     = regexp.MustCompile(`^(SELECT|SHOW) `)
		harm      = regexp.MustCompile(`(?i)\b(insert|update|delete|into|create|drop|alter|set|set_config|lock|call|copy)\b|\b(from|join) \w+($|[^\w(])`)
		ownView   = []byte("FROM pg_stat_activity")
		seen      atomic.Int64
	)
	watcher := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if sql := statement.FindSubmatch(body); sql != nil {
			if seen.Add(1); !reads.Match(sql[1]) || harm.Match(bytes.Replace(sql[1], ownView, nil, 1)) {
				t.Errorf("a probe sent %.200s", sql[1])
			}
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		server.ServeHTTP(w, r)
	})
	if results := certifyHandler(t, watcher, link{}, nil); seen.Load() < int64(len(results)) {
		t.Errorf("saw only %d statements for %d rules", seen.Load(), len(results))
	}
}

func TestAnInterruptedRunSaysThatRulesAreLeft(t *testing.T) {
	server := newReference(t)
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		stopping := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodPost {
				stop()
			}
			server.ServeHTTP(w, r)
		})
		client := sqlstream.Client{HTTP: link{}.connect(t, stopping), Scope: scope}
		results := report.New(io.Discard, report.Options{Noun: "rule", Format: report.Text, Redact: client.HTTP.Redact})
		stopped := Run(ctx, client, Options{}, results)
		var markdown strings.Builder
		servertest.Must(t, results.WriteMarkdown(&markdown, stopped))
		if stopped == nil || !strings.Contains(markdown.String(), "every rule after the last one above") {
			t.Errorf("the run ended with %v, and its report is:\n%s", stopped, &markdown)
		}
	})
}
