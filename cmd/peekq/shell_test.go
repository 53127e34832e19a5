//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"peekq/internal/dev/pgtest"
	"peekq/internal/dev/testkit"
)

const (
	keyUp     = "\x1b[A"
	keyCtrlC  = "\x03"
	keyCtrlD  = "\x04"
	keyCtrlL  = "\x0c"
	keyCtrlZ  = "\x1a"
	shellShop = `
		CREATE TABLE customers (id int PRIMARY KEY, name text);
		CREATE TABLE orders (id int PRIMARY KEY, customer_id int REFERENCES customers, total numeric(10, 2));
		CREATE TABLE "Order Lines" (order_id int REFERENCES orders, "Line" int);
		CREATE TYPE job_state AS ENUM ('queued', 'done');
		CREATE VIEW jobs AS SELECT 'done'::job_state AS current_state, '{queued}'::job_state[] AS earlier_states;
		INSERT INTO customers VALUES (1, 'Ada'), (2, 'Bo');
		INSERT INTO orders SELECT n, 1 + n % 2, n FROM generate_series(1, 150) n`
)

// shellUser is someone at the prompt of a shell.
type shellUser struct {
	*testkit.Terminal
	t   *testing.T
	cmd *exec.Cmd
}

func startShell(t *testing.T, cmd *exec.Cmd) shellUser {
	t.Helper()
	cmd.Env = append(cmd.Env, "NO_COLOR=1")
	u := shellUser{testkit.StartTerminal(t, cmd, 80, 24), t, cmd}
	u.awaitPrompt()
	return u
}

func (u shellUser) await(pattern string) {
	u.t.Helper()
	defer func() {
		if u.t.Failed() {
			u.t.Logf("the screen shows:\n%s", u.Screen())
		}
	}()
	want := regexp.MustCompile(pattern)
	testkit.Eventually(u.t, pattern, func() bool { return want.MatchString(u.Screen()) })
}

func (u shellUser) awaitPrompt() { u.t.Helper(); u.await(`>\z`) }

// enter clears the screen and types keys and Enter. It waits for the pattern, and for the prompt after it.
func (u shellUser) enter(keys, pattern string) {
	u.t.Helper()
	u.Type(keyCtrlL)
	u.await(`\A[^\n]*>\z`)
	u.Type(keys + "\r")
	u.await(`\n(?s:.*)` + pattern + `(?s:.*)>\z`)
}

// awaitCatalogue returns once the columns can be completed.
func (u shellUser) awaitCatalogue() {
	u.t.Helper()
	u.Type("select 1 from orders where customer")
	u.WaitFor("customer_id")
	u.Type(keyCtrlC)
	u.awaitPrompt()
}

func (u shellUser) file(name string) string {
	text, _ := os.ReadFile(filepath.Join(u.cmd.Dir, name))
	return string(text)
}

func (u shellUser) quit() {
	u.t.Helper()
	u.Type(keyCtrlD)
	finish(u.t, u.Terminal, 0)
}

// inJobShell runs script in a shell with job control, as at a prompt. There, same says whether the terminal's settings are as they began.
func inJobShell(cmd *exec.Cmd, script string) *exec.Cmd {
	cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-mc", `was=$(stty -g); same() { [ "$was" = "$(stty -g)" ] && echo "restored $1"; }; ` + script}
	return cmd
}

func TestShellOnPostgres(t *testing.T) {
	t.Parallel()
	cluster := pgtest.New(t)
	if err := cluster.Exec(shellShop); err != nil {
		t.Fatal(err)
	}
	env := []string{"PEEKQ_URL=" + cluster.DSN(pgtest.Reader), "PAGER=sed s/Ada/paged/"}
	run := func(name string, test func(*testing.T, shellUser)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := startShell(t, peekq(t, env, "shell"))
			test(t, u)
			u.quit()
		})
	}
	awaitSleeper := func(t *testing.T, seconds string, want string) {
		testkit.Eventually(t, want+" sleeping", func() bool {
			n, _ := cluster.Value("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND query LIKE '%(" + seconds + ")%'")
			return n == want
		})
	}

	run("lists", func(_ *testing.T, u shellUser) {
		u.enter(`\di ORDERS`, `(?s)orders_pkey .* orders .* unique btree \(id\).*\n1 index `)
		u.enter(`\di`, `\n2 indexes `)
		u.enter(`\df split_part`, `(?s)pg_catalog .* text, text, integer .* text.*\n1 function `)
		u.enter(`\df`, `0 functions `)
		u.enter(`\dT`, `(?s) job_state .* enum .* 'queued', 'done' .*\n1 type `)
		u.enter(`\d ord*`, `\n2 tables `)
		u.enter(`\dn`, `(?s) public .*\n1 schema `)
		u.enter(`\l`, `(?s) postgres .* UTF8 .*\n1 database `)
	})

	run("completion", func(_ *testing.T, u shellUser) {
		u.awaitCatalogue()
		u.enter("sel\t count(*) fr\t cust\t c join ord\t o on \t wh\t tot\t > 100;", `\b50\b`)
		u.enter("\\d lin\t", `order_id.*orders`)
		u.await(`\\d "Order Lines"`)
		u.enter("select length('cus\t') * 1111;", `4444`)
	})

	run("an enum", func(_ *testing.T, u shellUser) {
		u.Type("select * from jobs where current_state = 'd")
		u.WaitFor("'done'")
		u.Type("\t;\r")
		u.await(`(?s)│ job_state +│ job_state\[\].*│ done.*>\z`)
		u.enter(`select 1 from jobs where current_state = "queued";`, `did you mean 'queued'`)
	})

	run("lists of tables and columns", func(_ *testing.T, u shellUser) {
		u.awaitCatalogue()
		u.enter(`\x`, `vertical`)
		u.enter("\\dt lin\t", `Order Lines" +│ table`)
		u.enter(`\d orders`, `total +│ numeric`)
		u.enter(`describe orders;`, `hint: \\dt lists the tables`)
		u.enter(`show tables;`, `hint: \\dt lists the tables`)
	})

	run("a paste of two statements", func(t *testing.T, u shellUser) {
		u.awaitCatalogue()
		paste := "select length('cus\t\t') * 1111 as first\r" + strings.Repeat("-- from ord\t;\r", 197) + "; select $q$a;b$q$ || E'\\';' as second /* ; /* ; */ */ -- ;\r;"
		u.Type("\x1b[200~" + paste + "\x1b[201~")
		u.WaitFor("of 20")
		u.Type("\r")
		u.await(`(?s)a;b';.*>\z`)
		if raw := u.Raw(); bytes.Count(raw, []byte("5555")) != 1 || bytes.Count(raw, []byte("a;b';")) != 1 {
			t.Errorf("each should have run once:\n%s", u.Screen())
		}
	})

	run("an error, and Up", func(_ *testing.T, u shellUser) {
		u.awaitCatalogue()
		u.enter(`\set least 149`, ``)
		u.enter("select 'é' as a; select :least::int as b,\rotal\rfrom orders where id > :least;", `meant.*orders\.total`)
		u.enter(`\o failed.csv`, `no result`)
		u.enter("select :least::int as b,\rotal\rfrom orders where id > :least;", `42703`)
		u.enter(keyUp+"t", `150\.00`)
		u.enter("table custmers;", `did you mean customers\?`)
		u.enter("select id from orders o, customers;", `did you mean o\.id or customers\.id\?`)
		u.enter("select round(random(), 2);", `did you mean round\(VALUE::numeric`)
		u.enter(`select line from "Order Lines";`, `did you mean "Line"\?`)
	})

	run("a result that is too wide", func(t *testing.T, u shellUser) {
		const wide = "select now() a, now() b, now() c, now() d from orders limit "
		u.enter(wide+"20;", `too wide.*\\browse`)
		for sql, footer := range map[string]string{wide + "2;": "2 rows", "table orders limit 20;": "20 rows", wide + `21 \gx`: "21 rows"} {
			if u.enter(sql, footer); strings.Contains(u.Screen(), "too wide") {
				t.Errorf("%s needs no advice:\n%s", sql, u.Screen())
			}
		}
	})

	run("Ctrl-C", func(t *testing.T, u shellUser) {
		u.Type("select pg_sleep(1001);\r")
		awaitSleeper(t, "1001", "1")
		u.Type(keyCtrlC)
		u.await(`(?s)interrupted.*>\z`)
		awaitSleeper(t, "1001", "0")
		u.enter("select 6 * 7;", "42")
	})

	run("the last result", func(t *testing.T, u shellUser) {
		u.enter("table orders;", `(?s:truncated.*\\limit)`)
		if u.enter(`\o part.csv`, `\\limit all`); strings.Contains(u.Screen(), "saved") {
			t.Errorf("nothing was saved, but:\n%s", u.Screen())
		}
		u.enter(`\chart`, `truncated`)
		u.enter(`\limit all`, `all`)
		u.enter("select id, total from orders order by id;", `150 rows`)
		u.enter(`\o all.csv`, `150 rows`)
		if part, all := u.file("part.csv"), u.file("all.csv"); part != "" || !strings.Contains(all, "150,150.00") {
			t.Errorf("got %q and %q", part, all)
		}
		u.Type("\\browse\r")
		u.await(`\A[^>]*\bid\b[^>]*\z`)
		u.Type("q")
		u.awaitPrompt()
		u.enter("\\pager\r"+`table customers \gx`, `name .* paged`)
		u.enter("\\pager\r"+`\x`, `vertical`)
		u.enter("table customers;", `name .* Ada`)
		u.enter(`\stats`, `distinct`)
	})

	run("watch", func(_ *testing.T, u shellUser) {
		u.Type("select 'ti' || 'ck' as n \\watch 0.1\r")
		u.WaitFor("tick")
		u.Type(keyCtrlC)
		u.awaitPrompt()
		u.enter("select 6 * 7;", "42")
	})

	run("a resize", func(t *testing.T, u shellUser) {
		u.Type("select\r'" + strings.Repeat("x", 100) + "' as end_of_it")
		u.WaitFor("end_of_it")
		u.Resize(120, 10)
		u.await(`> select\n'x{100}' as end_of_it\z`)
		if screen := u.Screen(); strings.Count(screen, "select") != 1 {
			t.Errorf("stale rows:\n%s", screen)
		}
		u.Type(keyCtrlC)
	})

	t.Run("history and the editor", func(t *testing.T) {
		t.Parallel()
		path := filepath.Join(t.TempDir(), "history")
		env := append([]string{"PEEKQ_HISTORY=" + path, "EDITOR=sed -i.old s/customers/orders/"}, env...)
		u := startShell(t, peekq(t, env, "shell"))
		u.enter("select id -- key\rfrom customers;", `2 rows`)
		u.enter("alter role r password 'hunter2';", `peekq:`)
		u.enter(" select 'private';", `1 row`)
		u.quit()
		u = startShell(t, peekq(t, env, "shell", "--no-history"))
		u.enter(keyUp+"select 1;", `1 row`)
		u.quit()

		u = startShell(t, peekq(t, env, "shell"))
		u.Type(keyUp)
		u.await(`> select id -- key\nfrom customers;\z`)
		u.Type("\r\\e\r")
		u.await(`> select id -- key\nfrom orders;\z`)
		u.Type(keyCtrlC + "select 'new' from customers;\x18\x05")
		u.await(`\^C\n[^\n]*> select 'new' from orders;\z`)
		kept, _ := os.ReadFile(path)
		if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 || bytes.Contains(kept, []byte("hunter2")) {
			t.Errorf("got %v, %v with %s", info, err, kept)
		}
	})

	t.Run("Ctrl-Z, and the ways out", func(t *testing.T) {
		t.Parallel()
		u := startShell(t, inJobShell(peekq(t, env), `peekq shell; same 1; read x; fg; same 2; read x; fg; same 3;
			sh -c 'echo $$ > pid; exec peekq shell'; echo "exit $?"; same 4`))
		u.Type("select pg_sleep(1002)" + keyCtrlZ)
		u.WaitFor("restored 1")
		u.Type("\n")
		u.await(`(?s)restored 1.*pg_sleep\(1002\)\z`)
		u.Type(";\r")
		awaitSleeper(t, "1002", "1")
		u.Type(keyCtrlZ)
		u.WaitFor("restored 2")
		u.Type("\n")
		u.await(`(?s)restored 2.*waiting`)
		u.Type(keyCtrlC)
		u.awaitPrompt()
		u.Type("\\q\r")
		u.await(`(?s)restored 3.*>\z`)
		var pid int
		if _, err := fmt.Sscan(u.file("pid"), &pid); err != nil || syscall.Kill(pid, syscall.SIGTERM) != nil {
			t.Fatalf("no process in %q", u.file("pid"))
		}
		u.await(`exit 143\nrestored 4`)
		if raw := u.Raw(); bytes.LastIndex(raw, []byte("\x1b[?2004l")) < bytes.LastIndex(raw, []byte("\x1b[?2004h")) {
			t.Error("bracketed paste was left on")
		}
	})

	t.Run("killed while suspended", func(t *testing.T) {
		t.Parallel()
		u := startShell(t, inJobShell(peekq(t, env), `peekq shell; kill %1; bg; wait %1; echo "exit $?"; same 1`))
		u.Type("select" + keyCtrlZ)
		u.await(`exit 143\nrestored 1`)
	})

	t.Run("a dumb terminal", func(t *testing.T) {
		t.Parallel()
		u := startShell(t, peekq(t, append([]string{"TERM=dumb"}, env...), "shell"))
		u.Type("select 'dropped\n")
		u.WaitFor("...")
		u.Type(keyCtrlC)
		u.awaitPrompt()
		u.Type("select 6 *\n7;\n")
		u.await(`(?s)42.*>\z`)
		if u.quit(); bytes.Contains(u.Raw(), []byte("\x1b")) {
			t.Errorf("escapes in %q", u.Raw())
		}
	})
}

// beforeDemo serves the demo through a handler of the test's own, which reports whether a request may pass.
func beforeDemo(t *testing.T, admit func(w http.ResponseWriter, r *http.Request, body string) bool) (env []string) {
	serve := startServe(t, []string{"PEEKQ_TOKEN=" + mockToken}, "--demo")
	target, _ := url.Parse(serve.url)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0) // a shell that leaves drops its request for the catalogue
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); admit(w, r, string(body)) {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return append(serve.exports, "PEEKQ_URL="+server.URL, "PEEKQ_TOKEN="+mockToken)
}

func TestShellNeverWaitsForTheCatalogue(t *testing.T) {
	t.Parallel()
	for _, denied := range []bool{false, true} {
		asked, clients := make(chan bool, 8), make(chan string, 8)
		env := beforeDemo(t, func(w http.ResponseWriter, r *http.Request, body string) bool {
			if strings.Contains(body, "answer") {
				clients <- r.RemoteAddr
				return true
			}
			if asked <- true; denied {
				w.WriteHeader(http.StatusForbidden)
			} else {
				<-r.Context().Done()
			}
			return false
		})
		u := startShell(t, peekq(t, env, "shell"))
		testkit.Receive(t, asked, "the request for the catalogue")
		for range 3 {
			u.enter("sel\t 6 * 7 as answer;", `42`)
		}
		u.quit()
		// A denied catalogue leaves a second idle connection, which a statement may take.
		if first, second, third := <-clients, <-clients, <-clients; !denied && (first != second || second != third) {
			t.Errorf("want one connection, got %s, %s and %s", first, second, third)
		}
	}
}

func TestShellKeepsKeysTypedAhead(t *testing.T) {
	t.Parallel()
	typed := make(chan struct{})
	env := beforeDemo(t, func(_ http.ResponseWriter, r *http.Request, body string) bool {
		if strings.Contains(body, "slow") {
			select {
			case <-typed:
			case <-r.Context().Done():
			}
		}
		return true
	})
	u := startShell(t, peekq(t, env, "shell"))
	u.Type("select 1 as slow;\rselect 6 ") // the prompt has read past its Enter
	u.WaitFor("waiting")
	u.Type("7 as answer;\x1bb\x1bb\x1bb* \r" + keyCtrlD)
	close(typed)
	if screen := finish(t, u.Terminal, 0); !strings.Contains(screen, "42") || bytes.Contains(u.Raw(), []byte("^[")) {
		t.Errorf("want the keys run, and not echoed:\n%s", screen)
	}
}

func TestShellReadsTheTokenAgainAfterA401(t *testing.T) {
	t.Parallel()
	var wanted atomic.Value
	wanted.Store("first-token")
	env := beforeDemo(t, func(w http.ResponseWriter, r *http.Request, _ string) bool {
		if r.Header.Get("Authorization") != "Bearer "+wanted.Load().(string) {
			w.WriteHeader(http.StatusUnauthorized)
			return false
		}
		r.Header.Set("Authorization", "Bearer "+mockToken)
		return true
	})
	path := filepath.Join(t.TempDir(), "token")
	write := func(token string) {
		if err := os.WriteFile(path, []byte(token), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("first-token")
	u := startShell(t, peekq(t, append(env, "PEEKQ_TOKEN="), "shell", "--token-file", path))
	u.enter("select 6 * 7 as n;", `42`)
	wanted.Store("second-token")
	u.enter("select 6 * 7 as n;", `401`)
	write("second-token")
	u.enter("select 6 * 7 as n, 'first-token' as t;", `42`)
	if u.quit(); !strings.Contains(u.file(".local/state/peekq/history"), "6 * 7") || strings.Contains(u.file(".local/state/peekq/history"), "first-token") {
		t.Errorf("the history is %q", u.file(".local/state/peekq/history"))
	}
}
