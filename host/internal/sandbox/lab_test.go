//go:build lab

package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/wasible/wasible/host/internal/target"
)

func labEndpoint(t *testing.T, host, user string) target.Endpoint {
	inventory := os.Getenv("LAB_INVENTORY")
	if inventory == "" {
		t.Fatal("this test needs the lab: run make test-lab")
	}
	lab := filepath.Dir(inventory)
	return target.Endpoint{
		Name: host, Host: host, User: user, KeyFile: filepath.Join(lab, "id_ed25519"),
		HostKeyChecking: true, SSHArgs: "-o UserKnownHostsFile=" + filepath.Join(lab, "known_hosts"),
	}
}

func TestMisbehaviourOnLabHosts(t *testing.T) {
	for host, user := range map[string]string{"node1": "root", "node2": "deploy"} {
		t.Run(host, func(t *testing.T) { testMisbehaviour(t, targetAt(t, labEndpoint(t, host, user))) })
	}
}
