// Package pgtest runs a throwaway PostgreSQL from the installed binaries, for
// tests and benchmarks. Tests call New; other programs call Start and Close.
//
// A cluster listens only on a socket in its own private directory, so it needs
// no free port and no password.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// The roles of a new cluster.
const (
	Superuser = "postgres"
	Reader    = "reader" // may read every table, and nothing more
)

const startTimeout = time.Minute

// Cluster is a PostgreSQL server and its temporary files.
type Cluster struct {
	bin     string // the directory of PostgreSQL's programs
	dir     string
	process *syscall.SysProcAttr
	server  *exec.Cmd // nil while stopped
	exited  chan struct{}
}

// Start creates and starts a cluster. Its error is ErrNotInstalled if there is
// no PostgreSQL to run.
func Start() (*Cluster, error) {
	c, err := create("initdb", "--username", Superuser, "--auth", "trust", "--encoding", "UTF8", "--locale", "C", "--no-sync")
	if err != nil {
		return nil, err
	}
	if err := c.Exec("CREATE ROLE " + Reader + " LOGIN IN ROLE pg_read_all_data"); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// StartReplica starts a streaming replica of c, which the caller closes.
func (c *Cluster) StartReplica() (*Cluster, error) {
	return create("pg_basebackup", "--dbname", c.DSN(Superuser), "--write-recovery-conf", "--checkpoint", "fast", "--no-sync")
}

// create starts a cluster whose data directory the given program fills.
func create(program string, args ...string) (*Cluster, error) {
	bin, err := findPrograms()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "pgtest")
	if err != nil {
		return nil, err
	}
	c := &Cluster{bin: bin, dir: dir}
	if c.process, err = prepareOwner(dir); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	if out, err := c.command(program, args...).CombinedOutput(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w\n%s", program, err, out), c.Close())
	}
	if err := c.Restart(); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Cluster) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(c.Program(program), append([]string{"-D", "data"}, args...)...)
	cmd.Dir = c.dir
	cmd.Env = []string{"LC_ALL=C"} // the caller's PG* variables describe some other server
	cmd.SysProcAttr = c.process
	return cmd
}

// Program returns the path of one of PostgreSQL's programs, such as psql.
func (c *Cluster) Program(name string) string { return filepath.Join(c.bin, name) }

// DSN returns the URL with which pgx or psql connects as role.
func (c *Cluster) DSN(role string) string {
	return "postgres:///postgres?" + url.Values{"host": {c.dir}, "port": {"5432"}, "user": {role}}.Encode()
}

// Exec runs statements as the superuser.
func (c *Cluster) Exec(sql string) error {
	_, err := c.Value(sql)
	return err
}

// Value runs statements as the superuser and returns the text of the last one's
// first cell, which is empty if there is none.
func (c *Cluster) Value(sql string) (string, error) {
	ctx := context.Background()
	conn, err := pgconn.Connect(ctx, c.DSN(Superuser))
	if err != nil {
		return "", err
	}
	results, err := conn.Exec(ctx, sql).ReadAll()
	if err := errors.Join(err, conn.Close(ctx)); err != nil {
		return "", err
	}
	if rows := results[len(results)-1].Rows; len(rows) > 0 {
		return string(rows[0][0]), nil
	}
	return "", nil
}

// Restart starts the server, after a Crash if it is running, and waits until it answers.
func (c *Cluster) Restart() error {
	c.Crash()
	log, err := os.Create(filepath.Join(c.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	server := c.command("postgres", "-k", c.dir, "-c", "listen_addresses=", "-c", "fsync=off")
	server.Stderr = log
	if err := server.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	c.server, c.exited = server, exited
	go func() {
		defer close(exited)
		_ = server.Wait() // the log says more than the exit status
	}()

	deadline := time.After(startTimeout)
	for {
		err := c.Exec("SELECT 1")
		if err == nil {
			return nil
		}
		select {
		case <-time.After(10 * time.Millisecond):
			continue
		case <-exited:
		case <-deadline:
		}
		text, _ := os.ReadFile(log.Name())
		return fmt.Errorf("postgres did not start: %w\n%s", err, text)
	}
}

// Crash ends the server and its sessions at once, without a checkpoint.
func (c *Cluster) Crash() {
	if c.server == nil {
		return
	}
	_ = c.server.Process.Signal(syscall.SIGQUIT) // it may have exited already
	<-c.exited
	c.server = nil
}

// Close ends the server and removes its files.
func (c *Cluster) Close() error {
	c.Crash()
	return os.RemoveAll(c.dir)
}
