// Package property runs property tests on the same inputs every time, so that a
// failure can be repeated. To try other inputs, set RAPID_SEED, and RAPID_CHECKS for more of them.
package property

import (
	"errors"
	"flag"
	"os"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

// Check tries holds on so many inputs. It sets rapid's flags, so it is not for parallel tests.
func Check(t *testing.T, inputs int, holds func(*rapid.T)) {
	t.Helper()
	setDefault := func(variable, name, value string) error {
		if os.Getenv(variable) != "" {
			return nil
		}
		return flag.Set(name, value)
	}
	if err := errors.Join(
		setDefault("RAPID_SEED", "rapid.seed", "1"),
		setDefault("RAPID_CHECKS", "rapid.checks", strconv.Itoa(inputs)),
		setDefault("RAPID_NOFAILFILE", "rapid.nofailfile", "true"),
	); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, holds)
}
