package shell

import (
	"context"
	"strings"

	"peekq/internal/catalog"
	"peekq/internal/output"
	"peekq/internal/output/format"
	"peekq/internal/result"
	"peekq/internal/session"
	"peekq/internal/sqltext"
)

func (sh *shell) showCatalog(opts output.Options, run func(catalog.Printer) error) error {
	return sh.show(opts, func(opts output.Options, keep *result.Table) error {
		return run(catalog.Printer{Catalog: sh.target.catalog, Console: sh.Console, Output: opts, Keep: keep, Target: sh.target.Target()})
	})
}

func (sh *shell) listTables(ctx context.Context, pattern string) error {
	return sh.list(ctx, pattern)
}

func (sh *shell) listViews(ctx context.Context, pattern string) error {
	return sh.list(ctx, pattern, catalog.KindView, catalog.KindMaterializedView)
}

func (sh *shell) list(ctx context.Context, pattern string, kinds ...catalog.Kind) error {
	pattern = strings.ReplaceAll(pattern, `"`, "") // as Tab writes a name
	return sh.showCatalog(sh.overview(), func(p catalog.Printer) error { return p.Tables(ctx, pattern, kinds...) })
}

func listOf(list catalog.List) func(*shell, context.Context, string) error {
	return func(sh *shell, ctx context.Context, pattern string) error {
		return sh.showCatalog(sh.overview(), func(p catalog.Printer) error { return p.List(ctx, list, pattern) })
	}
}

// overview returns the output for a list of tables or columns, which \x is not meant for.
func (sh *shell) overview() output.Options {
	opts := sh.opts.Output
	if opts.Format == format.Vertical {
		opts.Format = format.Table
	}
	return opts
}

func (sh *shell) describe(ctx context.Context, name string) error {
	if _, isName := sqltext.ParseTableName(name); name == "" || !isName && strings.Contains(name, "*") {
		return sh.listTables(ctx, name)
	}
	return sh.showCatalog(sh.overview(), func(p catalog.Printer) error { return p.Describe(ctx, name) })
}

func (sh *shell) stats(ctx context.Context, tableOrSQL string) error {
	s := sh.statement
	if tableOrSQL != "" {
		s = step{Statement: sqltext.Statement{SQL: tableOrSQL}, script: session.Script{Text: tableOrSQL}}
	}
	return sh.showCatalog(sh.opts.Output, func(p catalog.Printer) error {
		statement, err := sh.bind(s)
		if err != nil {
			return err
		}
		return p.Stats(ctx, statement)
	})
}
