package report

import (
	"io"
	"slices"
	"strconv"
	"time"

	"peekq/internal/fault"
	"peekq/internal/human"
)

// Format is how results are written as they arrive.
type Format string

// The values of Format.
const (
	Text  Format = "text"
	JSONL Format = "jsonl"
)

// Options say how to report.
type Options struct {
	Noun   string // what a result is about: "check" or "rule"
	Format Format
	Color  bool
	Redact func(string) string // removes the credential from a server's text
}

// Report collects the results of one run.
type Report struct {
	out     io.Writer
	opts    Options
	start   time.Time
	results []Result
}

// New starts a report on out.
func New(out io.Writer, opts Options) *Report {
	return &Report{out: out, opts: opts, start: time.Now()}
}

// Add records a result and writes it. Results of one group come together.
func (r *Report) Add(result Result) error {
	result = result.redacted(r.opts.Redact)
	opensGroup := len(r.results) == 0 || r.results[len(r.results)-1].Group != result.Group
	r.results = append(r.results, result)
	if r.opts.Format == JSONL {
		return writeJSON(r.out, result)
	}
	_, err := io.WriteString(r.out, r.text(result, opensGroup))
	return err
}

// Finish writes the totals, if the format has them.
func (r *Report) Finish() error {
	if r.opts.Format == JSONL {
		return nil
	}
	_, err := io.WriteString(r.out, r.totals())
	return err
}

// NotRun returns an error with the kind and hints of the first result that could not be run, or nil.
func (r *Report) NotRun() error {
	i := slices.IndexFunc(r.results, func(result Result) bool { return result.Err != nil })
	if i < 0 {
		return nil
	}
	return fault.New(fault.KindOf(r.results[i].Err), "%s could not be run: %w", r.share(Error), r.results[i].Err)
}

// Failed returns an error of kind fault.Failed if any result is a failure, or nil.
func (r *Report) Failed() error {
	if count(r.results)[Fail] == 0 {
		return nil
	}
	return fault.New(fault.Failed, "%s failed", r.share(Fail))
}

func (r *Report) share(status Status) string {
	return strconv.Itoa(count(r.results)[status]) + " of " + r.all()
}

func (r *Report) all() string { return human.Count(int64(len(r.results)), r.opts.Noun) }
