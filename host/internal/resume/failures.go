package resume

import "github.com/wasible/wasible/host/internal/journal"

// A failure stays open until the play deals with it. A resumed run tries an open one again.

func (r *Recorder) countFailures(host string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.failures[host])
}

// addFailure notes the record of an open failure.
func (r *Recorder) addFailure(host string, seq int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failures[host] = append(r.failures[host], seq)
}

// keepFailure writes a failure that is not a task's own result.
func (r *Recorder) keepFailure(at journal.Visit) {
	seq, err := r.file.End(at, journal.Failed, nil)
	if r.succeeds(err) {
		r.addFailure(at.Host, seq)
	}
}

// settleFailures makes a host's failures final, but for the first few.
func (r *Recorder) settleFailures(host string, but int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if open := r.failures[host]; len(open) > but {
		r.succeeds(r.file.Settle(open[but:]))
		r.failures[host] = open[:but]
	}
}
