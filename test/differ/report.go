package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

const maxShown, maxWidth = 8, 400

func printKinds(w io.Writer, kinds []*kind) {
	for _, k := range kinds {
		v := k.example
		fmt.Fprintf(w, "## %s: %d of the pairs, such as %s\n", k.name, k.count, v.id())
		check := ""
		if v.Check {
			check = " with --check"
		}
		fmt.Fprintf(w, "task:  %s%s\n", asJSON(v.task()), check)
		if len(v.Start) > 0 {
			fmt.Fprintf(w, "start: %s\n", strings.Join(v.Start, "; "))
		}
		faults := v.faults()
		if v.ansible["status"] != v.wasible["status"] {
			// The results have little in common, so they are shown whole.
			faults = slices.DeleteFunc(faults, func(d difference) bool { return d.path[0] == "result" })
			for _, part := range []string{"result", "output"} {
				if v.ansible[part] != nil {
					faults = append(faults, difference{path: []string{part}, ansible: asJSON(v.ansible[part]), wasible: asJSON(v.wasible[part])})
				}
			}
		}
		for _, d := range faults[:min(len(faults), maxShown)] {
			fmt.Fprintf(w, "  %s\n    Ansible: %s\n    wasible: %s\n", d.where(), v.shorten(d.ansible), v.shorten(d.wasible))
		}
		if len(faults) > maxShown {
			fmt.Fprintf(w, "  and %d more\n", len(faults)-maxShown)
		}
		fmt.Fprintln(w)
	}
}

func (v verdict) shorten(text string) string {
	runes := []rune(strings.ReplaceAll(text, v.fill("<dir>"), "<dir>"))
	if len(runes) > maxWidth {
		return string(runes[:maxWidth]) + "..."
	}
	return string(runes)
}

// unusedOptions returns the options that no pair had, by module.
func unusedOptions(pairs []pair) map[string][]string {
	unused := map[string][]string{}
	for _, p := range pairs {
		if _, seen := unused[p.Module]; !seen {
			unused[p.Module] = slices.Sorted(maps.Keys(p.fixture.spec.Options))
		}
		unused[p.Module] = slices.DeleteFunc(unused[p.Module], func(name string) bool { return slices.Contains(p.options, name) })
	}
	maps.DeleteFunc(unused, func(_ string, names []string) bool { return len(names) == 0 })
	return unused
}

func printUnused(w io.Writer, pairs []pair) {
	unused := unusedOptions(pairs)
	fmt.Fprintln(w, "# Options never exercised")
	for _, module := range slices.Sorted(maps.Keys(unused)) {
		fmt.Fprintf(w, "%s: %s\n", module, strings.Join(unused[module], " "))
	}
}

type tally struct{ pairs, failed, excused, different int }

func (t *tally) add(v verdict) {
	t.pairs++
	if v.ansible["status"] == "failed" {
		t.failed++
	}
	if len(v.faults()) > 0 {
		t.different++
	} else if len(v.differences) > 0 {
		t.excused++
	}
}

func printTotals(w io.Writer, verdicts []verdict) {
	var all tally
	byModule, byExcuse := map[string]*tally{}, map[*excuse]int{}
	for _, v := range verdicts {
		if byModule[v.Module] == nil {
			byModule[v.Module] = &tally{}
		}
		byModule[v.Module].add(v)
		all.add(v)
		for _, e := range excuses {
			if slices.ContainsFunc(v.differences, func(d difference) bool { return d.excuse == e }) {
				byExcuse[e]++
			}
		}
	}
	fmt.Fprintln(w, "\n# Pairs that differ on purpose")
	for _, e := range excuses {
		if byExcuse[e] > 0 {
			fmt.Fprintf(w, "%5d  %s\n", byExcuse[e], e.reason)
		}
	}
	const row = "%-14s %6v %16v %8v %10v\n"
	fmt.Fprintf(w, "\n"+row, "module", "pairs", "fail in Ansible", "excused", "different")
	for _, module := range slices.Sorted(maps.Keys(byModule)) {
		t := byModule[module]
		fmt.Fprintf(w, row, module, t.pairs, t.failed, t.excused, t.different)
	}
	fmt.Fprintf(w, row, "all", all.pairs, all.failed, all.excused, all.different)
}
