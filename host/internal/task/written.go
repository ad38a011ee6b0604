package task

import (
	"slices"

	"github.com/wasible/wasible/host/internal/action"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/keyword"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// ReportWritten has events carry tasks and plays as they are written, for callback plugins. It comes before the run.
func (r *Runner) ReportWritten() { r.reportsWritten = true }

// ReportNotified says that a handler has become due, if there are callback plugins.
func (r *Runner) ReportNotified(handler *playbook.Task, nameOf func(*playbook.Task) string, host string) {
	if written := r.Written(handler); written != nil {
		name := nameOf(handler)
		written.Set("name", name)
		banner := &event.Task{Name: handler.Title(name), Action: handler.ShortAction, Pos: handler.Pos, Handler: true, Written: written}
		r.emit(event.Notified{Handler: banner, Host: host})
	}
}

// Written returns a task's keywords, or nil unless they are reported. It leaves out all that may hold values.
func (r *Runner) Written(source *playbook.Task) *value.Dict {
	if !r.reportsWritten {
		return nil
	}
	d := (&Step{name: source.RawName()}).describeTask(source, nil)
	for _, keyword := range []string{"args", "vars", "environment", "module_defaults", "loop"} {
		d.Delete(keyword)
	}
	d.Set("tags", tagsIn(d.At("tags")))
	d.Set("loop_with", source.LoopWith)
	d.Set("path", source.Pos.File+":"+value.Str(int64(source.Pos.Line)))
	if role := source.Role; role != nil {
		d.Set("role", value.NewDict("name", role.Name, "collection", role.Collection, "path", role.Path))
	}
	return d
}

func tagsIn(list value.Value) *value.List {
	var tags []string
	for _, item := range playbook.Listed(list) {
		tags = append(tags, playbook.Texts(item)...)
	}
	slices.Sort(tags)
	return value.Strings(slices.Compact(tags))
}

// rendered adds to Written what one host's variables tell, and the arguments and loop unless they are to be hidden.
func (s *Step) rendered(keywords keyword.Reader) *value.Dict {
	d, noLog := s.Banner.Written.Clone(), keywords.NoLog(s.runner.settings.noLog)
	d.Set("name", s.name)
	d.Set("no_log", noLog)
	if module, _ := s.runner.options.Catalog.Module(s.Source.Action, scope.SiteOf(s.Source)); module != nil { // the task reports an error
		d.Set("resolved_action", module.FullName)
	} else if _, isNative := action.Find(s.Source.ShortAction); isNative {
		d.Set("resolved_action", fqcn.Join(fqcn.Builtin, s.Source.ShortAction))
	}
	if tags, err := keywords.Scope.Render(value.NewList(s.Source.Gathered("tags")...)); err == nil {
		d.Set("tags", tagsIn(tags.Value))
	}
	for name, written := range value.NewDict("args", s.Source.Args, "loop", s.Source.Own("loop")).All() {
		if plain, marks := vars.Showable(written); !noLog && marks&value.Secret == 0 {
			d.Set(name, plain)
		} else if name == "loop" && written != nil {
			d.Set(name, "(hidden)")
		}
	}
	return d
}

// WrittenPlay is Written for a play. Its blocks are those of its own tasks, with the tasks between blocks as one.
func (r *Runner) WrittenPlay(play *playbook.Play) *value.Dict {
	d := r.Written(play.Root)
	if d == nil {
		return nil
	}
	for _, keyword := range []string{"hosts", "strategy", "serial", "gather_facts", "max_fail_percentage", "order", "force_handlers"} {
		plain, _ := vars.Showable(play.Root.Own(keyword))
		d.Set(keyword, plain)
	}
	d.Delete("action")
	d.Set("hosts", value.Strings(playbook.Texts(d.At("hosts"))))
	blocks := value.NewList()
	for _, section := range play.Root.Block {
		var tasks *value.List
		for _, node := range section.Block {
			if node.Role != nil {
				continue
			}
			if tasks == nil || node.Action == "" {
				tasks = value.NewList()
				blocks.Items = append(blocks.Items, tasks)
			}
			for source := range node.Actions() {
				tasks.Items = append(tasks.Items, r.Written(source))
			}
			if node.Action == "" {
				tasks = nil
			}
		}
	}
	d.Set("blocks", blocks)
	return d
}
