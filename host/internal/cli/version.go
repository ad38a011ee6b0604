package cli

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/wasible/wasible/sdk/value"
)

// ansibleVersion is the version of ansible-core that playbooks and scripts are told of.
func ansibleVersion() string { return cmp.Or(os.Getenv("WASIBLE_ANSIBLE_VERSION"), "2.17.6") }

func ownVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// printVersion keeps Ansible's layout, which scripts parse.
func (a *app) printVersion(program string) {
	executable, _ := os.Executable()
	fmt.Fprintf(a.stdout, "%s [core %s]\n", program, ansibleVersion())
	for _, line := range [][2]string{
		{"config file", cmp.Or(a.config.File, "None")},
		{"configured module search path", value.Repr(value.Strings(a.config.List("DEFAULT_MODULE_PATH")))},
		{"executable location", executable},
		{"wasible version", ownVersion()},
		{"go version", runtime.Version()},
	} {
		fmt.Fprintf(a.stdout, "  %s = %s\n", line[0], line[1])
	}
}

// noteConfigFile says, if asked to be verbose, which settings are in use.
func (a *app) noteConfigFile() {
	switch {
	case a.verbosity == 0:
	case a.config.File == "":
		fmt.Fprintln(a.stdout, "No config file found; using defaults")
	default:
		fmt.Fprintf(a.stdout, "Using %s as config file\n", a.config.File)
	}
}
