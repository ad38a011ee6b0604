package scaffold

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// bin holds a fresh build of wasible, for all tests.
var bin string

func TestMain(m *testing.M) {
	bin = must(os.MkdirTemp("", "scaffold-test-"))
	defer func() { _ = os.RemoveAll(bin) }()
	m.Run()
}

// Some tests change the environment of the go command.
var ownEnvironment = os.Environ()

var buildWasible = sync.OnceValues(func() ([]byte, error) {
	cmd := exec.Command("go", "build", "-trimpath", "-o", bin, "../../cmd/wasible")
	cmd.Env = ownEnvironment
	return cmd.CombinedOutput()
})

// shell runs commands in dir, with wasible on PATH, and returns their output.
func shell(t *testing.T, dir, commands string) string {
	t.Helper()
	if out, err := buildWasible(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", commands)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"), "WASIBLE_CACHE_DIR="+filepath.Join(bin, "cache"))
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s\n%v\n%s", commands, err, out)
	}
	return string(out)
}
