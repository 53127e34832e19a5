package diff

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"peekq/internal/catalog"
	"peekq/internal/config"
	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/output"
	"peekq/internal/result"
	"peekq/internal/session"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
)

// Command is `peekq diff`: one statement on two sides, and the differences printed.
type Command struct {
	*session.Console
	Options
	Against string // a profile, a postgres:// URL or a file; empty for the left side's server
	Tenant  string // of the right side, if not its own
	Verbose bool
	Output  output.Options
}

// Run compares the result of request, whose SQL may be a table's name, on s and on
// the other side. A difference is an error of kind fault.Failed, and nothing else is:
// a script must be able to tell "they differ" from "a query failed".
func (c *Command) Run(ctx context.Context, s *session.Session, request sqlstream.Request) error {
	report, err := c.run(ctx, s, request)
	switch {
	case err != nil && fault.KindOf(err) == fault.Failed:
		return fault.Wrap(fault.Truncated, err)
	case err != nil:
		return err
	case !report.Same():
		return fault.New(fault.Failed, "%s", report.Verdict())
	case c.Err.Terminal:
		c.Println("%s", report.Verdict())
	}
	return nil
}

func (c *Command) run(ctx context.Context, s *session.Session, request sqlstream.Request) (*Report, error) {
	table := request.SQL
	name, isTable := sqltext.ParseTableName(table)
	if isTable { // not qualified any further, since each side may have its own search path
		request.SQL = "SELECT * FROM " + name.String()
	}
	other, err := c.openOther(s)
	if err != nil {
		return nil, err
	}
	sides := [2]Side{onSession(s, request), savedFile(c.Against)}
	sessions := []*session.Session{s}
	if other != nil {
		defer other.Close()
		sides[right], sessions = onSession(other, request), append(sessions, other)
		if s.SameAs(other.Connection) {
			c.Note("both sides are %s", s.Target())
		}
	}
	sides[left].Label, sides[right].Label = labels(s, other, c.Against)
	for side, s := range sessions {
		if s.Login.IsZero() {
			continue
		}
		if _, err := s.Client(ctx); err != nil { // in turn, and before the spinner, since each may prompt
			return nil, &SideError{Name: sides[side].Name, Right: side == right, Err: err}
		}
	}
	return c.print(ctx, func(ctx context.Context) (*Report, error) {
		if isTable && c.Key == nil {
			if err := c.takePrimaryKey(ctx, s, table); err != nil {
				return nil, &SideError{Name: sides[left].Name, Err: err}
			}
		}
		report, err := Compare(ctx, sides[left], sides[right], c.Options)
		return report, adviseOnCut(err, sides)
	})
}

// openOther returns the right side's session, or nil if that side is a file.
func (c *Command) openOther(s *session.Session) (*session.Session, error) {
	if c.Against == "" {
		return s.WithTenant(c.Tenant)
	}
	profiles, err := config.Load(c.ConfigPath())
	if err != nil {
		return nil, err
	}
	if slices.Contains(profiles.Names, c.Against) || strings.Contains(c.Against, "://") {
		other, err := session.OpenOther(c.Console, c.Against, s, session.Options{Verbose: c.Verbose, Settings: config.Settings{Tenant: c.Tenant}})
		if err != nil {
			return nil, fault.New(fault.KindOf(err), "--against: %w", err)
		}
		return other, nil
	}
	switch info, err := os.Stat(c.Against); {
	case strings.Contains(c.Against, "=") && err != nil: // not repeated, since it may hold a password
		return nil, fault.New(fault.Usage, "--against: want a profile, a postgres:// URL or a file")
	case err != nil || info.IsDir():
		return nil, fault.New(fault.Usage, "--against: there is no profile or file %q", c.Against).WithHint("%s", human.Suggest(c.Against, profiles.Names))
	case c.Tenant != "":
		return nil, fault.New(fault.Usage, "--against-tenant needs a server, but %s is a file", c.Against)
	default:
		return nil, nil
	}
}

func onSession(s *session.Session, request sqlstream.Request) Side {
	limit := cmp.Or(request.Limit, sqlstream.AllRows)
	side := Server(s.Target(), request.SQL, func(ctx context.Context, sql string, w result.Writer) error {
		return s.Run(ctx, sqlstream.Request{SQL: sql, Params: request.Params, Limit: limit}, w)
	})
	side.Limited = limit != sqlstream.AllRows
	return side
}

// labels returns the first thing that tells the sides apart, as their short names.
func labels(s, other *session.Session, file string) (string, string) {
	if other == nil {
		return cmp.Or(s.Profile, "server"), filepath.Base(file)
	}
	traits := func(s *session.Session) []string {
		database, role := strings.Trim(path.Base(s.URL.Path), "./"), cmp.Or(s.URL.User.Username(), s.URL.Query().Get("user"))
		return []string{s.Profile, s.Scope.Env, s.Scope.Tenant, database, s.URL.Hostname(), role}
	}
	ours, theirs := traits(s), traits(other)
	for i := range ours {
		if ours[i] != "" && theirs[i] != "" && ours[i] != theirs[i] {
			return ours[i], theirs[i]
		}
	}
	return "left", "right"
}

func (c *Command) takePrimaryKey(ctx context.Context, s *session.Session, name string) error {
	table, err := catalog.New(s).Table(ctx, name)
	if err == nil && !slices.ContainsFunc(table.PrimaryKey, func(name string) bool { return slices.Contains(c.Ignore, name) }) {
		c.Key, c.IsPrimaryKey = table.PrimaryKey, true
	}
	return err
}

// adviseOnCut says how to get a side whole, where the user can.
func adviseOnCut(err error, sides [2]Side) error {
	cut, isCut := errors.AsType[*sqlstream.Truncation](err)
	blamed, _ := errors.AsType[*SideError](err)
	if !isCut || blamed == nil {
		return err
	}
	switch advised := fault.Wrap(fault.Truncated, err); {
	case *cut.TruncationReason == sqlstream.RowLimit && blamed.Right && sides[right].run == nil:
		return advised.WithHint("save the stream again, with --limit all")
	case sides[left].Limited:
		return advised.WithHint("leave out --limit")
	case sides[right].run == nil:
		return advised.WithHint("only two servers can compare a result that is too large for one response: narrow the query")
	default:
		return err
	}
}

// print shows what compare finds: drawn for a person, unless a flag asks for the ordinary result.
func (c *Command) print(ctx context.Context, compare func(context.Context) (*Report, error)) (*Report, error) {
	o := c.Output
	o.Chatty = c.Verbose
	draws := c.Out.Terminal && o.Format == "" && o.Path == "" && o.Pager == nil && o.Viewer == nil
	var report *Report
	err := c.Print(ctx, o, func(ctx context.Context, out *output.Output) (err error) {
		if report, err = compare(ctx); report == nil || draws {
			return err
		}
		return cmp.Or(report.Write(out, o.Style.Exact), err)
	})
	if report == nil || fault.Voids(err) {
		return nil, err
	}
	if draws {
		layout := o.Style.Layout()
		layout.Width, _ = c.Out.Size()
		layout.Color = c.ColorMode(o.Color).On(c.Out)
		if _, err := output.NewWriter(ctx, c.Out.File).Write(report.View(layout)); err != nil {
			return nil, err
		}
	}
	if err != nil {
		c.Note("%s", report.Verdict())
	}
	return report, err
}
