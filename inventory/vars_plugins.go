package inventory

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/fqcn"
)

// hostGroupVars is the one vars plugin that is built in. It reads group_vars and host_vars.
const hostGroupVars = "host_group_vars"

var runsOnlyIfEnabled = regexp.MustCompile(`(?m)^\s*REQUIRES_(ENABLED|WHITELIST)\s*=\s*True`)

func (o *Options) readsVarsFolders() bool {
	return slices.ContainsFunc(o.VarsPlugins, func(name string) bool { return fqcn.Short(name) == hostGroupVars })
}

// refuseVarsPlugins fails if Ansible would run another vars plugin for dir. Without it, defaults would stand in for its variables.
func (o *Options) refuseVarsPlugins(dir string) error {
	const refusal = "the vars plugin %s is not supported, and its variables would be missing; move them to group_vars or a vault, and %s"
	for _, name := range o.VarsPlugins {
		if fqcn.Short(name) != hostGroupVars {
			return fmt.Errorf(refusal, name, "take it out of vars_plugins_enabled")
		}
	}
	for _, folder := range append([]string{filepath.Join(dir, "vars_plugins")}, o.VarsPluginDirs...) {
		entries, _ := os.ReadDir(folder) // most such folders do not exist
		for _, entry := range entries {
			if !strings.HasSuffix(entry.Name(), ".py") || entry.Name() == "__init__.py" {
				continue
			}
			path := filepath.Join(folder, entry.Name())
			if source, err := os.ReadFile(path); err == nil && !runsOnlyIfEnabled.Match(source) {
				return fmt.Errorf(refusal, path, "remove it")
			}
		}
	}
	return nil
}
