package resume

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/wasible/wasible/host/internal/engine"
	"github.com/wasible/wasible/host/internal/journal"
	"github.com/wasible/wasible/sdk/value"
)

// includeName is an include's step in a path.
func includeName(include *engine.Include) string {
	return includeMark + journal.Digest(include.Key.Request) + "." + strconv.Itoa(include.Key.Repetition)
}

// KeepInclude gives places to what an include has loaded, and notes how to load it again.
func (s *step) KeepInclude(include *engine.Include) {
	r, name := s.recorder, includeName(include)
	at := &place{path: s.at.path + name, node: include.Block, parent: s.at}
	s.play.index(at)
	r.mu.Lock()
	noted := r.described[at.path] || r.history.past.Notes[s.at.path][name] != nil
	r.mu.Unlock()
	if !noted {
		if data, ok := r.encode(value.Tuple{include.Request.IncludeArgs, include.Request.LoopVars}); ok {
			r.succeeds(r.file.Note(s.at.path, name, data))
		}
	}
	r.succeeds(r.describe(at))
}

// KeepIncludeFailure replaces the result of an include whose file or role could not be loaded.
func (s *step) KeepIncludeFailure(include *engine.Include) {
	for _, h := range include.Hosts {
		s.recorder.keepFailure(s.visits[h].at)
	}
}

// OrderIncludes is needed because the order depends on which hosts take the
// step together, and a host that has caught up with the others changes that.
func (s *step) OrderIncludes(includes []*engine.Include) []*engine.Include {
	entered := s.recorder.history.entered
	if len(entered) == 0 {
		return includes
	}
	type entry struct {
		include *engine.Include
		began   int // the host's first record within it, or 0
	}
	var hosts []*engine.Host
	entries := map[*engine.Host][]entry{}
	for _, include := range includes {
		path := s.at.path + includeName(include)
		for _, h := range include.Hosts {
			if entries[h] == nil {
				hosts = append(hosts, h)
			}
			entries[h] = append(entries[h], entry{include, entered[journal.Key{Host: h.Name, Path: path}]})
		}
	}
	after := map[*engine.Include][]*engine.Include{}
	for _, h := range hosts {
		begun := slices.DeleteFunc(slices.Clone(entries[h]), func(e entry) bool { return e.began == 0 })
		slices.SortFunc(begun, func(a, b entry) int { return cmp.Compare(a.began, b.began) })
		for i := 1; i < len(begun); i++ {
			after[begun[i].include] = append(after[begun[i].include], begun[i-1].include)
		}
		for _, e := range entries[h] {
			if e.began == 0 && len(begun) > 0 {
				after[e.include] = append(after[e.include], begun[len(begun)-1].include)
			}
		}
	}
	return sortedAfter(includes, after)
}

// sortedAfter keeps the order of includes, except that each comes after those listed for it.
func sortedAfter(includes []*engine.Include, after map[*engine.Include][]*engine.Include) (sorted []*engine.Include) {
	placed := map[*engine.Include]bool{}
	var put func([]*engine.Include)
	put = func(includes []*engine.Include) {
		for _, include := range includes {
			if !placed[include] {
				placed[include] = true
				put(after[include])
				sorted = append(sorted, include)
			}
		}
	}
	put(includes)
	return sorted
}
