package shell

import (
	"context"
	"fmt"
	"strings"

	"peekq/internal/catalog"
	"peekq/internal/fault"
	"peekq/internal/human"
)

// command is a backslash command.
type command struct {
	name     string
	argument argument
	summary  string
	run      func(sh *shell, ctx context.Context, argument string) error
}

// argument is how the help shows a command's argument. It is needed unless it is in brackets.
type argument string

// The arguments that can be completed.
const (
	patternArgument      argument = "[PATTERN]"
	tableArgument        argument = "[TABLE]"
	tableOrSQLArgument   argument = "[TABLE|SQL]"
	formatArgument       argument = "[FORMAT]"
	profileArgument      argument = "[PROFILE]"
	fileArgument         argument = "FILE"
	optionalFileArgument argument = "[FILE]"
)

// namePattern is a pattern for other things than tables, which is not completed.
const namePattern argument = "[NAME]"

func commands() []command {
	return []command{
		{`\dt`, patternArgument, "list tables and views", (*shell).listTables},
		{`\dv`, patternArgument, "list views", (*shell).listViews},
		{`\di`, namePattern, "list indexes", listOf(catalog.Indexes)},
		{`\df`, namePattern, "list functions; with a pattern, PostgreSQL's own too", listOf(catalog.Functions)},
		{`\dT`, namePattern, "list types, with each enum's values", listOf(catalog.Types)},
		{`\dn`, namePattern, "list schemas", listOf(catalog.Schemas)},
		{`\l`, namePattern, "list databases", listOf(catalog.Databases)},
		{`\d`, tableArgument, "describe a table", (*shell).describe},
		{`\stats`, tableOrSQLArgument, "sum up each column; by default, of the last statement", (*shell).stats},
		{`\browse`, "", "browse the last result", (*shell).browse},
		{`\chart`, "", "draw the last result", (*shell).chart},
		{`\o`, fileArgument, "save the last result; the extension picks the format", (*shell).save},
		{`\watch`, "[2s]", "repeat the last statement until Ctrl-C", (*shell).watch},
		{`\g`, "", "run the last statement again", (*shell).rerun},
		{`\gx`, "", `the same, as with \x on`, (*shell).rerunVertical},
		{`\x`, "[on|off]", "show one column on each line", (*shell).setVertical},
		{`\format`, formatArgument, "show or set the format", (*shell).setFormat},
		{`\limit`, "[N|all]", "show or set the row limit", (*shell).setLimit},
		{`\pager`, "[on|off]", "page results through $PAGER", (*shell).setPager},
		{`\set`, "[NAME VALUE]", "list the variables, or give :NAME a value", (*shell).setVariable},
		{`\c`, profileArgument, "go to a profile's server; or load the names again", (*shell).connect},
		{`\tenant`, "NAME", "go to another tenant", (*shell).setTenant},
		{`\e`, optionalFileArgument, "edit the last statement in $EDITOR", (*shell).edit},
		{`\i`, fileArgument, "run a file", (*shell).include},
		{`\?`, "", "show this help", (*shell).help},
		{`\q`, "", "leave", func(*shell, context.Context, string) error { return errQuit }},
	}
}

// findByName also knows the spellings that psql's users have in their fingers.
func findByName(name string) (command, error) {
	known := strings.TrimSuffix(name, "+")
	switch known {
	case `\quit`, `\edit`, `\include`, `\connect`, `\out`:
		known = known[:2]
	case `\G`:
		known = `\gx`
	case `\exit`:
		known = `\q`
	case `\h`, `\help`:
		known = `\?`
	case `\conninfo`:
		known = `\c`
	}
	var names []string
	for _, c := range commands() {
		if names = append(names, c.name); c.name == known {
			return c, nil
		}
	}
	hint := `\? lists the commands`
	switch known {
	case `\dm`, `\dS`:
		hint = `\dt lists every kind of table, with its schema`
	case `\sf`:
		hint = "run select pg_get_functiondef('NAME'::regproc);"
	case `\sv`:
		hint = `\d VIEW shows its definition`
	case `\du`:
		hint = "run table pg_roles;"
	case `\dx`:
		hint = "run table pg_extension;"
	case `\s`:
		hint = "Ctrl-R searches the history"
	case `\timing`:
		hint = "the line under each result always has its time"
	case `\copy`:
		hint = `run the query, and then \o FILE`
	case `\pset`, `\a`, `\T`:
		hint = `\format sets the format`
	default:
		if len(known) > 3 { // all the short names are near each other
			if nearest := human.Nearest(known, names); nearest != "" {
				hint = "did you mean " + nearest + "?"
			}
		}
	}
	return command{}, fault.New(fault.Usage, "unknown command %s", name).WithHint("%s", hint)
}

func (sh *shell) runCommand(ctx context.Context, name, given string) error {
	c, err := findByName(name)
	switch {
	case err != nil:
		return err
	case c.argument == "" && given != "":
		return fault.New(fault.Usage, "%s takes no argument", name)
	case c.argument != "" && c.argument[0] != '[' && given == "":
		return fault.New(fault.Usage, "want %s %s", name, c.argument)
	}
	return c.run(sh, ctx, given)
}

func (sh *shell) help(context.Context, string) error {
	for _, c := range commands() {
		sh.Println("%-20s %s", c.name+" "+string(c.argument), c.summary)
	}
	fmt.Fprint(sh.Console, `Enter runs a statement once it ends in a semicolon; Alt-Enter only adds a line.
Tab completes, Ctrl-R searches the history, Ctrl-_ undoes, and Ctrl-C cancels.
Ctrl-X Ctrl-E opens what you have typed in $EDITOR.
`)
	return nil
}
