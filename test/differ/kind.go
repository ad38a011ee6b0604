package main

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// kind is the pairs that differ in the same way.
type kind struct {
	name    string
	count   int
	example verdict // the smallest
}

var (
	listIndex = regexp.MustCompile(`\.\[\d+\]`)
	plainWord = regexp.MustCompile(`^[A-Za-z]+[:,.]?$`)
)

// kindName names a pair's gravest fault, or is empty. Lesser faults often follow from that one.
func (v verdict) kindName() string {
	faults := v.faults()
	if len(faults) == 0 {
		return ""
	}
	rank := []string{"status", "files", "probe", "vars", "result"}
	d := slices.MinFunc(faults, func(a, b difference) int {
		return cmp.Compare(slices.Index(rank, a.path[0]), slices.Index(rank, b.path[0]))
	})
	name := listIndex.ReplaceAllString(d.where(), "")
	switch d.path[0] {
	case "status":
		name = strings.ReplaceAll(d.ansible+" but "+d.wasible, `"`, "")
	case "files":
		name = strings.Join(slices.Delete(slices.Clone(d.path), 1, 2), ".")
	}
	name = v.Module + ": " + strings.ReplaceAll(name, v.id(), "")
	for _, side := range []map[string]any{v.ansible, v.wasible} {
		if message, ok := field(side, "result", "msg").(string); ok && side["status"] == "failed" {
			return name + " (" + firstWords(message) + ")"
		}
	}
	return name
}

// firstWords tells failures apart, whatever paths and values they quote.
func firstWords(message string) string {
	words := slices.DeleteFunc(strings.Fields(message), func(word string) bool { return !plainWord.MatchString(word) })
	return strings.Join(words[:min(len(words), 4)], " ")
}

func groupByKind(verdicts []verdict) []*kind {
	kinds := map[string]*kind{}
	for _, v := range verdicts {
		name := v.kindName()
		if name == "" {
			continue
		}
		if kinds[name] == nil {
			kinds[name] = &kind{name: name, example: v}
		}
		k := kinds[name]
		k.count++
		if v.size() < k.example.size() {
			k.example = v
		}
	}
	return slices.SortedFunc(maps.Values(kinds), func(a, b *kind) int { return cmp.Compare(a.name, b.name) })
}
