package engine

import (
	"github.com/wasible/wasible/host/internal/parallel"
	"github.com/wasible/wasible/host/internal/task"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// noJournal keeps nothing, and knows of no earlier run.
type noJournal struct{}

func (j noJournal) BeginPlay(int, []*playbook.Play, int) PlayJournal { return j }

func (noJournal) Answers(ask func() (*value.Dict, error)) (*value.Dict, error) { return ask() }
func (noJournal) KeepOrder([]string) error                                     { return nil }
func (noJournal) SplitBatches(batches [][]string) [][]string                   { return batches }
func (noJournal) BeginBatch([]string)                                          {}
func (noJournal) HasGathered(*Host) bool                                       { return false }
func (noJournal) IsBehind(*Host) bool                                          { return false }
func (j noJournal) BeginStep(step Step) (StepJournal, []*Host)                 { return j, step.Hosts }
func (noJournal) BeginHandler(*Host, *playbook.Task, []string)                 {}
func (noJournal) Rescued(*Host)                                                {}
func (noJournal) BeginAlways(*Host)                                            {}
func (noJournal) EndAlways(*Host)                                              {}
func (noJournal) ErrorsCleared(*Host)                                          {}

func (noJournal) RunFree(hosts []*Host, atOnce int, run func(*Host)) {
	parallel.Each(len(hosts), atOnce, func(i int) { run(hosts[i]) })
}

func (noJournal) Visit(*Host) Visit                            { return noVisit{} }
func (noJournal) OrderIncludes(includes []*Include) []*Include { return includes }
func (noJournal) KeepInclude(*Include)                         {}
func (noJournal) KeepIncludeFailure(*Include)                  {}
func (noJournal) FailedWithPeer() []*Host                      { return nil }
func (noJournal) FailWithPeer(*Host, bool, bool) Whereabouts   { return IsHere }

type noVisit struct{ task.NoJournal }

func (noVisit) Past() Decision               { return NotRun }
func (noVisit) Replay() (*task.Result, bool) { return nil, false }
func (noVisit) Keep(*task.Result) Kept       { return GoOn }
func (noVisit) KeepDecision(Decision)        {}
