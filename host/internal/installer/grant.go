package installer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/needs"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/protocol"
)

type entryPlan struct {
	*catalog.Definition
	key                        lock.Entry
	asked, askedBefore, grants needs.List
}

// planEntries grants what is asked, but carries the operator's earlier narrowing over.
func (p *Plan) planEntries() {
	for _, d := range catalog.Describe(p.Manifest, p.origin) {
		asked := needs.Split(d.Needs)
		p.entries = append(p.entries, &entryPlan{Definition: d, key: lock.Entry{Kind: d.Kind, Name: d.Name}, asked: asked, grants: asked})
	}
	if p.old == nil {
		return
	}
	p.withhold(p.old.Withheld...)
	for key, grant := range p.old.Grants {
		for _, item := range p.askedBefore(key).Without(needs.Split(grant)) {
			p.withhold(item.Need)
		}
	}
	for _, e := range p.entries {
		e.askedBefore = p.askedBefore(e.key)
		kept := needs.Split(p.old.Grants[e.key]).Without(e.askedBefore.Without(e.asked))
		kept = slices.DeleteFunc(kept, func(item needs.Item) bool { return !e.asked.Has(item.Need) })
		added := e.asked.Without(e.askedBefore).Without(kept)
		for _, need := range p.Pinned.Withheld {
			added = added.Drop(need)
		}
		e.grants = append(kept, added...)
	}
}

// askedBefore returns what an entry of the installed version asked for.
func (p *Plan) askedBefore(key lock.Entry) needs.List {
	if _, granted := p.old.Grants[key]; !granted {
		return nil
	}
	if asked, recorded := p.old.Asked[key]; recorded {
		return needs.Split(asked)
	}
	// A lock of version 1 does not say. Without the old file, whatever the grant lacks may have been withheld.
	if entry := (*manifest.Entries(cmp.Or(p.before, p.Manifest), key.Kind))[key.Name]; entry != nil {
		return needs.Split(entry.Needs)
	}
	return nil
}

func (p *Plan) withhold(names ...string) {
	all := slices.Concat(p.Pinned.Withheld, names)
	slices.Sort(all)
	p.Pinned.Withheld = slices.Compact(all)
}

// Granted returns the needs of --grant.
func (t Terms) Granted() (given needs.List, err error) {
	for _, text := range t.Grant {
		items, err := parseGrant(text)
		if err != nil {
			return nil, fmt.Errorf("the grant %q: %w", text, err)
		}
		given = append(given, items...)
	}
	return given, nil
}

// narrow carries out --allow, --deny and --grant, in that order.
func (p *Plan) narrow(terms Terms) error {
	given, err := terms.Granted()
	if err != nil {
		return err
	}
	withheld := slices.Clone(terms.Deny)
	for _, item := range given {
		withheld = append(withheld, item.Need)
	}
	for _, need := range slices.Concat(terms.Allow, withheld) {
		asked := slices.ContainsFunc(p.entries, func(e *entryPlan) bool { return e.asked.Has(need) })
		if !asked && !slices.Contains(p.Pinned.Withheld, need) {
			return fmt.Errorf("plugin %s does not ask for %q", p.Manifest.Name, need)
		}
	}
	for _, need := range terms.Allow {
		p.Pinned.Withheld = slices.DeleteFunc(p.Pinned.Withheld, func(other string) bool { return needs.Item{Need: other}.IsOf(need) })
	}
	p.withhold(withheld...)
	for _, e := range p.entries {
		for _, need := range terms.Allow {
			e.grants = append(e.grants.Drop(need), e.asked.Only(need)...)
		}
		for _, need := range withheld {
			e.grants = e.grants.Drop(need)
		}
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
