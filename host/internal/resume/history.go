package resume

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	"github.com/wasible/wasible/host/internal/journal"
)

// history is what earlier runs left in the journal, indexed, and how much of it this run has come to.
type history struct {
	past *journal.Past // empty unless resuming

	ranOnce      map[journal.Key]*journal.Entry // what ran once, under each host that it ran for
	peerFailures map[string]bool                // paths at which a host failed because another did
	entered      map[journal.Key]int            // the first record of each host within each include

	mu       sync.Mutex
	backlogs map[string][]*journal.Entry // each host's final entries, in order, from the first that is not reached yet
	reached  map[*journal.Entry]bool
}

func newHistory(past *journal.Past) *history {
	h := &history{
		past: past, ranOnce: map[journal.Key]*journal.Entry{}, peerFailures: map[string]bool{}, entered: map[journal.Key]int{},
		backlogs: map[string][]*journal.Entry{}, reached: map[*journal.Entry]bool{},
	}
	for _, entry := range past.InOrder() {
		if entry.IsFinal() && !entry.Spare {
			h.backlogs[entry.Host] = append(h.backlogs[entry.Host], entry)
		}
		if isPeerFailure(entry.Key) {
			h.peerFailures[entry.Path] = true
			continue
		}
		for path := above(entry.Path); strings.Contains(path, includeMark); path = above(path) {
			if key := (journal.Key{Host: entry.Host, Path: path}); h.entered[key] == 0 {
				h.entered[key] = entry.Seq
			}
		}
		for _, name := range entry.Batch {
			key := journal.Key{Host: name, Path: entry.Path}
			h.ranOnce[key] = preferEntry(h.ranOnce[key], entry)
		}
	}
	return h
}

// peerFailureKey names the failure of a host that another's failure at the same visit caused.
func peerFailureKey(key journal.Key) journal.Key {
	key.N = -1 - key.N
	return key
}

func isPeerFailure(key journal.Key) bool { return key.N < 0 }

// preferEntry chooses between two visits to a task that runs once: one that ran
// over one that was skipped, and otherwise the later. Either may be nil.
func preferEntry(a, b *journal.Entry) *journal.Entry {
	switch {
	case a == nil || b == nil:
		return cmp.Or(a, b)
	case a.State == journal.Skipped && b.State != journal.Skipped:
		return b
	case a.State != journal.Skipped && b.State == journal.Skipped, a.Seq > b.Seq:
		return a
	}
	return b
}

// reach returns the entry of a visit, if there is one, and notes that this run has come to it.
func (h *history) reach(key journal.Key) *journal.Entry {
	entry := h.past.Entries[key]
	if entry != nil {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.reached[entry] = true
	}
	return entry
}

// ahead returns the next thing that a host finished in an earlier run and has not come to yet.
func (h *history) ahead(host string) *journal.Entry {
	h.mu.Lock()
	defer h.mu.Unlock()
	backlog := h.backlogs[host]
	for len(backlog) > 0 && h.reached[backlog[0]] {
		backlog = backlog[1:]
		h.backlogs[host] = backlog
	}
	if len(backlog) == 0 {
		return nil
	}
	return backlog[0]
}

// isStop reports whether a host goes on from an entry that is not final. It is for before the run begins.
func (h *history) isStop(entry *journal.Entry) bool {
	finished := h.backlogs[entry.Host]
	return entry.HasProgress() || entry.Jobs != nil || len(finished) == 0 || finished[len(finished)-1].Seq < entry.Seq
}

// unfinished lists the hosts for which the journal holds something that this run did not come to.
func (h *history) unfinished(tookPart func(host string) bool) (hosts []string) {
	for name := range h.backlogs {
		if h.ahead(name) != nil {
			hosts = append(hosts, name)
		}
	}
	for _, entry := range h.past.Entries {
		if !tookPart(entry.Host) && !entry.IsFinal() {
			hosts = append(hosts, entry.Host)
		}
	}
	return hosts
}

// locate names what stood at a path, for a message.
func (h *history) locate(path string) string {
	was := h.past.Places[path]
	return fmt.Sprintf("%s (%s:%d)", was.Title, was.File, was.Line)
}
