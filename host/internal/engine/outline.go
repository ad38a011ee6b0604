package engine

import (
	"slices"

	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Outline is what --list-hosts, --list-tasks and --list-tags show of a play.
type Outline struct {
	Name            string
	Patterns, Hosts []string
	Tags            []string
	Tasks           []OutlineTask
}

// OutlineTask is a task that the tags select.
type OutlineTask struct {
	Name string
	Tags []string
}

// Outline describes a play without running it.
func (e *Engine) Outline(play *playbook.Play) (Outline, error) {
	p := &playRun{Engine: e, play: play}
	batches, err := p.prepare()
	if err != nil {
		return Outline{}, err
	}
	outline := Outline{Name: p.name, Hosts: slices.Concat(batches...)}
	for _, pattern := range playbook.Listed(p.settings(play.Root).own("hosts")) {
		outline.Patterns = append(outline.Patterns, value.Str(pattern))
	}
	if outline.Tags, err = p.tags(play.Root); err != nil {
		return outline, err
	}
	// Like Ansible, this leaves out rescue and always sections.
	for pending := slices.Clone(play.Root.Block); len(pending) > 0; {
		task := pending[0]
		pending = slices.Concat(task.Block, pending[1:])
		if task.Action == "" || !p.isSelected(task) {
			continue
		}
		name := task.Action
		if rawName(task) != "" {
			name = taskTitle(task, rawName(task))
		}
		tags, _ := p.tags(task) // isSelected has rendered them
		outline.Tasks = append(outline.Tasks, OutlineTask{name, tags})
	}
	return outline, nil
}
