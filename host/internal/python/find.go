package python

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/python/packages"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/protocol"
)

type name struct{ kind, name, playDir string }

func definitionOf(plugin *Plugin, err error) (*catalog.Definition, error) {
	if plugin == nil {
		return nil, err
	}
	return plugin.Definition, err
}

// InFolders implements catalog.Python.
func (p *Plugins) InFolders(kind, short string) (*catalog.Definition, error) {
	p.mu.RLock()
	found, folders := p.found, p.folders[kind]
	p.mu.RUnlock()
	if len(folders) == 0 {
		return nil, nil
	}
	return definitionOf(once(found, name{kind: kind, name: short}, func() (*Plugin, error) {
		for _, f := range folders {
			if plugin, err := p.among(f.code, f.files, name{kind, short, f.playDir()}); plugin != nil || err != nil {
				return plugin, err
			}
		}
		return nil, nil
	}))
}

// playDir is where a folder's plugins look for collections first.
func (f *folder) playDir() string {
	if f.code.IsBesidePlaybooks {
		return filepath.Dir(f.code.Dir)
	}
	return "."
}

// InAllFolders returns every plugin of a kind that has one to a file, such as the callbacks, in the order of the search.
func (p *Plugins) InAllFolders(kind string) (all []*Plugin, err error) {
	for _, f := range p.foldersOf(kind) {
		for _, file := range f.files {
			d, err := p.InFolders(kind, stem(file))
			if err != nil {
				return nil, err
			}
			if plugin := p.Of(d); plugin != nil && !slices.Contains(all, plugin) {
				all = append(all, plugin)
			}
		}
	}
	return all, nil
}

// InCollection implements catalog.Python.
func (p *Plugins) InCollection(kind, fullName, playDir string) (*catalog.Definition, error) {
	return definitionOf(once(&p.inCollections, name{kind, fullName, playDir}, func() (*Plugin, error) {
		collection, short := fqcn.Split(fullName)
		dir := p.options.CollectionDir(collection, playDir)
		if collection == "" || dir == "" || fqcn.IsReserved(fullName) {
			return nil, nil
		}
		folder := catalog.CollectionFolder(kind)
		files := []string{folder + "/" + strings.ReplaceAll(short, ".", "/") + ".py"}
		if isFunction(kind) {
			files, _ = filepath.Glob(filepath.Join(dir, "plugins", filepath.Dir(files[0]), "*.py")) // a bad pattern matches nothing
			for i, file := range files {
				files[i] = strings.TrimPrefix(file, filepath.Join(dir, "plugins")+"/")
			}
		} else if _, err := os.Stat(filepath.Join(dir, "plugins", files[0])); err != nil {
			return nil, nil
		}
		return p.among(p.options.Search.Collection(collection, dir), files, name{kind, fullName, playDir})
	}))
}

func isFunction(kind string) bool { return kind == protocol.KindFilter || kind == protocol.KindTest }

// ErrOtherLanguage is for a module that can run only outside the sandbox.
var ErrOtherLanguage = errors.New("neither Python nor WebAssembly")

// among finds a plugin in some files of a package.
func (p *Plugins) among(code *packages.Package, files []string, wanted name) (*Plugin, error) {
	short := fqcn.Base(wanted.name)
	if isFunction(wanted.kind) {
		return p.function(code, files, wanted, short)
	}
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return stem(file) != short })
	if len(files) == 0 {
		return nil, nil
	}
	file := cmp.Or(append(slices.DeleteFunc(slices.Clone(files), func(file string) bool { return filepath.Ext(file) != ".py" }), files[0])...)
	path := filepath.Join(code.Dir, file)
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// The Python beside a module for Windows is only its documentation.
	script := strings.TrimSuffix(path, ".py") + ".ps1"
	if _, err := os.Stat(script); err == nil && wanted.kind == protocol.KindModule && !bytes.Contains(source, []byte("__main__")) {
		path, file = script, script
	}
	if !packages.IsPython(file, source) {
		return nil, fmt.Errorf("the module '%s' is %s, which is %w. To run it outside the sandbox: wasible plugin allow %[1]s", wanted.name, path, ErrOtherLanguage)
	}
	return p.plugin(code, file, wanted), nil
}

// function loads as few files as it can. Those that mention the name come first, and one that spells out all its names is not loaded for any other.
func (p *Plugins) function(code *packages.Package, files []string, wanted name, short string) (*Plugin, error) {
	quoted := regexp.MustCompile(`['"]` + regexp.QuoteMeta(short) + `['"]\s*:|\b` + regexp.QuoteMeta(short) + `=`)
	var likely, others []string
	for _, file := range files {
		source, _ := os.ReadFile(filepath.Join(code.Dir, file)) // Ansible skips a file that it cannot read
		if _, offers, _ := bytes.Cut(source, []byte("def "+wanted.kind+"s(")); quoted.Match(offers) {
			likely = append(likely, file)
		} else if filepath.Base(file) != "__init__.py" && !spelledOut.Match(offers) && bytes.Contains(source, []byte(className[wanted.kind])) {
			others = append(others, file)
		}
	}
	for i, file := range slices.Concat(likely, others) {
		plugin := p.plugin(code, file, wanted)
		description, err := plugin.Describe()
		switch {
		case err != nil:
			return nil, err
		case description.Failure != "" && i < len(likely): // it may load once it has a host and a grant, and else says why not
			return plugin, nil
		case description.Failure != "":
			plugin.file.warning.Do(func() {
				p.skipped.Store(plugin, nil)
				p.warn(fmt.Sprintf("Skipping %s, which cannot be loaded: %s", plugin.Path(), description.Failure))
			})
		}
		if _, offered := description.Functions[short]; offered {
			return plugin, nil
		}
	}
	return nil, nil
}

// Skipped returns the files of filters or tests in folders that were tried for a name, and could not be loaded.
func (p *Plugins) Skipped(kind string) (all []*Plugin) {
	for key := range p.skipped.Range {
		if plugin, _ := key.(*Plugin); plugin.Key.Kind == kind && plugin.Package().Kind == packages.Folder {
			all = append(all, plugin)
		}
	}
	slices.SortFunc(all, func(a, b *Plugin) int { return cmp.Compare(a.Path(), b.Path()) })
	return all
}

var className = map[string]string{protocol.KindFilter: "FilterModule", protocol.KindTest: "TestModule"}

// spelledOut is the rest of a method that only returns a dict whose keys are in quotes.
var spelledOut = regexp.MustCompile(`^self\)[^:\n]*:(?:\s|#.*|"""[^"]*"""|'''[^']*''')*return\s*\{(?:\s|,|#.*|['"][\w.]+['"]\s*:\s*[\w.]+)*\}`)
