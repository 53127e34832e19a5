package report

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type jsonResult struct {
	Status    Status     `json:"status"`
	Group     string     `json:"group"`
	Name      string     `json:"name"`
	File      string     `json:"file,omitempty"`
	Line      int        `json:"line,omitzero"`
	RequestID string     `json:"requestId,omitempty"`
	ElapsedMs float64    `json:"elapsedMs"`
	Failures  []Mismatch `json:"failures,omitempty"`
	Error     string     `json:"error,omitempty"`
	Reason    string     `json:"reason,omitempty"`

	NotChecked []string `json:"notChecked,omitempty"`
	Attempts   int      `json:"attempts,omitzero"`
	Section    string   `json:"section,omitempty"`
	Target     string   `json:"target,omitempty"`
	Tenant     string   `json:"tenant,omitempty"`
}

func jsonLine(r Result) (string, error) {
	record := jsonResult{
		Status: r.Status(), Group: r.Group, Name: r.Name, File: r.file(), Line: r.Line, RequestID: r.RequestID,
		ElapsedMs: float64(r.Elapsed.Microseconds()) / 1000, Failures: r.Mismatches, Reason: r.SkipReason,
		NotChecked: r.NotChecked, Attempts: r.Attempts, Section: r.Section, Target: r.Target, Tenant: r.Tenant,
	}
	if r.Err != nil {
		record.Error = strings.Join(append([]string{r.Err.Error()}, r.errNotes...), "\n")
	}
	line, err := json.Marshal(record, jsontext.AllowInvalidUTF8(true))
	return string(line) + "\n", err
}
