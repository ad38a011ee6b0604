//go:build lab

package sandbox

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPlayOnLabHosts(t *testing.T) {
	stage := newStage(t, "direct", Options{})
	for _, c := range []struct {
		name, host, user string
		fallback         bool
		count            int
		kinds            []string
	}{
		{"root", "node1", "root", false, *sequences, playedKinds},
		{"plain user", "node2", "deploy", false, *sequences, playedKinds},
		{"fallback", "node1", "root", true, *sequences / 2, []string{"write"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			admin := targetAt(t, labEndpoint(t, c.host, "root"))
			var s site
			must(fmt.Sscan(shell(t, admin, "", fmt.Sprintf("mktemp -d /var/tmp/play-XXXXXX; id -u %s; id -g %[1]s", c.user)), &s.base, &s.uid, &s.gid))
			t.Cleanup(func() { shell(t, admin, "", "rm -rf "+s.base) })
			s.mount = rootOf(t, c.host, s.base)
			must(0, s.prepare())

			// A server of its own puts the tasks' temporary folders in the scratch folder.
			shell(t, admin, "", fmt.Sprintf("systemd-run -q /usr/sbin/sshd -D -p 2216 -o PidFile=%[1]s/pid -o SetEnv=TMPDIR=%s && until [ -s %[1]s/pid ]; do sleep 0.1; done", s.base, s.temp()))
			t.Cleanup(func() { shell(t, admin, s.base, "kill $(cat pid)") })
			endpoint := labEndpoint(t, c.host, c.user)
			endpoint.Port, endpoint.NoExecutor = 2216, c.fallback
			endpoint.SSHArgs, endpoint.HostKeyChecking = "-o UserKnownHostsFile=/dev/null", false
			play(t, stage, s, endpoint, c.count).wantBalance(t, c.kinds...)
		})
	}
}

// rootOf returns the root of one of a lab host's processes, which has the given folder.
func rootOf(t *testing.T, host, folder string) (root string) {
	for _, groups := range []string{"/sys/fs/cgroup", "/sys/fs/cgroup/unified"} {
		_ = filepath.WalkDir(filepath.Join(groups, "wasible-lab", cmp.Or(os.Getenv("LAB"), "default"), "hosts", host), func(name string, _ fs.DirEntry, _ error) error {
			if strings.HasSuffix(name, "/init.scope/cgroup.procs") {
				pid, _, _ := strings.Cut(string(must(os.ReadFile(name))), "\n")
				if _, err := os.Stat("/proc/" + pid + "/root" + folder); err == nil {
					root = "/proc/" + pid + "/root"
				}
			}
			return nil
		})
	}
	if root == "" {
		t.Fatalf("no process of %s was found", host)
	}
	return root
}
