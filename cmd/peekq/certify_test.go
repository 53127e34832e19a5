//go:build unix

package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"peekq/internal/dev/pgtest"
)

// wantCertified runs certify, and wants exit code 0, an answer in the given
// version of HTTP, and every rule that did not pass, as "status: rule".
func wantCertified(t *testing.T, env []string, protocol string, flags []string, wantOthers ...string) string {
	t.Helper()
	code, stdout, trace := outcome(t, env, append([]string{"certify", "-v", "--format", "jsonl"}, flags...)...)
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
	if code != 0 || !slices.Equal(others, wantOthers) || stdout == "" {
		t.Errorf("want exit code 0 and %q, got %d and %q", wantOthers, code, others)
	}
	if !strings.Contains(trace, protocol+" 200") {
		t.Errorf("want an answer over %s, got:\n%.2000s", protocol, trace)
	}
	return stdout
}

func TestCertifyServeOnPostgres(t *testing.T) {
	t.Parallel()
	database := []string{"PEEKQ_DSN=" + pgtest.New(t).DSN(pgtest.Reader)}
	serve := startServe(t, database)

	t.Run("with every probe and both credentials", func(t *testing.T) {
		t.Parallel()
		env := append(serve.exports, strings.Replace(serve.exports[1], "PEEKQ_TOKEN=", "PEEKQ_COOKIE=session=", 1))
		rules := wantCertified(t, env, "HTTP/1.1", []string{"--heavy", "--foreign-tenant", "other"})
		for rule, count := range map[string]int{"a foreign tenant": 2, "a wrong credential": 2, "a stalled reader": 1, "stops at byteLimit": 1} {
			if got := strings.Count(rules, rule); got != count {
				t.Errorf("want %q %d times, got %d", rule, count, got)
			}
		}
	})
	t.Run("with a cookie that has expired", func(t *testing.T) {
		t.Parallel()
		code, stdout, stderr := outcome(t, append(serve.exports, "PEEKQ_COOKIE=session=long-gone"), "certify")
		_, last, _ := strings.Cut(stdout, "admission with the cookie")
		if code != 4 || !strings.Contains(last, "ERROR a valid request is admitted") || !strings.Contains(last, "every rule after") ||
			strings.Contains(stdout+stderr, "long-gone") {
			t.Errorf("want exit code 4 for the cookie, got %d:\n%s%s", code, stdout, stderr)
		}
	})
	t.Run("over TLS with a cookie", func(t *testing.T) {
		t.Parallel()
		cert, key := certificateFiles(t)
		secure := startServe(t, append(serverEnv(""), database...), "--tls-cert", cert, "--tls-key", key)
		wantCertified(t, append(serverEnv(secure.url), "PEEKQ_CA_FILE="+cert, "PEEKQ_TOKEN=", "PEEKQ_COOKIE=session="+mockToken), "HTTP/1.1", nil)
	})
}

// serve speaks only HTTP/1.1, so HTTP/2 needs a proxy.
func TestCertifyOverHTTP2SkipsOnlyWhatNginxHides(t *testing.T) {
	t.Parallel()
	wantCertified(t, startNginx(t)("default"), "HTTP/2.0", []string{"--heavy"}, "skip: Expect is refused", "skip: authentication comes before the body is read")
}
