package session

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"peekq/internal/human"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
	"peekq/internal/term"
)

const noSettingLasts = "no setting or transaction outlives a request: put it in the query itself, as with AT TIME ZONE or a schema's name, or set it on the role"

// advice returns the next step after a failure, or "" where peekq knows no better than the message.
// In the shell, it names backslash commands where it would name flags.
func advice(err error, request sqlstream.Request, inShell bool) string {
	if broken, ok := errors.AsType[*sqlstream.ProtocolError](err); ok {
		return streamAdvice(broken)
	}
	queryErr, ok := errors.AsType[*sqlstream.QueryError](err)
	if !ok {
		return ""
	}
	const queryCanceled, ambiguousParameter, untypedParameter = "57014", "42P08", "42P18" // PostgreSQL's codes
	switch {
	case queryErr.Retryable != nil && *queryErr.Retryable:
		return "the same query may work if you run it again"
	case queryErr.Code == queryCanceled:
		return "narrow the query, so that it ends sooner"
	case queryErr.Code == ambiguousParameter || queryErr.Code == untypedParameter:
		return "give the value its type wherever it is used, as in :day::date or $1::int"
	default:
		return statementAdvice(queryErr, request, inShell)
	}
}

func streamAdvice(broken *sqlstream.ProtocolError) string {
	switch {
	case broken.Rule == sqlstream.RuleIncomplete:
		return "the stream was cut short, so no row counts: run the query again, or look in the server's log"
	case broken.Rule == sqlstream.RuleUnknownMember:
		return "if the server is newer than peekq, --lenient ignores unknown members"
	case broken.Record == 1 && broken.Rule == sqlstream.RuleFrameLength:
		return "this does not start as a v1 stream does; it may be an error page"
	default:
		return "no row counts; for a bug report, keep the stream with `query --save` and list it with `decode --records`"
	}
}

// statementAdvice spots the habits that people bring from psql, a shell or a document.
func statementAdvice(queryErr *sqlstream.QueryError, request sqlstream.Request, inShell bool) string {
	sql := request.SQL
	if _, hint := OddCharacter(sql, queryErr); hint != "" {
		return hint
	}
	if path := strings.TrimSpace(sql); strings.EqualFold(filepath.Ext(path), ".sql") && !sqltext.FirstWord(sql).Is("select", "with", "table") {
		if inShell {
			return `to run a file, type \i ` + path
		}
		return "to run a file, put -f before it: -f " + term.ShellQuote(path)
	}
	if sqltext.FirstWord(sql).Is("set", "reset", "begin", "start", "commit", "rollback") {
		return noSettingLasts
	}
	const undefinedColumn = "42703"
	at := sqltext.Offset(sql, queryErr.Position)
	var before sqltext.Token
	for t := range sqltext.Tokens(sql) {
		switch asksCatalog := before.Is("show") && t.Is("tables") || before.Text == "" && t.Is("describe", "desc"); {
		case t.Kind == sqltext.Comment:
			continue
		case asksCatalog && inShell:
			return `\dt lists the tables, and \d TABLE describes one`
		case asksCatalog:
			return "`peekq tables` lists the tables, and `peekq describe TABLE` describes one"
		case t.Text == `\`:
			return "a line that begins with a backslash is for psql, and is no SQL: remove it, or try it in `peekq shell`"
		case queryErr.Code == undefinedColumn && t.Offset == at && t.Kind == sqltext.QuotedName && before.Is("=", "<>", "!=", "like", "ilike"):
			return "double quotes name a column; text goes in single quotes"
		}
		before = t
	}

	var params []jsontext.Value
	_ = json.Unmarshal(request.Params, &params) // there may be none
	for p := range sqltext.Placeholders(sql) {
		unset := p.Name != "" && queryErr.Position > 0 && p.Start <= at && at < p.End
		switch {
		case unset && inShell:
			return fmt.Sprintf(`give :%s a value with \set %[1]s VALUE`, p.Name)
		case unset:
			return fmt.Sprintf("give :%s a value with --var %[1]s=VALUE", p.Name)
		case p.Number > len(params) && inShell:
			return fmt.Sprintf(`$%d has no value: write :name instead, and give it one with \set`, p.Number)
		case p.Number > len(params):
			return fmt.Sprintf("$%d has no value: give each parameter with -p, in order", p.Number)
		}
	}
	if len(params) > 0 && !strings.Contains(sql, "$") {
		return "the SQL has no $1 for -p: put it in single quotes, or the shell replaces $1"
	}
	return ""
}

// OddCharacter finds a character outside quotes and comments that only looks like ASCII, if the
// server could not parse or resolve the statement. The server takes it for part of a name, and
// its error is then about something else. The offset is -1 if there is none.
func OddCharacter(sql string, queryErr *sqlstream.QueryError) (offset int, hint string) {
	const syntaxOrNameClass = "42"
	if isSQLState := len(queryErr.Code) == 5; isSQLState && !strings.HasPrefix(queryErr.Code, syntaxOrNameClass) {
		return -1, ""
	}
	for t := range sqltext.Tokens(sql) {
		if t.Kind == sqltext.String || t.Kind == sqltext.QuotedName || t.Kind == sqltext.Comment {
			continue
		}
		for i, r := range t.Text {
			if name, instead := human.OddCharacter(r); name != "" {
				return t.Offset + i, fmt.Sprintf("the SQL has %s at the caret, where it needs %s", name, instead)
			}
		}
	}
	return -1, ""
}
