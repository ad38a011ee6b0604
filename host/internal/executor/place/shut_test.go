package place

import (
	"errors"
	"testing"

	"github.com/wasible/wasible/host/internal/fence"
)

// Any other breach would suggest a grant, and none helps.
func TestALinkOrMoveIsToldWhatIsShut(t *testing.T) {
	g, dir := guarded(t, func(f *fence.Fence, dir string) { f.Shut = fence.Scopes{fence.Tree(dir + "/own/a/b")} })
	if err := g.CheckLink(held(t, dir+"/own/l"), "a"); !errors.Is(err, fence.IsShut) {
		t.Errorf("a link gave %v", err)
	}
	if err := g.CheckMove(held(t, dir+"/own/a"), held(t, dir+"/own/moved")); !errors.Is(err, fence.IsShut) {
		t.Errorf("a move gave %v", err)
	}
}
