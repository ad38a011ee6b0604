package datafile

import (
	"errors"
	"os"
	"testing"
)

func TestAFileIsDistrustedUnderAllItsNames(t *testing.T) {
	t.Chdir(t.TempDir())
	err := errors.Join(os.MkdirAll("theirs/deep", 0o755), os.WriteFile("linked", nil, 0o644), os.WriteFile("apart", nil, 0o644),
		os.Link("linked", "theirs/deep/twin"), os.Link("apart", "apart-too"))
	files := &Loader{}
	files.Distrust("theirs")
	if err := errors.Join(err, os.RemoveAll("theirs"), files.CheckTrusted("apart")); err != nil {
		t.Fatal(err)
	}
	if files.CheckTrusted("linked") == nil {
		t.Error("its other name is trusted")
	}
	if _, _, err := files.ReadSource("linked"); err == nil {
		t.Error("it can be an inventory's variables")
	}
}
