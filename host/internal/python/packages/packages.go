// Package packages finds the Python code on this machine that plugins import, and holds it to the lock's pins. It runs none of it.
//
//   - packages.go: a Package, and its files with their digest.
//   - search.go: where packages are looked for. metadata.go: which distribution a library is from.
//   - view.go: what one plugin may import.
package packages

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/wasible/wasible/internal/searchpath"
)

// Kind says what a package is.
type Kind int

// The kinds of package.
const (
	Core       Kind = iota // ansible-core's module_utils
	Collection             // a collection's plugins
	Library                // what one top-level name imports, such as yaml
	Folder                 // one folder of plugins, or a module_utils, of a project or role
)

// CoreName is that of the Core package, in the lock and in an index.
const CoreName = "ansible-core"

// Limits far above the largest packages in use, such as botocore.
const (
	maxFiles = 100_000
	maxBytes = 1 << 30
)

// A Package is code that is pinned as one.
type Package struct {
	Name string // in the lock
	Kind Kind
	// Dir is its folder, or its one file. Prefix stands for Dir in the paths of its files, as it would on sys.path.
	Dir, Prefix string
	// IsBesidePlaybooks says that a Folder is in the project and in no role or collection, and so needs no pin.
	IsBesidePlaybooks bool
	// IsStray says that a Library is in some other program's environment, and not in Ansible's.
	IsStray bool

	// Metadata says what a Core, Collection or Library is a release of.
	Metadata func() Metadata
	// Read returns its files. They are read once, so that those that were hashed are those that run.
	Read func() (*Tree, error)
}

// Metadata is empty where nothing says.
type Metadata struct {
	Distribution, Version string
	Requires              []string // distributions, less those of extras
	RequiresDist          []string // all of them, with their versions and markers
}

// A Tree is the files of a package.
type Tree struct {
	Files  map[string][]byte
	Digest string
	// Native are the C extensions among them, by the paths that their Python twins would have. They are not read.
	Native []string

	folders map[string][]string
}

func newPackage(kind Kind, name, dir, prefix string, metadata func() Metadata) *Package {
	p := &Package{Name: name, Kind: kind, Dir: dir, Prefix: prefix, Metadata: sync.OnceValue(metadata)}
	p.Read = sync.OnceValues(p.read)
	return p
}

// Builds of one release differ in these, and no plugin reads them.
var skippedExtensions = strings.Fields(".pyc .pyo .pyi .pyx .pxd .c .h .typed .wasm .orig .swp")

func (p *Package) read() (*Tree, error) {
	r := reader{Package: p, root: searchpath.Real(p.Dir), tree: &Tree{Files: map[string][]byte{}, folders: map[string][]string{}}}
	if err := r.add(p.Dir, p.Prefix, 0); err != nil {
		return nil, fmt.Errorf("the Python package %s: %w", p.Name, err)
	}
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(r.tree.Files)) {
		fmt.Fprintf(sum, "%x  %s\n", sha256.Sum256(r.tree.Files[name]), name)
		r.tree.list(name)
	}
	r.tree.Digest = "sha256:" + hex.EncodeToString(sum.Sum(nil))
	return r.tree, nil
}

func (t *Tree) list(name string) {
	for isNew := true; isNew && name != "."; name = path.Dir(name) {
		dir := path.Dir(name)
		isNew = t.folders[dir] == nil
		t.folders[dir] = append(t.folders[dir], path.Base(name))
	}
}

// Names lists a folder, or returns nil if there is none.
func (t *Tree) Names(folder string) []string { return t.folders[folder] }

type reader struct {
	*Package
	root  string
	tree  *Tree
	bytes int64
}

func (r *reader) add(file, name string, depth int) error {
	const deepest = 32 // links can lead in a circle
	info, err := os.Lstat(file)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if info, err = os.Stat(file); err != nil || !r.follows(file, info) {
			return nil
		}
	}
	switch {
	case err != nil:
		return err
	case info.IsDir() && depth < deepest:
		return r.addFolder(file, name, depth)
	case !info.Mode().IsRegular():
	case IsNative(name):
		stem, _, _ := strings.Cut(path.Base(name), ".")
		r.tree.Native = append(r.tree.Native, path.Join(path.Dir(name), stem+".py"))
	case !slices.Contains(skippedExtensions, path.Ext(name)):
		if r.bytes += info.Size(); r.bytes > maxBytes || len(r.tree.Files) >= maxFiles {
			return fmt.Errorf("it has more than %d files or %d MiB", maxFiles, maxBytes>>20)
		}
		data, err := os.ReadFile(file)
		if r.Kind != Folder || IsPython(name, data) {
			r.tree.Files[name] = data
		}
		return err
	}
	return nil
}

// follows keeps a role or collection from showing its plugins any file of the controller by a link. Projects do link to Python elsewhere.
func (r *reader) follows(link string, info fs.FileInfo) bool {
	real := searchpath.Real(link)
	way, err := filepath.Rel(r.root, real)
	return r.Kind == Core || r.Kind == Library || err == nil && filepath.IsLocal(way) ||
		r.Kind == Folder && info.IsDir() || filepath.Ext(real) == ".py" && r.Kind == Folder
}

func (r *reader) addFolder(dir, prefix string, depth int) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); err == nil && name != "__pycache__" && name[0] != '.' {
			err = r.add(filepath.Join(dir, name), path.Join(prefix, name), depth+1)
		}
	}
	return err
}

// IsNative tells a C extension by its name.
func IsNative(name string) bool { return path.Ext(name) == ".so" || path.Ext(name) == ".pyd" }

// IsPython tells by a file's name or, for a module without an extension, by its first line.
func IsPython(name string, source []byte) bool {
	first, _, _ := strings.Cut(string(source[:min(len(source), 200)]), "\n")
	hasShebang := strings.HasPrefix(first, "#!")
	return path.Ext(name) == ".py" || path.Ext(name) == "" && (hasShebang && strings.Contains(first, "python") || !hasShebang && importsUtilities.Match(source))
}

// importsUtilities wants text before the import, since a compiled module may hold the same words.
var importsUtilities = regexp.MustCompile(`\A(?:[^\x00]*\n)?[ \t]*(?:from|import) ansible(?:_collections\.\w+\.\w+\.plugins)?\.module_utils\b`)

// IsStrayInstaller holds for the tools that manage another program's environment. They are never taken.
func (p *Package) IsStrayInstaller() bool {
	return p.IsStray && slices.Contains([]string{"setuptools", "pkg_resources", "_distutils_hack", "pip"}, p.Name)
}

// withPythonTwins are the libraries that notice by themselves that their C parts are missing.
var withPythonTwins = strings.Fields(`aiohttp bson charset_normalizer frozenlist google.protobuf markupsafe msgpack multidict propcache
	pymongo pyrsistent ruamel.yaml simplejson sqlalchemy tornado websockets wrapt yaml yarl`)

// WorksWithoutC reports whether a distribution's library is one of those.
func WorksWithoutC(distribution string) bool {
	name := Normal(distribution)
	return name == "pyyaml" || name == "protobuf" || slices.ContainsFunc(withPythonTwins, func(library string) bool { return Normal(library) == name })
}

// restingOnC are libraries that are known to need C, though it may lie in another, as dbus's does.
var restingOnC = strings.Fields(`MySQLdb OpenSSL apt apt_pkg cryptography cx_Oracle dbus dnf gi gssapi kerberos ldap libvirt nacl numpy
	oracledb paramiko psutil psycopg pycurl pymssql pyodbc rpm seobject sqlite3`)

// IsKnownToNeedC tells by a library's name, whether or not it is installed.
func IsKnownToNeedC(library string) bool { return slices.Contains(restingOnC, library) }

// NeedsC reports whether the package is of no use without its C extensions.
func (p *Package) NeedsC(t *Tree) bool {
	return IsKnownToNeedC(p.Name) ||
		!slices.Contains(withPythonTwins, p.Name) && slices.ContainsFunc(t.Native, func(twin string) bool { return t.Files[twin] == nil })
}
