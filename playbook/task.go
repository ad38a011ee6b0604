// Package playbook loads plays, roles and tasks into a tree, and knows which
// keywords and variables reach each task. It runs nothing, and is no public API.
//
//   - play.go, task.go, role.go, include.go: the tree.
//   - loader.go, load_tasks.go, action.go, kv.go, role_meta.go, include_path.go: reading it from YAML.
//   - keywords.go, layers.go: the keywords and the variables that reach a task.
package playbook

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/internal/searchpath"
	"github.com/wasible/wasible/sdk/value"
)

// Task is a node of a play's tree: an action, or a block if Action is empty.
// A play, a use of a role and a static import are all blocks, so that keywords
// are inherited by one rule.
type Task struct {
	Pos  value.Pos
	Play *Play
	Role *Role // the role that it belongs to, if any

	// Action is the module's name as written, and ShortAction the same without
	// ansible.builtin or ansible.legacy in front.
	Action, ShortAction string
	Args                *value.Dict
	// ArgsTemplate renders to more arguments, which Args override.
	ArgsTemplate value.Value
	// LoopWith is the lookup that with_NAME names; its terms are the loop keyword.
	LoopWith string

	Block, Rescue, Always []*Task
	// Completes is the role whose tasks this block holds.
	Completes *Role
	Handler   bool

	parent   *Task
	keywords *value.Dict
	vars     *value.Dict
	// sealed marks a dynamic include that has run: it passes on variables, not keywords.
	sealed bool
	// namesRole marks an include_role or import_role.
	namesRole bool
	namedDir  string // the folder in an import's or include's file name, "." if there is none
	depth     int
	origin    *Origin // set if its tasks come from another file
	actionPos value.Pos

	layersOnce sync.Once
	layers     Layers
}

func (t *Task) child(pos value.Pos) *Task {
	return &Task{Pos: pos, Play: t.Play, Role: t.Role, Handler: t.Handler, parent: t, depth: t.depth + 1}
}

// Implicit returns a task that the play runs without its author having written it.
func (t *Task) Implicit(action string, args, keywords *value.Dict) *Task {
	task := t.child(t.Pos)
	task.Action, task.ShortAction, task.Args, task.keywords = action, fqcn.Short(action), args, keywords
	return task
}

// Own returns a keyword that is set on t itself, or nil.
func (t *Task) Own(keyword string) value.Value { return t.keywords.At(keyword) }

// Keywords returns those that are set on t itself, with their places. It must not be changed.
func (t *Task) Keywords() *value.Dict { return t.keywords }

// Inherited yields the values of a keyword, from t outwards to the play.
func (t *Task) Inherited(keyword string) iter.Seq[value.Value] {
	return func(yield func(value.Value) bool) {
		for node := t; node != nil; node = node.parent {
			if v := node.keywords.At(keyword); v != nil && !node.sealed && !yield(v) {
				return
			}
		}
	}
}

// Gathered returns the items of a keyword that adds up, such as when or tags,
// from the play inwards.
func (t *Task) Gathered(keyword string) []value.Value {
	var items []value.Value
	for v := range t.Inherited(keyword) {
		items = slices.Concat(Listed(v), items)
	}
	return items
}

// Listed returns the items of a keyword that takes one value or a list of them.
func Listed(v value.Value) []value.Value {
	if items, ok := value.AsSlice(v); ok || v == nil {
		return items
	}
	return []value.Value{v}
}

// Collections lists where short names are also looked for.
func (t *Task) Collections() []string {
	var names []string
	if t.Role != nil && t.Role.Collection != "" {
		names = append(names, t.Role.Collection)
	}
	for node := t; node != nil && node.Role == t.Role; node = node.parent {
		names = append(names, Texts(node.Own("collections"))...)
	}
	if t.Role != nil {
		return append(names, t.Role.collections...)
	}
	if t.Play.collection != "" {
		names = append(names, t.Play.collection)
	}
	return names
}

// SearchPath lists the folders in which the task's files are looked for, before the playbook's.
func (t *Task) SearchPath() []string {
	var dirs []string
	if t.Role != nil {
		dirs = append(dirs, t.Role.Path)
		for _, role := range slices.Backward(t.Role.chain) {
			dirs = append(dirs, role.Path)
		}
	}
	if dir := filepath.Dir(t.Pos.File); t.Pos.File != "" && !slices.Contains(dirs, dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}

// Files returns all the places in which the task's files are looked for. A nil task has the working folder.
func (t *Task) Files() searchpath.Path {
	if t == nil {
		return searchpath.Path{Base: "."}
	}
	return searchpath.Path{Dirs: t.SearchPath(), Base: t.Play.Dir}
}

// Actions yields every task below t that is not a block, in the order written.
func (t *Task) Actions() iter.Seq[*Task] {
	return func(yield func(*Task) bool) { t.walk(yield) }
}

func (t *Task) walk(yield func(*Task) bool) bool {
	if t.Action != "" {
		return yield(t)
	}
	for _, child := range slices.Concat(t.Block, t.Rescue, t.Always) {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// IsInclude reports whether the task brings in more tasks when it runs.
func (t *Task) IsInclude() bool {
	return t.ShortAction == "include_tasks" || t.ShortAction == "include_role"
}

// IsOutermost reports whether a block stands in a play or listed role itself,
// with no other block, import or include around it.
func (t *Task) IsOutermost() bool {
	for node := t.parent; node != nil; node = node.parent {
		if node.sealed || node.Args != nil || node.Own("block") != nil {
			return false
		}
	}
	return true
}

// Texts is Listed for items that are text.
func Texts(v value.Value) []string {
	var out []string
	for _, item := range Listed(v) {
		out = append(out, value.Str(item))
	}
	return out
}

func trusted(s string) value.Value { return value.Text{S: s, Marks: value.Trusted} }

func isTemplate(v value.Value) bool {
	s, _ := value.AsString(v)
	return strings.Contains(s, "{{") || strings.Contains(s, "{%")
}
