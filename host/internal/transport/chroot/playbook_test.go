package chroot_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/cli"
	"github.com/wasible/wasible/host/internal/projecttest"
	"github.com/wasible/wasible/host/internal/transport/chroot"
)

const site = `
- hosts: all
  connection: community.general.chroot
  tasks:
    - copy: {dest: /etc/motd, content: "{{ ansible_distribution }}\n", owner: guest, mode: "0640"}
    - lineinfile: {path: /etc/motd, line: second}
    - {command: id -un, become: true, register: same}
    - {command: cat /etc/motd, register: motd}
    - {raw: echo out; echo err >&2, register: raw}
    - {reboot: {reboot_command: "true", reboot_timeout: 1}, register: reboot, ignore_errors: true}
    - assert:
        that:
          - same.stdout == 'root'
          - motd.stdout_lines == ['Box', 'second']
          - raw.stdout_lines == ['out']
          - "'would reboot the control node' in reboot.msg"
`

func TestPlaybook(t *testing.T) {
	root := chroot.NewRoot(t, "box")
	projecttest.Enter(t, map[string]string{"site.yml": site, "hosts": "box ansible_host=" + root + "\ngone"})
	var output strings.Builder
	status := cli.Main([]string{"ansible-playbook", "-i", "hosts", "site.yml"}, strings.NewReader(""), &output, &output)
	motd, _ := os.ReadFile(filepath.Join(root, "etc/motd"))
	if status != 4 || string(motd) != "Box\nsecond\n" || !strings.Contains(output.String(), "All assertions passed") ||
		!strings.Contains(output.String(), "/gone is not a directory") {
		t.Errorf("the run exits with %d, leaves %q and prints\n%s", status, motd, &output)
	}
}
