package redact

import "github.com/wasible/wasible/sdk/value"

// Follower finds what a Set learns, so that a later run can be told. It is for one goroutine at a time.
type Follower struct {
	set  *Set
	seen int
}

// Follow begins with what the set learns from now on.
func (s *Set) Follow() *Follower {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return &Follower{set: s, seen: len(s.learned)}
}

// stored is the order of the lists in the news. Kind 0 stands for fingerprints. Older journals have the first two.
var stored = []kind{password, vaulted, unlogged, plain, 0}

// News returns what has been learned since the last call, for Restore, or nil if that is nothing.
func (f *Follower) News() value.Value {
	f.set.mu.RLock()
	defer f.set.mu.RUnlock()
	fresh := f.set.learned[f.seen:]
	if len(fresh) == 0 {
		return nil
	}
	f.seen += len(fresh)
	lists := map[kind][]value.Value{}
	for _, learned := range fresh {
		lists[learned.kind] = append(lists[learned.kind], value.Bytes(learned.text))
	}
	var news value.Tuple
	for _, how := range stored {
		news = append(news, value.NewList(lists[how]...))
	}
	return news
}

// Restore learns the news of an earlier run.
func (s *Set) Restore(news value.Value) {
	lists, _ := value.AsSlice(news)
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, list := range lists[:min(len(lists), len(stored))] {
		eachText(list, func(text string) {
			if stored[i] != 0 && text != "" {
				s.insert(text, stored[i])
			} else if len(text) == len(fingerprint{}) {
				s.insertResult(fingerprint([]byte(text)))
			}
		})
	}
}
