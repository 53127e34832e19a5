package catalog

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"peekq/internal/sqltext"
)

// filter picks tables by their schema and name. Text from a user or a server is always a parameter.
type filter struct {
	conditions []string
	params     []string
}

// and returns f with one more condition, in which each %s stands for one of params.
func (f filter) and(condition string, params ...string) filter {
	markers := make([]any, len(params))
	for i := range params {
		markers[i] = "$" + strconv.Itoa(len(f.params)+i+1)
	}
	return filter{slices.Concat(f.conditions, []string{fmt.Sprintf(condition, markers...)}), slices.Concat(f.params, params)}
}

// userTables leaves out PostgreSQL's own schemas. No other may begin with pg_.
func userTables() filter {
	return filter{}.and(`table_schema <> 'information_schema' AND table_schema NOT LIKE 'pg!_%%' ESCAPE '!'`)
}

func named(name sqltext.TableName) filter {
	f := filter{}.and("table_name = %s", name.Name)
	if name.Schema == "" {
		return f
	}
	return f.and("table_schema = %s", name.Schema)
}

// like keeps at least the tables that match a pattern in lower case. It looks
// only at ASCII letters and digits, since the server may know the case of no others.
func (f filter) like(pattern string) filter {
	words := strings.FieldsFunc(pattern, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	if len(words) == 0 {
		return f
	}
	return f.and("lower(table_schema || '.' || table_name) LIKE %s", "%"+strings.Join(words, "%")+"%")
}

// from leaves out the tables that sort before name.
func (f filter) from(name sqltext.TableName) filter {
	return f.and("(table_schema, table_name) >= (%s, %s)", name.Schema, name.Name)
}
