package catalog

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"peekq/internal/dev/pgtest"
	"peekq/internal/dev/servertest"
	"peekq/internal/fault"
	"peekq/internal/result"
	"peekq/internal/server"
	"peekq/internal/server/postgres"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
)

const schema = `
CREATE TYPE mood AS ENUM ('sad', 'fine', 'glad');
CREATE DOMAIN email AS text;
CREATE TABLE customers (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, address email NOT NULL UNIQUE, nick varchar(20), gone int, feels mood DEFAULT 'fine', tags text[]);
ALTER TABLE customers DROP gone;
CREATE UNIQUE INDEX "some USING x" ON customers (nick) WHERE feels = 'sad';
CREATE UNIQUE INDEX folded ON customers (lower(nick));
COMMENT ON TABLE customers IS 'Who buys';
COMMENT ON COLUMN customers.nick IS 'What friends say';
INSERT INTO customers (address) VALUES ('a'), ('b');
ANALYZE customers;
CREATE TABLE orders (region int, number int, customer int, total numeric(10, 2) CHECK (total > 0), PRIMARY KEY (number, region) INCLUDE (total)) PARTITION BY LIST (region);
CREATE TABLE orders_1 PARTITION OF orders FOR VALUES IN (1);
ALTER TABLE orders ADD FOREIGN KEY (customer) REFERENCES customers;
CREATE SCHEMA sales;
CREATE TABLE sales."Order Lines" (r int, n int, buyer int, FOREIGN KEY (r, n) REFERENCES orders (region, number));
ALTER TABLE sales."Order Lines" ADD FOREIGN KEY (buyer) REFERENCES customers NOT VALID;
CREATE TABLE sales.customers (other int);
CREATE TABLE sales.mine () INHERITS (sales.customers);
ALTER TABLE sales.mine ENABLE ROW LEVEL SECURITY;
CREATE POLICY positive ON sales.mine USING (other > 0);
CREATE TABLE sales."Élan_100%" ();
CREATE VIEW glad AS SELECT id FROM customers WHERE feels = 'glad';
CREATE MATERIALIZED VIEW kept AS SELECT 1 AS one;
CREATE FUNCTION margin(numeric) RETURNS numeric LANGUAGE sql RETURN $1 / 2;
CREATE ROLE writer LOGIN;
GRANT USAGE ON SCHEMA sales TO writer;
GRANT ALL ON ALL TABLES IN SCHEMA public, sales TO writer;
CREATE ROLE seller LOGIN IN ROLE writer;
ALTER ROLE seller SET search_path = sales, public;
`

var shared = pgtest.Shared{Fixtures: schema}

func TestMain(m *testing.M) {
	defer shared.Close()
	m.Run()
}

// service runs statements through a real server, and can be as strict as some deployments are.
type service struct {
	client   sqlstream.Client
	denies   string // SQL that holds this is declined
	mostRows int64
}

func (s service) Run(ctx context.Context, request sqlstream.Request, w result.Writer) error {
	if s.denies != "" && strings.Contains(request.SQL, s.denies) {
		request.SQL, request.Params = "SELECT denied", nil
	}
	if request.ID = sqlstream.NewRequestID(); s.mostRows > 0 {
		request.Limit = min(request.Limit, s.mostRows)
	}
	rows, err := s.client.Query(ctx, request, sqlstream.ReaderOptions{})
	if err != nil {
		return err
	}
	defer rows.Close()
	return result.Copy(w, rows)
}

func serveAs(t *testing.T, role string) service {
	t.Helper()
	engine, err := postgres.Connect(t.Context(), postgres.Config{DSN: shared.Get(t).DSN(role), MaxConnections: 4})
	servertest.Must(t, err)
	t.Cleanup(engine.Close)
	return service{client: servertest.Start(t, server.Config{Engine: engine}).Client.Client}
}

func (s service) withoutPgCatalog() service {
	s.denies = "pg_catalog"
	return s
}

func mustTable(t *testing.T, s service, name string) *Table {
	t.Helper()
	table, err := New(s).Table(t.Context(), name)
	servertest.Must(t, err)
	return table
}

func wantEqual[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func public(name string) sqltext.TableName { return sqltext.TableName{Schema: "public", Name: name} }

func TestATableHasItsTypesKeysAndComments(t *testing.T) {
	s := serveAs(t, pgtest.Reader)
	wantEqual(t, &Table{
		Name: public("customers"), Kind: KindTable, Visible: true, Rows: new(int64(2)), Comment: "Who buys",
		Columns: []Column{
			{Name: "id", Type: "integer", NotNull: true, Default: "generated always as identity"},
			{Name: "address", Type: "email", NotNull: true},
			{Name: "nick", Type: "character varying(20)", Comment: "What friends say"},
			{Name: "feels", Type: "mood", Default: "'fine'::mood"},
			{Name: "tags", Type: "text[]"},
		},
		PrimaryKey: []string{"id"}, Unique: [][]string{{"address"}},
	}, mustTable(t, s, "Customers"))
	wantEqual(t, []string{"number", "region"}, mustTable(t, s, "orders").PrimaryKey)
	wantEqual(t, []ForeignKey{
		{Columns: []string{"buyer"}, Table: public("customers"), References: []string{"id"}, NotValid: true},
		{Columns: []string{"r", "n"}, Table: public("orders"), References: []string{"region", "number"}},
	}, mustTable(t, s, `sales."Order Lines"`).ForeignKeys)
}

func TestInformationSchemaAgreesWithPgCatalog(t *testing.T) {
	s := serveAs(t, "writer")
	for _, name := range []string{"customers", "orders", "glad"} {
		want, got := mustTable(t, s, name), mustTable(t, s.withoutPgCatalog(), name)
		// These it does not have.
		want.Rows, want.Comment, want.Kind = nil, "", Kind(strings.TrimPrefix(string(want.Kind), "partitioned "))
		for i := range want.Columns {
			want.Columns[i].Comment = ""
			want.Columns[i].Default = strings.TrimPrefix(want.Columns[i].Default, "generated always as identity")
		}
		wantEqual(t, want, got)
	}
	keys := mustTable(t, s.withoutPgCatalog(), `sales."Order Lines"`).ForeignKeys
	wantEqual(t, ForeignKey{Columns: []string{"r", "n"}, Table: public("orders"), References: []string{"region", "number"}}, keys[1])
}

func TestKeysHiddenFromAReaderAreNotTakenForNone(t *testing.T) {
	s := serveAs(t, pgtest.Reader).withoutPgCatalog()
	if table := mustTable(t, s, "customers"); !table.KeysHidden || table.PrimaryKey != nil {
		t.Errorf("got %+v", table)
	}
	if mustTable(t, s, "sales.customers").KeysHidden {
		t.Error("a table without keys hides none")
	}
}

func TestTheSearchPathDecides(t *testing.T) {
	for role, want := range map[string]string{"writer": "public", "seller": "sales"} {
		s := serveAs(t, role)
		wantEqual(t, want, mustTable(t, s, "customers").Name.Schema)
		wantEqual(t, want, mustTable(t, s.withoutPgCatalog(), "customers").Name.Schema)
		wantEqual(t, want == "sales", mustTable(t, s, "sales.customers").Visible)
		wantEqual(t, want == "public", mustTable(t, s.withoutPgCatalog(), "public.customers").Visible)
		wantEqual(t, "pg_catalog", mustTable(t, s, "pg_class").Name.Schema)
	}
}

func TestAnUnknownTableNamesTheNearest(t *testing.T) {
	c := New(serveAs(t, pgtest.Reader))
	for name, hint := range map[string]string{
		"custmers":           "did you mean customers?",
		"sales.custmers":     "did you mean sales.customers?",
		`"order lines"`:      `did you mean sales."Order Lines"?`,
		`"x' OR 1 = 1; --%"`: "`peekq tables` lists them",
		`"Order Lines"`:      `did you mean sales."Order Lines"?`,
	} {
		_, err := c.Table(t.Context(), name)
		if err == nil || fault.KindOf(err) != fault.Failed || !slices.Equal(fault.Hints(err), []string{hint}) {
			t.Errorf("%s: got %v with the hints %q", name, err, fault.Hints(err))
		}
	}
	if _, err := c.Table(t.Context(), "Order Lines"); fault.KindOf(err) != fault.Usage {
		t.Errorf("want a usage error, got %v", err)
	}
}

func TestPatterns(t *testing.T) {
	c := New(serveAs(t, pgtest.Reader))
	for pattern, want := range map[string]string{
		"ORDER":      `public.orders (partitioned table), public.orders_1 (partition), sales."Order Lines" (table)`,
		"rs_":        "public.orders_1 (partition)",
		"éLAN":       `sales."Élan_100%" (table)`,
		"%":          `sales."Élan_100%" (table)`,
		"sales.*ers": "sales.customers (table)",
		"sales":      "",
		"pg_class":   "",
		"ept":        "public.kept (materialized view)",
		"gla":        "public.glad (view)",
	} {
		tables, err := c.Tables(t.Context(), pattern)
		servertest.Must(t, err)
		var got []string
		for _, table := range tables {
			got = append(got, fmt.Sprintf("%s (%s)", table.Name, table.Kind))
		}
		wantEqual(t, pattern+": "+want, pattern+": "+strings.Join(got, ", "))
	}
}

func TestLoadIsWholeOrFails(t *testing.T) {
	s := serveAs(t, "writer")
	for _, s := range []service{s, s.withoutPgCatalog()} {
		want, err := New(s).Load(t.Context())
		servertest.Must(t, err)
		wantEqual(t, mustTable(t, s, "customers"), want[0])

		s.mostRows = 11
		got, err := New(s).Load(t.Context())
		servertest.Must(t, err)
		wantEqual(t, want, got)

		s.mostRows = 3 // fewer than one table's columns
		if _, err := New(s).Load(t.Context()); !fault.Voids(err) {
			t.Errorf("want a failure, got %v", err)
		}
	}
}

func TestFunctionsAreThoseThatPeopleCall(t *testing.T) {
	names, err := New(serveAs(t, pgtest.Reader)).Functions(t.Context())
	servertest.Must(t, err)
	for name, want := range map[string]bool{
		"margin": true, "date_trunc": true, "count": true, "abs": true, "row_number": true,
		"int4pl": false, "textin": false, "btint4cmp": false,
	} {
		if slices.Contains(names, name) != want {
			t.Errorf("%s: want listed to be %v", name, want)
		}
	}
}
