package selection

import (
	"slices"

	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/internal/diag"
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

// OutlineOf describes a play without running it.
func OutlineOf(play *scope.Play, hosts Hosts, wanted Tags) (Outline, error) {
	play.RenderName()
	picked, err := hosts.OfPlay(play)
	if err != nil {
		return Outline{}, err
	}
	root := play.Source().Root
	outline := Outline{Name: play.Name(), Patterns: picked.Patterns, Hosts: picked.Ordered}
	if outline.Tags, err = tagsOf(play, root); err != nil {
		return outline, err
	}
	// Like Ansible, this leaves out rescue and always sections.
	for pending := slices.Clone(root.Block); len(pending) > 0; {
		task := pending[0]
		pending = slices.Concat(task.Block, pending[1:])
		if task.Action == "" {
			continue
		}
		tags, err := tagsOf(play, task)
		if err != nil {
			return outline, diag.Errorf(task.Pos, "%w", err)
		}
		if !wanted.match(tags) {
			continue
		}
		name := task.Action
		if task.RawName() != "" {
			name = task.Title(task.RawName())
		}
		outline.Tasks = append(outline.Tasks, OutlineTask{name, tags})
	}
	return outline, nil
}
