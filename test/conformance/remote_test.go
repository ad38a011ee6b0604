//go:build lab

package conformance

import (
	"os"
	"os/exec"
	"testing"
)

// The cases share their hosts, so they run one at a time. LAB_SERVERS chooses those that install a database or Docker.
func TestRemote(t *testing.T) {
	if os.Getenv("LAB_INVENTORY") == "" {
		t.Fatal("these cases need the lab: run make test-lab")
	}
	// Other packages' tests have used these hosts.
	if out, err := exec.CommandContext(t.Context(), os.Getenv("LAB_TOOL"), "reset").CombinedOutput(); err != nil {
		t.Fatalf("lab reset: %v\n%s", err, out)
	}
	bin := build(t)
	for _, name := range allCases(t) {
		if needsHosts(name) && needsServer(name) == (os.Getenv("LAB_SERVERS") != "") {
			t.Run(name, func(t *testing.T) { check(t, bin, name) })
		}
	}
}
