package cli

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"peekq/internal/fault"
)

// checkDistinct refuses two flags that name one file, since one would destroy what the other holds.
func checkDistinct(files map[string]string) error {
	flags := slices.Sorted(maps.Keys(files))
	for i, first := range flags {
		for _, second := range flags[i+1:] {
			if sameFile(files[first], files[second]) {
				return fault.New(fault.Usage, "%s and %s are the same file, %s", first, second, files[first])
			}
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	if a == "" || b == "" || a == "-" {
		return false
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return infoA.Mode().IsRegular() && os.SameFile(infoA, infoB)
	}
	absA, errA := filepath.Abs(a)
	absB, errB := filepath.Abs(b)
	return errA == nil && errB == nil && absA == absB
}
