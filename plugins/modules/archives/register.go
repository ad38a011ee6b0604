// Package archives holds the modules that pack, unpack and mirror whole trees.
package archives

import (
	"github.com/wasible/wasible/sdk/go/plugin"
)

// Register makes the family's modules callable.
func Register() {
	plugin.Module("unarchive", unarchive)
	plugin.Module("archive", archive)
	plugin.Module("synchronize", synchronize)
}
