package check

import (
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/needs"
	"github.com/wasible/wasible/host/internal/python"
	"github.com/wasible/wasible/host/internal/python/approval"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/value"
)

var levels = map[approval.Obstacle]string{
	approval.NeedsPackage: Note, approval.NeedsHost: Note, approval.OnlyOutside: Warning, approval.Broken: Error,
}

// python loads each Python plugin that is in use, and reports on it where it is first named.
func (c *checker) python() {
	var plugins []*python.Plugin
	var places []Use
	add := func(plugin *python.Plugin, use Use) {
		if plugin != nil && !slices.Contains(plugins, plugin) {
			plugins, places = append(plugins, plugin), append(places, use)
		}
	}
	for _, use := range c.uses {
		add(c.parts.Python.Of(use.Definition), use)
	}
	if c.parts.Unnamed != nil {
		for _, plugin := range c.parts.Unnamed() {
			add(plugin, Use{Kind: plugin.Key.Kind, Name: plugin.Definition.FullName, Pos: value.Pos{File: plugin.Path()}})
		}
	}
	for i, exam := range approval.Examine(plugins) {
		use, title := places[i], needs.Printable(exam.Title())
		switch {
		case exam.Obstacle != approval.None:
			c.add(levels[exam.Obstacle], use.Kind, use.Name, use.Pos, needs.Printable(exam.Advice), "%s %.600s", title, needs.Printable(exam.Problem))
		case exam.Approved == nil:
			c.add(Note, use.Kind, use.Name, use.Pos, "Approve it with: wasible init", "%s loads in the sandbox, but %s does not have it yet", title, lock.Name)
		}
	}
}

// awaitsPackage reports on a filter or test that may be in a file which loads once a package is installed.
func (c *checker) awaitsPackage(use Use) bool {
	if strings.Contains(use.Name, ".") {
		return false
	}
	for _, exam := range approval.Examine(c.parts.Python.Skipped(use.Kind)) {
		if exam.Obstacle == approval.NeedsPackage {
			c.add(Note, use.Kind, use.Name, use.Pos, needs.Printable(exam.Advice), "the %s '%s' is missing, unless it is in a file that is skipped: %s %.600s",
				use.Kind, use.Name, needs.Printable(exam.Title()), needs.Printable(exam.Problem))
			return true
		}
	}
	return false
}

// notFound leaves out advice where the error has its own.
func (c *checker) notFound(use Use, advice string, err error) {
	if obstacle := approval.ObstacleOf(err); obstacle != approval.None {
		use.Level, advice = levels[obstacle], ""
	}
	c.add(use.Level, use.Kind, use.Name, use.Pos, advice, "%v", err)
}

func adviceToInstall(name string) string {
	if collection, _ := fqcn.Split(fqcn.Short(name)); collection != "" {
		return "Install its collection (wasible galaxy collection install " + collection + "), and then run: wasible init"
	}
	return "Install its collection and ansible-core, and run \"wasible init\". One of ansible-core's own runs only outside the sandbox: wasible plugin allow " + name
}
