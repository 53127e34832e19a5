package cli

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"peekq/internal/config"
	"peekq/internal/fault"
	"peekq/internal/human"
)

// mayBeEmpty annotates a flag for which "" has a meaning.
const mayBeEmpty = "may-be-empty"

// checkTextFlags refuses a flag that names one thing, such as a server or a file, if
// it is given twice or empty. An unset shell variable would otherwise pick the default.
func checkTextFlags(cmd *cobra.Command, args []string) error {
	again := pflag.NewFlagSet("", pflag.ContinueOnError)
	again.AddFlagSet(cmd.Flags())
	var seen []*pflag.Flag
	return again.ParseAll(args, func(flag *pflag.Flag, value string) error {
		kind := flag.Value.Type()
		if flag.Name == "statement" { // a number, but it names a thing too
			kind = "string"
		}
		switch repeated := slices.Contains(seen, flag); {
		case kind != "string" && kind != "stringArray":
		case strings.TrimSpace(value) == "" && flag.Annotations[mayBeEmpty] == nil:
			return fault.New(fault.Usage, "--%s is empty", flag.Name).WithHint("if its value comes from a shell variable, check that the variable is set")
		case repeated && kind == "string":
			return fault.New(fault.Usage, "--%s is given twice, and %s takes only one", flag.Name, cmd.Name())
		}
		seen = append(seen, flag)
		return nil
	})
}

// checkNoURL refuses a database's URL as an argument, where psql takes it. It would pass
// for SQL or a table's name, and the command would run on another server.
func checkNoURL(cmd *cobra.Command) error {
	args := cmd.Flags().Args()
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args = args[:dash]
	}
	if cmd.Flags().Lookup("url") != nil && slices.ContainsFunc(args, config.IsDatabaseURL) {
		return errors.New("a database's URL goes after --url")
	}
	return nil
}

// usageError puts Cobra's complaint about a command line on one plain line, with what to do next.
func usageError(cmd *cobra.Command, err error) error {
	err = cmp.Or(checkNoURL(cmd), err)
	message := strings.Join(strings.Fields(err.Error()), " ")
	both := func(names string) string { return "--" + strings.ReplaceAll(names, " ", " and --") }
	if match := regexp.MustCompile(`^if any flags.*; \[(.*)\] were all set$`).FindStringSubmatch(message); match != nil {
		message = both(match[1]) + " cannot be used together"
	} else if match := regexp.MustCompile(`^if any flags in the group \[(.*)\] are set they must all`).FindStringSubmatch(message); match != nil {
		message = both(match[1]) + " are needed together"
	} else if strings.HasPrefix(message, "accepts ") {
		message = fmt.Sprintf("want `%s`, got %s", strings.TrimSuffix(cmd.UseLine(), " [flags]"), human.Count(int64(cmd.Flags().NArg()), "argument"))
	}

	usage := fault.New(fault.Usage, "%s", message)
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		usage = usage.WithHint("%s", insteadOfFlag(cmd, unknown.GetSpecifiedName()))
	}
	if regexp.MustCompile(`^unknown command "postgres(ql)?://`).MatchString(message) {
		usage = usage.WithHint("a database's URL goes after --url, as in `peekq shell --url postgres://user@host/name`")
	} else if regexp.MustCompile(`^unknown command "[^"]* `).MatchString(message) {
		usage = usage.WithHint("to run SQL, put query before it")
	} else if strings.HasPrefix(message, `unknown command "version"`) {
		usage = usage.WithHint("did you mean --version?")
	}
	return usage.WithHint("see `%s --help`", cmd.CommandPath())
}

// insteadOfFlag says what to use for a flag that cmd lacks, or "" if nothing is near.
func insteadOfFlag(cmd *cobra.Command, name string) string {
	const noSecrets = "no flag takes a secret, since other users can see a command line: set "
	has := func(flag string) bool { return cmd.Flags().Lookup(flag) != nil }
	switch {
	case name == "password" && !has("user"):
		return noSecrets + "PGPASSWORD"
	case name == "token" || name == "cookie" || name == "password" || name == "dsn" && !has("url"):
		return noSecrets + "PEEKQ_" + strings.ToUpper(name)
	case (name == "o" || name == "output") && has("init"):
		return "--init prints the suite, so redirect it: > FILE; a report's file goes after --junit"
	case (name == "all" || name == "no-limit") && has("limit"):
		return "did you mean --limit all?"
	}
	if name == "c" || name == "command" || name == "sql" || name == "execute" {
		if strings.Contains(cmd.Use, "SQL") {
			return "give the SQL as the argument, with no flag"
		}
	}
	if flag := cmd.Flags().Lookup("format"); flag != nil {
		if meant := cmp.Or(otherFormatName(name), name); flag.Value.Set(meant) == nil { // the command will not run, so the value does no harm
			return fmt.Sprintf("did you mean --format %s?", meant)
		}
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	// What psql, curl and their like call the same things.
	meant := map[string]string{
		"watch": "every", "interval": "every", "timeout": "for", "max-time": "timeout", "host": "url", "server": "url", "dbname": "url",
		"dsn": "url", "d": "url", "U": "url", "username": "url", "port": "url",
		"max-rows": "limit", "rows": "limit", "n": "limit", "out": "output", "tuples-only": "no-header", "t": "no-header", "noheader": "no-header",
		"set": "var", "variable": "var", "cacert": "ca-file", "raw": "exact", "parallel": "jobs", "j": "jobs", "no-color": "color",
	}[name]
	if !slices.Contains(names, meant) {
		meant = human.Nearest(name, names)
	}
	if meant == "" {
		return ""
	}
	return "did you mean --" + meant + "?"
}
