// Package searchpath finds the files that a task names on the controller.
package searchpath

import (
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Path is where a task's relative file names are looked for.
type Path struct {
	// Dirs are the task's role, the roles that led to it, and the folder of its task file.
	Dirs []string
	// Base is the playbook's folder, the last resort.
	Base string
}

// NotFoundError is a file that is in none of the places searched.
type NotFoundError struct {
	Name  string
	Tried []string
}

func (e *NotFoundError) Error() string {
	text := "Could not find or access '" + e.Name + "'"
	if len(e.Tried) > 0 {
		text += "\nSearched in:\n\t" + strings.Join(e.Tried, "\n\t")
	}
	return text + " on the Ansible Controller.\n" +
		"If you are using a module and expect the file to exist on the remote, see the remote_src option"
}

func (e *NotFoundError) Unwrap() error { return os.ErrNotExist }

// Find returns the first file or folder that name can mean, or a
// *NotFoundError. Subfolder is "files", "templates" or "vars".
func (p Path) Find(subfolder, name string) (string, error) {
	if strings.HasPrefix(name, "~") || filepath.IsAbs(name) {
		if path := Absolute(name); exists(path) {
			return path, nil
		}
		return "", &NotFoundError{Name: name}
	}
	candidates := p.candidates(subfolder, name)
	for _, path := range candidates {
		if exists(path) {
			return path, nil
		}
	}
	return "", &NotFoundError{Name: name, Tried: candidates}
}

func (p Path) candidates(subfolder, name string) []string {
	var paths []string
	for _, dir := range p.Dirs {
		dir = Absolute(dir)
		paths = append(paths, Join(dir, subfolder, name), Join(dir, name))
	}
	return append(paths, Join(p.Base, subfolder, name), Join(p.Base, name))
}

// IncludeDirs lists the folders in which a template's includes are looked for.
// The template's own folder comes last, but first for the template lookup.
func (p Path) IncludeDirs(template string, forLookup bool) []string {
	var dirs []string
	if forLookup {
		dirs = append(dirs, filepath.Dir(template))
	}
	for _, dir := range slices.Concat(p.Dirs, []string{p.Base, filepath.Dir(template)}) {
		dirs = append(dirs, Join(dir, "templates"), dir)
	}
	return dirs
}

// Resolve makes name absolute against the playbook's folder. It need not exist.
func (p Path) Resolve(name string) string {
	if !strings.HasPrefix(name, "~") {
		name = Join(p.Base, name)
	}
	return Absolute(name)
}

// Join is Python's os.path.join: an absolute part starts afresh, and nothing is
// cleaned, since ".." after a link and a trailing slash both have a meaning.
func Join(path string, parts ...string) string {
	for _, part := range parts {
		switch {
		case path == "" || filepath.IsAbs(part):
			path = part
		case strings.HasSuffix(path, "/"):
			path += part
		default:
			path += "/" + part
		}
	}
	return path
}

var variable = regexp.MustCompile(`\$(\w+|\{[^}]*\})`)

// Absolute expands $NAME and ~, and cleans the path. Unset variables stay as written.
func Absolute(path string) string {
	if strings.Contains(path, "$") {
		path = variable.ReplaceAllStringFunc(path, func(ref string) string {
			if text, ok := os.LookupEnv(strings.Trim(ref, "${}")); ok {
				return text
			}
			return ref
		})
	}
	path = expandHome(path)
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

func expandHome(path string) string {
	if !strings.HasPrefix(path, "~") {
		return path
	}
	name, rest, _ := strings.Cut(path[1:], "/")
	if home := os.Getenv("HOME"); name == "" && home != "" {
		return home + "/" + rest
	}
	account, err := user.Current()
	if name != "" {
		account, err = user.Lookup(name)
	}
	if err != nil {
		return path
	}
	return account.HomeDir + "/" + rest
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
