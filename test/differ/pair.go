package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// pairsFolder holds a folder for each pair on a host.
const pairsFolder = "/srv/differ"

// pair is one task and the state that it starts from. Its text may hold <dir> and <id>.
type pair struct {
	Module string
	Bare   string // the text after the module's name, as in "command: ls"
	Args   map[string]any
	Start  []string // lines of shell
	Check  bool
	Diff   bool
	Become bool

	fixture *fixture
	options []string // of the spec, whichever aliases Args has
}

// id depends on all that the outcome depends on, so it also names the outcome in the cache.
func (p pair) id() string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(asJSON([]any{p, p.fixture.Action, p.fixture.Setting}))))[:10]
}

// fill puts the pair's own folder and name into text.
func (p pair) fill(text string) string {
	id := p.id()
	return strings.NewReplacer("<dir>", pairsFolder+"/"+id, "<id>", id).Replace(text)
}

// size counts the parts that shrinking can drop.
func (p pair) size() int { return len(p.parts()) }

func (p pair) clone() pair {
	p.Args, p.Start = maps.Clone(p.Args), slices.Clone(p.Start)
	return p
}

// task is the pair's task, without what it takes to observe it.
func (p pair) task() map[string]any {
	task := map[string]any{p.fixture.Action: p.Args}
	if p.Bare != "" {
		task[p.fixture.Action] = p.Bare
		if len(p.Args) > 0 {
			task["args"] = p.Args
		}
	}
	if p.Diff {
		task["diff"] = true
	}
	if p.Become {
		task["become"], task["become_user"] = true, "deploy"
	}
	return task
}

func (p pair) startScript() string {
	return p.fill(strings.Join(append([]string{p.fixture.Setting.Before}, p.Start...), "\n") + "\n")
}

func asJSON(v any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return fmt.Sprint(v)
	}
	return strings.TrimSuffix(text.String(), "\n")
}
