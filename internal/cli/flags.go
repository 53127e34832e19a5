package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"peekq/internal/config"
	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/sqlstream"
)

// enumFlag adds a flag that takes one of values, and completes them.
func enumFlag[T ~string](cmd *cobra.Command, target *T, name string, values []T, usage string) {
	cmd.Flags().Var(enumValue[T]{target, texts(values)}, name, usage)
	completeFlag(cmd, name, cobra.FixedCompletions(texts(values), cobra.ShellCompDirectiveNoFileComp))
}

func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(name, complete); err != nil {
		panic(err) // no such flag: a mistake in the command's constructor
	}
}

func texts[T ~string](values []T) []string {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = string(value)
	}
	return names
}

type enumValue[T ~string] struct {
	target *T
	names  []string
}

func (v enumValue[T]) String() string { return string(*v.target) }
func (v enumValue[T]) Type() string   { return "enum" }

func (v enumValue[T]) Set(text string) error {
	if !slices.Contains(v.names, text) {
		want := "want one of " + strings.Join(v.names, ", ")
		if meant := human.Nearest(cmp.Or(otherFormatName(text), text), v.names); meant != "" {
			want += "; did you mean " + meant + "?"
		}
		return errors.New(want)
	}
	*v.target = T(text)
	return nil
}

// otherFormatName returns peekq's name for a format that other tools call name, or "".
func otherFormatName(name string) string {
	return map[string]string{
		"md": "markdown", "ndjson": "jsonl", "json-lines": "jsonl", "excel": "xlsx", "xls": "xlsx", "tab": "tsv", "tabs": "tsv",
		"expanded": "vertical", "x": "vertical", "aligned": "table", "pretty": "table", "box": "table", "plot": "chart", "graph": "chart",
	}[strings.ToLower(name)]
}

// rowLimitValue is the value of --limit.
type rowLimitValue int64

func (v *rowLimitValue) String() string { return strconv.FormatInt(int64(*v), 10) }
func (v *rowLimitValue) Type() string   { return "int" }

func (v *rowLimitValue) Set(text string) error {
	limit, err := config.ParseLimit(text)
	*v = rowLimitValue(limit)
	return err
}

// countValue is a count from 1 up. It reads decimal only: pflag's own would take 010 for eight.
type countValue int64

func (v *countValue) String() string { return strconv.FormatInt(int64(*v), 10) }
func (v *countValue) Type() string   { return "int" }

func (v *countValue) Set(text string) error {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 1 || n > sqlstream.MaxSafeInteger {
		return fmt.Errorf("want a whole number from 1 to %d", int64(sqlstream.MaxSafeInteger))
	}
	*v = countValue(n)
	return nil
}

// variablesValue collects NAME=VALUE. pflag's own map would split a value at its commas.
type variablesValue struct {
	values    map[string]string
	checkName func(string) error // nil takes any name
}

func (variablesValue) String() string { return "" }
func (variablesValue) Type() string   { return "stringArray" }

func (v variablesValue) Set(text string) error {
	name, value, ok := strings.Cut(text, "=")
	if !ok || name == "" || !utf8.ValidString(text) {
		return errors.New("want NAME=VALUE, in UTF-8")
	}
	if known, repeated := v.values[name]; repeated && known != value {
		return errors.New("the variable " + name + " already has another value")
	}
	if v.values[name] = value; v.checkName == nil {
		return nil
	}
	return v.checkName(name)
}

// durationValue is a length of time that is not negative. Zero means none.
type durationValue time.Duration

func (v *durationValue) Type() string { return "duration" }

func (v *durationValue) String() string {
	if *v == 0 {
		return "" // so that help shows no default
	}
	return time.Duration(*v).String()
}

func (v *durationValue) Set(text string) error {
	d, ok := human.ParseDuration(text)
	if !ok {
		return errors.New("want " + human.DurationForms)
	}
	*v = durationValue(d)
	return nil
}

// asTimeout returns a context that ends once the time of --timeout has passed.
func (v *durationValue) asTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if *v == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, time.Duration(*v),
		fault.New(fault.Unavailable, "timed out after %v", v).WithHint("narrow the query, or raise --timeout"))
}
