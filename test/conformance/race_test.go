//go:build race && !lab

package conformance

import "testing"

// The detector slows a run several times over, so it gets only the cases in
// which hosts share the most.
func TestConcurrentCasesAreFreeOfRaces(t *testing.T) {
	bin := build(t, "-race")
	for _, name := range []string{
		"flow/handlers-order-listen-flush",
		"flow/include-tasks-dynamic",
		"flow/strategy-free-lets-hosts-run-ahead",
		"vars/delegation-and-run-once",
		"vars/hostvars-sees-host-scope-only",
		"seeds/kolla-load-balancer-config-per-service",
	} {
		t.Run(name, func(t *testing.T) { check(t, bin, name) })
	}
}
