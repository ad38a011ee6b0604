package main

import "slices"

// A playbook's start costs as much as a few tasks, and Ansible slows down as registered results pile up.
const batchSize = 100

// batch is the pairs of one playbook run. They agree in check mode and in how they use the host.
type batch []pair

func (b batch) check() bool    { return b[0].Check }
func (b batch) alone() bool    { return b[0].fixture.Setting.Alone }
func (b batch) sameHost() bool { return b[0].fixture.Setting.SameHost }

// needsQuiet says that no other playbook may run on the host meanwhile.
func (b batch) needsQuiet() bool { return b.alone() || b.sameHost() }

func (b batch) ids() []string {
	ids := make([]string, len(b))
	for i, p := range b {
		ids[i] = p.id()
	}
	return ids
}

func (b batch) fixtures() []*fixture {
	var fixtures []*fixture
	for _, p := range b {
		if !slices.Contains(fixtures, p.fixture) {
			fixtures = append(fixtures, p.fixture)
		}
	}
	return fixtures
}

// splitIntoBatches leaves out repeats of a pair.
func splitIntoBatches(pairs []pair) []batch {
	var batches []batch
	open, seen := map[[3]bool]int{}, map[string]bool{}
	for _, p := range pairs {
		id := p.id()
		if seen[id] {
			continue
		}
		seen[id] = true
		sort := [3]bool{p.Check, p.fixture.Setting.Alone, p.fixture.Setting.SameHost}
		if i, ok := open[sort]; !ok || len(batches[i]) == batchSize {
			open[sort], batches = len(batches), append(batches, nil)
		}
		batches[open[sort]] = append(batches[open[sort]], p)
	}
	return batches
}
