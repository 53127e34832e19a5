package shell

import (
	"errors"
	"fmt"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/session"
	"peekq/internal/shell/complete"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
)

// locate says where a step failed: in the message for a file, and by the cursor for what was
// typed. It also says what was probably meant.
func (sh *shell) locate(err error, s step) error {
	if s.command != "" {
		if c, _ := findByName(s.command); s.script.Name != "" && c.name != `\i` {
			return fmt.Errorf("%s:%d: %w", s.script.Name, sqltext.LineAt(s.script.Text, s.Offset), err)
		}
		return err
	}
	offset, known := session.ErrorOffset(err)
	if !known || offset < s.Offset { // the latter is about SQL that \stats has made
		return err
	}
	if s.script.Name == "" {
		sh.editor.PointAt(offset)
	}
	if failure, ok := errors.AsType[*sqlstream.QueryError](err); ok {
		if meant := guess(sh.target.names.Load(), failure, s.SQL, min(offset-s.Offset, len(s.SQL))); meant != "" {
			return fault.Wrap(fault.KindOf(err), err).WithHint("did you mean %s?", meant)
		}
	}
	return err
}

// guess returns what was probably meant by the name or label at which a statement failed, or "".
func guess(names *complete.Index, failure *sqlstream.QueryError, sql string, offset int) string {
	const undefinedColumn, undefinedTable, undefinedFunction, ambiguousColumn, invalidText = "42703", "42P01", "42883", "42702", "22P02"
	switch failure.Code {
	case undefinedColumn, undefinedTable, invalidText:
		// PostgreSQL's own guess is as good, unless the answer needs quotes.
		if nearest := names.Nearest(sql, offset); strings.ContainsAny(nearest, `'"`) || !strings.Contains(failure.Error(), "Perhaps you meant") {
			return nearest
		}
	case undefinedFunction:
		if strings.Contains(failure.Error(), "round(double precision, integer)") {
			return "round(VALUE::numeric, DIGITS)"
		}
		return names.NearestFunction(sql[offset:])
	case ambiguousColumn:
		return strings.Join(names.Meanings(sql, offset), " or ")
	}
	return ""
}

// rewordHints has the hints in err, which were written for the command line, name what the shell has instead.
func rewordHints(err error) {
	for e, ok := errors.AsType[*fault.Error](err); ok; e, ok = errors.AsType[*fault.Error](e.Err) {
		for i, hint := range e.Hints {
			e.Hints[i] = strings.NewReplacer(
				"`peekq tables`", `\dt`,
				"(--env, --tenant)", `(\c PROFILE, \tenant NAME)`,
				"--var ", `\set `, "=VALUE", " VALUE",
				"--format vertical", `\x`,
				", or say what goes in it with --format", "",
				"pipe the rows to the program that compresses, as in --format csv | gzip", "save a .csv, and then compress that",
				"; on a command line, put that in single quotes", "",
			).Replace(hint)
		}
	}
}
