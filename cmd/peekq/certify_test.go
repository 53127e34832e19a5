//go:build unix

package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"peekq/internal/dev/pgtest"
)

// wantCertified runs certify, and wants its exit code and every rule that did not pass, as "status: rule".
func wantCertified(t *testing.T, env []string, wantCode int, wantOthers ...string) {
	t.Helper()
	code, stdout, stderr := outcome(t, env, "certify", "--format", "jsonl")
	var others []string
	for line := range strings.Lines(stdout) {
		var rule struct{ Status, Name string }
		if err := json.Unmarshal([]byte(line), &rule); err != nil {
			t.Fatal(err)
		}
		if rule.Status != "pass" {
			others = append(others, rule.Status+": "+rule.Name)
			t.Log(line)
		}
	}
	if code != wantCode || !slices.Equal(others, wantOthers) || stdout == "" {
		t.Errorf("want exit code %d and %q, got %d and %q\n%s", wantCode, wantOthers, code, others, stderr)
	}
}

func TestCertifyServeOnPostgres(t *testing.T) {
	t.Parallel()
	database := []string{"PEEKQ_DSN=" + pgtest.New(t).DSN(pgtest.Reader)}
	serve := startServe(t, database)

	t.Run("directly", func(t *testing.T) {
		t.Parallel()
		wantCertified(t, serve.exports, 0)
	})
	t.Run("over HTTP2 with a cookie", func(t *testing.T) {
		t.Parallel()
		cert, key := certificateFiles(t)
		secure := startServe(t, append(serverEnv(""), database...), "--tls-cert", cert, "--tls-key", key)
		wantCertified(t, append(serverEnv(secure.url), "PEEKQ_CA_FILE="+cert, "PEEKQ_TOKEN=", "PEEKQ_COOKIE=session="+mockToken), 0)
	})
}

func TestCertifySkipsOnlyWhatNginxHides(t *testing.T) {
	t.Parallel()
	wantCertified(t, startNginx(t)("default"), 0, "skip: Expect is refused", "skip: authentication comes before the body is read")
}
