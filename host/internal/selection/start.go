package selection

import (
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/wasible/wasible/playbook"
)

// Start applies --start-at-task. It is safe for concurrent use.
type Start struct {
	pattern string
	reached atomic.Bool
}

// StartAt passes over all tasks before the first whose name matches a pattern. An empty pattern passes over none.
func StartAt(pattern string) *Start {
	s := &Start{pattern: pattern}
	s.reached.Store(pattern == "")
	return s
}

// Reached reports whether the run has come to its first task.
func (s *Start) Reached() bool { return s.reached.Load() }

// Admits is told of each task that the run comes to, and reports whether it is the first task or a later one.
func (s *Start) Admits(task *playbook.Task) bool {
	if !s.Reached() && s.matches(task) {
		s.reached.Store(true)
	}
	return s.Reached()
}

// Skips reports whether a whole play comes before the first task.
func (s *Start) Skips(play *playbook.Play) bool { return !s.Reached() && !s.isWithin(play.Root) }

// isWithin leaves out rescue sections, which no host would reach.
func (s *Start) isWithin(node *playbook.Task) bool {
	if node.Action != "" {
		return s.matches(node)
	}
	return slices.ContainsFunc(slices.Concat(node.Block, node.Always), s.isWithin)
}

func (s *Start) matches(task *playbook.Task) bool {
	return slices.ContainsFunc([]string{task.RawName(), task.Title(task.RawName())}, func(name string) bool {
		// In a task's name a slash is like any other character.
		matches, _ := path.Match(strings.ReplaceAll(s.pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
		return matches || name == s.pattern
	})
}
