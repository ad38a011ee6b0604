package searchpath

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestFindTakesTheFirstPlaceThatHasTheFile(t *testing.T) {
	t.Chdir(t.TempDir())
	root, _ := os.Getwd()
	search := Path{Dirs: []string{"role", "role/tasks"}, Base: root}
	places := []string{"role/files/f", "role/f", "role/tasks/files/f", "role/tasks/f", "files/f", "f"}
	for i, place := range places {
		places[i] = filepath.Join(root, place)
	}

	_, err := search.Find("files", "f")
	if missing, ok := errors.AsType[*NotFoundError](err); !ok || !slices.Equal(missing.Tried, places) {
		t.Fatalf("got %v, want a search of %v", err, places)
	}
	for _, place := range slices.Backward(places) {
		if err := errors.Join(os.MkdirAll(filepath.Dir(place), 0o700), os.WriteFile(place, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
		if got, err := search.Find("files", "f"); got != place {
			t.Errorf("got %q, %v; want %q", got, err, place)
		}
	}
}

func TestResolve(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	t.Setenv("SITE", "prod")
	for name, want := range map[string]string{
		"a/../b":              "/play/b",
		"/etc/x":              "/etc/x",
		"~/x":                 "/home/me/x",
		"$SITE/${SITE}":       "/play/prod/prod",
		"$NOT_SET_ANYWHERE/x": "/play/$NOT_SET_ANYWHERE/x",
	} {
		if got := (Path{Base: "/play"}).Resolve(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
