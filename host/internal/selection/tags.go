package selection

import (
	"slices"

	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Tags are those of --tags and --skip-tags.
type Tags struct{ Only, Skip []string }

// Wanted is Only, or "all" if that is empty.
func (t Tags) Wanted() []string {
	if len(t.Only) == 0 {
		return []string{"all"}
	}
	return t.Only
}

// Select reports whether a task is to run.
func (t Tags) Select(play *scope.Play, task *playbook.Task) (bool, error) {
	tags, err := tagsOf(play, task)
	if err != nil {
		return false, diag.Errorf(task.Pos, "%w", err)
	}
	return t.match(tags), nil
}

func (t Tags) match(tags []string) bool {
	if len(tags) == 0 {
		tags = []string{"untagged"}
	}
	has := func(tag string) bool { return slices.Contains(tags, tag) }
	tagged, only := !slices.Equal(tags, []string{"untagged"}), t.Wanted()
	wanted := has("always") || slices.ContainsFunc(only, has) ||
		(!has("never") && (slices.Contains(only, "all") || (tagged && slices.Contains(only, "tagged"))))
	if slices.Contains(t.Skip, "all") {
		return wanted && has("always") && !slices.Contains(t.Skip, "always")
	}
	return wanted && !slices.ContainsFunc(t.Skip, has) && (!tagged || !slices.Contains(t.Skip, "tagged"))
}

// tagsOf returns a task's own and inherited tags, sorted.
func tagsOf(play *scope.Play, task *playbook.Task) ([]string, error) {
	var list value.Value = value.NewList(task.Gathered("tags")...)
	if vars.HasTemplate(list) {
		rendered, err := play.Keywords(task).Scope.Render(list)
		if err != nil {
			return nil, err
		}
		list = rendered.Value
	}
	var tags []string
	for _, item := range playbook.Listed(list) {
		tags = append(tags, playbook.Texts(item)...)
	}
	slices.Sort(tags)
	return slices.Compact(tags), nil
}
