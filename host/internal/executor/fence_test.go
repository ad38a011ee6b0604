package executor

import (
	"errors"
	"os"
	"testing"

	"github.com/wasible/wasible/host/internal/executor/confine"
	"github.com/wasible/wasible/host/internal/executor/place"
	"github.com/wasible/wasible/host/internal/fence"
)

func TestAJobsFolderCannotBecomeALink(t *testing.T) {
	dir, err := place.Real("/", t.TempDir())
	if err := errors.Join(err, os.Symlink(".", dir+"/swapped")); err != nil {
		t.Fatal(err)
	}
	if files, err := (&job{files: dir + "/swapped/job", isHeld: true}).open(); err == nil {
		files.Close()
		t.Error("the link was followed")
	}
}

func TestACommandThatCannotBeConfinedNeedsLeave(t *testing.T) {
	// That program confines nothing, and says so by ending.
	terms := &confine.Terms{Guard: place.NewGuard(&fence.Fence{}, "/"), How: fence.Confined, Self: "/usr/bin/true"}
	attr := &os.ProcAttr{Files: []*os.File{os.Stdin, os.Stdout, os.Stderr}}
	if _, _, err := (command{Program: "/usr/bin/true", Argv: []string{"true"}, Terms: terms}).launch(attr); !isBreach(err) {
		t.Errorf("got %v", err)
	}
}
