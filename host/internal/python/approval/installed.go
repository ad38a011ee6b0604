package approval

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/python"
	"github.com/wasible/wasible/host/internal/python/packages"
)

// Installed finds packages by the names that they have in a lock.
type Installed struct {
	Python    *python.Plugins
	RolesPath []string
	// PlayDirs are the folders beside which collections and roles may lie.
	PlayDirs []string
}

// Copies returns the packages of a name, the one that a run would take first.
func (i Installed) Copies(name string) (copies []*packages.Package) {
	search := i.Python.Search()
	if name == packages.CoreName {
		return search.Cores()
	}
	if strings.HasSuffix(name, "/") {
		for _, dir := range i.placesOf(name) {
			if info, err := os.Stat(dir); err == nil && info.IsDir() {
				copies = append(copies, search.Folder(dir))
			}
		}
	} else {
		for _, playDir := range i.PlayDirs {
			if dir := i.Python.CollectionDir(name, playDir); dir != "" && strings.Count(name, ".") == 1 {
				copies = append(copies, search.Collection(name, dir))
			}
		}
		libraries, _ := search.Libraries(name)
		copies = append(copies, libraries...)
	}
	return slices.DeleteFunc(copies, func(code *packages.Package) bool { return code.Name != name })
}

func (i Installed) placesOf(folder string) []string {
	if rest, inHome := strings.CutPrefix(folder, "~/"); inHome {
		return []string{filepath.Join(os.Getenv("HOME"), rest)}
	}
	places := []string{folder}
	for _, roles := range i.RolesPath {
		places = append(places, filepath.Join(roles, folder))
	}
	return places
}

// pinnedAmong returns the copy that a pin accepts, or nil.
func pinnedAmong(copies []*packages.Package, pinned *lock.Package) *packages.Package {
	for _, code := range copies {
		if pinned == nil {
			break
		}
		if tree, err := code.Read(); err == nil && (pinned.Own || tree.Digest == pinned.Digest) {
			return code
		}
	}
	return nil
}

// Verify reports why a run would refuse a pinned package.
func (i Installed) Verify(name string, pinned *lock.Package) error {
	copies := i.Copies(name)
	if pinnedAmong(copies, pinned) != nil {
		return nil
	} else if len(copies) == 0 {
		return fmt.Errorf("it is not installed")
	}
	tree, err := copies[0].Read()
	if err != nil {
		return err
	}
	return fmt.Errorf("it has changed: %s is %s, but %s pins %s",
		copies[0].Dir, packages.Release(copies[0].Metadata().Version, tree.Digest), lock.Name, packages.Release(pinned.Version, pinned.Digest))
}

// HowToRestore is for a package that is not as pinned.
func HowToRestore(name string, pinned *lock.Package) string {
	const orApprove = `, or approve what is there with "wasible init"`
	switch {
	case pinned.Distribution != "" && pinned.Version != "":
		return `Restore it with "wasible plugin install"` + orApprove
	case strings.HasSuffix(name, "/"):
		return `Restore the role ` + filepath.Base(filepath.Dir(filepath.Clean(name))) +
			` from version control or with "wasible galaxy role install --force -r requirements.yml"` + orApprove
	case strings.Count(name, ".") == 1 && pinned.Version != "":
		return fmt.Sprintf(`Get that collection with "wasible galaxy collection install --force %s:%s"`, name, pinned.Version) + orApprove
	}
	return "It has no version that could be fetched, so put it where it was: on PYTHONPATH, or among the collections" + orApprove
}
