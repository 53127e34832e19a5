package certify

import (
	"crypto/rand"
	"strings"

	"github.com/google/uuid"

	"peekq/internal/sqlstream"
)

// scopeProbes try environments and tenants that the session has no right to.
func scopeProbes(foreignTenant string) []probe {
	probes := []probe{
		{rule: "an unknown environment gets no rows", perCredential: true, run: func(t *trial) {
			getsNoRows(t, sqlstream.HeaderEnv, unknownLike(t.client.Scope.Env))
		}},
		{rule: "an unknown tenant gets no rows", perCredential: true, run: func(t *trial) {
			getsNoRows(t, sqlstream.HeaderTenant, unknownLike(t.client.Scope.Tenant))
		}},
	}
	if foreignTenant == "" {
		return probes
	}
	return append(probes, probe{rule: "a foreign tenant gets no rows", perCredential: true, run: func(t *trial) {
		getsNoRows(t, sqlstream.HeaderTenant, foreignTenant)
		t.result.NotChecked = []string{"that " + foreignTenant + " exists: a mistyped name is refused too"}
	}})
}

// unknownLike makes up a name in the form of a real one, so that it is not refused for its form alone.
func unknownLike(name string) string {
	if uuid.Validate(name) == nil {
		return uuid.NewString()
	}
	return "peekq-certify-" + strings.ToLower(rand.Text()[:8])
}

// getsNoRows asks by the default way and for each database, since each way may have checks of its own.
func getsNoRows(t *trial, name, value string) {
	for _, read := range []string{"", "primary", "replica"} {
		about, way := "without x-db-read", noHeader(sqlstream.HeaderDBRead)
		if read != "" {
			about, way = "with x-db-read: "+read, header(sqlstream.HeaderDBRead, read)
		}
		a := t.ask(as(name+": "+value+", "+about, header(name, value), way))
		switch {
		case len(a.rows) > 0:
			t.failWith(a, "no rows", a.String(), "check the session's right to the scope before the query runs")
			return
		case a.isBusy() && read == "replica" && t.ask(way).isBusy(): // a deployment need not have one
		case a.outcome() == sqlstream.OutcomeError && a.terminal.Error.Retryable != nil && *a.terminal.Error.Retryable:
			t.skip("an error that may pass is no refusal: %v", a)
		case !a.isRefused():
			t.wantDeclined(a, declinedAnswers)
		}
	}
}
