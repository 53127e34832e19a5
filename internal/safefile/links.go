package safefile

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// mostLinks ends a loop of links. Systems allow 40 or fewer.
const mostLinks = 64

// followLinks also follows a link to a file that does not exist yet. It stops at the name of a descriptor.
func followLinks(path string) string {
	for range mostLinks {
		target, err := os.Readlink(path)
		if _, isDescriptor := descriptorNamed(path); err != nil || isDescriptor {
			break
		}
		if !filepath.IsAbs(target) {
			dir, _ := filepath.Split(path)
			target = dir + target // not cleaned, since dir may itself hold links
		}
		path = target
	}
	return path
}

// place gives one name to the paths that lead to one file, which need not exist yet.
func place(path string) string {
	dir, name := filepath.Split(followLinks(path))
	if resolved, err := filepath.EvalSymlinks(dir + "."); err == nil {
		dir = resolved
	}
	name, _ = filepath.Abs(filepath.Join(dir, name)) // fails only where no relative path can be opened either
	return name
}

// Descriptor reports which of this process's open files path stands for, as /dev/stdout does for 1.
func Descriptor(path string) (fd int, ok bool) { return descriptorNamed(followLinks(path)) }

func descriptorNamed(path string) (fd int, ok bool) {
	path = filepath.Clean(path)
	if fd := slices.Index([]string{"/dev/stdin", "/dev/stdout", "/dev/stderr"}, path); fd >= 0 {
		return fd, true
	}
	for _, folder := range []string{"/dev/fd/", "/proc/self/fd/", "/proc/" + strconv.Itoa(os.Getpid()) + "/fd/"} {
		if number, ok := strings.CutPrefix(path, folder); ok {
			fd, err := strconv.Atoi(number)
			return fd, err == nil
		}
	}
	return 0, false
}
