package python

import (
	"bytes"
	"regexp"

	"github.com/wasible/wasible/sdk/protocol"
)

var (
	readsMetadata = regexp.MustCompile(`(?m)^\s*(import|from)\s.*\b(pkg_resources|importlib[._]metadata|importlib import metadata)\b`)
	listsPackages = regexp.MustCompile(`\bworking_set\b|\bdistributions\(`)
)

// InspectsInterpreter is why such a module runs only outside the sandbox.
const InspectsInterpreter = "inspects the host's Python, and in the sandbox would find wasible's"

// reportsInterpreter holds for a module that looks at packages, and at where Python and its libraries are. No operation could stop that.
func reportsInterpreter(kind string, source []byte) bool {
	return kind == protocol.KindModule && bytes.Contains(source, []byte("sys.executable")) && usesPath.Match(source) && readsMetadata.Match(source)
}

// usesPath passes over sys.path.insert and the like.
var usesPath = regexp.MustCompile(`\bsys\.path\s*[,)}]`)

// InspectsInterpreter reports whether the plugin is a module that lists installed packages, or describes its interpreter.
func (p *Plugin) InspectsInterpreter() bool {
	source, _ := p.Source() // Describe reports the error
	return reportsInterpreter(p.Key.Kind, source) || p.Key.Kind == protocol.KindModule && readsMetadata.Match(source) && listsPackages.Match(source)
}
