package commands

import (
	"slices"
	"testing"

	"github.com/wasible/wasible/plugins/internal/fakemac"
	"github.com/wasible/wasible/sdk/go/plugintest"
	"github.com/wasible/wasible/sdk/value"
)

func init() { Register() }

func TestHomesOnAMac(t *testing.T) {
	mac := fakemac.New()
	const want = "ls /Users/ann/a ~bob ~501"
	_, _ = plugintest.Host(mac.Answer).Module("command", // only what it starts matters
		value.NewDict("argv", value.NewList("ls", "~ann/a", "~bob", "~501"), "expand_argument_vars", true))
	if !slices.Contains(mac.Ran, want) {
		t.Errorf("ran %q, want %q", mac.Ran, want)
	}
}
