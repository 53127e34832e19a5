package cli

import (
	"peekq/internal/fault"
)

const exitCodesHelp = `Exit codes:
  0  complete; passed; the same          6    unreachable, time-out, HTTP 429 or 5xx
  1  a query or check failed; different  7    protocol violation, incomplete stream
  2  usage, settings or request limit    8    output could not be written
  3  truncated: valid rows, but not all  130  SIGINT; 143 for SIGTERM
  4  HTTP 401 or 403                     141  the reader closed the pipe
  5  any other HTTP 3xx or 4xx`

// exitCode is the one map from errors to the exit codes of the public contract.
func exitCode(err error) int {
	if err == nil {
		return 0
	}
	return [...]int{
		fault.Failed:      1,
		fault.Usage:       2,
		fault.Truncated:   3,
		fault.Denied:      4,
		fault.Rejected:    5,
		fault.Unavailable: 6,
		fault.Protocol:    7,
		fault.Output:      8,
		fault.Interrupted: 130,
		fault.PipeClosed:  141,
		fault.Terminated:  143,
	}[fault.KindOf(err)]
}
