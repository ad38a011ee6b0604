package place

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/fence"
)

const scene = `mkdir -p own/a/b own/box/sub own/wind/sub flat/d shown private && touch own/file shown/file private/key &&
ln -s ../private own/out && ln -s ../private/key own/key && ln -s file own/near && ln -s ../../file own/a/b/up &&
ln -s ../../file own/box/sub/root && ln -s sub/../../file own/wind/l`

// guarded may change the tree own and the entries of flat, and read the tree shown.
func guarded(t *testing.T, adjust func(f *fence.Fence, dir string)) (*Guard, string) {
	dir, err := Real("/", t.TempDir())
	build := exec.CommandContext(t.Context(), "sh", "-c", scene)
	build.Dir = dir
	if err := errors.Join(err, build.Run()); err != nil {
		t.Fatal(err)
	}
	f := &fence.Fence{
		Write: fence.Scopes{fence.Tree(dir + "/own"), fence.NewScope(dir + "/flat/" + fence.Wild)},
		Read:  fence.Scopes{fence.Tree(dir + "/shown"), fence.NewScope(dir + "/own/new/sub/root")}, Links: true,
	}
	if adjust != nil {
		adjust(f, dir)
	}
	return NewGuard(f, dir), dir
}

func held(t *testing.T, real string) Place {
	p, err := Hold(real)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

func wantBreach(t *testing.T, what string, err error) {
	t.Helper()
	if _, is := errors.AsType[*fence.Breach](err); !is {
		t.Errorf("%s gave %v", what, err)
	}
}

func TestAHeldPlaceFollowsNoLink(t *testing.T) {
	_, dir := guarded(t, nil)
	link := held(t, dir+"/own/key")
	_, through := Hold(dir + "/own/out/key")
	_, opened := link.Open(unix.O_RDONLY, 0)
	_, created := held(t, dir+"/own/file").Create()
	_, entered := Named(dir + "/own/out").Enter(false)
	for what, err := range map[string]error{"Hold": through, "Open": opened, "Create": created, "Enter": entered} {
		if err == nil {
			t.Errorf("%s has succeeded", what)
		}
	}
	if st, _ := link.Stat(true); !Is(st, unix.S_IFLNK) {
		t.Error("Stat has followed it")
	}
	_ = link.Chmod(0o777)
	if st, _ := Named(dir + "/private/key").Stat(false); st.Mode&0o111 != 0 {
		t.Error("Chmod has followed it")
	}
	if unix.Setxattr(dir+"/private/key", "user.a", []byte("b"), 0) == nil && len(link.Extended()) > 0 {
		t.Error("Extended has followed it")
	}
}

func TestWhatAGuardFinds(t *testing.T) {
	g, dir := guarded(t, func(f *fence.Fence, dir string) {
		f.Sources = []string{"../private"}
		f.Write = append(f.Write, fence.Tree(dir+"/own/out"))
	})
	for name, how := range map[string]fence.Use{
		"own/out/key": fence.Reading, // a root that is the task's link carries no grant
		"own/out":     fence.Writing | fence.Following | fence.OrParent,
		"own/out/.":   fence.Looking,
		"private":     fence.Looking | fence.OrParent,
		"flat/d":      fence.Writing | fence.WholeTree,
		".":           fence.Writing,
	} {
		_, err := g.Find(dir+"/"+name, how)
		wantBreach(t, name, err)
	}
	if _, err := g.Find("", fence.Writing|fence.OrParent); !errors.Is(err, unix.ENOENT) {
		t.Errorf("no name gave %v", err)
	}
	g.Self = "1"
	if real, _ := g.Resolve("/proc/self/stat", false); real != "/proc/1/stat" && runtime.GOOS == "linux" {
		t.Errorf("a command's /proc/self is %s", real)
	}
}

func TestTheLinksThatAGuardRefuses(t *testing.T) {
	g, dir := guarded(t, func(f *fence.Fence, _ string) { f.Sources = []string{"../private/key"} })
	for at, text := range map[string]string{"own/l": "../private/key", "own/m": "../flat/d"} {
		wantBreach(t, at, g.CheckLink(held(t, dir+"/"+at), text))
	}
	for _, name := range []string{"own/near", "shown/file"} {
		_, err := g.FindLinked(name)
		wantBreach(t, "a hard link to "+name, err)
	}
	g.Links = false
	wantBreach(t, "without links", g.CheckLink(held(t, dir+"/own/l"), "file"))
	_, err := g.FindLinked("own/file")
	wantBreach(t, "a hard link without links", err)
}

func TestTheMovesThatAGuardRefuses(t *testing.T) {
	g, dir := guarded(t, nil)
	for from, to := range map[string]string{
		"own/a/b/up": "own/up", "own/a/b": "own/b", "own/wind": "own/a/wind", "own/box": "own/new", "flat/d": "own/d", "own/box/sub": "flat/e",
	} {
		wantBreach(t, from, g.CheckMove(held(t, dir+"/"+from), held(t, dir+"/"+to)))
	}
}

func TestNoLinkIsRedirectedOutOfTheFence(t *testing.T) {
	g, dir := guarded(t, nil)
	build := exec.CommandContext(t.Context(), "sh", "-c", `mkdir pack self && ln -s y/key by-link && ln -s z/s/key by-move &&
		ln -s .. pack/k && ln -s k pack/s && ln -s .. self/k && ln -s ../there/k/key self/l`)
	build.Dir = dir + "/own"
	if err := build.Run(); err != nil {
		t.Fatal(err)
	}
	at := func(name string) Place { return held(t, dir+"/own/"+name) }
	wantBreach(t, "a link", g.CheckLink(at("y"), "."))
	wantBreach(t, "a move", g.CheckMove(at("pack"), at("z")))
	wantBreach(t, "a move of the link too", g.CheckMove(at("self"), at("there")))
	if err := errors.Join(g.CheckLink(at("y"), "a"), g.CheckLink(at("x"), "."), g.CheckMove(at("pack"), at("x"))); err != nil {
		t.Errorf("a harmless change gave %v", err)
	}
}

func TestAFileWithPowersIsNotRefilled(t *testing.T) {
	g, dir := guarded(t, nil)
	file := held(t, dir+"/own/file")
	wantBreach(t, "setgid", g.CheckRefill(file, 0o2755))
	netRaw := []byte{1, 0, 0, 2, 0, 0x20, 19: 0}
	if unix.Setxattr(file.Path, Capabilities, netRaw, 0) == nil && os.Getuid() == 0 {
		wantBreach(t, "capabilities", g.CheckRefill(file, 0o755))
	}
}

func TestANameThatAManifestChoseCarriesNoGrant(t *testing.T) {
	chosen := func(pattern string, names int) fence.Scope {
		s := fence.Tree(pattern)
		s.Chosen = names
		return s
	}
	g, dir := guarded(t, func(f *fence.Fence, dir string) {
		f.Read, f.Write = fence.Scopes{chosen(dir+"/own/out", 1), chosen(dir+"/own/out/key/x", 3)}, fence.Scopes{chosen(dir+"/own/near", 1)}
	})
	for name, how := range map[string]fence.Use{
		"private/key": fence.Reading, "own/file": fence.Writing, "own/out/key": fence.Looking | fence.OrParent,
	} {
		_, err := g.Find(dir+"/"+name, how)
		wantBreach(t, name, err)
	}
}

func TestWhatIsShutWithinAFence(t *testing.T) {
	g, dir := guarded(t, func(f *fence.Fence, dir string) {
		f.Shut, f.Read = fence.Scopes{fence.Tree(dir + "/own/a/b"), fence.Tree(dir + "/own/box/key")}, fence.Scopes{fence.Tree("/")}
	})
	for name, how := range map[string]fence.Use{"own/a": fence.Writing | fence.WholeTree, "own/.wasible-executor": fence.Writing} {
		_, err := g.Find(dir+"/"+name, how)
		wantBreach(t, name, err)
	}
	if err := errors.Join(os.Symlink("y/back/key", dir+"/own/l"), os.Symlink("../box", dir+"/own/wind/back")); err != nil {
		t.Fatal(err)
	}
	wantBreach(t, "a link that redirects another", g.CheckLink(held(t, dir+"/own/y"), "wind"))
}

func TestNoLinkIsPutWhereAnotherTaskWouldFollowIt(t *testing.T) {
	g, dir := guarded(t, func(f *fence.Fence, dir string) {
		f.Sources, f.Known = []string{"../private"}, fence.Scopes{fence.NewScope(dir + "/flat/" + fence.Wild)}
		f.Write = append(f.Write, fence.Scope{Root: fence.StepsOf(dir + "/own/fixed"), IsFixed: true})
	})
	wantBreach(t, "at the lock's path", g.CheckLink(held(t, dir+"/own/fixed"), "../private"))
	wantBreach(t, "at a known place", g.CheckLink(held(t, dir+"/flat/l"), "../own/file"))
	if err := os.Symlink(dir+"/private", dir+"/own/a/far"); err != nil {
		t.Fatal(err)
	}
	wantBreach(t, "moving a folder with an absolute link", g.CheckMove(held(t, dir+"/own/a"), held(t, dir+"/own/z")))
}
