package catalog

import (
	"strings"
	"testing"

	"peekq/internal/dev/pgtest"
	"peekq/internal/term"
)

func TestDescribeOnATerminal(t *testing.T) {
	s := serveAs(t, pgtest.Reader)
	describe := func(name string, width int) string {
		return shown(t, description{mustTable(t, s, name), New(s)}, width)
	}
	wantEqual(t, `public.customers: table, about 2 rows
  Who buys
╭─────────┬─────────────┬─────────────┬──────────────────────────────╮
│ column  │ type        │ constraint  │ default                      │
├─────────┼─────────────┼─────────────┼──────────────────────────────┤
│ id      │ integer     │ primary key │ generated always as identity │
│ address │ email       │ not null    │                              │
│ nick    │ varchar(20) │             │                              │
│ feels   │ mood        │             │ 'fine'::mood                 │
│ tags    │ text[]      │             │                              │
╰─────────┴─────────────┴─────────────┴──────────────────────────────╯
╭────────┬──────────────────╮
│ column │ comment          │
├────────┼──────────────────┤
│ nick   │ What friends say │
╰────────┴──────────────────╯
indexes
  customers_address_key  UNIQUE, btree (address)
  customers_pkey         PRIMARY KEY, btree (id)
  folded                 UNIQUE, btree (lower(nick::text))
  some USING x           UNIQUE, btree (nick) WHERE feels = 'sad'::mood
referenced by
  orders               FOREIGN KEY (customer) REFERENCES customers(id)
  sales."Order Lines"
    FOREIGN KEY (buyer) REFERENCES customers(id) NOT VALID
`, describe("customers", 72))
	for name, want := range map[string]string{
		"glad":     "definition\n   SELECT ",
		"orders":   "referenced by\n  sales.\"Order Lines\"  FOREIGN KEY (r, n) REFERENCES orders(region, number)\npartitioned by\n  LIST (region)\n",
		"orders_1": "partition of\n  orders  FOR VALUES IN (1)\n",
	} {
		if got := describe(name, 80); !strings.Contains(got, want) {
			t.Errorf("%s: want %q in\n%s", name, want, got)
		}
	}
}

func TestAnOverviewFitsAnyWindowAndLosesNothing(t *testing.T) {
	src := measured(t, serveAs(t, pgtest.Reader), `SELECT -n AS "東京", timestamptz '2031-03-01Z' + n * interval '1 hour' AS at,
		chr(27) || '[2J' || n % 2 AS "a`+"\x1b"+`[H" FROM generate_series(1, 1000) n`)
	for width := 1; width < 200; width += 3 {
		for _, column := range src.columns {
			column.distribution = distribution{}
		}
		text := shown(t, src, width)
		for _, want := range []string{"1,000 rows", "-1000", "-500.5", "2031-03-01 01:00:00Z", "2031-04-11 16:00:00Z", "▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇", "timestamptz"} {
			if !strings.Contains(text, want) {
				t.Errorf("at %d: want %s in\n%s", width, want, text)
			}
		}
		for line := range strings.SplitSeq(text, "\n") {
			if strings.Contains(line, "\x1b") || width >= 20 && strings.Contains(line, "│") && term.Width(line) > width {
				t.Errorf("at %d: %q", width, line)
			}
		}
	}
}

func TestShortType(t *testing.T) {
	for name, want := range map[string]string{
		"timestamp(3) with time zone[]": "timestamptz(3)[]", "time with time zone": "timetz", "timestamp without time zone": "timestamp",
		"character varying(20)": "varchar(20)", "timeline": "timeline",
	} {
		wantEqual(t, want, shortType(name))
	}
}
