package sqlstream

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"peekq/internal/result"
)

// decodeHello checks a hello against the request. A zero want.ID or want.Limit accepts any.
func decodeHello(o *object, want ReaderOptions) *Hello {
	hello := &Hello{
		RequestID: o.text("requestId"),
		Limits:    decodeLimits(o.child("limits"), want.Limit),
		ServedBy:  oneOf(o, "servedBy", Primary, Replica),
	}
	if want.RequestID != "" {
		matchRequestID(o, hello.RequestID, want.RequestID)
	} else if !isUUID(hello.RequestID) {
		o.fail(RuleRequestID, "hello.requestId: want a UUID, got %q", brief(hello.RequestID))
	}
	return hello
}

func matchRequestID(o *object, got, want string) {
	if got != want {
		o.fail(RuleRequestID, "%s.requestId: want %q, got %q", o.name, want, brief(got))
	}
}

func decodeLimits(o *object, wantRows int64) Limits {
	positive := func(key string, ceiling int64) int64 {
		n := o.count(key)
		if n < 1 || n > ceiling {
			o.fail(RuleLimits, "%s.%s: want 1 to %d, got %d", o.name, brief(key), ceiling, n)
		}
		return n
	}
	limits := Limits{
		ByteLimit:        positive("byteLimit", ByteCeiling),
		MaxFrameBytes:    positive("maxFrameBytes", FrameCeiling),
		WorkerBatchBytes: positive("workerBatchBytes", FrameCeiling),
	}
	key := rowLimitKey(o, wantRows)
	limits.RowLimit = positive(key, MaxSafeInteger)
	if wantRows != 0 && limits.RowLimit != wantRows {
		o.fail(RuleLimits, "%s.%s: want the request's limit, %d, got %d", o.name, brief(key), wantRows, limits.RowLimit)
	}
	o.done()
	return limits
}

// rowLimitKey finds the row limit, which the specification does not name: it is
// the one member besides the ceilings. Among several, the rest are unknown members.
func rowLimitKey(o *object, wantRows int64) string {
	keys := o.rest()
	if len(keys) == 1 {
		return keys[0]
	}
	if o.has("rowLimit") {
		return "rowLimit"
	}
	want := strconv.FormatInt(wantRows, 10)
	if i := slices.IndexFunc(keys, func(key string) bool { return string(o.members[key]) == want }); i >= 0 && wantRows != 0 {
		return keys[i]
	}
	o.fail(RuleLimits, "%s: want one member for the row limit besides the three ceilings, got %d", o.name, len(keys))
	return ""
}

func decodeSchema(o *object) []result.Column {
	fields, total := o.elements("fields", nil, maxColumns)
	if total > maxColumns {
		o.fail(RuleCapacity, "schema.fields: peekq reads at most %d columns, got %d", maxColumns, total)
	}
	columns := make([]result.Column, 0, len(fields))
	for _, text := range fields {
		if !isObject(text) {
			o.fail(RuleMembers, "schema.fields: want objects, got %s", brief(text))
		}
		if o.err != nil {
			break
		}
		field := o.parse("schema.fields[]", text)
		columns = append(columns, result.Column{Name: field.text("name"), Type: result.TypeID(field.count("dataTypeID"))})
		field.done()
	}
	if err := checkColumnNames(columns); err != nil {
		o.fail(RuleColumnNames, "%v", err)
	}
	return columns
}

func checkColumnNames(columns []result.Column) error {
	seen := make(map[string]bool, len(columns))
	for i, column := range columns {
		switch {
		case column.Name == "":
			return fmt.Errorf("column %d has an empty name", i+1)
		case column.Name == "__proto__":
			return errors.New(`the column name "__proto__" is forbidden`)
		case seen[column.Name]:
			return fmt.Errorf("the column name %q is used twice", brief(column.Name))
		}
		seen[column.Name] = true
	}
	return nil
}

// decodeTerminal checks a terminal against its hello and the rows delivered.
func decodeTerminal(o *object, hello *Hello, rows int64) *Terminal {
	t := &Terminal{
		RequestID: o.text("requestId"),
		Outcome:   oneOf(o, "outcome", OutcomeComplete, OutcomeTruncated, OutcomeError),
		Counts:    decodeCounts(o),
		Timing:    decodeTiming(o.child("timing")),
		ServedBy:  oneOf(o, "servedBy", Primary, Replica),
	}
	if !o.null("error") {
		t.Error = decodeError(o.child("error"))
	}
	matchRequestID(o, t.RequestID, hello.RequestID)
	if t.ServedBy != hello.ServedBy {
		o.fail(RuleServedBy, "terminal.servedBy: want hello's %q, got %q", hello.ServedBy, t.ServedBy)
	}
	checkOutcome(o, t)
	checkCounts(o, t.Counts, rows)
	return t
}

func decodeCounts(terminal *object) Counts {
	o := terminal.child("counts")
	counts := Counts{RetainedRowCount: o.count("retainedRowCount"), RowCountLowerBound: o.count("rowCountLowerBound")}
	if !o.null("completeRowCount") {
		counts.CompleteRowCount = new(o.count("completeRowCount"))
	}
	// The specification does not say whether the reason stands in counts or beside it.
	const key = "truncationReason"
	holder := o
	if terminal.has(key) {
		if o.has(key) {
			o.fail(RuleMembers, "terminal has %s both in counts and beside it", key)
		}
		holder = terminal
	}
	if !holder.null(key) {
		counts.TruncationReason = new(oneOf(holder, key, RowLimit, ByteLimit))
	}
	o.done()
	return counts
}

func decodeTiming(o *object) Timing {
	timing := Timing{}
	for _, key := range o.rest() {
		timing[key] = o.number(key, "a finite, non-negative number", func(float64) bool { return true })
	}
	return timing
}

func decodeError(o *object) *QueryError {
	e := &QueryError{Code: o.text("code"), Message: o.text("message")}
	if o.has("retryable") {
		e.Retryable = new(o.boolean("retryable"))
	}
	switch {
	case !o.has("position"):
	case o.members["position"].IsString(): // as PostgreSQL's drivers pass it on
		if digits := o.take("position", "a number or a string of digits", isDigits); digits != nil {
			position, _ := strconv.ParseInt(digits.String(), 10, 64) // saturates; it may point past the SQL
			e.Position = min(position, MaxSafeInteger)
		}
	default:
		e.Position = o.count("position")
	}
	o.done()
	return e
}

func isDigits(c result.Cell) bool {
	text := c.String()
	return text != "" && strings.Trim(text, "0123456789") == ""
}

// checkOutcome holds the null invariants: each outcome has one member of its own, and null for the other two.
func checkOutcome(o *object, t *Terminal) {
	for _, member := range []struct {
		name  string
		owner Outcome
		set   bool
	}{
		{"completeRowCount", OutcomeComplete, t.Counts.CompleteRowCount != nil},
		{"truncationReason", OutcomeTruncated, t.Counts.TruncationReason != nil},
		{"error", OutcomeError, t.Error != nil},
	} {
		if own := t.Outcome == member.owner; own && !member.set {
			o.fail(RuleOutcome, "the outcome %q needs %s, got null", t.Outcome, member.name)
		} else if !own && member.set {
			o.fail(RuleOutcome, "the outcome %q needs %s to be null", t.Outcome, member.name)
		}
	}
}

func checkCounts(o *object, c Counts, rows int64) {
	switch {
	case c.RetainedRowCount != rows:
		o.fail(RuleCounts, "retainedRowCount: want the rows delivered, %d, got %d", rows, c.RetainedRowCount)
	case c.RowCountLowerBound < rows:
		o.fail(RuleCounts, "rowCountLowerBound: want at least %d, got %d", rows, c.RowCountLowerBound)
	case c.CompleteRowCount != nil && (*c.CompleteRowCount != rows || c.RowCountLowerBound != rows):
		o.fail(RuleCounts, "a complete result needs every count to be %d, got completeRowCount %d and rowCountLowerBound %d",
			rows, *c.CompleteRowCount, c.RowCountLowerBound)
	}
}
