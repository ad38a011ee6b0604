package scope

import (
	"context"

	"github.com/wasible/wasible/host/internal/keyword"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Task holds the variables that a task has on every host.
type Task struct {
	play   *Play
	source *playbook.Task
	magic  *value.Dict
	lists  *hostLists
	roots  []string
}

// Task is for one step: its lists of hosts are those of the moment.
func (p *Play) Task(source *playbook.Task) *Task {
	t := &Task{play: p, source: source, magic: taskMagic(source), lists: p.lists.Load(), roots: p.run.varsRootsOf(source)}
	if t.lists != nil {
		for _, name := range hostListNames {
			t.magic.Set(name, vars.Lazy(func(*vars.Evaluation) value.Value { return (*t.lists)().At(name) }))
		}
	}
	return t
}

func (r *Run) varsRootsOf(task *playbook.Task) []string {
	switch {
	case r.varsRoot == "top" || task.Pos.File == "":
		return []string{task.Play.Dir}
	case r.varsRoot == "bottom":
		return task.SearchPath()[:1]
	}
	return task.SearchPath()
}

// Play returns the play that the task is in.
func (t *Task) Play() *Play { return t.play }

// VarsRoots lists the folders whose group_vars and host_vars the task sees, besides the inventory's.
func (t *Task) VarsRoots() []string { return t.roots }

// PinHostLists works the lists of hosts out now, instead of when a template first reads them.
func (t *Task) PinHostLists() { (*t.lists)() }

// Stack returns the layers that the task sees on a host, or on none if h is nil.
// If only vars_files cannot be read, it returns the other layers with the error.
func (t *Task) Stack(ctx context.Context, h *Host) (Stack, *vars.Caller, error) {
	p, caller := t.play, &vars.Caller{Context: ctx, Task: t.source, Inventory: t.play.run.Inventory()}
	if h != nil {
		caller.Host = h.Name
	}
	s, err := p.run.stack(h, t.roots, playLayers{
		taskMagic: t.magic, playMagic: p.playMagic(), task: *t.source.Layers(), roles: *p.source.Layers(), answers: p.answers, vars: p.source.Vars,
	})
	if err != nil {
		return s, caller, err
	}
	files, err := p.varsFiles(h, caller, s.Layers[:s.ends[TierExtra]], s.Layers[s.ends[TierVarsFiles]:])
	s.fill(TierVarsFiles, files)
	return s, caller, err
}

// Scope is the scope of those layers. It is never nil, even with an error.
func (t *Task) Scope(ctx context.Context, h *Host) (*vars.Scope, error) {
	s, caller, err := t.Stack(ctx, h)
	return t.play.run.renderer.NewScope(s.Layers, caller), err
}

// Keywords is for decisions outside any one run of the task. What goes wrong with the scope is the reader's first error.
func (t *Task) Keywords(h *Host) *keyword.Reader {
	scope, err := t.Scope(context.Background(), h)
	reader := &keyword.Reader{Task: t.source, Scope: scope}
	reader.Fail(err)
	return reader
}
