package profile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const tasksShown = 20

// String is a table of the costliest tasks, and of all together.
func (p *Profile) String() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var table strings.Builder
	table.WriteString("\nPROFILE (seconds, summed over hosts)\n")
	table.WriteString("    hosts    guests templates   loading     other    runs   trips  task\n")
	line := func(c *cost, label string) {
		for _, activity := range []Activity{Hosts, Guests, Templates, Loading, Other} {
			fmt.Fprintf(&table, "%9.3f ", c.times[activity].Seconds())
		}
		fmt.Fprintf(&table, "%7d %7d  %s\n", c.runs, c.trips, label)
	}
	var all cost
	costliestFirst := func(a, b task) int { return cmp.Compare(p.tasks[b].total(), p.tasks[a].total()) }
	for i, t := range slices.SortedFunc(maps.Keys(p.tasks), costliestFirst) {
		all.add(p.tasks[t])
		label := t.name
		if t.pos.Line > 0 {
			label += fmt.Sprintf(" (%s:%d)", t.pos.File, t.pos.Line)
		}
		if i < tasksShown {
			line(p.tasks[t], label)
		}
	}
	line(&all, "all tasks")
	return table.String()
}
