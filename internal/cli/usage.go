package cli

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"peekq/internal/fault"
	"peekq/internal/human"
)

// usageError puts Cobra's complaint about a command line on one plain line, with what to do next.
func usageError(cmd *cobra.Command, err error) error {
	message := strings.Join(strings.Fields(err.Error()), " ")
	both := func(names string) string { return "--" + strings.ReplaceAll(names, " ", " and --") }
	if match := regexp.MustCompile(`^if any flags.*; \[(.*)\] were all set$`).FindStringSubmatch(message); match != nil {
		message = both(match[1]) + " cannot be used together"
	} else if match := regexp.MustCompile(`^if any flags in the group \[(.*)\] are set they must all`).FindStringSubmatch(message); match != nil {
		message = both(match[1]) + " are needed together"
	}

	usage := fault.New(fault.Usage, "%s", message)
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() == "" {
		var names []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
		if name := unknown.GetSpecifiedName(); slices.Contains([]string{"token", "cookie", "password", "dsn"}, name) {
			usage = usage.WithHint("no flag takes a secret, since other users can see a command line: set PEEKQ_%s", strings.ToUpper(name))
		} else {
			usage = usage.WithHint("did you mean --%s?", human.Nearest(name, names))
		}
	}
	if regexp.MustCompile(`^unknown command "[^"]* `).MatchString(message) {
		usage = usage.WithHint("to run SQL, put query before it")
	}
	return usage.WithHint("see `%s --help`", cmd.CommandPath())
}
