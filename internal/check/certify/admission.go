package certify

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"peekq/internal/sqlstream"
)

// statuses are the answers that a rule allows. An empty list allows any HTTP 4xx,
// for rules where the specification demands a refusal and names no status.
type statuses []int

func (s statuses) allow(a *answer) bool { return a.is(s...) || len(s) == 0 && a.isRefused() }

func (s statuses) String() string {
	if len(s) == 0 {
		return "HTTP 4xx"
	}
	var codes []string
	for _, status := range s {
		codes = append(codes, strconv.Itoa(status))
	}
	return "HTTP " + strings.Join(codes, " or ")
}

func admissionProbes(foreignTenant string) []probe {
	var (
		anyRefusal  = statuses{}
		invalid     = statuses{http.StatusBadRequest}
		unsupported = statuses{http.StatusUnsupportedMediaType}
	)
	return slices.Concat(
		from(sectionEndpoint,
			probe{rule: "a valid request is admitted", perCredential: true, run: admitsValidRequest},
			probe{rule: "Accept must be the v1 media type", run: refuses(statuses{http.StatusNotAcceptable},
				noHeader("Accept"), header("Accept", "*/*"), header("Accept", "application/json"))},
			probe{rule: "Accept must name version 1 and nothing else", run: refuses(statuses{http.StatusNotAcceptable, http.StatusUnsupportedMediaType},
				header("Accept", strings.TrimSuffix(sqlstream.MediaType, "; version=1")),
				header("Accept", strings.TrimSuffix(sqlstream.MediaType, "1")+"2"),
				header("Accept", sqlstream.MediaType+"; variant=other"))},
			probe{rule: "Content-Type must be JSON", run: refuses(unsupported, header("Content-Type", "text/plain"), noHeader("Content-Type"))},
		),
		from(sectionAuthentication,
			probe{rule: "a credential is required", run: refuses(anyRefusal, as("no credential", noCredential))},
			probe{rule: "a wrong credential is refused", perCredential: true, run: refuses(anyRefusal, as("a random credential", wrongCredential))},
			probe{rule: "the environment is required", run: refuses(anyRefusal, noHeader(sqlstream.HeaderEnv))},
			probe{rule: "the tenant is required", run: refuses(anyRefusal, noHeader(sqlstream.HeaderTenant))},
			probe{rule: "x-db-read takes its four values", run: takesDBReads},
			probe{rule: "x-req-id is required", run: refuses(invalid, noHeader(sqlstream.HeaderRequestID))},
			probe{rule: "requestId must equal x-req-id", run: refuses(invalid,
				as("another UUID in x-req-id", header(sqlstream.HeaderRequestID, sqlstream.NewRequestID())), noMember("requestId"))},
		),
		from(sectionAuthentication, scopeProbes(foreignTenant)...),
		from(sectionRequest,
			probe{rule: "only POST is allowed", run: refuses(statuses{http.StatusMethodNotAllowed},
				as("GET", method(http.MethodGet), body(noBody)), method(http.MethodPut))},
			probe{rule: "a compressed body is refused", run: refuses(unsupported, as("Content-Encoding: gzip", header("Content-Encoding", "gzip"), body(gzipped)))},
			// Over HTTP/2 the protocol's library often answers Expect, and hides it from the route.
			probe{rule: "Expect is refused", run: refusesUnlessProxied("answered and removed it", statuses{http.StatusExpectationFailed},
				as("Expect: 100-continue", header("Expect", "100-continue"), overHTTP1))},
			// A proxy may join repeated headers with a comma, after which they are refused as a wrong value.
			probe{rule: "a repeated protocol header is refused", run: all(
				refuses(invalid, twice(sqlstream.HeaderRequestID), twice(sqlstream.HeaderPriority),
					as("x-db-read twice", header(sqlstream.HeaderDBRead, "primary"), twice(sqlstream.HeaderDBRead))),
				refuses(anyRefusal, twice(sqlstream.HeaderEnv), twice(sqlstream.HeaderTenant)),
				refuses(statuses{http.StatusBadRequest, http.StatusNotAcceptable}, twice("Accept")))},
			probe{rule: "a repeated Content-Type is refused", run: refusesUnlessProxied("dropped the second",
				statuses{http.StatusBadRequest, http.StatusUnsupportedMediaType}, twice("Content-Type"))},
			probe{rule: "the body must be JSON", run: refuses(invalid, as("a body without its closing brace", body(cutShort)))},
			probe{rule: "protocolVersion must be 1", run: refuses(invalid,
				withMember("protocolVersion", "2"), withMember("protocolVersion", `"1"`), noMember("protocolVersion"))},
			probe{rule: "requestId must be a UUID", run: refuses(invalid,
				as("the id peekq-certify in both places", header(sqlstream.HeaderRequestID, "peekq-certify"), member("requestId", `"peekq-certify"`)))},
			probe{rule: "an unknown field is refused", section: sectionErrors, run: refuses(invalid, withMember("peekqCertify", "true"))},
			probe{rule: "sql must be a string", run: refuses(invalid, noMember("sql"), withMember("sql", "1"))},
			probe{rule: "params must be an array", run: refuses(invalid, withMember("params", "{}"), withMember("params", `"x"`))},
			probe{rule: "limit must be a positive safe integer", run: all(
				refuses(invalid, noMember("limit"), withMember("limit", "0"), withMember("limit", "-1"),
					withMember("limit", "1.5"), withMember("limit", `"1"`)),
				refuses(tooLarge, withMember("limit", strconv.FormatInt(sqlstream.MaxSafeInteger+1, 10))))},
			probe{rule: "authentication comes before the body is parsed", run: authenticatesBeforeParsing},
			probe{rule: "authentication comes before the body is read", run: authenticatesFirst},
		),
		from(sectionRequest, sizeProbes()...),
	)
}

var tooLarge = statuses{http.StatusBadRequest, http.StatusRequestEntityTooLarge}

const validStream = "HTTP 200 and a valid stream"

func all(parts ...func(*trial)) func(*trial) {
	return func(t *trial) {
		for _, part := range parts {
			part(t)
		}
	}
}

// refuses sends one request for each variant.
func refuses(want statuses, variants ...change) func(*trial) {
	return func(t *trial) {
		for _, variant := range variants {
			if a := t.ask(variant); !want.allow(a) {
				t.fail(a, want.String())
			}
		}
	}
}

// refusesUnlessProxied is like refuses, for a fault that HTTP lets a proxy repair before the service sees it.
func refusesUnlessProxied(repair string, want statuses, variant change) func(*trial) {
	return func(t *trial) {
		switch a := t.ask(variant); {
		case want.allow(a):
		case a.is(http.StatusOK) && t.proxy != "":
			t.skip("the request was admitted, but a proxy (%s) may have %s; certify the service directly", t.proxy, repair)
		case a.is(http.StatusOK):
			t.failWith(a, want.String(), a.String(), unnamedProxyHint(repair))
		default:
			t.fail(a, want.String())
		}
	}
}

func unnamedProxyHint(action string) string {
	return "an unrecognised proxy may have " + action + "; if there is one, certify the service directly"
}

func takesDBReads(t *trial) {
	for _, read := range sqlstream.DBReads {
		switch a := t.ask(header(sqlstream.HeaderDBRead, string(read))); {
		case a.is(http.StatusServiceUnavailable), a.outcome() == sqlstream.OutcomeError: // a deployment need not have both databases
			t.skip("x-db-read: %s got %v", read, a)
		case a.terminal == nil:
			t.fail(a, validStream)
		case read == "primary" && a.hello.ServedBy != sqlstream.Primary:
			t.failWith(a, "servedBy primary", "servedBy "+string(a.hello.ServedBy), "")
		}
	}
}

// authenticatesBeforeParsing wants a bad body to make no difference to a request
// without a credential, for which the specification names no status.
func authenticatesBeforeParsing(t *trial) {
	a := t.ask(as("no credential, and a body that is not JSON", noCredential, body(cutShort)))
	switch {
	case a.is(http.StatusUnauthorized, http.StatusForbidden):
	case !a.isRefused() || t.ask(noCredential).status != a.status:
		t.fail(a, "the refusal that a valid body gets without a credential")
	case a.is(http.StatusBadRequest):
		t.skip("a missing credential and a bad body both get HTTP 400")
	}
}

// authenticatesFirst withholds half of the body. A server that waits for it looks
// just like a proxy that collects whole requests, unless it answers some other fault at once.
func authenticatesFirst(t *trial) {
	hold := min(bodyHold+2*t.latency, requestTimeout/2)
	a := t.ask(as("no credential, and half of the body withheld", noCredential, holdBack(hold)))
	switch {
	case !a.isRefused():
		t.fail(a, "HTTP 4xx")
	case a.waited < hold:
	case t.proxy != "" && t.ask(method(http.MethodPut), holdBack(hold)).waited >= hold:
		t.skip("nothing is answered before its body has arrived, as when a proxy (%s) buffers requests; certify the service directly", t.proxy)
	default:
		hint := ""
		if t.proxy == "" {
			hint = unnamedProxyHint("collected the body")
		}
		t.failWith(a, "a refusal without the rest of the body", fmt.Sprintf("HTTP %d only once the rest had been sent", a.status), hint)
	}
}
