package suite

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"peekq/internal/fault"
)

// HasExtension reports whether path is named as a suite is.
func HasExtension(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
}

// finder lists suite files, each once however many paths lead to it.
type finder struct {
	files []string
	found map[string]bool // by real path: whether it is a suite file or leads to one
}

// findFiles replaces each directory among paths by the suite files under it, in the order of their names.
func findFiles(paths []string) ([]string, error) {
	f := finder{found: map[string]bool{}}
	for _, path := range paths {
		if found, err := f.visit(path, true); err != nil {
			return nil, fault.Wrap(fault.Usage, err)
		} else if !found {
			return nil, fault.New(fault.Usage, "%s holds no suite", path).WithHint("name suite files *.yaml, *.yml or *.json")
		}
	}
	return f.files, nil
}

func (f *finder) visit(path string, named bool) (bool, error) {
	info, err := os.Stat(path)
	if err != nil {
		return false, err
	}
	if !named && !info.IsDir() && !HasExtension(path) {
		return false, nil
	}
	id := realPath(path)
	if found, seen := f.found[id]; seen {
		return found, nil
	}
	if f.found[id] = !info.IsDir(); f.found[id] {
		f.files = append(f.files, path)
		return true, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return false, err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		found, err := f.visit(filepath.Join(path, entry.Name()), false)
		if err != nil {
			return false, err
		}
		f.found[id] = f.found[id] || found
	}
	return f.found[id], nil
}

// realPath resolves path as far as it can; a pipe, for one, has no name to resolve to.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return path
}
