package packages

import (
	"errors"
	"os"
	"testing"
)

func TestACollectionShowsNoOtherFile(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	err := errors.Join(os.MkdirAll("tools/plugins", 0o755), os.Symlink("../../private.py", "tools/plugins/link.py"))
	for _, name := range []string{"private.py", "tools/notes", "tools/galaxy.yml", "tools/plugins/own.py"} {
		err = errors.Join(err, os.WriteFile(name, []byte("x"), 0o644))
	}
	if err != nil {
		t.Fatal(err)
	}
	v := &View{Search: SearchIn(dir + "/none"), CollectionDir: func(string) string { return dir + "/tools" }}
	for name, isShown := range map[string]bool{
		"galaxy.yml": true, "plugins/own.py": true, "notes": false, "plugins/link.py": false, "plugins/../../private.py": false,
	} {
		if data, _, err := v.File("ansible_collections/acme/tools/" + name); err != nil || (data != nil) != isShown {
			t.Errorf("%s gave %q, %v", name, data, err)
		}
	}
}

func TestAFolderOutsideTheProjectNeedsAPin(t *testing.T) {
	dir := t.TempDir()
	s := NewSearch(dir+"/project", nil)
	if own, other := s.Folder(dir+"/project/library"), s.Folder(dir+"/other/library"); !own.IsBesidePlaybooks || other.IsBesidePlaybooks {
		t.Errorf("the project's gave %t, and the other %t", own.IsBesidePlaybooks, other.IsBesidePlaybooks)
	}
}
