package packages

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/lock"
)

// Root is the folder in which a guest sees the files of packages. No host has it.
const Root = "/wasible-python/"

// A View is the code that one plugin may import. It is safe for concurrent use.
type View struct {
	Search *Search
	// Pins hold for the packages that they name. With OnlyPinned no other can be imported.
	Pins       map[string]*lock.Package
	OnlyPinned bool
	// Beside is the plugin's own folder, if it is in no collection. Main is its file there.
	Beside *Package
	Main   string
	// Folders returns the project's and roles' folders of a kind, such as module_utils.
	Folders func(kind string) []*Package
	// CollectionDir returns the folder of an installed collection, or "".
	CollectionDir func(name string) string
	// Redirect returns the module that a collection's routing puts in the place of one of its module_utils, or "".
	Redirect func(collection, name string) string
}

// The kinds of folder that hold no plugins, but code for them.
const (
	ModuleUtils  = "module_utils"
	DocFragments = "doc_fragments"
)

// Module is the answer to an import. Without a File there is no such module, and Lack may say why.
type Module struct {
	File      string // what __file__ is
	Shown     string // in a traceback
	Source    []byte
	IsPackage bool
	Lack      string
	From      *Package // nil for a mere namespace
}

// Module finds what a name imports. An error means that code has changed, or cannot be read.
func (v *View) Module(name string) (Module, error) {
	parts := strings.Split(name, ".")
	if slices.ContainsFunc(parts, func(part string) bool { return part == "" || strings.ContainsAny(part, `/\*?[`) }) {
		return Module{}, nil
	}
	switch rest, isUtil := strings.CutPrefix(name+".", "ansible.module_utils."); {
	case isUtil:
		if m, err := v.inFolders(ModuleUtils, rest); m.File != "" || m.Lack != "" || err != nil {
			return m, err
		}
		return v.in(v.Search.Cores(), CoreName, strings.Join(parts, "/"))
	case parts[0] == "ansible":
		fragment, _ := strings.CutPrefix(name, "ansible.plugins.doc_fragments.")
		return v.inFolders(DocFragments, fragment)
	case parts[0] == "ansible_collections":
		return v.inCollection(parts)
	}
	return v.inLibrary(name, strings.Join(parts, "/"))
}

func (v *View) inFolders(kind, name string) (Module, error) {
	stem := strings.ReplaceAll(strings.TrimSuffix(name, "."), ".", "/")
	for _, folder := range v.Folders(kind) {
		if stem != "" && (isDir(filepath.Join(folder.Dir, stem)) || isFile(filepath.Join(folder.Dir, stem+".py"))) {
			return v.in([]*Package{folder}, folder.Name, stem)
		}
	}
	return Module{}, nil
}

func namespace(dir string) Module { return Module{File: Root + dir + "/__init__.py", IsPackage: true} }

func (v *View) inCollection(parts []string) (Module, error) {
	if len(parts) < 3 {
		return namespace(path.Join(parts...)), nil
	}
	name := parts[1] + "." + parts[2]
	dir := v.CollectionDir(name)
	switch {
	case dir == "":
		return Module{Lack: "the collection " + name + " is not installed"}, nil
	case len(parts) == 3:
		return namespace(path.Join(parts...)), nil
	case len(parts) > 5 && parts[3] == "plugins" && parts[4] == ModuleUtils:
		if other := v.Redirect(name, strings.Join(parts[5:], ".")); other != "" {
			source := fmt.Sprintf("import importlib, sys\nsys.modules[__name__] = importlib.import_module(%q)\n", other)
			return Module{File: Root + path.Join(parts...) + ".py", Source: []byte(source)}, nil
		}
	}
	if parts[3] != "plugins" || !isDir(filepath.Join(dir, "plugins")) {
		return Module{}, nil
	}
	return v.in([]*Package{v.Search.Collection(name, dir)}, name, path.Join(parts...))
}

func (v *View) inLibrary(name, stem string) (Module, error) {
	all, isNamespace := v.Search.Libraries(name)
	if len(all) > 0 {
		return v.in(all, all[0].Name, stem)
	}
	// Plugins put their own folder on sys.path, to share code.
	if v.Beside != nil && stem+".py" != v.Main {
		if m, err := v.in([]*Package{v.Beside}, v.Beside.Name, stem); m.File != "" || err != nil {
			return m, err
		}
	}
	if isNamespace {
		return namespace(stem), nil
	}
	if IsKnownToNeedC(name) {
		return Module{Lack: NeedsCLack}, nil
	}
	return v.in(nil, name, stem)
}

// in finds a module in the copy of a package that counts.
func (v *View) in(copies []*Package, name, stem string) (Module, error) {
	p, tree, lack, err := v.Choose(copies, name)
	if p == nil {
		return Module{Lack: lack}, err
	}
	for _, file := range []string{stem + "/__init__.py", stem + ".py"} {
		if source, ok := tree.Files[file]; ok {
			m := p.Module(file, source)
			m.IsPackage = file != stem+".py"
			return m, nil
		}
	}
	if tree.Names(stem) != nil {
		m := p.Module(stem+"/__init__.py", nil)
		m.IsPackage = true
		return m, nil
	}
	if slices.Contains(tree.Native, stem+".py") {
		return Module{Lack: NeedsCLack}, nil
	}
	return Module{}, nil
}

// Module describes one of the package's files.
func (p *Package) Module(file string, source []byte) Module {
	m := Module{File: Root + file, Source: source, From: p}
	real := filepath.Join(p.Dir, strings.TrimPrefix(file, p.Prefix+"/"))
	switch p.Kind {
	case Folder:
		m.File = real
	case Collection:
		m.Shown = real
	}
	return m
}

// NeedsCLack is the Lack of a module that is, or rests on, a C extension.
const NeedsCLack = "it needs a C extension, which cannot run in the sandbox. A module can run outside it: wasible plugin allow NAME"

// A PinError says that no installed copy of a package is the one that the lock pins.
type PinError struct {
	error
	IsMissing bool // there is none at all
}

// Choose returns the copy of a package that the plugin gets, or else why it gets none.
func (v *View) Choose(copies []*Package, name string) (_ *Package, _ *Tree, lack string, err error) {
	pin := v.Pins[name]
	if len(copies) == 0 && pin != nil {
		return nil, nil, "", PinError{fmt.Errorf("%s pins the Python package %s, which is not installed; restore it with: wasible plugin install", lock.Name, name), true}
	}
	var changed error
	for _, p := range copies {
		tree, err := p.Read()
		switch {
		case err != nil:
			return nil, nil, "", err
		case p.NeedsC(tree):
			lack = NeedsCLack
		case p.IsBesidePlaybooks || pin != nil && (pin.Own || pin.Digest == tree.Digest) || pin == nil && !v.OnlyPinned:
			return p, tree, "", nil
		case pin == nil:
			return nil, nil, fmt.Sprintf("%s does not pin the package %s. Add it with: wasible plugin add %[2]s", lock.Name, name), nil
		default:
			changed = cmp.Or[error](changed, PinError{error: fmt.Errorf(
				"the Python package %s has changed: %s is %s, but %s pins %s; restore it with \"wasible plugin install\", or approve the change with \"wasible init\"",
				name, p.Dir, Release(p.Metadata().Version, tree.Digest), lock.Name, Release(pin.Version, pin.Digest))})
		}
	}
	return nil, nil, lack, changed
}

// Release describes a package's version and digest.
func Release(version, digest string) string {
	_, sum, _ := strings.Cut(digest, ":")
	return strings.TrimSpace(version + " (" + sum[:min(len(sum), 12)] + ")")
}

// collectionRecords say which release a collection is. They are no code, and so need no pin.
var collectionRecords = []string{"MANIFEST.json", "galaxy.yml"}

// File returns a file below Root, or else the names in a folder. Both are nil if there is neither.
func (v *View) File(name string) (data []byte, names []string, err error) {
	parts := strings.Split(name, "/")
	if !filepath.IsLocal(name) || path.Clean(name) != name {
		return nil, nil, nil
	}
	if len(parts) == 4 && parts[0] == "ansible_collections" && slices.Contains(collectionRecords, parts[3]) {
		return v.record(parts[1]+"."+parts[2], parts[3]), nil, nil
	}
	for n := 1; n <= len(parts); n++ {
		m, err := v.Module(strings.TrimSuffix(strings.Join(parts[:n], "."), ".py"))
		if err != nil {
			return nil, nil, err
		}
		if m.From != nil && m.From.Kind != Folder {
			tree, err := m.From.Read()
			return tree.Files[name], tree.Names(name), err
		}
	}
	return nil, nil, nil
}

func (v *View) record(collection, name string) []byte {
	root, err := os.OpenRoot(v.CollectionDir(collection))
	if err != nil {
		return nil
	}
	defer func() { _ = root.Close() }()
	data, _ := root.ReadFile(name)
	return data
}

// Version returns that of a distribution that the plugin may import, or "".
func (v *View) Version(distribution string) (string, error) {
	copies := v.Search.Cores()
	if Normal(distribution) != CoreName {
		libraries := v.Search.Distribution(distribution)
		if len(libraries) == 0 {
			return "", nil
		}
		copies, _ = v.Search.Libraries(libraries[0].Name)
	}
	if len(copies) == 0 {
		return "", nil
	}
	p, _, _, err := v.Choose(copies, copies[0].Name)
	if p == nil {
		return "", err
	}
	return p.Metadata().Version, nil
}
