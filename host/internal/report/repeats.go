package report

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/sdk/value"
)

const (
	maxNamedHosts = 10
	// Under the free strategy a task does not end for all hosts at once, so repeats are printed after this long.
	maxHold = 2 * time.Second
)

// repeats holds back the failures that a terminal has shown for another host.
type repeats struct {
	free  bool // the play is not in lockstep
	shown map[[sha256.Size]byte]*repeat
	held  []*repeat
	since time.Time // when the first of those was held
	now   time.Time // of the latest event
}

type repeat struct {
	first event.Result
	hosts []string
}

// absorb reports whether r repeats a failure, and notes its host if so.
func (s *repeats) absorb(r event.Result) bool {
	what := value.Repr(withoutTimes(r.Data))
	where := fmt.Sprint(r.Task.ID(), r.Status, r.Item, r.Ignored, value.Repr(r.Label), r.Explanation)
	// A message often names its host.
	keys := [][sha256.Size]byte{sha256.Sum256([]byte(where + what)), sha256.Sum256([]byte(where + strings.ReplaceAll(what, r.Host, "\x00")))}
	for _, key := range keys {
		if known := s.shown[key]; known != nil && known.first.Host != r.Host {
			if len(s.held) == 0 {
				s.since = s.now
			}
			known.hosts = append(known.hosts, r.Host)
			if len(known.hosts) == 1 {
				s.held = append(s.held, known)
			}
			return true
		}
	}
	if s.shown == nil {
		s.shown = map[[sha256.Size]byte]*repeat{}
	}
	r.Data, r.Diff = nil, nil
	first := &repeat{first: r}
	for _, key := range keys {
		s.shown[key] = first
	}
	return false
}

// withoutTimes leaves out what differs each time that a command runs.
func withoutTimes(data *value.Dict) *value.Dict {
	data = data.Clone()
	for _, key := range []string{"start", "end", "delta", "elapsed", "ansible_job_id", "results_file"} {
		data.Delete(key)
	}
	if items, ok := value.AsSlice(data.At("results")); ok {
		results := value.NewList()
		for _, item := range items {
			if d, ok := item.(*value.Dict); ok {
				item = withoutTimes(d)
			}
			results.Items = append(results.Items, item)
		}
		data.Set("results", results)
	}
	return data
}

// due returns the repeats that must be named before e is printed. It must see every event, before absorb does.
func (s *repeats) due(e event.Event, at time.Time) (due []repeat) {
	s.now = at
	over := false
	switch e := e.(type) {
	case event.PlayStart:
		over, s.free = true, !e.Lockstep
	case event.Recap, event.NoHostsLeft, event.End:
		over = true
	case *event.Task, event.Included:
		over = !s.free
	}
	if over || (s.free && len(s.held) > 0 && at.Sub(s.since) > maxHold) {
		for _, held := range s.held {
			due, held.hosts = append(due, *held), nil
		}
		s.held = nil
	}
	if over {
		s.shown = nil
	}
	return due
}

// String names the first few hosts, and counts the rest.
func (r repeat) String() string {
	names := strings.Join(r.hosts[:min(len(r.hosts), maxNamedHosts)], ", ")
	if rest := len(r.hosts) - maxNamedHosts; rest > 0 {
		names += fmt.Sprintf(" and %d others", rest)
	}
	count, item := fmt.Sprintf("%d more hosts", len(r.hosts)), ""
	if len(r.hosts) == 1 {
		count = "1 more host"
	}
	if r.first.Item {
		item = " (item=" + value.Str(r.first.Label) + ")"
	}
	if r.first.Ignored {
		names += " (ignored)"
	}
	return fmt.Sprintf("the same as on %s%s, on %s: %s", r.first.Host, item, count, names)
}
