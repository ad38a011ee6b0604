// Package installer keeps a project's outside plugins and its lock in step.
package installer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/wasible/wasible/host/internal/atomicfile"
	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/pluginsource"
	"github.com/wasible/wasible/host/internal/sandbox"
	"github.com/wasible/wasible/host/internal/unsandboxed"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/plugins"
	"github.com/wasible/wasible/sdk/protocol"
)

// Project is the current folder, held against other installers until it is closed.
type Project struct {
	Lock    *lock.File
	sandbox *sandbox.Sandbox
	catalog *catalog.Catalog
	held    *os.File
}

// Open reads the lock in the current folder. Native is as in catalog.Options.
func Open(native func(kind, name string) bool) (_ *Project, err error) {
	p := &Project{sandbox: sandbox.New(sandbox.Options{})}
	if p.held, err = os.Open("."); err != nil {
		return nil, err
	}
	// A file system that has no locks is no reason to stop.
	_ = syscall.Flock(int(p.held.Fd()), syscall.LOCK_EX)
	p.Lock, err = lock.Load(".")
	if err == nil {
		p.catalog, err = catalog.New(catalog.Options{Lock: p.Lock, Packs: plugins.Packs(), Wasm: p.sandbox, Native: native})
	}
	if err != nil {
		return nil, errors.Join(err, p.held.Close())
	}
	return p, nil
}

// Close lets other installers in.
func (p *Project) Close() {
	p.sandbox.Close()
	_ = p.held.Close() // it was only read
}

// CheckFolder fails if a run would ignore a lock in this folder.
func (p *Project) CheckFolder() error {
	if info, err := p.held.Stat(); err == nil && info.Mode()&0o002 != 0 {
		return fmt.Errorf("a %s here would not count: %w", lock.Name, lock.ErrWorldWritable)
	}
	return nil
}

// Names returns the plugins that the lock pins, sorted.
func (p *Project) Names() []string { return slices.Sorted(maps.Keys(p.Lock.Plugins)) }

// These say why an installed file is not the one that the lock pins.
var (
	errMissing = errors.New("missing")
	errChanged = errors.New("changed")
)

// Installed returns the manifest of a plugin whose file is as the lock pins it.
func (p *Project) Installed(ctx context.Context, name string) (*protocol.Manifest, error) {
	pinned := p.Lock.Plugins[name]
	if pinned.File == "" {
		return nil, errors.New(lock.Name + " names no file for it")
	}
	wasm, err := pluginsource.Fetch(ctx, "./"+pinned.File, "")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is %w", pinned.File, errMissing)
	} else if err != nil {
		return nil, err
	}
	if digest := lock.Digest(wasm); digest != pinned.Digest {
		return nil, fmt.Errorf("%s has %w: its digest is %s, but %s pins %s", pinned.File, errChanged, digest, lock.Name, pinned.Digest)
	}
	return manifest.Read(wasm)
}

// Verify reports why a run would refuse a pinned plugin.
func (p *Project) Verify(ctx context.Context, name string) error {
	if _, err := p.Installed(ctx, name); err != nil {
		return err
	}
	return p.catalog.AddFile(p.Lock.Plugins[name].File)
}

// UnsandboxedNames returns the modules that the lock lets run outside the sandbox, sorted.
func (p *Project) UnsandboxedNames() []string { return slices.Sorted(maps.Keys(p.Lock.Unsandboxed)) }

// VerifyRest reports why a run would refuse an unsandboxed module, or what lies in the project's plugin folders.
func (p *Project) VerifyRest(search unsandboxed.Search) error {
	for _, name := range p.UnsandboxedNames() {
		if _, err := search.ReadPinned(name, p.Lock.Unsandboxed[name]); err != nil {
			return err
		}
	}
	return p.catalog.AddFolders(catalog.FoldersIn("."))
}

// Restore fetches a plugin whose file is missing or changed, and reports whether it did.
func (p *Project) Restore(ctx context.Context, name string) (bool, error) {
	pinned := p.Lock.Plugins[name]
	_, err := p.Installed(ctx, name)
	if !errors.Is(err, errMissing) && !errors.Is(err, errChanged) {
		return false, err
	}
	if pinned.Source == "" {
		return false, fmt.Errorf("%w, and %s names no source for it", err, lock.Name)
	}
	wasm, err := fetchPinned(ctx, pinned)
	if err != nil {
		return false, err
	}
	if digest := lock.Digest(wasm); digest != pinned.Digest {
		return false, fmt.Errorf("%s has changed: its digest is %s, but %s pins %s", pinned.Source, digest, lock.Name, pinned.Digest)
	}
	return true, place(pinned.File, wasm)
}

// Remove takes plugins out of the lock and deletes their files. If one is unknown, it changes nothing.
func (p *Project) Remove(names []string) error {
	var files []string
	for _, name := range names {
		pinned := p.Lock.Plugins[name]
		if pinned == nil {
			return fmt.Errorf("%s has no plugin named %s; \"wasible plugin list\" shows what it has", lock.Name, name)
		}
		if isOwn(pinned.File) {
			files = append(files, pinned.File)
		}
	}
	maps.DeleteFunc(p.Lock.Plugins, func(name string, _ *lock.Plugin) bool { return slices.Contains(names, name) })
	if err := p.Lock.Save("."); err != nil {
		return err
	}
	var failures []error
	for _, file := range files {
		failures = append(failures, discard(file))
	}
	return errors.Join(failures...)
}

// isOwn reports whether the installer may replace or delete a file that the lock names.
func isOwn(file string) bool {
	return filepath.IsLocal(file) && strings.EqualFold(filepath.Ext(file), ".wasm")
}

func place(file string, wasm []byte) error {
	if !isOwn(file) {
		return fmt.Errorf("%s is not a .wasm file within the project", file)
	}
	return write(file, wasm)
}

func write(file string, wasm []byte) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return atomicfile.Write(file, wasm)
}

func discard(file string) error {
	if err := os.Remove(file); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
