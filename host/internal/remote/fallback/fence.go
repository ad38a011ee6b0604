package fallback

import (
	"slices"

	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

const noExecutor = "the executor does not run on it"

var errUnconfined = &fence.Breach{Reason: "the host cannot keep links from leading out of a grant, since " + noExecutor +
	"; a plugin can then use only the paths that the task names in full, and make no links"}

// admit refuses what a shell cannot hold to a fence. That leaves the paths that are followed
// wherever they lead, and the task's temporary folders, into which no link can get.
func (t *Task) admit(c *operation.Call) error {
	if c.Fence == nil {
		return nil
	}
	if c.Confinement.Has(fence.Confined) && !c.Confinement.Has(fence.OrFree) {
		return fence.CannotConfine(noExecutor)
	}
	if c.Confinement.Has(fence.FoldersOnly) {
		return fence.NoSetuid
	}
	if c.Confinement.Has(fence.NoParents) && !c.Fence.Write.AreEverything() && !t.isTemporary(c.Path) && (c.Parents || !isNamed(c.Fence.Write, fence.Touch{Path: c.Path})) {
		return fence.OpenParent
	}
	touches := slices.Concat(fence.FileTouches(&c.Op), fence.SideTouches(&c.Op))
	if !c.Confinement.Has(fence.GoesAnywhere) {
		if touches = append(touches, fence.JobTouches(&c.Op)...); c.Dir != "" {
			touches = append(touches, fence.Touch{Path: c.Dir})
		}
	}
	for _, touch := range touches {
		if scopes := c.Fence.Scopes(touch.Use); !scopes.AreEverything() && !t.isTemporary(touch.Path) && !isNamed(scopes, touch) {
			return errUnconfined
		}
	}
	if !c.Fence.Write.AreEverything() && (c.Kind() == protocol.OpLink || c.Kind() == protocol.OpRename && !t.movesSafely(c)) {
		return errUnconfined
	}
	return nil
}

// movesSafely allows for the worst: what is not temporary may be a link, and anything may be a full folder.
func (t *Task) movesSafely(c *operation.Call) bool {
	return t.isTemporary(c.From) && (t.isTemporary(c.Path) || c.Fence.Write.Cover(fence.StepsOf(c.Path), true))
}

func (t *Task) isTemporary(path string) bool {
	return slices.ContainsFunc(t.temps, func(folder string) bool { return fence.Tree(folder).Covers(fence.StepsOf(path), true) })
}

func isNamed(scopes fence.Scopes, touch fence.Touch) bool {
	names := fence.StepsOf(touch.Path)
	if touch.Use.Has(fence.OrParent) {
		return scopes.Anchors().LieBelow(names)
	}
	return !touch.Use.Has(fence.WholeTree) && slices.ContainsFunc(scopes, func(s fence.Scope) bool { return s.Chosen == 0 && slices.Equal(s.Root, names) })
}
