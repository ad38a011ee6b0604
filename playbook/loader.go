package playbook

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/value"
)

// maxDepth bounds the nesting of blocks, roles and includes, which ends a file
// that includes itself for ever.
const maxDepth = 5000

// Environment is what loading needs from the program that will run the plays.
type Environment interface {
	// LoadFile parses a YAML file. The result is shared and never changed.
	LoadFile(path string) (value.Value, error)
	// VarsFiles lists the files that hold the variables called name in dir.
	VarsFiles(dir, name string) ([]string, error)
	// Combine joins two sets of variables as hash_behaviour says.
	Combine(low, high *value.Dict) *value.Dict
	// Render renders a value with the variables that are known before any host is.
	Render(v value.Value, at *Task) (value.Value, error)
	// AddPlugins makes the plugins of a playbook's or role's folder available.
	AddPlugins(dir string) error
	// Module reports whether a name could be a module, and whether that takes bare text.
	Module(name string, at *Task) (known, freeForm bool)
	Warn(message string)
}

// Loader reads playbooks. It is not safe for concurrent use.
type Loader struct {
	Env             Environment
	RolesPath       []string
	CollectionsPath []string
	// PrivateRoleVars is the private_role_vars setting, if it was given.
	PrivateRoleVars *bool
	// IgnoreInvalid turns a keyword that an include cannot take into a warning.
	IgnoreInvalid bool
}

// Load reads a playbook, given by path or by its name in a collection.
func (l *Loader) Load(name string) ([]*Play, error) {
	path, collection := l.findPlaybook(name, ".")
	if info, err := os.Stat(path); err != nil {
		return nil, diag.Errorf(value.Pos{}, "the playbook: %s could not be found", name)
	} else if info.IsDir() {
		return nil, diag.Errorf(value.Pos{}, "the playbook: %s does not appear to be a file", name)
	}
	return l.loadPlaybook(path, collection, &Task{})
}

func (l *Loader) findPlaybook(name, dir string) (path, collection string) {
	if collection, rest, ok := splitCollection(name); ok {
		if root := l.CollectionDir(collection, dir); root != "" {
			stem := filepath.Join(root, "playbooks", strings.ReplaceAll(trimYAML(rest), ".", "/"))
			if path := firstFile(stem+".yml", stem+".yaml"); path != "" {
				return path, collection
			}
		}
	}
	path, _ = filepath.Abs(within(dir, name))
	return path, ""
}

// loadPlaybook reads the plays of one file. imported holds what the
// import_playbook entries above it add to each of them.
func (l *Loader) loadPlaybook(path, collection string, imported *Task) ([]*Play, error) {
	data, err := l.loadFile(path, imported.Pos)
	if err != nil {
		return nil, err
	}
	entries, isList := value.AsSlice(data)
	switch {
	case isList && len(entries) == 0:
		return nil, diag.Parsef(value.Pos{File: path}, "A playbook must contain at least one play")
	case data == nil:
		return nil, diag.Parsef(value.Pos{File: path}, "Empty playbook, nothing to do")
	case !isList:
		return nil, diag.Parsef(value.Pos{File: path, Line: 1}, "A playbook must be a list of plays, got a %s instead", value.TypeName(data))
	}
	if err := l.Env.AddPlugins(filepath.Dir(path)); err != nil {
		return nil, err
	}
	var plays []*Play
	for _, entry := range entries {
		source, ok := entry.(*value.Dict)
		if !ok {
			return nil, diag.Parsef(value.Pos{File: path}, "playbook entries must be either valid plays or 'import_playbook' statements")
		}
		more, err := l.loadEntry(source, filepath.Dir(path), collection, imported)
		if err != nil {
			return nil, err
		}
		plays = append(plays, more...)
	}
	return plays, nil
}

func (l *Loader) loadEntry(source *value.Dict, dir, collection string, imported *Task) ([]*Play, error) {
	for _, key := range source.Keys() {
		if name := fqcn.Short(value.Str(key)); name == "import_playbook" || name == "include" {
			return l.importPlaybook(source, key, dir, imported)
		}
	}
	play, err := l.loadPlay(source, dir, collection, imported)
	return []*Play{play}, err
}

func (l *Loader) importPlaybook(source *value.Dict, key value.Value, dir string, outer *Task) ([]*Play, error) {
	const maxImports = 100
	node := outer.child(source.Pos())
	if node.depth > maxImports {
		return nil, diag.Errorf(node.Pos, "playbooks import each other more than %d deep", maxImports)
	}
	source = source.Clone()
	target, _ := source.Delete(key)
	if _, ok := value.AsString(target); !ok {
		return nil, diag.Parsef(node.Pos, "playbook import parameter must be a string indicating a file path, got %s instead", value.TypeName(target))
	}
	if err := node.readKeywords(source, strings.Fields(belowPlays), "PlaybookInclude"); err != nil {
		return nil, err
	}
	// The outer import's variables win, as they are applied last.
	node.vars.Update(outer.vars)
	node.Play = newPlay(dir, node)
	name, err := l.Env.Render(target, node)
	if err != nil {
		return nil, diag.Errorf(node.Pos, "%w", err)
	}
	path, collection := l.findPlaybook(strings.TrimSpace(value.Str(name)), dir)
	node.origin = &Origin{Kind: "import_playbook", Pos: node.Pos}
	plays, err := l.loadPlaybook(path, collection, node)
	return plays, node.traced(err)
}

func (l *Loader) loadFile(path string, from value.Pos) (value.Value, error) {
	data, err := l.Env.LoadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, diag.Errorf(from, "Could not find or access '%s' on the Ansible Controller.", path)
	}
	return data, err
}

// CollectionDir returns the folder of an installed collection, or "".
func (l *Loader) CollectionDir(collection, playbookDir string) string {
	for _, root := range append([]string{filepath.Join(playbookDir, "collections")}, l.CollectionsPath...) {
		if filepath.Base(root) != "ansible_collections" {
			root = filepath.Join(root, "ansible_collections")
		}
		if dir := filepath.Join(root, strings.Replace(collection, ".", "/", 1)); isDir(dir) {
			dir, _ = filepath.Abs(dir)
			return dir
		}
	}
	return ""
}

func splitCollection(name string) (collection, rest string, ok bool) {
	collection, rest = fqcn.Split(name)
	namespace, own, _ := strings.Cut(collection, ".")
	if !identifier.MatchString(namespace) || !identifier.MatchString(own) {
		return "", "", false
	}
	return collection, rest, true
}

func trimYAML(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(name, ".yml"), ".yaml")
}

// within returns name if it is absolute, else its place below dir.
func within(dir, name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		home, _ := os.UserHomeDir()
		return filepath.Join(home, rest)
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func firstFile(paths ...string) string {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return path
		}
	}
	return ""
}
