package plugintest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// What lies in a plugin's folder without being its source.
var (
	otherFolders = []string{"tests", "target", "node_modules"}
	otherEndings = []string{".wasm", ".md", ".yml", ".yaml", ".lock", ".log"}
)

// checkFresh fails if the source in dir has changed since the file was built, as the cases would then judge the old code.
func checkFresh(dir, file string) error {
	built, err := os.Stat(file)
	if err != nil {
		return err
	}
	return fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() && (hidden || slices.Contains(otherFolders, path)) {
			return fs.SkipDir
		}
		if entry.IsDir() || hidden || path != manifestFile && slices.Contains(otherEndings, filepath.Ext(path)) {
			return nil
		}
		if info, err := os.Stat(filepath.Join(dir, path)); err == nil && info.ModTime().After(built.ModTime()) {
			return fmt.Errorf("%s is older than %s; build it again with: wasible plugin build %s", file, filepath.Join(dir, path), dir)
		}
		return nil
	})
}
