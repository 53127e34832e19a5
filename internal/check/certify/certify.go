// Package certify tests a server against the rules of SQL Query Stream v1. Start at Run.
//
// A probe passes every answer that the specification allows, and is skipped when
// what came back proves nothing either way. No probe writes or reads a user's
// table, even on a server that enforces nothing.
//
// To add a probe, put it in admissionProbes or responseProbes. TestEachProbeCatchesItsFlaw
// then fails until the server in reference_test.go can break that rule, and no other.
package certify

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"peekq/internal/check/report"
	"peekq/internal/fault"
	"peekq/internal/sqlstream"
	"peekq/internal/transport"
)

// The sections of the specification, by their headings.
const (
	sectionEndpoint       = "Endpoint"
	sectionAuthentication = "Authentication"
	sectionRequest        = "Request"
	sectionResponse       = "Response"
	sectionFields         = "Fields / Parameters"
	sectionErrors         = "Errors"
)

// probe tests one rule.
type probe struct {
	group         string // the heading that it is reported under
	section       string // of the specification
	rule          string
	run           func(*trial)
	postgres      bool // its SQL is PostgreSQL's own
	perCredential bool // it runs again with a second credential
}

// The waits of a run.
const (
	querySleep     = 1500 * time.Millisecond // a query sleeps so long while its early records are watched for
	bodyHold       = time.Second             // half of a request's body is withheld so long
	settleTime     = 5 * time.Second         // a query may take so long to show in pg_stat_activity, or to leave it
	readerStall    = 3 * time.Second         // a reader stops reading so long
	busyPause      = time.Second             // after HTTP 429
	requestTimeout = 15 * time.Second        // unless the request is heavy
)

// Options add probes to those that always run.
type Options struct {
	ForeignTenant string            // a real tenant that the session must not reach
	Heavy         bool              // also move tens of megabytes
	Cookie        *transport.Client // a second credential, if the client's own is a token
}

// certifier is a run with one credential, and what has been learned about the server.
type certifier struct {
	client sqlstream.Client

	admitted        bool             // a valid request has been admitted
	lockedOut       bool             // valid requests are no longer admitted
	latency         time.Duration    // the time that the first query took, connecting included
	proxy           string           // the header that shows a proxy; empty if there is none
	http2           bool             // requests go over HTTP/2
	sqlite          bool             // the server is the demo
	limits          sqlstream.Limits // in the first hello
	highestLimit    int64            // see trial.rowLimit; 0 until known
	errorWithExtras *answer          // the first answer whose error had members that v1 forbids
}

// Run probes a server, and adds each rule's result and what was left untested to
// results. If the server admits no valid request, that is the only result.
func Run(ctx context.Context, client sqlstream.Client, opts Options, results *report.Report) error {
	if opts.ForeignTenant == client.Scope.Tenant {
		return fault.New(fault.Usage, "--foreign-tenant: %s is the session's own tenant", opts.ForeignTenant)
	}
	c := &certifier{client: client}
	err := c.run(ctx, allProbes(opts), results.Add)
	if err == nil && c.admitted && opts.Cookie != nil {
		client.HTTP = opts.Cookie
		c = &certifier{client: client}
		err = c.run(ctx, cookieProbes(opts), results.Add)
	}

	if err != nil || !c.admitted {
		results.NotTested("every rule after the last one above", "mend what stopped the run, and run certify again")
	}
	if opts.ForeignTenant == "" {
		results.NotTested("that the session cannot reach another tenant that exists", "--foreign-tenant NAME")
	}
	if opts.Cookie == nil {
		results.NotTested("that both a token and a cookie are checked", "set both PEEKQ_TOKEN and PEEKQ_COOKIE")
	}
	if !opts.Heavy {
		results.NotTested("byteLimit, and that a stalled reader holds the query back", "--heavy")
	}
	results.NotTested("what the browser does with a stream", "no flag can: it needs the Query Workbench itself")
	return err
}

func (c *certifier) run(ctx context.Context, probes []probe, emit func(report.Result) error) error {
	for _, p := range probes {
		if err := cmp.Or(emit(c.try(ctx, p)), context.Cause(ctx)); err != nil || !c.admitted {
			return err
		}
	}
	return nil
}

func allProbes(opts Options) []probe {
	probes := slices.Concat(inGroup("admission", admissionProbes(opts.ForeignTenant)), inGroup("response", responseProbes()))
	if opts.Heavy {
		probes = append(probes, inGroup("heavy", heavyProbes())...)
	}
	return probes
}

func cookieProbes(opts Options) []probe {
	return inGroup("admission with the cookie", slices.DeleteFunc(allProbes(opts), func(p probe) bool { return !p.perCredential }))
}

func inGroup(name string, probes []probe) []probe {
	for i := range probes {
		probes[i].group = name
	}
	return probes
}

// from gives probes their section of the specification, unless they name their own.
func from(section string, probes ...probe) []probe {
	for i := range probes {
		probes[i].section = cmp.Or(probes[i].section, section)
	}
	return probes
}

// admitsValidRequest sends the request that every other probe varies, and learns what kind of server answers.
func admitsValidRequest(t *trial) {
	a := t.ask()
	t.result.Err = a.refusal
	if a.refusal == nil && a.hello == nil {
		t.result.Err = a.mediaProblem // a login page, say
	}
	if t.result.Err != nil {
		return
	}
	t.admitted, t.latency, t.http2 = true, time.Since(a.start), a.http2
	if a.hello != nil {
		t.limits = a.hello.Limits
	}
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

func (c *certifier) try(ctx context.Context, p probe) report.Result {
	t := &trial{certifier: c, ctx: ctx, result: report.Result{Group: p.group, Name: p.rule, Section: p.section}}
	start := time.Now()
	switch {
	case c.lockedOut:
		t.skip("the server no longer admits a valid request")
	case p.postgres && c.sqlite:
		t.skip("it needs PostgreSQL, and this server runs on SQLite")
	default:
		p.run(t)
		t.excuseOutage()
	}
	t.result.Elapsed = time.Since(start)
	return t.result
}

// trial is one run of one probe.
type trial struct {
	*certifier
	ctx     context.Context
	result  report.Result
	suspect *answer // a failing answer that an outage could also explain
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

// excuseOutage turns a failure into an error if the server is overloaded or
// gone, or the session has expired. None of these says anything about the rule.
func (t *trial) excuseOutage() {
	if t.ctx.Err() != nil {
		t.abort(context.Cause(t.ctx))
	} else if t.suspect != nil {
		id := t.result.RequestID
		if control := t.ask(); control.refusal != nil {
			t.lockedOut = true
			t.abort(control.refusal)
		} else if t.result.RequestID = id; t.suspect.isBusy() {
			t.abort(t.suspect.refusal)
		}
	}
}

func (t *trial) abort(err error) {
	t.result.Err, t.result.Mismatches, t.result.SkipReason = err, nil, ""
}
