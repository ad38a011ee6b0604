package installer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/cosign"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/pluginsource"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/sdk/protocol"
)

// Terms are what the operator has to say about a grant.
type Terms struct {
	Local, Unconfined *bool    // nil leaves it as it was
	Deny              []string // needs that are withheld
	Allow             []string // needs that are granted as asked, though they were withheld
	Grant             []string // YAML, as in the lock, each in place of a need's scopes

	Key      *cosign.PublicKey // must have signed it; nil leaves the pinned one
	Unsigned bool              // the pinned key is dropped
}

// Plan is a plugin that has been fetched, and what adding it would do.
type Plan struct {
	Manifest *protocol.Manifest
	Pinned   *lock.Plugin

	project *Project
	wasm    []byte
	origin  string
	key     *cosign.PublicKey // that signed it
	entries []*entryPlan
	old     *lock.Plugin       // nil unless it is an upgrade
	before  *protocol.Manifest // the old one's, if its file is still as pinned
}

// Plan fetches a plugin. It changes nothing.
func (p *Project) Plan(ctx context.Context, source string, terms Terms) (*Plan, error) {
	if err := p.CheckFolder(); err != nil {
		return nil, err
	}
	// The tag is read once, so that what is fetched is what is verified.
	artifact, err := pluginsource.Resolve(ctx, source)
	if err != nil {
		return nil, err
	}
	wasm, err := pluginsource.Fetch(ctx, pluginsource.At(source, artifact), "")
	if err != nil {
		return nil, err
	}
	origin := pluginsource.Public(source)
	m, err := manifest.Read(wasm)
	if errors.Is(err, manifest.ErrMissing) {
		return nil, fmt.Errorf("%s: %w; give it one with: wasible plugin pack", origin, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", origin, err)
	}
	plan := &Plan{Manifest: m, project: p, wasm: wasm, origin: origin, old: p.Lock.Plugins[m.Name]}
	plan.Pinned = &lock.Plugin{Source: origin, Digest: lock.Digest(wasm), Shadows: p.catalog.Shadowed(m)}
	if plan.old != nil {
		plan.Pinned.Local, plan.Pinned.Unconfined = plan.old.Local, plan.old.Unconfined
		plan.before, _ = p.Installed(ctx, m.Name) // it may be gone or overwritten
	}
	if terms.Local != nil {
		plan.Pinned.Local = *terms.Local
	}
	if terms.Unconfined != nil {
		plan.Pinned.Unconfined = *terms.Unconfined
	}
	plan.planEntries()
	if len(plan.entries) == 0 {
		return nil, fmt.Errorf("%s offers no module, filter, test or lookup", origin)
	}
	if err := plan.narrow(terms); err != nil {
		return nil, err
	}
	if err := plan.locate(); err != nil {
		return nil, err
	}
	return plan, plan.checkSignature(ctx, artifact, terms)
}

// locate decides where the file goes. One that already lies in a plugin folder of the project stays there.
func (p *Plan) locate() error {
	pinned := p.Pinned
	pinned.File = filepath.Join(catalog.FolderFor(p.entries[0].Kind), p.Manifest.Name+".wasm")
	if p.old != nil && isOwn(p.old.File) {
		pinned.File = p.old.File
	}
	if pluginsource.IsFile(p.origin) {
		var err error
		if pinned.Source, err = projectPath(p.origin); err != nil {
			return err
		}
		if isOwn(pinned.Source) && catalog.IsFolderName(filepath.Base(filepath.Dir(pinned.Source))) {
			pinned.File, pinned.Source = pinned.Source, ""
		}
		if !isOwn(pinned.Source) && strings.Contains(pinned.Source, "/ansible_collections/") {
			pinned.Source = "" // each machine installs its collections in a place of its own
		}
		if pinned.Source == "" && p.old != nil && p.old.Digest == pinned.Digest {
			pinned.Source = p.old.Source
		}
	}
	for name, other := range p.project.Lock.Plugins {
		if name != p.Manifest.Name && filepath.Clean(other.File) == pinned.File {
			return fmt.Errorf("%s belongs to the plugin %s; remove that first", pinned.File, name)
		}
	}
	if p.old != nil && p.old.File == pinned.File {
		return nil
	}
	if _, there, err := catalog.ReadPlugin(pinned.File); !errors.Is(err, fs.ErrNotExist) && (err != nil || there.Name != p.Manifest.Name) {
		return fmt.Errorf("%s is in the way: it is not the plugin %s", pinned.File, p.Manifest.Name)
	}
	return nil
}

// projectPath is relative to the project, so that it holds in a clone too.
func projectPath(file string) (string, error) {
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	if file, err = filepath.Abs(file); err != nil {
		return "", err
	}
	return filepath.Rel(here, file)
}

// Apply installs the plugin and pins it, or else leaves the project as it was.
func (p *Plan) Apply(ctx context.Context) error {
	if err := p.project.catalog.Try(ctx, p.wasm, p.Manifest, p.origin); err != nil {
		return err
	}
	for _, e := range p.entries {
		grant, err := e.grants.Join()
		if err != nil {
			return err
		}
		p.Pinned.Grant(e.key, e.Entry, grant)
	}
	file := p.Pinned.File
	previous, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// Between these two steps a run refuses the plugin, so it never has a grant that was meant for other bytes.
	if err := place(file, p.wasm); err != nil {
		return err
	}
	p.project.Lock.Plugins[p.Manifest.Name] = p.Pinned
	if err := p.project.Lock.Save("."); err != nil && previous == nil {
		return errors.Join(err, discard(file))
	} else if err != nil {
		return errors.Join(err, place(file, previous))
	}
	if p.before != nil && isOwn(p.old.File) && filepath.Clean(p.old.File) != filepath.Clean(file) && p.old.Digest != p.Pinned.Digest {
		return discard(p.old.File)
	}
	return nil
}
