package interpreter

import (
	"errors"
	"os"
	"testing"

	"github.com/wasible/wasible/host/internal/python/packages"
)

func TestAStoreThatOthersCanWriteIsNotUsed(t *testing.T) {
	for _, shared := range []string{"/", "/python"} {
		dir := t.TempDir() + "/cache"
		if newStore(dir) == "" {
			t.Fatal("a private one is not used")
		}
		if err := errors.Join(os.MkdirAll(dir+shared, 0o700), os.Chmod(dir+shared, 0o777)); err != nil || newStore(dir) != "" {
			t.Errorf("it is used though others can write to %s (%v)", shared, err)
		}
	}
}

func TestAResultIsNotKeptForOtherCode(t *testing.T) {
	holding := func(source string) *packages.View {
		dir := t.TempDir()
		if err := os.WriteFile(dir+"/shared.py", []byte(source), 0o644); err != nil {
			t.Fatal(err)
		}
		return &packages.View{Search: packages.SearchIn(dir)}
	}
	first, asked := holding("a = 1"), transcript{}
	answer, err := aboutPackages(first, "module", "shared")
	asked.note("module shared", answer)
	same, sameErr := asked.holdsFor(first)
	other, otherErr := asked.holdsFor(holding("a = 2"))
	if err := errors.Join(err, sameErr, otherErr); err != nil || !same || other {
		t.Errorf("the same code gave %t, and other code %t (%v)", same, other, err)
	}
}
