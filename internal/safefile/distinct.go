package safefile

import (
	"maps"
	"os"
	"slices"

	"peekq/internal/fault"
)

// CheckDistinct refuses two flags that name one file, since one would destroy what the other
// holds. Files maps each flag to its path. The files that the shell opened for the command's output count too.
func CheckDistinct(files map[string]string) error {
	maps.DeleteFunc(files, func(_, path string) bool { return path == "" || path == "-" })
	flags := slices.Sorted(maps.Keys(files))
	if files["--output"] == "" {
		files["standard output"] = "/dev/stdout"
	}
	files["standard error"] = "/dev/stderr"
	for _, first := range flags {
		for _, second := range slices.Sorted(maps.Keys(files)) {
			if first != second && clash(files[first], files[second], second == "standard error") {
				return fault.New(fault.Usage, "%s and %s are the same file, %s", first, second, files[first])
			}
		}
	}
	return nil
}

func clash(a, b string, bIsLog bool) bool {
	// Writing through a descriptor destroys nothing. Two that share a file, as after 2>&1, do so at the user's wish.
	if fdA, ok := Descriptor(a); ok {
		if fdB, ok := Descriptor(b); ok && (fdA != fdB || bIsLog) {
			return false
		}
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return infoA.Mode().IsRegular() && os.SameFile(infoA, infoB)
	}
	return place(a) == place(b)
}
