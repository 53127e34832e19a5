package sqltext

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// category is how far a keyword can serve as a name, as pg_get_keywords reports it.
type category uint8

const (
	unreserved category = iota + 1
	columnOnly          // not for a function or a type
	reserved            // not for a table or a column
)

var keywords = sync.OnceValue(func() map[string]category {
	all := make(map[string]category, 512)
	for c, words := range map[category]string{unreserved: unreservedWords, columnOnly: columnOnlyWords, reserved: reservedWords} {
		for word := range strings.FieldsSeq(words) {
			all[word] = c
		}
	}
	return all
})

// Keywords returns PostgreSQL's keywords, in lower case and in order.
func Keywords() []string { return slices.Sorted(maps.Keys(keywords())) }

// IsKeyword reports whether word is a keyword, in any case. Most, such as "name", are fine as names too.
func IsKeyword(word string) bool { return keywords()[lower(word)] != 0 }

// IsReserved reports whether word, in any case, can name a table or a column only in quotes.
func IsReserved(word string) bool { return keywords()[lower(word)] == reserved }

// These are PostgreSQL 15's keywords, and those of later versions that restrict names.
const (
	reservedWords = `
all analyse analyze and any array as asc asymmetric authorization binary both case cast check collate collation column
concurrently constraint create cross current_catalog current_date current_role current_schema current_time current_timestamp
current_user default deferrable desc distinct do else end except false fetch for foreign freeze from full grant group having ilike
in initially inner intersect into is isnull join lateral leading left like limit localtime localtimestamp natural not notnull null
offset on only or order outer overlaps placing primary references returning right select session_user similar some symmetric
system_user table tablesample then to trailing true union unique user using variadic verbose when where window with`

	columnOnlyWords = `
between bigint bit boolean char character coalesce dec decimal exists extract float greatest grouping inout int integer interval
json json_array json_arrayagg json_exists json_object json_objectagg json_query json_scalar json_serialize json_table json_value
least merge_action national nchar none normalize nullif numeric out overlay position precision real row setof smallint substring
time timestamp treat trim values varchar xmlattributes xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi
xmlroot xmlserialize xmltable`

	unreservedWords = `
abort absolute access action add admin after aggregate also alter always asensitive assertion assignment at atomic attach
attribute backward before begin breadth by cache call called cascade cascaded catalog chain characteristics checkpoint class close
cluster columns comment comments commit committed compression configuration conflict connection constraints content continue
conversion copy cost csv cube current cursor cycle data database day deallocate declare defaults deferred definer delete delimiter
delimiters depends depth detach dictionary disable discard document domain double drop each enable encoding encrypted enum escape
event exclude excluding exclusive execute explain expression extension external family filter finalize first following force
forward function functions generated global granted groups handler header hold hour identity if immediate immutable implicit
import include including increment index indexes inherit inherits inline input insensitive insert instead invoker isolation key
label language large last leakproof level listen load local location lock locked logged mapping match matched materialized
maxvalue merge method minute minvalue mode month move name names new next nfc nfd nfkc nfkd no normalized nothing notify nowait
nulls object of off oids old operator option options ordinality others over overriding owned owner parallel parameter parser
partial partition passing password plans policy preceding prepare prepared preserve prior privileges procedural procedure
procedures program publication quote range read reassign recheck recursive ref referencing refresh reindex relative release rename
repeatable replace replica reset restart restrict return returns revoke role rollback rollup routine routines rows rule savepoint
schema schemas scroll search second security sequence sequences serializable server session set sets share show simple skip
snapshot sql stable standalone start statement statistics stdin stdout storage stored strict strip subscription support sysid
system tables tablespace temp template temporary text ties transaction transform trigger truncate trusted type types uescape
unbounded uncommitted unencrypted unknown unlisten unlogged until update vacuum valid validate validator value varying version
view views volatile whitespace within without work wrapper write xml year yes zone`
)
