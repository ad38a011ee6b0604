// Package scaffold starts a plugin's source folder, and builds one into a .wasm file.
package scaffold

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/gobuild"
)

// ManifestFile is the name of the manifest in a plugin's source folder.
const ManifestFile = "plugin.yml"

const sdkFolder = "sdk"

type language struct {
	name    string
	source  string // the ending of a file in the plugin's folder that tells the language
	program string
	install string
	compile func(ctx context.Context, dir string) ([]byte, error)
}

// A folder's language is the first that fits.
var languages = []language{
	{
		name: "rust", source: "Cargo.toml", program: "cargo", compile: compileRust,
		install: "install Rust from https://rustup.rs, then run: rustup target add " + rustTarget,
	},
	{
		name: "go", source: ".go", program: "go",
		compile: func(ctx context.Context, dir string) ([]byte, error) { return gobuild.Wasm(ctx, dir) },
		install: "install Go 1.26 or later from https://go.dev/dl",
	},
	{
		name: "c", source: ".c", program: "zig", compile: compileC,
		install: "install Zig 0.15 or later, whose C compiler builds the plugin, from https://ziglang.org/download",
	},
	{
		name: "assemblyscript", source: "plugin.ts", program: "asc", compile: compileAssemblyScript,
		install: "install Node.js, then run: npm install --global assemblyscript",
	},
}

// scriptFile builds a plugin with any other toolchain. It is given the path of the .wasm file to write.
const scriptFile = "build-wasm.sh"

var scripted = language{name: "a script", program: "sh", install: "install a POSIX shell", compile: compileByScript}

// Python has no SDK, manifest or building. Its folder is laid out as a role's.
const Python = "python"

// Languages lists the languages that have an SDK.
func Languages() []string {
	var names []string
	for _, l := range languages {
		names = append(names, l.name)
	}
	slices.Sort(names)
	return names
}

func languageNamed(name string) (language, error) {
	at := slices.IndexFunc(languages, func(l language) bool { return l.name == name })
	if at < 0 {
		return language{}, fmt.Errorf("there is no SDK for %q; choose from %s", name, strings.Join(Languages(), ", "))
	}
	return languages[at], nil
}

func languageOf(dir string) (language, error) {
	if _, err := os.Stat(filepath.Join(dir, scriptFile)); err == nil {
		return scripted, nil
	}
	for _, l := range languages {
		if found, err := filesEnding(dir, l.source); err != nil || len(found) > 0 {
			return l, err
		}
	}
	if found, _ := filepath.Glob(filepath.Join(dir, "*", "*.py")); len(found) > 0 {
		return language{}, fmt.Errorf("a Python plugin needs no building; test it with: wasible plugin test %s", dir)
	}
	return language{}, fmt.Errorf("%s has no source to build: no Cargo.toml, *.go, *.c or plugin.ts, nor a %s for another toolchain", dir, scriptFile)
}

// findToolchain looks from dir, since a folder can choose its own version of Rust.
func (l language) findToolchain(ctx context.Context, dir string) error {
	if _, err := exec.LookPath(l.program); err != nil {
		return fmt.Errorf("a plugin in %s needs the program %s, which is not on PATH; %s", l.name, l.program, l.install)
	}
	if l.name == "rust" {
		return findRustTarget(ctx, dir)
	}
	return nil
}

func filesEnding(dir, ending string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && name[0] != '.' && strings.HasSuffix(name, ending) {
			names = append(names, name)
		}
	}
	return names, err
}

// copyFiles writes the files below root into dir. Edit gives each its name and content; no name leaves it out.
func copyFiles(files fs.FS, root, dir string, edit func(name string, content []byte) (string, []byte)) error {
	return fs.WalkDir(files, root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, path)
		if err != nil {
			return err
		}
		name, content := edit(strings.TrimPrefix(path, root+"/"), content)
		if name == "" {
			return nil
		}
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return err
		}
		return os.WriteFile(file, content, 0o666)
	})
}
