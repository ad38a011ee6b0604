package chroot

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/transport/transporttest"
)

// makeRoot fills $1 with BusyBox and the libraries that it needs. Like a fresh debootstrap, it has no /proc.
const makeRoot = `set -e; cd "$1"; busybox=$(command -v busybox)
mkdir -p bin dev etc root tmp; chmod 755 .; chmod 1777 tmp
cp "$busybox" bin/busybox
for library in $(ldd "$busybox" | grep -o '/[^ ]*'); do cp --parents -L "$library" .; done
chroot . /bin/busybox --install -s /bin
mknod -m 666 dev/null c 1 3
printf 'root:x:0:0::/root:/bin/sh\nguest:x:1234:1234::/tmp:/bin/sh\n' >etc/passwd
printf 'root:x:0:\nguest:x:1234:\n' >etc/group
printf 'ID=box\nNAME=Box\n' >etc/os-release`

// NewRoot returns a folder that can be entered.
func NewRoot(t *testing.T, name string) string {
	t.Helper()
	if _, err := exec.LookPath("busybox"); err != nil || os.Geteuid() != 0 {
		t.Skip("needs root and BusyBox")
	}
	dir := filepath.Join(t.TempDir(), name)
	if output, err := exec.Command("sh", "-c", `mkdir "$1"; `+makeRoot, "sh", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return dir
}

func endpoint(dir string) target.Endpoint {
	return target.Endpoint{Connection: "chroot", Host: dir, Launcher: target.Launcher{Program: "chroot"}}
}

func TestTransport(t *testing.T) { transporttest.Run(t, New(), endpoint(NewRoot(t, "box"))) }

// output runs a command, and returns what it prints or why it could not start.
func output(t *testing.T, tr Transport, e target.Endpoint, command string) string {
	t.Helper()
	conn, err := tr.Open(t.Context(), tr.Describe(e).Endpoint, false)
	if err != nil {
		return err.Error()
	}
	defer conn.Close()
	p, err := conn.Start(t.Context(), command, false)
	if err != nil {
		t.Fatal(err)
	}
	printed, _ := io.ReadAll(p.Stdout)
	return string(printed)
}

func TestOpen(t *testing.T) {
	root := NewRoot(t, "--help")
	t.Chdir(filepath.Dir(root))
	t.Setenv("INHERITED", "yes")
	if err := os.WriteFile(root+"/bin/marking", []byte("#!/bin/sh\nINHERITED=marked exec sh \"$@\"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		uid      int
		dir      string
		launcher target.Launcher
		want     string
	}{
		"a dash":        {0, "--help", target.Launcher{Program: "chroot"}, "/ yes box"},
		"another shell": {0, root, target.Launcher{Program: "chroot", Shell: "/bin/marking"}, "/ marked box"},
		"not root":      {1000, root, target.Launcher{Program: "chroot"}, "requires running as root"},
		"no root check": {1000, root, target.Launcher{Program: "chroot", NoRootCheck: true}, "/ yes box"},
		"no folder":     {0, root + "/absent", target.Launcher{Program: "chroot"}, root + "/absent is not a directory"},
		"no shell":      {0, root + "/etc", target.Launcher{Program: "chroot"}, "/bin/sh"},
		"no program":    {0, root, target.Launcher{Program: "absent-chroot"}, "cannot run absent-chroot: executable file not found"},
	} {
		e := target.Endpoint{Host: c.dir, Launcher: c.launcher}
		if got := output(t, Transport{c.uid}, e, `. /etc/os-release; echo $PWD $INHERITED $ID`); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestLinksLeadToTheSameMachine(t *testing.T) {
	dir, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(dir, link); err != nil {
		t.Fatal(err)
	}
	if a, b := New().Describe(endpoint(dir)).Machine, New().Describe(endpoint(link)).Machine; a != b {
		t.Errorf("one folder is %q and %q", a, b)
	}
}
