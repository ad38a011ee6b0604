package playbook

import (
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/sdk/value"
)

func (l *Loader) loadTasks(data value.Value, parent *Task, pos value.Pos) ([]*Task, error) {
	if parent.depth > maxDepth {
		return nil, diag.Errorf(pos, "blocks, roles and includes are nested more than %d deep; does a file include itself?", maxDepth)
	}
	entries, ok := value.AsSlice(data)
	if !ok && data != nil {
		return nil, diag.Parsef(pos, "A malformed block was encountered: tasks must be a list, not a %s", value.TypeName(data))
	}
	tasks := make([]*Task, 0, len(entries))
	for _, entry := range entries {
		source, ok := entry.(*value.Dict)
		if !ok {
			return nil, diag.Parsef(pos, "A malformed block was encountered: the task %s must be a dict, not a %s",
				value.Repr(entry), value.TypeName(entry))
		}
		load := l.loadTask
		if source.Has("block") || source.Has("rescue") || source.Has("always") {
			load = l.loadBlock
		}
		task, err := load(source, parent.child(source.Pos()))
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, task)
	}
	return tasks, nil
}

func (l *Loader) loadBlock(source *value.Dict, block *Task) (*Task, error) {
	if block.Handler && block.parent.Own("block") != nil {
		return nil, diag.Parsef(block.Pos, "Using a block as a handler is not supported.")
	}
	err := block.readKeywords(source, blockKeywords, "Block")
	for _, part := range []struct {
		key   string
		tasks *[]*Task
	}{{"block", &block.Block}, {"rescue", &block.Rescue}, {"always", &block.Always}} {
		if err != nil {
			return nil, err
		}
		if part.key != "block" && value.Truthy(source.At(part.key)) && !value.Truthy(source.At("block")) {
			return nil, diag.Parsef(block.Pos, "'%s' keyword cannot be used without 'block'", part.key)
		}
		*part.tasks, err = l.loadTasks(source.At(part.key), block, source.KeyPos(part.key))
	}
	return block, err
}

func (l *Loader) loadTask(source *value.Dict, task *Task) (*Task, error) {
	keywords, candidates := &value.Dict{}, &value.Dict{}
	for key, v := range source.All() {
		name, pos := value.Str(key), source.KeyPos(key)
		lookup, isLoop := strings.CutPrefix(name, "with_")
		switch {
		case isLoop && (source.At("loop") != nil || task.LoopWith != ""):
			return nil, diag.Parsef(pos, "duplicate loop in task: %s", lookup)
		case isLoop && v == nil:
			return nil, diag.Parsef(pos, "you must specify a value when using %s", name)
		case isLoop:
			task.LoopWith = lookup
			keywords.SetAt("loop", v, pos)
		case slices.Contains(taskKeywords, name) && (name != "listen" || task.Handler):
			keywords.SetAt(name, v, pos)
		default:
			candidates.SetAt(name, v, pos)
		}
	}
	keywords.SetPos(task.Pos)
	if err := task.readKeywords(keywords, taskKeywords, "Task"); err != nil {
		return nil, err
	}
	if err := l.readAction(task, candidates); err != nil {
		return nil, err
	}
	if err := l.checkTask(task); err != nil {
		return nil, err
	}
	return l.expand(task)
}

func (l *Loader) checkTask(task *Task) error {
	if name := task.Own("register"); value.Truthy(name) && !IsVariableName(value.Str(name)) {
		return diag.Parsef(task.Pos, "Invalid variable name in 'register' specified: '%s'", value.Str(name))
	}
	if control := task.Own("loop_control"); control != nil {
		settings, ok := control.(*value.Dict)
		if !ok {
			return diag.Parsef(task.Pos, "the `loop_control` value must be specified as a dictionary and cannot "+
				"be a variable itself (though it can contain variables)")
		}
		if err := new(Task).readKeywords(settings, loopControlKeywords, "LoopControl"); err != nil {
			return err
		}
	}
	if task.Handler && (task.ShortAction == "include_role" || task.ShortAction == "import_role") {
		return diag.Parsef(task.Pos, "Using '%s' as a handler is not supported.", task.Action)
	}
	if task.IsInclude() {
		kind := map[string]string{"include_tasks": "TaskInclude", "include_role": "IncludeRole"}[task.ShortAction]
		if task.Handler {
			kind = "HandlerTaskInclude"
		}
		for _, key := range task.keywords.Keys() {
			if l.IgnoreInvalid && !slices.Contains(includeKeywords, value.Str(key)) {
				l.Env.Warn("Ignoring invalid attribute: " + value.Str(key))
				task.keywords.Delete(key)
			}
		}
		return new(Task).readKeywords(task.keywords, includeKeywords, kind)
	}
	return nil
}
