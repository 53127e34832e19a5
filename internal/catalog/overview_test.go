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
column   type         constraint   default
id       integer      primary key  generated always as identity
address  email        not null
nick     varchar(20)
         comment What friends say
feels    mood                      'fine'::mood
tags     text[]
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
		"customers":  "│ nick    │ varchar(20) │             │                              │ What friends say │\n",
		"sales.mine": "inherits\n  sales.customers\nrow security\n  on: a role may see only some of the rows\n  positive  USING (other > 0)\n",
		"glad":       "definition\n   SELECT ",
		"orders":     "referenced by\n  sales.\"Order Lines\"  FOREIGN KEY (r, n) REFERENCES orders(region, number)\npartitioned by\n  LIST (region)\n",
		"orders_1":   "partition of\n  orders  FOR VALUES IN (1)\n",
	} {
		if got := describe(name, 100); !strings.Contains(got, want) {
			t.Errorf("%s: want %q in\n%s", name, want, got)
		}
	}
}

func TestAnOverviewFitsAnyWindowAndLosesNothing(t *testing.T) {
	src := measured(t, serveAs(t, pgtest.Reader), `SELECT -n AS "東京", n % 5 AS fifth, timestamptz '2031-03-01Z' + n * interval '1 hour' AS at,
		chr(27) || '[2J' || n % 2 AS "`+"\x1b"+`[H" FROM generate_series(1, 1000) n`)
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
			if strings.Contains(line, "\x1b") || strings.HasPrefix(strings.TrimSpace(line), "(20%)") || width >= 40 && term.Width(line) > width {
				t.Errorf("at %d: %q", width, line)
			}
		}
	}
}

func TestAllAboutAColumnStaysTogether(t *testing.T) {
	src := measured(t, serveAs(t, pgtest.Reader), "SELECT n % 3 AS n, timestamp '2031-03-01' + n * interval '1 day' AS at FROM generate_series(0, 5) n")
	wantEqual(t, `6 rows
column  type       nulls  distinct  distribution
n       integer        0         3  ▇▇▇
        min 0  max 2  mean 1  median 1  commonest 0 (33%), 1 (33%), 2 (33%)
at      timestamp      0         6  ▇   ▇   ▇   ▇   ▇  ▇
        min 2031-03-01 00:00:00  max 2031-03-06 00:00:00
        mean 2031-03-03 12:00:00  median 2031-03-03 00:00:00
`, shown(t, src, 80))
}

func TestShortType(t *testing.T) {
	for name, want := range map[string]string{
		"timestamp(3) with time zone[]": "timestamptz(3)[]", "time with time zone": "timetz", "timestamp without time zone": "timestamp",
		"character varying(20)": "varchar(20)", "timeline": "timeline",
	} {
		wantEqual(t, want, shortType(name))
	}
}
