package result_test

import (
	"fmt"
	"strings"
	"testing"

	"peekq/internal/dev/pgtest"
	"peekq/internal/result"
)

func TestTypeNamesMatchTheCatalog(t *testing.T) {
	catalog, err := pgtest.New(t).Value(`select string_agg(t.oid || ' ' || coalesce(e.typname || '[]', t.typname), ',')
		from pg_type t left join pg_type e on e.typarray = t.oid where t.oid < 10000`)
	if err != nil {
		t.Fatal(err)
	}
	for entry := range strings.SplitSeq(catalog, ",") {
		var id result.TypeID
		var want string
		if _, err := fmt.Sscan(entry, &id, &want); err != nil {
			t.Fatal(err)
		}
		// "char" keeps its quotes, since char without them is bpchar.
		if got := strings.ReplaceAll(id.String(), `"`, ""); got != want {
			t.Errorf("type %d is named %s, want %s", id, got, want)
		}
	}
}

func TestUnknownTypeIsNamedByItsID(t *testing.T) {
	for id, want := range map[result.TypeID]string{0: "type 0", 16385: "type 16385"} {
		if got := id.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
