package report

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"time"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/term"
)

// Format is how results are written as they arrive.
type Format string

// The values of Format.
const (
	Text   Format = "text"
	JSONL  Format = "jsonl"
	GitHub Format = "github" // Text, with annotations for GitHub Actions
)

// Formats lists the values of Format.
var Formats = []Format{Text, JSONL, GitHub}

// Options say how to report.
type Options struct {
	Command string // that ran, such as "peekq check"
	Version string
	Root    string // of the repository, if known; annotations name files from there
	Noun    string // what a result is about: "check" or "rule"
	Format  Format
	Color   bool
	Redact  func(string) string // removes the credential from a server's text
}

// Report collects the results of one run.
type Report struct {
	// Target names the server of each result that names none. Set it before Add.
	Target string

	out      io.Writer
	opts     Options
	start    time.Time
	results  []Result
	untested []untested
}

// untested is something that no result covers.
type untested struct{ what, how string }

// New starts a report on out.
func New(out io.Writer, opts Options) *Report {
	return &Report{out: out, opts: opts, start: time.Now()}
}

// Add records a result and writes it. Results of one group come together.
func (r *Report) Add(result Result) error {
	result = result.redacted(r.opts.Redact)
	result.Target = cmp.Or(result.Target, r.Target)
	opensGroup := len(r.results) == 0 || !sameGroup(r.results[len(r.results)-1], result)
	r.results = append(r.results, result)
	switch r.opts.Format {
	case JSONL:
		line, err := jsonLine(result)
		return cmp.Or(err, r.write(line))
	case GitHub:
		return r.write(r.text(result, opensGroup) + r.annotations(result))
	default:
		return r.write(r.text(result, opensGroup))
	}
}

func sameGroup(a, b Result) bool { return a.Group == b.Group && a.Target == b.Target }

// NotTested records something that the run leaves untested, and how to test it.
// It is listed after the results, in text and Markdown.
func (r *Report) NotTested(what, how string) { r.untested = append(r.untested, untested{what, how}) }

// Finish ends the report. If the run stopped early, stopped says why.
func (r *Report) Finish(stopped error) error {
	text := ""
	if stopped == nil && r.opts.Format != JSONL {
		text = r.closing()
	} else if r.opts.Format == GitHub {
		text = r.stopAnnotations(stopped)
	}
	return r.write(text)
}

func (r *Report) write(text string) error {
	_, err := io.WriteString(r.out, term.DisarmCI(text))
	return err
}

// withStop returns the results, with one more error if the run stopped early.
func (r *Report) withStop(stopped error) []Result {
	if stopped == nil {
		return r.results
	}
	last := Result{Group: "peekq", Name: "every " + r.opts.Noun + " is run", Target: r.Target, Err: stopped}
	return append(slices.Clip(r.results), last.redacted(r.opts.Redact))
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
	return strconv.Itoa(count(r.results)[status]) + " of " + human.Count(int64(len(r.results)), r.opts.Noun)
}
