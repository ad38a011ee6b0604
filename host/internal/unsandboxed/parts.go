package unsandboxed

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/lock"
)

// A part is the files that come from one place, such as a collection.
type part struct {
	version string
	paths   []string
}

// The parts that are not collections.
const (
	corePart   = "ansible-core"
	modulePart = "the module"
	ownPart    = "the module_utils beside it"
)

// describeParts returns each part's version and a short digest. They explain a change, and decide nothing.
func (m *Module) describeParts() map[string]string {
	described := map[string]string{}
	for name, part := range m.parts {
		_, sum, _ := strings.Cut(m.digestOf(part.paths), ":")
		described[name] = strings.TrimSpace(part.version + " (" + sum[:12] + ")")
	}
	return described
}

// Changes says how the module differs from what a lock pins.
func (m *Module) Changes(pinned *lock.Unsandboxed) (changes []string) {
	if m.Digest() == pinned.Digest {
		return nil
	}
	now := m.describeParts()
	all := maps.Clone(now)
	maps.Copy(all, pinned.Parts)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		switch was, is := pinned.Parts[name], now[name]; {
		case was == is || len(pinned.Parts) == 0:
		case was == "":
			changes = append(changes, name+" is new")
		case is == "":
			changes = append(changes, name+" is gone")
		default:
			changes = append(changes, fmt.Sprintf("%s was %s and is %s", name, was, is))
		}
	}
	if len(changes) == 0 {
		return []string{fmt.Sprintf("its digest was %s and is %s", pinned.Digest, m.Digest())}
	}
	return changes
}
