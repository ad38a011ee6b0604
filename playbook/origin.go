package playbook

import (
	"errors"
	"iter"

	"github.com/wasible/wasible/sdk/value"
)

// Origin is a statement that brought tasks or plays in from another file.
type Origin struct {
	Kind string // role, dependency, include_tasks, import_playbook and so on
	Role string // the role that it names, if any
	Pos  value.Pos
	// Listed says that Pos is the key of a list, which has the role as a bare name.
	Listed bool
}

// Enclosing yields t, then each block, role and include around it, and last the play.
func (t *Task) Enclosing() iter.Seq[*Task] {
	return func(yield func(*Task) bool) {
		for node := t; node != nil && yield(node); node = node.parent {
		}
	}
}

// Origins lists the includes, imports and roles that led to t, nearest first.
func (t *Task) Origins() (origins []Origin) {
	for node := range t.Enclosing() {
		if node.origin != nil {
			origins = append(origins, *node.origin)
		}
		if node.parent == nil && node.Play != nil && node.Play.imported != nil {
			return append(origins, node.Play.imported.Origins()...)
		}
	}
	return origins
}

// LoadError is a problem in a file, with the statements that led to that file.
type LoadError struct {
	Err     error
	Origins []Origin
}

func (e *LoadError) Error() string { return e.Err.Error() }
func (e *LoadError) Unwrap() error { return e.Err }

// traced gives err the way to t, unless it has a longer one.
func (t *Task) traced(err error) error {
	if err == nil || errors.As(err, new(*LoadError)) {
		return err
	}
	return &LoadError{err, t.Origins()}
}

// UnknownKeyword is a key that is none of those which may stand there.
type UnknownKeyword struct {
	Err   error
	Name  string
	Known []string
}

func (e *UnknownKeyword) Error() string { return e.Err.Error() }
func (e *UnknownKeyword) Unwrap() error { return e.Err }

// ActionPos is where the task names its module.
func (t *Task) ActionPos() value.Pos {
	if t.actionPos.Line == 0 {
		return t.Pos
	}
	return t.actionPos
}

// ArgPos is where an argument stands. One in key=value text has no place of its own, and gets ActionPos.
func (t *Task) ArgPos(name string) value.Pos {
	if pos := t.Args.KeyPos(name); pos.Line > 0 {
		return pos
	}
	return t.ActionPos()
}

// WithArgs returns a task that differs from t only in its arguments.
func (t *Task) WithArgs(args *value.Dict) *Task {
	return &Task{
		Pos: t.Pos, Play: t.Play, Role: t.Role, Action: t.Action, ShortAction: t.ShortAction, Args: args, ArgsTemplate: t.ArgsTemplate,
		LoopWith: t.LoopWith, Handler: t.Handler, parent: t.parent, keywords: t.keywords, vars: t.vars, namesRole: t.namesRole,
		depth: t.depth, actionPos: t.actionPos,
	}
}
