package suite

import (
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"peekq/internal/check/rules"
	"peekq/internal/diff"
	"peekq/internal/result"
	"peekq/internal/sqlstream"
	"peekq/internal/yamlfile"
)

// resultKeys are the assertions on a result's columns and rows.
func resultKeys() []string {
	return []string{"rows", "columns", "each", "always", "values", "same_as", "snapshot"}
}

func expectKeys() []string {
	return append(resultKeys(), "key", "ignore", "tolerance", "outcome", "error_code", "http_status", "served_by", "within")
}

func (c *checkLoader) readExpectations(node yamlfile.Node) {
	fields := c.vars.in(node).Fields(expectKeys()...)
	c.expect = expectations{
		none:       !node.IsMapping() || len(node.Entries()) == 0,
		outcomes:   state(fields.Get("outcome"), each("outcome", readOutcome)),
		errorCodes: state(fields.Get("error_code"), each("code", nonBlank)),
		httpStatus: state(fields.Get("http_status"), each("status", readStatus)),
		servedBy:   state(fields.Get("served_by"), readServedBy),
		within:     state(fields.Get("within"), yamlfile.Node.Duration),
		rows:       state(fields.Get("rows"), readRowRange),
		columns:    state(fields.Get("columns"), c.readColumns),
		rules:      append(c.readEach(fields.Get("each")), c.readAlways(fields.Get("always"))...),
		values:     state(fields.Get("values"), readValues),
		sameAs:     state(fields.Get("same_as"), nonBlank),
		snapshot:   state(fields.Get("snapshot"), c.readSnapshotPath),
		comparison: readComparison(fields),
		keyLine:    fields.Get("key").KeyLine(),
	}
	switch e := &c.expect; {
	case e.outcomes.stated():
	case e.errorCodes.stated():
		e.outcomes = at[[]sqlstream.Outcome]{[]sqlstream.Outcome{sqlstream.OutcomeError}, e.errorCodes.line}
	default:
		e.outcomes = at[[]sqlstream.Outcome]{[]sqlstream.Outcome{sqlstream.OutcomeComplete}, node.Line()}
	}
	c.refuseUntested(fields)
}

// refuseUntested finds the assertions that would go untested, and so could pass by accident.
func (c *checkLoader) refuseUntested(fields yamlfile.Fields) {
	e := &c.expect
	allows := func(outcome sqlstream.Outcome) bool { return slices.Contains(e.outcomes.want, outcome) }
	switch {
	case e.httpStatus.stated():
		forbid(fields, "cannot go with http_status: a refused request has no result", append(resultKeys(), "outcome", "error_code", "served_by")...)
	case c.cube != nil:
		forbid(fields, "cannot go with cube", "outcome", "error_code", "served_by", "always")
	case allows(sqlstream.OutcomeError):
		forbid(fields, "cannot go with an expected error, which commits no result", resultKeys()...)
	case e.errorCodes.stated():
		forbid(fields, "needs the outcome error, which this check rules out", "error_code")
	case allows(sqlstream.OutcomeTruncated):
		forbid(fields, "needs the whole result, so the outcome cannot be truncated", "same_as", "snapshot")
	}
	if c.judgedByServer() && allows(sqlstream.OutcomeTruncated) {
		forbid(fields, "cannot be truncated with table, always or references, since every row is judged", "outcome")
	}
	if c.isTable() && e.comparison.Key == nil {
		forbid(fields, "needs a key with table, whose rows have no order", "values")
	}
	if !e.compares() {
		forbid(fields, "goes only with values, same_as or snapshot", "ignore", "tolerance")
		if !c.judgedByServer() {
			forbid(fields, "goes only with values, same_as or snapshot, or with table", "key")
		}
	}
}

func readOutcome(node yamlfile.Node) sqlstream.Outcome {
	return oneOf(node, sqlstream.OutcomeComplete, sqlstream.OutcomeTruncated, sqlstream.OutcomeError)
}

func readStatus(node yamlfile.Node) int {
	const last = 599
	status := node.Int(0)
	if status < http.StatusMultipleChoices || status > last {
		node.Fail("http_status: want a refusal, from 300 to %d, got %d", last, status).WithHint("every other check already needs the status 200")
	}
	return int(status)
}

func readServedBy(node yamlfile.Node) sqlstream.ServedBy {
	return oneOf(node, sqlstream.Primary, sqlstream.Replica)
}

func readRowRange(node yamlfile.Node) rowRange {
	if !node.IsMapping() {
		n := node.Int(0)
		return rowRange{n, n}
	}
	fields := node.Fields("min", "max")
	r := rowRange{min: fields.Get("min").Int(0), max: unbounded}
	if most := fields.Get("max"); most.Exists() {
		r.max = most.Int(r.min)
	}
	if len(node.Entries()) == 0 {
		node.Fail("rows: want min, max or both, got an empty mapping")
	}
	return r
}

func readValues(node yamlfile.Node) (rows [][]rules.Literal) {
	for _, row := range node.List() {
		if !row.IsList() {
			row.Want("a list for each row").WithHint("one row of one value is [[42]]")
			continue
		}
		rows = append(rows, readLiterals(row.List()))
	}
	return rows
}

func readLiteral(node yamlfile.Node) rules.Literal {
	literal := rules.Literal{JSON: result.Cell(node.JSON())}
	if node.IsScalar() {
		literal.Text = []byte(node.Text())
	}
	return literal
}

func readLiterals(nodes []yamlfile.Node) []rules.Literal {
	literals := make([]rules.Literal, len(nodes))
	for i, node := range nodes {
		literals[i] = readLiteral(node)
	}
	return literals
}

func readComparison(fields yamlfile.Fields) diff.Options {
	names := each("column", nonBlank)
	opts := diff.Options{Key: names(fields.Get("key")), Ignore: names(fields.Get("ignore"))}
	if err := opts.Check(); err != nil {
		fields.Get("key").Fail("%w", err)
	}
	if node := fields.Get("tolerance"); node.Exists() {
		opts.Tolerance = node.Text()
		if err := diff.CheckTolerance(opts.Tolerance); err != nil && node.IsScalar() {
			node.Fail("%w", err)
		}
	}
	return opts
}

// tenantMark stands for the tenant in a snapshot's path, until the check is listed for each. No path has a NUL.
const tenantMark = "\x00"

func (c *checkLoader) readSnapshotPath(node yamlfile.Node) string {
	const name = "tenant"
	hasTenant := c.cube == nil && (c.tenant != "" || c.tenants[0] != "")
	if _, declared := c.vars.values[name]; hasTenant && !declared && !c.vars.required[name] {
		c.vars.values[name] = tenantMark
		defer delete(c.vars.values, name)
	}
	path := nonBlank(node)
	// The rule also keeps --update-snapshots away from suites, and a snapshot from being loaded as one.
	if path != "" && !strings.EqualFold(filepath.Ext(path), ".jsonl") {
		node.Fail("snapshot: want a file name that ends in .jsonl")
	}
	return c.resolve(path)
}
