package searchpath

import "path/filepath"

// Real returns a path absolute, and without links as far as it exists.
func Real(path string) string {
	path, _ = filepath.Abs(path) // without a working folder, no relative path opens either
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Real(parent), filepath.Base(path))
	}
	return path
}
