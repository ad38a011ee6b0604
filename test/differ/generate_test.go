package main

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func generated(t *testing.T, seed uint64, total int, modules ...string) batch {
	t.Helper()
	fixtures, err := loadFixtures(os.DirFS("fixtures"))
	if err != nil {
		t.Fatal(err)
	}
	pairs, err := generate(fixtures, modules, seed, total)
	if err != nil {
		t.Fatal(err)
	}
	return pairs
}

func TestSeedDecidesThePairs(t *testing.T) {
	all, some := generated(t, 1, 400).ids(), generated(t, 1, 200, "file", "copy").ids()
	if len(all) < 400 || len(slices.Compact(slices.Sorted(slices.Values(all)))) != len(all) {
		t.Errorf("want at least 400 distinct pairs, got %d with repeats or too few", len(all))
	}
	for _, id := range some {
		if !slices.Contains(all, id) {
			t.Errorf("pair %s of a smaller run is not in the larger one", id)
		}
	}
	if slices.Equal(some, generated(t, 2, 200, "file", "copy").ids()) {
		t.Error("another seed gave the same pairs")
	}
}

func TestPairsFollowTheSpec(t *testing.T) {
	pairs := generated(t, 1, 3000, "lineinfile")
	aliased, clashing := 0, 0
	for _, p := range pairs {
		if !slices.Contains(p.options, "path") {
			t.Fatalf("no path in %s", asJSON(p.task()))
		}
		if p.Args["path"] == nil {
			aliased++
		}
		if slices.Contains(p.options, "regexp") && slices.Contains(p.options, "search_string") {
			clashing++
		}
	}
	if aliased == 0 || clashing > len(pairs)/20 {
		t.Errorf("of %d pairs, %d use an alias of path and %d have options that clash", len(pairs), aliased, clashing)
	}
	if unused := unusedOptions(pairs); len(unused) > 0 {
		t.Errorf("never exercised: %v", unused)
	}
	if unused := unusedOptions(pairs[:1])["lineinfile"]; len(unused)+len(pairs[0].options) != len(pairs[0].fixture.spec.Options) {
		t.Errorf("one pair with %v leaves only %v unused", pairs[0].options, unused)
	}
}

func TestBatchesHoldEachPairOnceAndAgree(t *testing.T) {
	pairs, count := generated(t, 1, 400), 0
	for _, b := range splitIntoBatches(append(pairs, pairs...)) {
		count += len(b)
		if slices.ContainsFunc(b, func(p pair) bool { return p.Check != b.check() || p.fixture.Setting.Alone != b.alone() }) {
			t.Error("a batch mixes pairs that cannot share a playbook")
		}
		text, err := b.playbookText("node1", "tool", "results")
		if err != nil || strings.Contains(text, "<dir>") || strings.Contains(text, "<id>") {
			t.Errorf("a playbook has placeholders left, or an error: %v", err)
		}
	}
	if count != len(pairs) {
		t.Errorf("%d pairs in batches, want %d", count, len(pairs))
	}
}
