//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"peekq/internal/dev/pgtest"
)

// gateSchema has names that need quotes in SQL and in YAML, and what a suite from --init must leave out.
const gateSchema = `
CREATE TYPE status AS ENUM ('placed', 'paid');
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE DOMAIN settings AS jsonb;
CREATE TABLE customers (id int8 PRIMARY KEY, email varchar(40) UNIQUE, prefs settings NOT NULL, nickname text UNIQUE, age positive);
CREATE TABLE orders (id int8 PRIMARY KEY, customer_id int8 NOT NULL REFERENCES customers, status status, total numeric(10,2), note text);
CREATE SCHEMA sales;
CREATE TABLE sales."Order: #Lines" (order_id int8 REFERENCES orders, "it's ""n""" int, "null" timestamptz(3)[], PRIMARY KEY (order_id, "it's ""n"""));
CREATE TABLE shipments (order_id int8, line int);
CREATE TABLE products (sku text PRIMARY KEY, price numeric);
CREATE TABLE plans (id int PRIMARY KEY, monthly numeric);
CREATE TABLE "${old}" (customer_id int8);
CREATE TABLE "user" (id int NOT NULL);
CREATE VIEW totals AS SELECT sum(total) AS total FROM orders;
CREATE MATERIALIZED VIEW unfilled AS SELECT 1 AS n WITH NO DATA;
INSERT INTO customers SELECT n, n || '@example.com', 'null' FROM generate_series(1, 500) n;
INSERT INTO orders SELECT n, 1 + n % 500, 'paid', n FROM generate_series(1, 2000) n;
INSERT INTO sales."Order: #Lines" SELECT n, 1 FROM generate_series(1, 400) n;
INSERT INTO shipments SELECT n, 1 FROM generate_series(1, 300) n;
INSERT INTO products SELECT 'sku' || n, n FROM generate_series(1, 5000) n;
INSERT INTO plans SELECT n, n FROM generate_series(1, 300) n;
INSERT INTO "${old}" VALUES (-1);
ALTER TABLE "${old}" ADD FOREIGN KEY (customer_id) REFERENCES customers NOT VALID;
ALTER TABLE shipments ADD FOREIGN KEY (order_id, line) REFERENCES sales."Order: #Lines";
CREATE TABLE events (id int PRIMARY KEY, plan int REFERENCES plans);
CREATE TABLE old_events () INHERITS (events);
INSERT INTO old_events VALUES (1, -1), (1, -1);
CREATE TABLE accounts (id int PRIMARY KEY);
CREATE TABLE logins (account int REFERENCES accounts);
INSERT INTO accounts VALUES (1);
INSERT INTO logins VALUES (1);
ALTER TABLE accounts ENABLE ROW LEVEL SECURITY;`

const gateComparisons = `  - name: prices match production
    sql: SELECT sku, price FROM products WHERE price > $1
    params: [0]
    expect: {same_as: production, key: [sku]}
  - name: plans have not changed
    table: plans
    expect: {snapshot: plans.jsonl}
`

// gateFaults is what a bad migration does. Each bad row lies beyond the first hundred.
const gateFaults = `
ALTER TABLE orders DROP CONSTRAINT orders_pkey CASCADE, DROP CONSTRAINT orders_customer_id_fkey, ADD COLUMN row serial PRIMARY KEY;
ALTER TABLE orders ALTER customer_id DROP NOT NULL, DROP COLUMN note, ALTER status TYPE text;
UPDATE orders SET customer_id = NULL WHERE id = 1500;
UPDATE orders SET customer_id = 777 WHERE id = 1600;
UPDATE orders SET id = 1700 WHERE id = 1701;
ALTER TABLE customers ALTER email TYPE varchar(20), ALTER age TYPE int;
ALTER TABLE sales."Order: #Lines" DROP CONSTRAINT "Order: #Lines_pkey" CASCADE;
INSERT INTO sales."Order: #Lines" VALUES (350, 1);
UPDATE shipments SET line = 2 WHERE order_id = 250;
UPDATE products SET price = 4321.01 WHERE sku = 'sku4321';
DELETE FROM plans WHERE id = 299;
DROP TABLE "user"`

func TestASuiteFromInitGatesADeploy(t *testing.T) {
	t.Parallel()
	cluster, dir := pgtest.New(t), t.TempDir()
	psql := func(database, sql string) {
		t.Helper()
		dsn := strings.Replace(cluster.DSN(pgtest.Superuser), "/postgres?", "/"+database+"?", 1)
		if out, err := exec.Command(cluster.Program("psql"), "-Xq", dsn, "-c", sql).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	write := func(name, text string) string {
		t.Helper()
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	env := []string{"PEEKQ_CONFIG=" + filepath.Join(dir, "config.yaml")}
	for _, name := range []string{"beta", "production"} {
		psql("postgres", "CREATE DATABASE "+name)
		psql(name, gateSchema) // so the two have other ids for their own types
		serve := startServe(t, []string{"PEEKQ_DSN=" + strings.Replace(cluster.DSN(pgtest.Reader), "/postgres?", "/"+name+"?", 1), "PEEKQ_TOKEN=token-of-" + name})
		wantOutcome(t, env, 0, "", "profile", "set", name, "--url", serve.url, "--env", "local", "--tenant", "local", "--token-file", write(name, "token-of-"+name))
	}

	code, made, stderr := outcome(t, env, "check", "--init", "--profile", "production")
	for _, leftOut := range []string{"# unfilled is left out", "NOT VALID", "tables that inherit", "row security"} {
		if code != 0 || strings.Count(made, leftOut) != 1 {
			t.Fatalf("want %q once, got exit code %d and:\n%s%s", leftOut, code, made, stderr)
		}
	}
	wantOutcome(t, env, 0, "15 checks: 15 passed", "check", write("made.yaml", made), "--profile", "production")
	suite := write("gate.yaml", made+gateComparisons)
	wantOutcome(t, env, 2, "with itself", "check", suite, "--profile", "production")
	wantOutcome(t, env, 0, "was written", "check", suite, "--profile", "production", "--only", "have not changed", "--update-snapshots")
	wantOutcome(t, env, 0, "17 checks: 17 passed", "check", suite, "--profile", "beta")

	psql("beta", gateFaults)
	code, report, stderr := outcome(t, env, "check", suite, "--profile", "beta", "--format", "jsonl")
	var found []string
	for line := range strings.Lines(report) {
		var check struct {
			Name     string
			Failures []struct {
				Assertion string
				Rows      []struct{ Text string }
			}
		}
		if err := json.Unmarshal([]byte(line), &check); err != nil {
			t.Fatal(err)
		}
		for _, failure := range check.Failures {
			found = append(found, fmt.Sprintf("%.14s %s %v", check.Name, failure.Assertion, failure.Rows))
		}
	}
	want := []string{
		`customers columns [{email is varchar(20), not varchar(40)} {age is int4, not positive}]`,
		`orders columns [{status is text, not status} {note is missing} {row is not in the list}]`,
		`orders each.id.unique [{id = 1700, number of rows = 2}]`,
		`orders each.customer_id.not_null [{customer_id = null, row = 1500}]`,
		`orders each.customer_id.references [{customer_id = 777, row = 1600}]`,
		`shipments (ord rows [{order_id = 250, line = 2}]`,
		`"user" outcome []`,
		`sales."Order:  rows [{order_id = 350, it's "n" = 1, number of rows = 2}]`,
		`prices match p same_as [{sku=sku4321: price is 4321.01 in beta, 4321 in production}]`,
		`plans have not snapshot [{only in the snapshot: id=299, monthly=299}]`,
	}
	if code != 1 || !slices.Equal(found, want) {
		t.Errorf("exit code %d, with these failures:\n%s\n%s", code, strings.Join(found, "\n"), stderr)
	}
}
