// Package packages holds the modules for package managers, their repositories and their keys.
package packages

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/plugins/internal/hostinfo"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

// Register adds the modules to a pack.
func Register() {
	plugin.Module("apk", apk)
	plugin.Module("apt", apt)
	plugin.Module("apt_key", aptKey)
	plugin.Module("apt_repository", aptRepository)
	plugin.Module("deb822_repository", deb822Repository)
	plugin.Module("dnf", dnf)
	plugin.Module("dnf5", dnf)
	plugin.Module("dpkg_selections", dpkgSelections)
	plugin.Module("package", anyPackage)
	plugin.Module("package_facts", packageFacts)
	plugin.Module("pacman", pacman)
	plugin.Module("pip", pip)
	plugin.Module("rpm_key", rpmKey)
	plugin.Module("yum_repository", yumRepository)
	plugin.Module("zypper", zypper)
	plugin.Module("zypper_repository", zypperRepository)
}

var managerModules = map[string]string{
	"apt": "ansible.builtin.apt", "dnf": "ansible.builtin.dnf", "dnf5": "ansible.builtin.dnf5", "yum": "ansible.builtin.dnf",
	"apk": "community.general.apk", "pacman": "community.general.pacman", "zypper": "community.general.zypper",
}

func anyPackage(t *plugin.Task) error {
	if t.Given("use") && !t.Has("use") {
		return errors.New(`Could not detect which package manager to use. Try gathering facts or setting the "use" option.`)
	}
	manager := cmp.Or(t.String("use"), "auto")
	for _, name := range []string{"ansible_package_use", "ansible_pkg_mgr"} {
		if manager != "auto" {
			break
		}
		// A missing one leaves the choice to the next. The facts are not a delegate's.
		if v, _ := t.Var(name); value.Truthy(v) && (t.Delegate == "" || name != "ansible_pkg_mgr") {
			manager = value.Str(v)
		}
	}
	if manager == "auto" {
		manager = detectManager(t)
	}
	module, ok := managerModules[manager[strings.LastIndexByte(manager, '.')+1:]]
	if manager == "" {
		return errors.New(`Could not detect a package manager. Try using the "use" option.`)
	} else if !ok {
		return errors.New(`Could not find a matching action for the "` + manager + `" package manager.`)
	}
	options := t.Options.Clone()
	options.Delete("use")
	for _, name := range []string{"name", "state"} {
		if !t.Given(name) {
			options.Delete(name)
		}
	}
	t.Handover(module, options)
	return nil
}

// detectManager prefers the distribution's own manager, since others can be installed beside it.
func detectManager(t *plugin.Task) string {
	candidates := []struct{ manager, program, family string }{
		{"apt", "apt-get", "debian"}, {"zypper", "zypper", "suse"}, {"dnf", "dnf", "fedora"}, {"dnf5", "dnf5", "fedora"},
		{"yum", "yum", "fedora"}, {"apk", "apk", "alpine"}, {"pacman", "pacman", "arch"},
	}
	var batch program.Batch
	release := batch.Add(program.Read(osReleasePath))
	found := make([]*program.Answer, len(candidates))
	for i, candidate := range candidates {
		found[i] = batch.Add(program.Which(candidate.program))
	}
	batch.Send(t)
	system := hostinfo.Assignments(string(release.Data))
	families := strings.Fields(system["ID"] + " " + system["ID_LIKE"])
	fallback := ""
	for i, candidate := range candidates {
		if found[i].Path != "" && slices.Contains(families, candidate.family) {
			return candidate.manager
		} else if found[i].Path != "" && fallback == "" {
			fallback = candidate.manager
		}
	}
	return fallback
}

const osReleasePath = "/etc/os-release"

// words splits an option that holds further arguments.
func words(t *plugin.Task, option string) ([]string, error) {
	split, err := shlex.Split(t.String(option))
	if err != nil {
		return nil, errors.New(option + ": " + err.Error())
	}
	return split, nil
}

// packageNames returns the name option without blanks.
func packageNames(t *plugin.Task) ([]string, error) {
	var names []string
	for _, name := range t.Strings("name") {
		name = strings.TrimSpace(name)
		if name != "" {
			names = append(names, name)
		}
	}
	return names, program.Operands(names...)
}

// wantedState reads the state option, which has two older spellings.
func wantedState(t *plugin.Task) string {
	switch state := t.String("state"); state {
	case "installed":
		return "present"
	case "removed":
		return "absent"
	default:
		return state
	}
}

// rows splits a program's output into lines of at least n fields.
func rows(text, separator string, n int) [][]string {
	var table [][]string
	for line := range strings.SplitSeq(text, "\n") {
		if fields := strings.Split(line, separator); len(fields) >= n && line != "" {
			table = append(table, fields)
		}
	}
	return table
}
