package shell

import (
	"errors"
	"fmt"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/session"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
)

// locate says where a step failed: in the message for a file, and by the cursor for what was
// typed. It also names the table or column that was probably meant.
func (sh *shell) locate(err error, s step) error {
	if s.command != "" {
		if c, _ := findByName(s.command); s.script.Name != "" && c.name != `\i` {
			return fmt.Errorf("%s:%d: %w", s.script.Name, sqltext.LineAt(s.script.Text, s.Offset), err)
		}
		return err
	}
	if first, rest := cutWord(strings.ToLower(s.SQL)); first == "describe" || first == "desc" || first == "show" && rest == "tables" {
		return fault.Wrap(fault.KindOf(err), err).WithHint(`\dt lists the tables, and \d TABLE describes one`)
	}
	offset, known := session.ErrorOffset(err)
	if !known || offset < s.Offset { // the latter is about SQL that \stats has made
		return err
	}
	if s.script.Name == "" {
		sh.editor.PointAt(offset)
	}
	const undefinedColumn, undefinedTable = "42703", "42P01"
	if failure, ok := errors.AsType[*sqlstream.QueryError](err); ok && (failure.Code == undefinedColumn || failure.Code == undefinedTable) {
		nearest := sh.target.names.Load().Nearest(s.SQL, min(offset-s.Offset, len(s.SQL)))
		// PostgreSQL's own guess is as good, but it never thinks of a label that lacks its quotes.
		if strings.HasPrefix(nearest, "'") || nearest != "" && !strings.Contains(err.Error(), "Perhaps you meant") {
			return fault.Wrap(fault.KindOf(err), err).WithHint("did you mean %s?", nearest)
		}
	}
	return err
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
