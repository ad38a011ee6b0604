package python

import (
	"testing"
	"time"

	"github.com/wasible/wasible/host/internal/sandbox"
	"github.com/wasible/wasible/sdk/protocol"
)

// Reaching these would take hours. Package sandbox tests that limits are enforced.
func TestTheLimitsAreThoseDocumented(t *testing.T) {
	for kind, want := range map[string]sandbox.Limits{
		protocol.KindModule:    {Memory: 512 << 20, GuestTime: 30 * time.Second, Output: 64 << 20, Operations: 100_000, Sleep: 2 * time.Hour},
		protocol.KindInventory: {Memory: 512 << 20, GuestTime: 5 * time.Minute, Output: 64 << 20, Operations: 1_000_000, Sleep: 2 * time.Hour},
	} {
		if got := limits(kind); got != want {
			t.Errorf("%s has %+v, and docs/security.md says %+v", kind, got, want)
		}
	}
}
