package installer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/needs"
	"github.com/wasible/wasible/host/internal/pluginsource"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/protocol"
)

// Terms are what the operator has to say about a grant.
type Terms struct {
	Local *bool    // nil leaves it as it was
	Deny  []string // needs that are withheld
	Grant []string // YAML, as in the lock, each in place of a need's scopes
}

// Plan is a plugin that has been fetched, and what adding it would do.
type Plan struct {
	Manifest *protocol.Manifest
	Pinned   *lock.Plugin

	project *Project
	wasm    []byte
	origin  string
	entries []*entryPlan
	old     *lock.Plugin       // nil unless it is an upgrade
	before  *protocol.Manifest // the old one's, if its file is still as pinned
}

type entryPlan struct {
	*catalog.Definition
	key                        lock.Entry
	asked, askedBefore, grants needs.List
}

// Plan fetches a plugin. It changes nothing.
func (p *Project) Plan(ctx context.Context, source string, terms Terms) (*Plan, error) {
	if info, err := p.held.Stat(); err == nil && info.Mode()&0o002 != 0 {
		return nil, fmt.Errorf("a %s here would not count: %w", lock.Name, lock.ErrWorldWritable)
	}
	wasm, err := pluginsource.Fetch(ctx, source, "")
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
		plan.Pinned.Local = plan.old.Local
		plan.before, _ = p.Installed(ctx, m.Name) // without it, the old grant stands for the old needs
	}
	if terms.Local != nil {
		plan.Pinned.Local = *terms.Local
	}
	for _, d := range catalog.Describe(m, origin) {
		plan.entries = append(plan.entries, plan.planEntry(d))
	}
	if len(plan.entries) == 0 {
		return nil, fmt.Errorf("%s offers no module, filter, test or lookup", origin)
	}
	if err := plan.narrow(terms); err != nil {
		return nil, err
	}
	return plan, plan.locate()
}

// planEntry carries the operator's earlier narrowing over: only the change in needs changes the grant.
func (p *Plan) planEntry(d *catalog.Definition) *entryPlan {
	e := &entryPlan{Definition: d, key: lock.Entry{Kind: d.Kind, Name: d.Name}, asked: needs.Split(d.Needs)}
	e.grants = e.asked
	if p.old == nil {
		return e
	}
	grant, granted := p.old.Grants[e.key]
	e.askedBefore = needs.Split(grant)
	if p.before != nil && granted {
		if entry := (*manifest.Entries(p.before, d.Kind))[d.Name]; entry != nil {
			e.askedBefore = needs.Split(entry.Needs)
		}
	}
	kept := needs.Split(grant).Without(e.askedBefore.Without(e.asked))
	kept = slices.DeleteFunc(kept, func(item needs.Item) bool { return !e.asked.Has(item.Need) })
	e.grants = append(kept, e.asked.Without(e.askedBefore).Without(kept)...)
	return e
}

func (p *Plan) narrow(terms Terms) error {
	var given needs.List
	for _, text := range terms.Grant {
		items, err := parseGrant(text)
		if err != nil {
			return fmt.Errorf("the grant %q: %w", text, err)
		}
		given = append(given, items...)
	}
	named := slices.Clone(terms.Deny)
	for _, item := range given {
		named = append(named, item.Need)
	}
	for _, need := range named {
		if !slices.ContainsFunc(p.entries, func(e *entryPlan) bool { return e.asked.Has(need) }) {
			return fmt.Errorf("plugin %s does not ask for %q", p.Manifest.Name, need)
		}
		for _, e := range p.entries {
			e.grants = e.grants.Drop(need)
		}
	}
	for _, e := range p.entries {
		for _, item := range given {
			if e.asked.Has(item.Need) {
				e.grants = append(e.grants, item)
			}
		}
	}
	return nil
}

func parseGrant(text string) (needs.List, error) {
	v, err := yaml.Load([]byte(text), "", 0)
	if err != nil {
		return nil, err
	}
	var grant protocol.Needs
	if err := manifest.FromValue(v, &grant); err != nil {
		return nil, fmt.Errorf("expected a need and its scopes, such as \"write: [/etc/motd]\": %w", err)
	}
	if grant.Empty() {
		return nil, errors.New("it allows nothing; withhold a need with --deny")
	}
	return needs.Split(grant), manifest.CheckNeeds(&grant)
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

// projectPath is relative if the file lies within the project, so that it holds in a clone too.
func projectPath(file string) (string, error) {
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	if file, err = filepath.Abs(file); err != nil {
		return "", err
	}
	if relative, err := filepath.Rel(here, file); err == nil && filepath.IsLocal(relative) {
		return relative, nil
	}
	return file, nil
}

// Apply installs the plugin and pins it, or else leaves the project as it was.
func (p *Plan) Apply(ctx context.Context) error {
	if err := p.project.catalog.Try(ctx, p.wasm, p.Manifest, p.origin); err != nil {
		return err
	}
	p.Pinned.Grants = map[lock.Entry]protocol.Needs{}
	for _, e := range p.entries {
		grant, err := e.grants.Join()
		if err != nil {
			return err
		}
		if len(e.asked) > 0 {
			p.Pinned.Grants[e.key] = grant
		}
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
