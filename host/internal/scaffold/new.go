package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/wasible/wasible/sdk"
	"github.com/wasible/wasible/sdk/protocol"
)

// A plugin gets the files of common and of its language: from each, those under "all" and under its kind.
// Their names end in .tmpl, so that no tool takes them for this module's own.
//
//go:embed all:templates
var templates embed.FS

// Names are what a new plugin is called.
type Names struct {
	Plugin string // in the manifest, and of the .wasm file
	Entry  string // in playbooks, where a filter's name must be an identifier
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

func namesFor(dir string) (Names, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return Names{}, err
	}
	name := strings.Trim(notInName.ReplaceAllString(filepath.Base(absolute), "_"), "_-")
	if name == "" {
		return Names{}, fmt.Errorf("the plugin is named after its folder, so %q needs an ASCII letter or digit", filepath.Base(absolute))
	}
	entry := strings.ReplaceAll(name, "-", "_")
	if entry[0] <= '9' {
		entry = "_" + entry
	}
	return Names{name, entry}, nil
}

// New writes a working plugin, with its SDK and a test, into a folder that is new or has only hidden files.
func New(dir, lang, kind string) (Names, error) {
	l, err := languageNamed(lang)
	if err != nil && lang != Python {
		return Names{}, err
	}
	if kind != protocol.KindModule && kind != protocol.KindFilter && kind != protocol.KindLookup {
		return Names{}, fmt.Errorf("there is no scaffold for a %q; choose module, filter or lookup", kind)
	}
	names, err := namesFor(dir)
	if err == nil {
		err = checkUnused(dir)
	}
	if err != nil {
		return Names{}, err
	}
	aliases := ""
	if names.Plugin != names.Entry {
		aliases = fmt.Sprintf("    aliases: [%q]\n", names.Plugin)
	}
	fill := strings.NewReplacer("@PLUGIN@", names.Plugin, "@ENTRY@", names.Entry, "@ALIASES@\n", aliases)
	edit := func(name string, content []byte) (string, []byte) {
		name = fill.Replace(strings.TrimSuffix(name, ".tmpl"))
		if lang == Python && (name == ManifestFile || name == ".gitignore") {
			return "", nil
		}
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return "", nil // the author's own hidden file, or the language's form of a common one
		}
		return name, []byte(fill.Replace(string(content)))
	}
	for _, root := range []string{lang + "/all", lang + "/" + kind, "common/all", "common/" + kind} {
		root = path.Join("templates", root)
		if _, err := fs.Stat(templates, root); err != nil {
			continue
		}
		if err := copyFiles(templates, root, dir, edit); err != nil {
			return Names{}, err
		}
	}
	if lang == Python {
		return names, nil
	}
	return names, l.copySDK(dir)
}

func checkUnused(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if entry.Name()[0] != '.' {
			return fmt.Errorf("%s is not empty (it already has %s); choose a new folder", dir, entry.Name())
		}
	}
	return err
}

func (l language) copySDK(dir string) error {
	dir = filepath.Join(dir, sdkFolder)
	withoutTests := func(name string, content []byte) (string, []byte) {
		if strings.HasSuffix(name, "_test.go") || strings.Contains(name, "testdata/") {
			return "", nil
		}
		return name, content
	}
	if l.name != "go" {
		return copyFiles(sdk.Sources, l.name, dir, withoutTests)
	}
	for _, root := range []string{"go", "protocol", "value"} {
		if err := copyFiles(sdk.Sources, root, filepath.Join(dir, root), withoutTests); err != nil {
			return err
		}
	}
	// As a module of this name, the copy keeps its import paths.
	return os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module github.com/wasible/wasible/sdk\n\ngo 1.26.0\n"), 0o666)
}
