// Package certify tests a server against the rules of SQL Query Stream v1. Start at Run.
//
// A probe passes every answer that the specification allows, and is skipped when
// what came back proves nothing either way. No probe names a table or writes,
// even on a server that enforces nothing.
package certify

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"peekq/internal/check/report"
	"peekq/internal/sqlstream"
)

// The groups of rules in a report.
const (
	groupAdmission = "admission"
	groupResponse  = "response"
)

// probe tests one rule.
type probe struct {
	rule     string
	run      func(*trial)
	postgres bool // its SQL is PostgreSQL's own
}

// pace holds the waits of a run.
type pace struct {
	sleep   time.Duration // of a query that is watched for early records
	hold    time.Duration // for which a request's body is withheld
	backOff time.Duration // after a server has said that it is busy
	timeout time.Duration // of one request
}

var usualPace = pace{sleep: 1500 * time.Millisecond, hold: time.Second, backOff: time.Second, timeout: 15 * time.Second}

// session is a run against one server, with what has been learned about it.
type session struct {
	client sqlstream.Client
	pace

	entered    bool          // a valid request has been admitted
	latency    time.Duration // of the first query, with its connection
	proxy      string        // the header that shows a proxy; empty if there is none
	sqlite     bool          // the server is the demo
	manyRows   int64         // see trial.rowLimit; 0 until known
	wordyError *answer       // the first whose error has members that it may not
	lost       bool          // valid requests are no longer admitted
}

// Run probes a server, one request at a time, and passes each rule's result to
// emit. If the server admits no valid request, that is the only result.
func Run(ctx context.Context, client sqlstream.Client, emit func(report.Result) error) error {
	s := &session{client: client, pace: usualPace}
	return s.run(ctx, admissionProbes(), responseProbes(), emit)
}

func (s *session) run(ctx context.Context, admission, response []probe, emit func(report.Result) error) error {
	if err := emit(s.try(ctx, groupAdmission, probe{rule: "a valid request is admitted", run: enter})); err != nil || s.lost {
		return err
	}
	for _, group := range []struct {
		name   string
		probes []probe
	}{{groupAdmission, admission}, {groupResponse, response}} {
		for _, p := range group.probes {
			result := s.try(ctx, group.name, p)
			if err := emit(result); err != nil {
				return err
			}
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
		}
	}
	return nil
}

// enter sends the request that every admission probe varies.
func enter(t *trial) {
	a := t.ask()
	t.result.Err = a.refusal
	if a.refusal == nil && a.hello == nil {
		t.result.Err = a.mediaProblem // a login page, say
	}
	if t.lost = t.result.Err != nil; t.lost {
		return
	}
	t.entered, t.latency = true, time.Since(a.start)
	if name := proxyHeader(a.header); name != "" {
		t.proxy = fmt.Sprintf("%s: %.80s", name, t.client.HTTP.Redact(a.header.Get(name)))
	}
	// Only a positive sign excuses a server from the rules that need PostgreSQL.
	version := t.ask(sql("SELECT sqlite_version() AS v"))
	t.sqlite = version.outcome() == sqlstream.OutcomeComplete && len(version.rows) == 1 && strings.HasPrefix(version.rows[0], "3.")
	t.result.RequestID = a.id
}

// proxyHeader returns the name of a header that shows a proxy, if there is one.
// A service may name itself in Server too, which must excuse nothing.
func proxyHeader(header http.Header) string {
	if header.Get("Via") != "" {
		return "Via"
	}
	const proxies = "nginx openresty tengine apache ats caddy envoy haproxy traefik varnish squid kong apisix " +
		"cloudflare cloudfront awselb akamaighost google microsoft"
	words := strings.FieldsFunc(strings.ToLower(header.Get("Server")), func(r rune) bool { return !unicode.IsLetter(r) })
	if slices.ContainsFunc(strings.Fields(proxies), func(name string) bool { return slices.Contains(words, name) }) {
		return "Server"
	}
	return ""
}

func (s *session) try(ctx context.Context, group string, p probe) report.Result {
	t := &trial{session: s, ctx: ctx, result: report.Result{Group: group, Name: p.rule}}
	start := time.Now()
	switch {
	case s.lost:
		t.skip("the server no longer admits a valid request")
	case p.postgres && s.sqlite:
		t.skip("it needs PostgreSQL, and this server runs on SQLite")
	default:
		p.run(t)
		t.clearOfDoubt()
	}
	t.result.Elapsed = time.Since(start)
	return t.result
}

// trial is one run of one probe.
type trial struct {
	*session
	ctx     context.Context
	result  report.Result
	suspect *answer // an unwanted answer that need not be the rule's fault
}

// fail records that a is not what the rule expects.
func (t *trial) fail(a *answer, expected string) { t.failWith(a, expected, a.String(), "") }

func (t *trial) failWith(a *answer, expected, observed, hint string) {
	if len(t.result.Mismatches) == 0 {
		t.result.RequestID = a.id
	}
	t.result.Mismatches = append(t.result.Mismatches, report.Mismatch{Assertion: a.about, Expected: expected, Actual: observed, Hint: hint})
	if a.refusal != nil && (a.status == 0 || a.status >= 500 || a.isBusy() || a.is(http.StatusUnauthorized, http.StatusForbidden)) {
		t.suspect = a
	}
}

// skip records why the rule cannot be judged. A failure outweighs it.
func (t *trial) skip(format string, args ...any) { t.result.SkipReason = fmt.Sprintf(format, args...) }

// clearOfDoubt turns a failure into an error if the server is overloaded or
// gone, or the session has expired: none of which says anything about the rule.
func (t *trial) clearOfDoubt() {
	if t.ctx.Err() != nil {
		t.giveUp(context.Cause(t.ctx))
	} else if t.suspect != nil {
		id := t.result.RequestID
		if control := t.ask(); control.refusal != nil {
			t.lost = true
			t.giveUp(control.refusal)
		} else if t.result.RequestID = id; t.suspect.isBusy() {
			t.giveUp(t.suspect.refusal)
		}
	}
}

func (t *trial) giveUp(err error) {
	t.result.Err, t.result.Mismatches, t.result.SkipReason = err, nil, ""
}
