//go:build servers

package python_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// These tests need root, openssl, and Debian's postgresql, python3-psycopg2 and python3-lxml.

// seenByLibrary returns a function that runs a probe with the real library. It keeps the environment as it is now.
func seenByLibrary(t *testing.T) func(probe string) string {
	home := t.TempDir()
	env := []string{"HOME=" + home, "PYTHONUTF8=1", "PYTHONPATH=" + os.Getenv("PYTHONPATH"), "LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH")}
	return func(probe string) string {
		t.Helper()
		t.Setenv("HOME", home) // for the stand-in too
		write(t, "real.py", probe)
		python := exec.Command("/usr/bin/python3", "real.py")
		python.Env = env
		if output, err := python.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		seen := read(t, "seen.txt")
		write(t, "seen.txt", "")
		return seen
	}
}

func expectRecording(t *testing.T, path, seen string) {
	t.Helper()
	if os.Getenv("RECORD") != "" {
		write(t, path, seen)
	} else if seen != read(t, path) {
		t.Errorf("%s is not what the real library gives. Run this with RECORD=1", path)
	}
}

// startPostgres runs a server for the length of the test, and leaves the clients' files in the current folder.
func startPostgres(t *testing.T, script string) (folder string, port int) {
	programs, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil || len(programs) == 0 {
		t.Fatal("no port, or PostgreSQL is not installed: ", err)
	}
	folder, port = shortFolder(t), free.Addr().(*net.TCPAddr).Port
	_ = free.Close()
	t.Cleanup(func() {
		_ = exec.Command("runuser", "-u", "postgres", "--", programs[0]+"/pg_ctl", "-D", folder+"/data", "-m", "immediate", "stop").Run()
	})
	if output, err := exec.Command("sh", "-ec", script, "sh", programs[0], folder, fmt.Sprint(port)).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return folder, port
}

func TestPsycopgBesideTheRealDriver(t *testing.T) {
	probe, script := read(t, "testdata/standins/postgres.py"), read(t, "testdata/standins/postgres.sh")
	recording, _ := filepath.Abs("testdata/standins/quoting.txt")
	seenByDriver := seenByLibrary(t)
	inProject(t, nil)
	folder, port := startPostgres(t, script)

	write(t, "place.json", fmt.Sprintf(quotingOnly, folder, port))
	expectRecording(t, recording, seenByDriver(probe))

	for _, part := range []string{"quoting", "round_trips", "statements", "transactions", "logins"} {
		write(t, "place.json", fmt.Sprintf(`{"folder": %q, "port": %d, "values": 2000, "parts": [%q]}`, folder, port, part))
		want := seenByDriver(probe)
		expectSameLines(t, seenInSandbox(t, probe), want)
	}
}

func TestLxmlBesideTheRealLibrary(t *testing.T) {
	probe, seenByLxml := read(t, "testdata/standins/markup.py"), seenByLibrary(t)
	recording, _ := filepath.Abs("testdata/standins/markup.txt")
	inProject(t, map[string]string{"place.json": fewDocuments})
	expectRecording(t, recording, seenByLxml(probe))
	write(t, "place.json", `{"documents": 200}`)
	want := seenByLxml(probe)
	expectSameLines(t, seenInSandbox(t, probe), want)
}
