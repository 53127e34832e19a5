package shell

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"peekq/internal/config"
	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/output"
	"peekq/internal/output/format"
	"peekq/internal/session"
	"peekq/internal/sqlstream"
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

func commands() []command {
	return []command{
		{`\dt`, patternArgument, "list tables and views", (*shell).listTables},
		{`\dv`, patternArgument, "list views", (*shell).listViews},
		{`\d`, tableArgument, "describe a table", (*shell).describe},
		{`\stats`, tableOrSQLArgument, "sum up each column; by default, of the last statement", (*shell).stats},
		{`\browse`, "", "browse the last result", (*shell).browse},
		{`\chart`, "", "draw the last result", (*shell).chart},
		{`\o`, fileArgument, "save the last result; the extension picks the format", (*shell).save},
		{`\watch`, "[2s]", "repeat the last statement until Ctrl-C", (*shell).watch},
		{`\x`, "[on|off]", "show one column on each line", (*shell).setVertical},
		{`\format`, formatArgument, "show or set the format", (*shell).setFormat},
		{`\limit`, "[N|all]", "show or set the row limit", (*shell).setLimit},
		{`\set`, "[NAME VALUE]", "list the variables, or give :NAME a value", (*shell).setVariable},
		{`\c`, profileArgument, "go to a profile's server, or connect again", (*shell).setProfile},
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
	case `\exit`:
		known = `\q`
	case `\h`, `\help`:
		known = `\?`
	}
	var names []string
	for _, c := range commands() {
		if names = append(names, c.name); c.name == known {
			return c, nil
		}
	}
	hint := `\? lists the commands`
	switch known {
	case `\dn`, `\dm`, `\dS`:
		hint = `\dt lists every kind of table, with its schema`
	case `\di`:
		hint = `\d TABLE shows a table's indexes`
	case `\df`:
		hint = `after SELECT, Tab completes the names of functions`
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
	fmt.Fprint(sh.Console, `
Enter runs a statement once it ends in a semicolon; Alt-Enter only adds a line.
Tab completes, Ctrl-R searches the history, Ctrl-_ undoes, and Ctrl-C cancels.
`)
	return nil
}

// confirm tells a person what a setting now is. A script hears it only if it asked.
func (sh *shell) confirm(asked bool, format string, args ...any) {
	if asked || sh.reader != nil {
		sh.Println(format, args...)
	}
}

func (sh *shell) setVertical(ctx context.Context, state string) error {
	switch {
	case state == "on", state == "" && sh.opts.Output.Format != format.Vertical:
		return sh.setFormat(ctx, string(format.Vertical))
	case state == "off", state == "auto", state == "": // a table that cannot fit turns vertical by itself
		return sh.setFormat(ctx, string(format.Table))
	}
	return fault.New(fault.Usage, `\x: want on or off, got %q`, state)
}

func (sh *shell) setFormat(_ context.Context, name string) error {
	switch {
	case name == "":
	case format.Name(name) == format.XLSX:
		return fault.New(fault.Usage, "a workbook needs a file").WithHint(`run the query, and then \o FILE.xlsx`)
	case slices.Contains(output.Formats(), format.Name(name)):
		sh.opts.Output.Format = format.Name(name)
	default:
		return fault.New(fault.Usage, `\format: want one of %v, got %q`, format.Names, name)
	}
	usual := format.JSONL
	if sh.Out.Terminal {
		usual = format.Table
	}
	sh.confirm(name == "", "the format is %s", cmp.Or(sh.opts.Output.Format, usual))
	return nil
}

func (sh *shell) setLimit(_ context.Context, text string) error {
	if text != "" {
		limit, err := config.ParseLimit(text)
		if err != nil {
			return fault.New(fault.Usage, `\limit: %w`, err)
		}
		sh.opts.Limit = limit
	}
	rows := "all rows"
	if limit := cmp.Or(sh.opts.Limit, sh.target.Limit, sqlstream.DefaultLimit); limit != sqlstream.AllRows {
		rows = human.Count(limit, "row")
	}
	sh.confirm(text == "", "the limit is %s", rows)
	return nil
}

func (sh *shell) setVariable(_ context.Context, text string) error {
	if text == "" {
		for _, name := range slices.Sorted(maps.Keys(sh.opts.Vars)) {
			sh.Println("%s = %s", name, sh.opts.Vars[name])
		}
		return nil
	}
	name, value := cutWord(text)
	if value == "" {
		return fault.New(fault.Usage, `want \set NAME VALUE`).WithHint("write an empty value as ''")
	}
	return sh.opts.Vars.Set(name, unquote(value))
}

// setProfile drops the flags that the shell began with, since they describe another server.
func (sh *shell) setProfile(ctx context.Context, name string) error {
	opts := sh.opts.Session
	if name != "" {
		opts = session.Options{Protocol: opts.Protocol, Profile: unquote(name), Verbose: opts.Verbose}
	}
	return sh.connect(ctx, opts)
}

func (sh *shell) setTenant(ctx context.Context, name string) error {
	opts := sh.opts.Session
	if opts.Settings.Tenant = unquote(name); opts.Settings.Tenant == "" {
		return fault.New(fault.Usage, `want \tenant NAME`)
	}
	return sh.connect(ctx, opts)
}

// expand reads a file's name as a user types it. No other shell is there to expand ~.
func expand(argument string) string {
	name := unquote(argument)
	if name == "-" {
		return "./-" // standard input has the keys, or the script itself
	}
	if rest, found := strings.CutPrefix(name, "~/"); found {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return name
}
