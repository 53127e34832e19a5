package suite

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"peekq/internal/check/report"
	"peekq/internal/check/rules"
	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/session"
	"peekq/internal/sqlstream"
	"peekq/internal/sqltext"
	"peekq/internal/transport"
)

// verdict collects what one attempt at a check has found.
type verdict struct {
	want    *expectations
	written []string // the check's own pieces of SQL
	redact  func(string) string

	mismatches []report.Mismatch
	notChecked []string
}

func (v *verdict) fail(m ...report.Mismatch) { v.mismatches = append(v.mismatches, m...) }

func (v *verdict) leaveOut(format string, args ...any) {
	v.notChecked = append(v.notChecked, fmt.Sprintf(format, args...))
}

// size is how many rows a result has.
type size struct {
	seen       int64
	truncation *sqlstream.Truncation // nil if those are all
}

func (s size) least() int64 {
	if s.truncation != nil {
		return s.truncation.RowCountLowerBound
	}
	return s.seen
}

func (s size) String() string {
	if s.truncation != nil {
		return rowCount(s.least()) + " or more (truncated)"
	}
	return rowCount(s.seen)
}

func (s size) hint() string {
	switch {
	case s.truncation == nil:
		return ""
	case *s.truncation.TruncationReason == sqlstream.ByteLimit:
		return "select fewer columns, aggregate in the SQL, or have the server judge every row with table"
	default:
		return "raise the check's limit, aggregate in the SQL, or have the server judge every row with table"
	}
}

func rowCount(n int64) string { return human.Count(n, "row") }

func (r rowRange) String() string {
	switch {
	case r.min == r.max:
		return rowCount(r.min)
	case r.max == unbounded:
		return "at least " + rowCount(r.min)
	case r.min == 0:
		return "at most " + rowCount(r.max)
	default:
		return human.Number(r.min) + " to " + rowCount(r.max)
	}
}

// judgeSize judges rows, and whether the rules had rows to test. It calls first for the rows to show.
func (v *verdict) judgeSize(s size, first func() []report.Sample) {
	e := v.want
	want := e.rows.want
	tooMany := want.max != unbounded && s.least() > want.max
	// A truncated result has no known maximum.
	if e.rows.stated() && (tooMany || s.least() < want.min || want.max != unbounded && s.truncation != nil) {
		m := report.Mismatch{Assertion: "rows", Line: e.rows.line, Expected: want.String(), Actual: s.String()}
		if tooMany {
			m.Rows = first()
		} else if slices.Contains(e.outcomes.want, sqlstream.OutcomeTruncated) { // else the outcome has this hint
			m.Hint = s.hint()
		}
		v.fail(m)
	}
	if e.rules == nil {
		return
	}
	name, _, _ := strings.Cut(e.rules[0].Name, ".")
	switch {
	case s.seen == 0 && s.truncation == nil && e.rows.stated() && want.min == 0:
		v.leaveOut("%s, since there are no rows", name)
	case s.seen == 0:
		v.fail(report.Mismatch{
			Assertion: name, Line: e.rules[0].Line, Expected: "rows to test", Actual: "none",
			Hint: "if no rows are fine, say so with rows: {min: 0}",
		})
	case s.truncation != nil:
		v.leaveOut("each, on the rows after the first %s of at least %s", human.Number(s.seen), human.Number(s.least()))
	}
}

// judgeAnswer judges a result that is not void.
func (v *verdict) judgeAnswer(s size) {
	outcome, actual := sqlstream.OutcomeComplete, "complete, with "+rowCount(s.seen)
	if s.truncation != nil {
		outcome, actual = sqlstream.OutcomeTruncated, fmt.Sprintf("truncated (%s) after %s", *s.truncation.TruncationReason, rowCount(s.seen))
	}
	if v.want.httpStatus.stated() {
		v.failStatus("HTTP 200: " + actual)
	} else if !slices.Contains(v.want.outcomes.want, outcome) {
		v.fail(v.wrongOutcome(actual, s.hint()))
	}
}

func (v *verdict) wrongOutcome(actual, hint string) report.Mismatch {
	e := v.want
	m := report.Mismatch{Assertion: "outcome", Line: e.outcomes.line, Expected: strings.Join(texts(e.outcomes.want), " or "), Actual: actual, Hint: hint}
	if e.errorCodes.stated() {
		m.Expected = strings.Replace(m.Expected, "error", "error "+strings.Join(e.errorCodes.want, " or "), 1)
	}
	return m
}

func (v *verdict) failStatus(actual string) {
	want := strings.ReplaceAll(strings.Trim(fmt.Sprint(v.want.httpStatus.want), "[]"), " ", " or ")
	v.fail(report.Mismatch{Assertion: "http_status", Line: v.want.httpStatus.line, Expected: "HTTP " + want, Actual: actual})
}

// judgeFailure judges the error that left a check without a result. It
// returns an error if that says nothing about the data: the check could not be run.
func (v *verdict) judgeFailure(err error) error {
	if queryErr, ok := errors.AsType[*statementError](err); ok {
		return v.judgeQueryError(queryErr, err)
	}
	refusal, refused := errors.AsType[*transport.StatusError](err)
	switch {
	case refused && slices.Contains(v.want.httpStatus.want, refusal.Status):
	case refused && v.want.httpStatus.stated() && refusal.Status != http.StatusUnauthorized && fault.KindOf(err) != fault.Unavailable:
		v.failStatus(v.quote(refusal.Error()))
	case fault.KindOf(err) == fault.Failed: // a cube's query
		v.fail(v.wrongOutcome("error: "+v.quote(err.Error()), ""))
	default:
		return err
	}
	return nil
}

func (v *verdict) judgeQueryError(queryErr *statementError, err error) error {
	e := v.want
	named := slices.Contains(e.errorCodes.want, queryErr.Code)
	if isRetryable(queryErr.QueryError) && !named {
		return fault.Wrap(fault.Unavailable, err)
	}
	message, notes := sqlstream.CutNotes(v.quote(queryErr.Message))
	actual := fmt.Sprintf("error %s: %s", report.Brief(v.redact(queryErr.Code)), message)
	odd, hint := session.OddCharacter(queryErr.sql, queryErr.QueryError)
	m := v.wrongOutcome(actual, hint)
	if failed, ok := errors.AsType[*rules.Error](err); ok {
		m.Assertion, m.Line, m.Expected = failed.Rule.Name, failed.Rule.Line, "a rule that the server can test"
	}
	if odd >= 0 {
		m.Notes = v.caret(queryErr.sql, odd)
	} else if queryErr.Position > 0 {
		m.Notes = v.caret(queryErr.sql, sqltext.Offset(queryErr.sql, queryErr.Position))
	}
	m.Notes = append(m.Notes, notes...)
	switch {
	case e.httpStatus.stated():
		v.failStatus("HTTP 200: " + actual)
	case !slices.Contains(e.outcomes.want, sqlstream.OutcomeError):
		v.fail(m)
	case named:
	case e.errorCodes.stated():
		m.Assertion, m.Line = "error_code", e.errorCodes.line
		v.fail(m)
	case odd >= 0 || isMalformed(queryErr.QueryError):
		m.Expected = "an error other than a mistake in the check's own SQL"
		m.Hint = cmp.Or(hint, fmt.Sprintf("mend the SQL; if this error is the one that is meant, add error_code: %.20q", queryErr.Code))
		v.fail(m)
	default:
		v.leaveOut("which error it is, since the check has no error_code; it was %s", actual)
	}
	return nil
}

// caret points at a byte of a statement, if that lies in SQL that the suite wrote rather than peekq.
func (v *verdict) caret(statement string, offset int) []string {
	for _, sql := range v.written {
		if start := strings.Index(statement, sql); sql != "" && start >= 0 && start <= offset && offset <= start+len(sql) {
			const width = 70 // with a report's indent, it fills 80 columns
			return sqltext.Caret(sql, sqltext.Position(sql, offset-start), width)
		}
	}
	return nil
}

// quote returns a server's message at a length that suits a report.
func (v *verdict) quote(message string) string { return fmt.Sprintf("%.1000s", v.redact(message)) }

func isRetryable(err *sqlstream.QueryError) bool { return err.Retryable != nil && *err.Retryable }

// isMalformed reports a syntax error or a wrong number of parameters, which any database would refuse.
func isMalformed(err *sqlstream.QueryError) bool {
	return slices.Contains([]string{"42601", "42P02", "08P01"}, err.Code)
}
