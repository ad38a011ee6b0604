package cli

import (
	"strings"
	"testing"
)

func TestConnectionsAreCompleted(t *testing.T) {
	expectRun(t, "wasible __complete adhoc -c d", "", 0, "chroot\ndocker\npodman\n")
}

func TestCheckNamesMissingConnections(t *testing.T) {
	inProject(t, map[string]string{
		"site.yml": `[{hosts: all, connection: community.docker.docker, tasks: [
  {ping: , connection: lxd}, {ping: , connection: "{{ how }}"}, {ping: , vars: {ansible_connection: chroot}}]}]`,
		"group_vars/windows.yml": "ansible_connection: winrm",
	})
	output := expectRun(t, "wasible check site.yml", "", 0, "the connection plugin 'lxd' is not supported")
	if !strings.Contains(output, "'winrm'") || strings.Count(output, "the connection plugin") != 2 {
		t.Errorf("check prints\n%s", output)
	}
}
