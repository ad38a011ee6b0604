package installer

import (
	"fmt"
	"maps"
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
	lines = append(lines, "  from:   "+p.origin, "  digest: "+p.Pinned.Digest)
	lines = append(append(lines, p.signatureLines()...), "")
	level, needy, runs := needs.Nothing, false, false
	for _, e := range p.entries {
		lines = append(lines, e.lines()...)
		level = max(level, e.grants.Level())
		needy = needy || len(e.grants) > 0 && e.Kind == protocol.KindModule
		runs = runs || e.grants.Has("exec") && e.grants.Level() != needs.Top
	}
	lines = append(append(lines, ""), p.upgradeLines()...)
	for _, entry := range p.Pinned.Shadows {
		lines = append(lines, "[!] It shadows the built-in "+entry.String()+", and so takes its place in every playbook and role.")
	}
	if len(p.Pinned.Withheld) > 0 {
		lines = append(lines, "Withheld, from upgrades too: "+strings.Join(p.Pinned.Withheld, ", ")+". To grant a need as asked, add --allow NEED.")
	}
	if level == needs.Top {
		lines = append(lines, "[!] With the flagged needs, the sandbox does not confine this plugin. Add it only if you trust its author.")
	}
	if runs && p.Pinned.Unconfined {
		lines = append(lines, "[!] On a host that cannot confine them, its commands run with all that the task's user has (--unconfined).")
	} else if runs {
		lines = append(lines, "The kernel holds its commands to a narrow grant. On a host that cannot, they run only if you add --unconfined.")
	}
	if needy && p.Pinned.Local {
		lines = append(lines, "The grant holds on managed hosts, and on this machine too (--local).")
	} else if needy {
		lines = append(lines, "The grant holds on managed hosts. For tasks that run on this machine, add --local.")
	}
	return strings.TrimSpace(needs.PrintableLines(lines))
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
	lines = appendItems(lines, "  - ", e.asked.Without(withheld), e.grants)
	lines = appendItems(lines, "  - not granted: ", withheld, e.asked)
	lines = appendItems(lines, "  - granted in its place: ", e.grants.Without(e.asked), e.grants)
	for _, alias := range AliasPhrases(needs.Aliases(e.Entry, e.grants)) {
		lines = append(lines, "  It takes "+alias+".")
	}
	return append(lines, "  Level: "+e.grants.Level().String())
}

// appendItems flags each item as it stands among others.
func appendItems(lines []string, prefix string, items, among needs.List) []string {
	for _, item := range items {
		lines = append(lines, prefix+among.Line(item))
	}
	return lines
}

// AliasPhrases says in words what each alias does.
func AliasPhrases(aliases map[string][]string) (phrases []string) {
	for _, option := range slices.Sorted(maps.Keys(aliases)) {
		for _, alias := range aliases[option] {
			given := fmt.Sprintf("a task's %q", alias)
			if alias == needs.FreeForm {
				given = "a task's bare text"
			}
			phrases = append(phrases, given+" for {"+option+"}")
		}
	}
	return phrases
}

func appendMissing(lines []string, prefix string, phrases, from []string) []string {
	for _, phrase := range phrases {
		if !slices.Contains(from, phrase) {
			lines = append(lines, prefix+phrase)
		}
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
		changes = appendItems(changes, "  + "+e.key.String()+" now asks to ", e.asked.Without(e.askedBefore), e.asked)
		changes = appendItems(changes, "  - "+e.key.String()+" no longer asks to ", e.askedBefore.Without(e.asked), e.askedBefore)
		now, before := AliasPhrases(needs.Aliases(e.Entry, e.grants)), AliasPhrases(p.old.Aliases[e.key])
		changes = appendMissing(changes, "  + "+e.key.String()+" now takes ", now, before)
		changes = appendMissing(changes, "  - "+e.key.String()+" no longer takes ", before, now)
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
	if p.before == nil && len(p.old.Asked) < len(p.old.Grants) {
		return append([]string{title + ". What that asked for is not known, so its grant stays as it is."}, changes...)
	}
	if len(changes) == 0 {
		return []string{title + ". Its needs are the same."}
	}
	return append([]string{title + ". Its needs have changed:"}, changes...)
}
