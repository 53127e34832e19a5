package cli

import (
	"peekq/internal/fault"
)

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
