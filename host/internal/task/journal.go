package task

import (
	"context"

	"github.com/wasible/wasible/sdk/value"
)

// Journal keeps how far one host has got within one task, and knows how far an earlier run got.
// "The work" below is the task or, between BeginItem and EndItem, that item.
type Journal interface {
	BeginLoop(items []value.Value)
	// HasItem reports whether BeginItem will give a result.
	HasItem(i int) bool
	// BeginItem returns the result of an item that an earlier run has finished. If it returns nil, EndItem follows.
	BeginItem(i int) *Result
	// EndItem is given nil if the item had an error instead of a result.
	EndItem(ctx context.Context, result *Result)

	// BeginAttempt comes just before a module runs. It returns the data to report
	// instead, if the operator has said that an earlier attempt did the work.
	BeginAttempt(mayChange bool) (standIn *value.Dict, err error)
	EndAttempt(result *Result)
	// WatchJob returns nil if a job that the attempt leaves running is of no interest.
	WatchJob() *JobWatch
	// MayHaveChanged reports whether an earlier attempt that does not count may have made the work's change.
	MayHaveChanged() bool
}

// NoJournal is the Journal that keeps nothing.
type NoJournal struct{}

func (NoJournal) BeginLoop([]value.Value)                {}
func (NoJournal) HasItem(int) bool                       { return false }
func (NoJournal) BeginItem(int) *Result                  { return nil }
func (NoJournal) EndItem(context.Context, *Result)       {}
func (NoJournal) BeginAttempt(bool) (*value.Dict, error) { return nil, nil }
func (NoJournal) EndAttempt(*Result)                     {}
func (NoJournal) WatchJob() *JobWatch                    { return nil }
func (NoJournal) MayHaveChanged() bool                   { return false }
