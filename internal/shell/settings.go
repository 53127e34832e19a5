package shell

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"peekq/internal/config"
	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/output"
	"peekq/internal/output/format"
	"peekq/internal/sqlstream"
)

// confirm tells a person what a setting now is. A script hears it only if it asked.
func (sh *shell) confirm(asked bool, format string, args ...any) {
	if asked || sh.reader != nil {
		sh.Println(format, args...)
	}
}

// toggle reads on or off. With neither, it gives the other state.
func toggle(state string, was bool) (bool, error) {
	if state != "on" && state != "off" && state != "" {
		return was, fault.New(fault.Usage, "want on or off, got %q", state)
	}
	return state == "on" || state == "" && !was, nil
}

func (sh *shell) setVertical(ctx context.Context, state string) error {
	if state == "auto" {
		state = "off" // a table that cannot fit turns vertical by itself
	}
	switch on, err := toggle(state, sh.opts.Output.Format == format.Vertical); {
	case err != nil:
		return err
	case on:
		return sh.setFormat(ctx, string(format.Vertical))
	}
	return sh.setFormat(ctx, string(sh.usualFormat()))
}

func (sh *shell) setPager(_ context.Context, state string) (err error) {
	if sh.opts.Pager, err = toggle(state, sh.opts.Pager); err == nil && sh.opts.Pager {
		sh.confirm(false, "the pager is on")
	} else if err == nil {
		sh.confirm(false, "the pager is off")
	}
	return err
}

func (sh *shell) setFormat(_ context.Context, name string) error {
	switch {
	case name == "":
	case format.Name(name) == format.XLSX:
		return fault.New(fault.Usage, "a workbook needs a file").WithHint(`run the query, and then \o FILE.xlsx`)
	case slices.Contains(output.Formats(), format.Name(name)):
		sh.opts.Output.Format = format.Name(name)
	default:
		return fault.New(fault.Usage, "there is no format %q", name).WithHint(`after \format, Tab lists them`)
	}
	sh.confirm(name == "", "the format is %s", cmp.Or(sh.opts.Output.Format, sh.usualFormat()))
	return nil
}

func (sh *shell) usualFormat() format.Name {
	if sh.Out.Terminal {
		return format.Table
	}
	return format.JSONL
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
