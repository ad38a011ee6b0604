package engine

import (
	"path"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// isSelected applies --tags and --skip-tags.
func (p *playRun) isSelected(task *playbook.Task) bool {
	tags, err := p.tags(task)
	if err != nil {
		p.abort(diag.Errorf(task.Pos, "%w", err))
		return false
	}
	if len(tags) == 0 {
		tags = []string{"untagged"}
	}
	has := func(tag string) bool { return slices.Contains(tags, tag) }
	tagged := !slices.Equal(tags, []string{"untagged"})
	only, skip := p.options.Tags, p.options.SkipTags

	wanted := has("always") || slices.ContainsFunc(only, has) ||
		(!has("never") && (slices.Contains(only, "all") || (tagged && slices.Contains(only, "tagged"))))
	if slices.Contains(skip, "all") {
		return wanted && has("always") && !slices.Contains(skip, "always")
	}
	return wanted && !slices.ContainsFunc(skip, has) && (!tagged || !slices.Contains(skip, "tagged"))
}

func (p *playRun) tags(task *playbook.Task) ([]string, error) {
	var list value.Value = value.NewList(task.Gathered("tags")...)
	if vars.HasTemplate(list) {
		rendered, err := p.settings(task).scope.Render(list)
		if err != nil {
			return nil, err
		}
		list = rendered.Value
	}
	var tags []string
	for _, item := range playbook.Listed(list) {
		for _, tag := range playbook.Listed(item) {
			tags = append(tags, value.Str(tag))
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags), nil
}

// hasStarted applies --start-at-task.
func (p *playRun) hasStarted(task *playbook.Task) bool {
	if p.options.StartAt == "" {
		return true
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.startAt != "" && p.isStartTask(task) {
		p.startAt = ""
	}
	return p.startAt == ""
}

// holdsStartTask leaves out rescue sections, which no host would reach.
func (p *playRun) holdsStartTask(node *playbook.Task) bool {
	if node.Action != "" {
		return p.isStartTask(node)
	}
	return slices.ContainsFunc(slices.Concat(node.Block, node.Always), p.holdsStartTask)
}

func (p *playRun) isStartTask(task *playbook.Task) bool {
	name := rawName(task)
	return slices.ContainsFunc([]string{name, taskTitle(task, name)}, func(name string) bool {
		// In a task's name a slash is like any other character.
		matches, _ := path.Match(strings.ReplaceAll(p.startAt, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
		return matches || name == p.startAt
	})
}

func rawName(task *playbook.Task) string {
	if name := task.Own("name"); name != nil {
		return value.Str(name)
	}
	return ""
}

// taskTitle is what a banner calls a task whose own name, rendered, is name.
func taskTitle(task *playbook.Task, name string) string {
	switch {
	case task.Builtin == "include_role" && name == "":
		role := task.Args.At("name")
		if role == nil {
			role = task.Args.At("role")
		}
		return task.Action + " : " + value.Str(role)
	case task.Builtin == "include_role":
		return name
	case name == "":
		name = task.Action
	}
	if task.Role != nil {
		return task.Role.FullName() + " : " + name
	}
	return name
}
