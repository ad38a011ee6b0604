package redact

// Follower finds what a Set learns, so that a later run can be told. It is for one goroutine at a time.
type Follower struct {
	set  *Set
	seen map[string]bool
}

// Follow begins with what the set learns from now on.
func (s *Set) Follow() *Follower {
	f := &Follower{set: s, seen: map[string]bool{}}
	f.News()
	return f
}

// News returns what has been learned since the last call: texts for Add, and texts for AddValue.
func (f *Follower) News() (named, among []string) {
	f.set.mu.RLock()
	defer f.set.mu.RUnlock()
	if len(f.set.known) == len(f.seen) {
		return nil, nil
	}
	for text, how := range f.set.known {
		if f.seen[text] {
			continue
		}
		if f.seen[text] = true; how == certain {
			named = append(named, text)
		} else {
			among = append(among, text)
		}
	}
	return named, among
}
