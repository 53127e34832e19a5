package complete

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"peekq/internal/catalog"
	"peekq/internal/dev/property"
	"peekq/internal/sqltext"
)

func table(schema, name, columns string, keys ...catalog.ForeignKey) *catalog.Table {
	t := &catalog.Table{Name: sqltext.TableName{Schema: schema, Name: name}, Kind: catalog.KindTable, Visible: schema == "public" || schema == "pg_catalog", ForeignKeys: keys}
	for column := range strings.SplitSeq(columns, ",") {
		t.Columns = append(t.Columns, catalog.Column{Name: column, Type: "text"})
	}
	return t
}

func key(columns, schema, name, references string) catalog.ForeignKey {
	return catalog.ForeignKey{Columns: strings.Split(columns, ","), Table: sqltext.TableName{Schema: schema, Name: name}, References: strings.Split(references, ",")}
}

func shop(more ...*catalog.Table) *Index {
	return NewIndex(append(more,
		table("public", "customers", "id,name,email"),
		table("public", "orders", "id,customer_id,total,placed_at,user", key("customer_id", "public", "customers", "id")),
		table("public", "staff", "id,manager_id", key("manager_id", "public", "staff", "id")),
		table("public", "shipments", "order_id,line", key("order_id,line", "sales", "Order Lines", "order_id,Line")),
		table("sales", "Order Lines", "order_id,Line", key("order_id", "public", "orders", "id")),
	)).With([]string{"date_trunc", "date_part", "to_char"}, []*catalog.Table{
		table("pg_catalog", "pg_stat_activity", "pid,state"), table("information_schema", "tables", "table_name"),
	})
}

// offers returns the texts on offer at the | in marked, and the statement with the first of them in place.
func offers(x *Index, marked string, asked bool) (texts []string, completed string) {
	before, after, _ := strings.Cut(marked, "|")
	text := before + after
	c := x.Complete(text, len(before), asked)
	for _, item := range c.Items {
		texts = append(texts, item.Text)
	}
	if texts == nil {
		return nil, text
	}
	return texts, text[:c.From] + texts[0] + text[c.To:]
}

func TestTheFirstOffers(t *testing.T) {
	for marked, want := range map[string]string{
		"sel|":                                     "select",
		"select 1; SEL|":                           "SELECT",
		"select * f|":                              "from",
		"SELECT * FROM orders ORDER |":             "BY",
		"select * from orders o le|":               "left join",
		"select * from |":                          `customers;orders;shipments;staff;sales."Order Lines";public.;sales.`,
		"select * from ord|":                       `orders;sales."Order Lines"`,
		"select * from sales.|":                    `"Order Lines"`,
		"select * from orders, cu|":                "customers",
		"select * from shpm|":                      "shipments",
		"table pg_s|":                              "pg_stat_activity",
		"table information_schema.|":               "tables",
		"select | from pg_stat_activity":           "pid;state",
		"table lines|":                             `sales."Order Lines"`,
		"select 1::timestampt|":                    "timestamptz",
		"select cast(1 as nu|":                     "numeric",
		"select date_t|":                           "date_trunc",
		"select ema|":                              "email",
		"select | from orders":                     `id;customer_id;total;placed_at;"user"`,
		"select count(to|) from ORDERS":            "total;to_char",
		"select o.| from customers c, orders as o": "id;customer_id",
		"select c.| from (customers c join orders o on true)":                             "id;name",
		"select i| from customers c join orders on true":                                  "c.id;orders.id",
		`select l.| from sales."Order Lines" l`:                                           `order_id;"Line"`,
		"select extract(year from pl|) from orders":                                       "placed_at",
		"select 1 from orders where id is distinct from to|":                              "total",
		"select 1 from orders where total > 1 and |":                                      "id;customer_id",
		"select total * pl| from orders":                                                  "placed_at",
		"select sum(total) as revenue from orders order by rev|":                          "revenue",
		"select 1 from orders; select | from staff; table orders":                         "id;manager_id;staff",
		"select 1 from orders union select | from staff":                                  "id;manager_id;staff",
		"select 1 from orders o where exists (select from staff where id = o.t|":          "total",
		"select 1 from orders where id in (select | from staff)":                          "id;manager_id;customer_id",
		"select s.| from (select id, total t, max(1), placed_at::date, 2 from orders) s":  "id;t;max;placed_at",
		"with big as (select o.* from orders o, staff), b(x) as (values (1)) table b|":    "b;big",
		"with a as (select * from customers), b as (select a.* from a) select | from b":   "id;name;email",
		"select g.| from generate_series(1, 2) as g(n)":                                   "n",
		"select 1 from orders o join |":                                                   `customers on customers.id = o.customer_id;sales."Order Lines" on "Order Lines".order_id = o.id`,
		"select 1 from orders o left join c|":                                             "customers;customers on customers.id = o.customer_id",
		"select 1 from customers c join orders o on | join staff on true":                 "o.customer_id = c.id",
		"select 1 from staff a join staff b on |":                                         "b.id = a.manager_id;b.manager_id = a.id",
		`select 1 from shipments s join sales."Order Lines" l on |`:                       `l.order_id = s.order_id and l."Line" = s.line`,
		"select 1 from orders join customers using (|":                                    "id",
		"select 1 from orders join shipments on true join sales.\"Order Lines\" using (|": "order_id",
		"with m as (select sum(total) revenue from orders) select lag(r|":                 "revenue",
		"select email, sum(total) spent from customers, orders order by |":                "email;spent;customers.id",
		"select count(*), c.id from customers c, orders o group by |":                     "c.id;o.id;name",
		"select o.t|":       "total",
		"select ol.|":       `order_id;"Line"`,
		"select extract(y|": "year",
		"select sum(id) over (order by id rows between u|":                                "unbounded preceding",
		"select *| from customers":                                                        "id, name, email",
		"select c.*| from orders, customers c":                                            "id, c.name, c.email",
		"select /* from staff */ | -- from staff\nfrom customers where a = ' from staff'": "id;name;email;customers",
	} {
		got, _ := offers(shop(), marked, true)
		if want := strings.Split(want, ";"); len(got) < len(want) || !slices.Equal(got[:len(want)], want) {
			t.Errorf("%s\n got %q\nwant %q first", marked, got[:min(len(got), 8)], want)
		}
	}
}

func TestNothingIsOffered(t *testing.T) {
	for _, marked := range []string{"select 'cus|", "select 1 -- cus|", "select /* cus|", "select $$ from |", "select 1|", "select 1 as na|", "select count(*|) from orders"} {
		if got, _ := offers(shop(), marked, true); got != nil {
			t.Errorf("%s: got %q", marked, got)
		}
	}
	for _, marked := range []string{"|", "select |", "select * from orders|", "select * from orders |", "select *| from orders"} {
		if got, _ := offers(shop(), marked, false); got != nil {
			t.Errorf("%s, without Tab: got %q", marked, got)
		}
	}
}

func TestColumnsAreOfferedWithoutTab(t *testing.T) {
	for _, marked := range []string{"select 1 from staff where |", "select 1 from staff where true and |", "select id from staff group by |"} {
		if got, _ := offers(shop(), marked, false); len(got) == 0 || got[0] != "id" {
			t.Errorf("%s: got %q", marked, got)
		}
	}
}

func TestQuotedNamesAmongManyTables(t *testing.T) {
	tables := []*catalog.Table{table("public", "Order Lines", "Line")}
	for i := range 50_000 {
		tables = append(tables, table("public", fmt.Sprint("t_", i), "id"))
	}
	x := shop(tables...)
	for marked, want := range map[string]string{
		`select * from order|`:            `select * from "Order Lines"`,
		`select * from "Order L|`:         `select * from "Order Lines"`,
		`select * from "Order L|" l`:      `select * from "Order Lines" l`,
		`select "l| from "Order Lines" l`: `select l from "Order Lines" l`,
		`select "Li| from "Order Lines"`:  `select "Line" from "Order Lines"`,
		`select * from 49999|`:            `select * from 49999`,
		`select * from t49999|`:           `select * from t_49999`,
	} {
		if _, got := offers(x, marked, true); got != want {
			t.Errorf("%s: got %s, want %s", marked, got, want)
		}
	}
}

func TestTheLabelsOfAnEnum(t *testing.T) {
	jobs := table("public", "jobs", "id,state")
	jobs.Columns[1].Type = "job_state"
	x := shop(jobs).WithTypes([]catalog.Type{{ID: 16400, Name: "job_state", Labels: []string{"queued", "Done", "won't run"}}})
	const start = "select 1 from staff s, jobs j where "
	for marked, want := range map[string]string{
		"state = |":                         "state = 'queued'",
		"state = '|":                        "state = 'queued'",
		"j.state<>'d|' and true":            "j.state<>'Done' and true",
		"state not in ('queued', 'x', 'w|)": "state not in ('queued', 'x', 'won''t run')",
		"state = 'q|ueued'":                 "state = 'q|ueued'",
		"state = que|":                      "state = 'queued'",
		"state = 'x|":                       "state = 'x|",
		"s.state = '|":                      "s.state = '|",
		"j.id = '|":                         "j.id = '|",
	} {
		before, _, _ := strings.Cut(start+marked, "|")
		_, got := offers(x, start+marked, true)
		if x.Complete(strings.Replace(start+marked, "|", "", 1), len(before), true).Literal { // Tab types a tab
			got = start + marked
		}
		if got != start+want {
			t.Errorf("%s: got %s", marked, got)
		}
	}
	for wrong, want := range map[string]string{"'qeued'": "'queued'", "'done'": "'Done'", "queued": "'queued'", "'far from all'": ""} {
		if got := x.Nearest(start+"state = "+wrong+" and true", len(start+"state = ")); got != want {
			t.Errorf("%s: got %q, want %q", wrong, got, want)
		}
	}
}

func TestKeywordsNeedNoCatalogue(t *testing.T) {
	if _, got := offers(new(Index), "select * from t wh|", true); got != "select * from t where" {
		t.Errorf("got %s", got)
	}
}

func TestNearest(t *testing.T) {
	for marked, want := range map[string]string{
		"select |totl from orders":                  "total",
		"select |o.placed from orders o":            "placed_at",
		"select * from |custmers where true":        "customers",
		`select * from |"Order Lines"`:              `sales."Order Lines"`,
		`select * from |sales.order_lines`:          `"Order Lines"`,
		`select |line from sales."Order Lines"`:     `"Line"`,
		"select |nothing_like_it_at_all from staff": "",
	} {
		before, after, _ := strings.Cut(marked, "|")
		if got := shop().Nearest(before+after, len(before)); got != want {
			t.Errorf("%s: got %q, want %q", marked, got, want)
		}
	}
}

func TestNearestFunction(t *testing.T) {
	for call, want := range map[string]string{"dat_trunc('day', x)": "date_trunc", "COALEXCE (a)": "coalesce", "date_trunc(1)": "", "+ to_chr(1)": ""} {
		if got := shop().NearestFunction(call); got != want {
			t.Errorf("%s: got %q, want %q", call, got, want)
		}
	}
}

// checkEverywhere wants a completion to replace only what touches the cursor, wherever in text that is.
func checkEverywhere(t rapid.TB, x *Index, text string) {
	for cursor := range min(len(text), 300) + 1 {
		x.Nearest(text, cursor)
		x.NearestFunction(text[cursor:])
		x.Meanings(text, cursor)
		c := x.Complete(text, cursor, true)
		if c.Items != nil && (c.From < 0 || c.From > cursor || c.To < cursor || c.To > min(cursor+1, len(text))) || len(c.Items) > mostItems {
			t.Errorf("at %d: %d items for %d to %d", cursor, len(c.Items), c.From, c.To)
		}
	}
}

func TestAnyOrderOfWords(t *testing.T) {
	x := shop()
	words := strings.Fields(`select from join on using with as union table only lateral over rows extract order by is distinct = in not orders staff o sales " ' ( ) ( ) , . * :: 1 ;`)
	property.Check(t, 100, func(t *rapid.T) {
		checkEverywhere(t, x, strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 8, 24).Draw(t, "words"), " "))
	})
}

func FuzzComplete(f *testing.F) {
	f.Add(`with recursive a(x) as (select * from a, (select o.* from orders o) join) select a.*, "b"" from a join staff on (x) union ) ; (( from . using`)
	f.Add("with a as select from ( lateral ) as ( , only a.b.( 'x' -- y\n::")
	x := shop()
	f.Fuzz(func(t *testing.T, text string) { checkEverywhere(t, x, text) })
}
