package engine

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/wasible/wasible/host/internal/journal"
	"github.com/wasible/wasible/sdk/value"
)

// name is the inclusion's step in a path.
func (include *inclusion) name() string {
	return inclusionMark + journal.Digest(include.key.request) + "." + strconv.Itoa(include.key.repetition)
}

// indexInclusion gives places to what an include has loaded, and notes how to load it again.
func (st *step) indexInclusion(include *inclusion) {
	r, name := st.journal, include.name()
	at := &place{path: st.at.path + name, node: include.block, parent: st.at}
	st.index(at)
	r.mu.Lock()
	noted := r.described[at.path] || r.past.Notes[st.at.path][name] != nil
	r.mu.Unlock()
	if !noted {
		if data, ok := st.encode(value.Tuple{include.request.includeArgs, include.request.loopVars}); ok {
			st.journaled(r.Note(st.at.path, name, data))
		}
	}
	st.journaled(r.describe(at))
}

// inEarlierOrder arranges inclusions so that each host first goes through those that it had begun, as it did then.
// Their order depends on which hosts take the include together, and a host that has caught up changes that.
func (st *step) inEarlierOrder(includes []*inclusion) []*inclusion {
	if st.journal == nil || len(st.journal.entered) == 0 {
		return includes
	}
	type turn struct {
		*inclusion
		began int
	}
	var hosts []*member
	turns := map[*member][]turn{}
	for _, include := range includes {
		path := st.at.path + include.name()
		for _, m := range include.hosts {
			if turns[m] == nil {
				hosts = append(hosts, m)
			}
			turns[m] = append(turns[m], turn{include, st.journal.entered[journal.Key{Host: m.name, Path: path}]})
		}
	}
	after := map[*inclusion][]*inclusion{}
	for _, m := range hosts {
		begun := slices.DeleteFunc(slices.Clone(turns[m]), func(t turn) bool { return t.began == 0 })
		slices.SortFunc(begun, func(a, b turn) int { return cmp.Compare(a.began, b.began) })
		for i := 1; i < len(begun); i++ {
			after[begun[i].inclusion] = append(after[begun[i].inclusion], begun[i-1].inclusion)
		}
		for _, t := range turns[m] {
			if t.began == 0 && len(begun) > 0 {
				after[t.inclusion] = append(after[t.inclusion], begun[len(begun)-1].inclusion)
			}
		}
	}
	return sortedAfter(includes, after)
}

// sortedAfter keeps the order of includes, except that each comes after those listed for it.
func sortedAfter(includes []*inclusion, after map[*inclusion][]*inclusion) (sorted []*inclusion) {
	placed := map[*inclusion]bool{}
	var put func([]*inclusion)
	put = func(includes []*inclusion) {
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

// keepLoadFailure replaces the result of an include whose file or role could not be loaded.
func (st *step) keepLoadFailure(include *inclusion) {
	st.mu.Lock()
	defer st.mu.Unlock()
	for _, m := range include.hosts {
		if v := st.visits[m.host]; v != nil {
			st.keepFailure(m, v.Visit)
		}
	}
}
