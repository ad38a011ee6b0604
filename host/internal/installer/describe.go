package installer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/needs"
	"github.com/wasible/wasible/sdk/protocol"
)

// String says in plain words what the operator is asked to approve.
func (p *Plan) String() string {
	m := p.Manifest
	lines := []string{strings.TrimSpace("Plugin " + m.Name + " " + m.Version)}
	if m.Description != "" {
		lines = append(lines, fmt.Sprintf("  about:  %.200s", strings.TrimSpace(m.Description)))
	}
	lines = append(lines, "  from:   "+p.origin, "  digest: "+p.Pinned.Digest, "")
	risky, needy := false, false
	for _, e := range p.entries {
		lines = append(lines, e.lines()...)
		needy = needy || len(e.grants) > 0 && e.Kind == protocol.KindModule
		risky = risky || slices.ContainsFunc(e.grants, func(item needs.Item) bool { return item.Risk() != "" })
	}
	lines = append(append(lines, ""), p.upgradeLines()...)
	for _, entry := range p.Pinned.Shadows {
		lines = append(lines, "[!] It shadows the built-in "+entry.String()+", and so takes its place in every playbook and role.")
	}
	if risky {
		lines = append(lines, "[!] With the flagged needs, the sandbox does not confine this plugin. Add it only if you trust its author.")
	}
	if needy && p.Pinned.Local {
		lines = append(lines, "The grant holds on managed hosts, and on this machine too (--local).")
	} else if needy {
		lines = append(lines, "The grant holds on managed hosts. For tasks that run on this machine, add --local.")
	}
	for i, line := range lines {
		lines[i] = needs.Printable(line)
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func (e *entryPlan) lines() []string {
	title := e.key.String()
	if others := slices.DeleteFunc(e.Names(), func(name string) bool { return name == e.Name }); len(others) > 0 {
		title += " (also " + strings.Join(slices.Compact(others), ", ") + ")"
	}
	if len(e.asked) == 0 {
		return []string{title + " asks for nothing."}
	}
	lines := []string{title + " asks to:"}
	withheld := e.asked.Without(e.grants)
	lines = appendItems(lines, "  - ", e.asked.Without(withheld))
	lines = appendItems(lines, "  - not granted: ", withheld)
	return appendItems(lines, "  - granted in its place: ", e.grants.Without(e.asked))
}

func appendItems(lines []string, prefix string, items needs.List) []string {
	for _, item := range items {
		lines = append(lines, prefix+item.Line())
	}
	return lines
}

func (p *Plan) upgradeLines() []string {
	if p.old == nil {
		return nil
	}
	title := "It replaces " + p.old.Digest
	if p.old.Digest == p.Pinned.Digest {
		title = "It is installed already"
	} else if p.before != nil && p.before.Version != "" {
		title = "It replaces version " + p.before.Version
	}
	var changes []string
	for _, e := range p.entries {
		changes = appendItems(changes, "  + "+e.key.String()+" now asks to ", e.asked.Without(e.askedBefore))
		changes = appendItems(changes, "  - "+e.key.String()+" no longer asks to ", e.askedBefore.Without(e.asked))
	}
	for _, key := range p.old.Granted() {
		if !slices.ContainsFunc(p.entries, func(e *entryPlan) bool { return e.key == key }) {
			changes = append(changes, "  - "+key.String()+" is gone")
		}
	}
	for _, entry := range p.Pinned.Shadows {
		if !slices.Contains(p.old.Shadows, entry) {
			changes = append(changes, "  + it now shadows the built-in "+entry.String())
		}
	}
	if len(changes) == 0 {
		return []string{title + ". Its needs are the same."}
	}
	return append([]string{title + ". Its needs have changed:"}, changes...)
}
