package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/wasible/wasible/internal/jinja/py"
)

// A span is a[aFrom:aTo] beside b[bFrom:bTo].
type span struct{ aFrom, aTo, bFrom, bTo int }

// matcher pairs lines as Python's difflib does: the longest common run first,
// then each side of it. That is not the shortest edit, but it is what Ansible shows.
type matcher struct {
	a, b    []string
	places  map[string][]int // of each line of b, less those too common to start a run
	changes []span
}

func newMatcher(a, b []string) *matcher {
	const longText = 200
	m := &matcher{a: a, b: b, places: map[string][]int{}}
	for j, line := range b {
		m.places[line] = append(m.places[line], j)
	}
	for line, places := range m.places {
		if len(b) >= longText && len(places) > len(b)/100+1 {
			delete(m.places, line)
		}
	}
	return m
}

// longestRun returns the first of the longest runs of equal lines within s.
func (m *matcher) longestRun(s span) span {
	best := span{s.aFrom, s.aFrom, s.bFrom, s.bFrom}
	previous, current := map[int]int{}, map[int]int{} // where a run ends in b → its length
	for i := s.aFrom; i < s.aTo; i++ {
		for _, j := range m.places[m.a[i]] {
			if j < s.bFrom || j >= s.bTo {
				continue
			}
			n := previous[j-1] + 1
			current[j] = n
			if n > best.aTo-best.aFrom {
				best = span{i + 1 - n, i + 1, j + 1 - n, j + 1}
			}
		}
		previous, current = current, previous
		clear(current)
	}
	for best.aFrom > s.aFrom && best.bFrom > s.bFrom && m.a[best.aFrom-1] == m.b[best.bFrom-1] {
		best.aFrom, best.bFrom = best.aFrom-1, best.bFrom-1
	}
	for best.aTo < s.aTo && best.bTo < s.bTo && m.a[best.aTo] == m.b[best.bTo] {
		best.aTo, best.bTo = best.aTo+1, best.bTo+1
	}
	return best
}

func (m *matcher) findChanges(s span) {
	if s.aFrom == s.aTo && s.bFrom == s.bTo {
		return
	}
	run := m.longestRun(s)
	if run.aFrom == run.aTo {
		m.changes = append(m.changes, s)
		return
	}
	m.findChanges(span{s.aFrom, run.aFrom, s.bFrom, run.bFrom})
	m.findChanges(span{run.aTo, s.aTo, run.bTo, s.bTo})
}

// hunks returns the lines of a unified diff after its two headers.
func hunks(before, after string, context int) (lines []string) {
	context = max(context, 0)
	m := newMatcher(diffLines(before), diffLines(after))
	m.findChanges(span{0, len(m.a), 0, len(m.b)})
	add := func(sign string, texts []string) {
		for _, text := range texts {
			lines = append(lines, sign+text)
		}
	}
	for rest := m.changes; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].aFrom-rest[n-1].aTo <= 2*context {
			n++
		}
		first, last := rest[0], rest[n-1]
		lead, trail := min(context, first.aFrom), min(context, len(m.a)-last.aTo)
		lines = append(lines, "@@ -"+lineRange(first.aFrom-lead, last.aTo+trail)+" +"+lineRange(first.bFrom-lead, last.bTo+trail)+" @@")
		at := first.aFrom - lead
		for _, change := range rest[:n] {
			add(" ", m.a[at:change.aFrom])
			add("-", m.a[change.aFrom:change.aTo])
			add("+", m.b[change.bFrom:change.bTo])
			at = change.aTo
		}
		add(" ", m.a[at:at+trail])
		rest = rest[n:]
	}
	return lines
}

func diffLines(text string) []string {
	lines := py.SplitLines(text, true)
	if n := len(lines); n > 0 && !strings.HasSuffix(text, "\n") {
		lines[n-1] += "\n\\ No newline at end of file\n"
	}
	return lines
}

func lineRange(from, to int) string {
	switch to - from {
	case 0:
		return fmt.Sprintf("%d,0", from)
	case 1:
		return strconv.Itoa(to)
	}
	return fmt.Sprintf("%d,%d", from+1, to-from)
}
