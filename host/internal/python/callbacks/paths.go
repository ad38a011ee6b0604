package callbacks

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/internal/searchpath"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

var (
	// generalVariable is set for the system or for other programs, so its value says nothing of where a callback may write.
	generalVariable = regexp.MustCompile(`^(_|(OLD)?PWD|TE?MP(DIR)?|SHELL|USER|MAIL|EDITOR|VISUAL|PAGER|BROWSER|ENV|BASH_ENV|HISTFILE|INPUTRC|ZDOTDIR|` +
		`XAUTHORITY|NETRC|TERMINFO|TMUX|KUBECONFIG|VIRTUAL_ENV|WORKSPACE|[A-Z0-9]*PATH|\w*HOME|\w*ROOT|\w*_(PREFIX|SOCK|CA_BUNDLE)|ANSIBLE_CONFIG|` +
		`ANSIBLE_(SSH|PARAMIKO|BECOME|VAULT|GALAXY|PERSISTENT|REMOTE)_\w*|GO[A-Z]*|PYTHON\w*|PERL\w*|` +
		`(XDG|SSH|SSL|GPG|GIT|GITHUB|RUNNER|CI|LD|DYLD|DBUS|PIP|NPM|NVM|NODE|CONDA|MAMBA|DOCKER|AWS|AZURE|GOOGLE|KRB5|SOPS|SUDO|WASIBLE)_\w*)$`)
	coreSection = regexp.MustCompile(`^(\w*connection|privilege_escalation|galaxy\w*|inventory\w*|\w+_become_plugin)\.`)

	// Most options that are paths have no type.
	pathName  = regexp.MustCompile(`(^|_|log|out)(path|dir|directory|folder|file|filename|dest|destination|output|log)$`)
	pathStart = regexp.MustCompile(`^(/|~|\.\.?/)`)
)

// writablePaths returns the paths that the operator has given in a callback's options, and a note on each that it may still not write.
func writablePaths(documentation *value.Dict, granted protocol.ControllerNeeds, c *config.Config, projectDirs []string) (paths []string, notes string) {
	options, _ := documentation.At("options").(*value.Dict)
	for name, v := range options.All() {
		option, _ := v.(*value.Dict)
		text, base := operatorsValue(option, granted, c)
		switch kind := option.At("type"); {
		case text == "":
			continue
		case kind == "path":
			text = config.PathFrom(base, text)
		case kind != nil && kind != "str" && kind != "string" || strings.Contains(text, "://"):
			continue
		case pathName.MatchString(value.Str(name)) || pathStart.MatchString(text):
			text = config.AbsPath(text)
		default:
			continue
		}
		if why := whyShut(text, projectDirs); why != "" {
			notes += fmt.Sprintf("; it may not write %s, which its option %s names, since %s", text, value.Str(name), why)
		} else {
			paths = append(paths, text)
		}
	}
	return paths, notes
}

// operatorsValue returns the value that wins, unless its source is not the callback's own. Base is the folder that a path is relative to.
func operatorsValue(option *value.Dict, granted protocol.ControllerNeeds, c *config.Config) (text, base string) {
	isGranted := func(all []string, name string) bool { return slices.Contains(all, name) || slices.Contains(all, "*") }
	for _, entry := range slices.Backward(playbook.Listed(option.At("env"))) {
		source, _ := entry.(*value.Dict)
		name := value.Str(source.At("name"))
		if text = os.Getenv(name); text != "" && isGranted(granted.Env, name) {
			if generalVariable.MatchString(strings.ToUpper(name)) || config.IsOwnSource(name) {
				return "", ""
			}
			return text, ""
		}
	}
	for _, entry := range slices.Backward(playbook.Listed(option.At("ini"))) {
		source, _ := entry.(*value.Dict)
		name := value.Str(source.At("section")) + "." + value.Str(source.At("key"))
		if v, file, found := c.ForPlugin(name); found && isGranted(granted.Settings, name) {
			if name = strings.ToLower(name); coreSection.MatchString(name) || config.IsOwnSource(name) {
				return "", ""
			}
			return value.Str(v), filepath.Dir(file)
		}
	}
	return "", ""
}

func whyShut(path string, projectDirs []string) string {
	holds := func(inner string) bool {
		way, err := filepath.Rel(searchpath.Real(path), searchpath.Real(inner))
		return err == nil && filepath.IsLocal(way)
	}
	home, err := os.UserHomeDir()
	switch name := filepath.Base(searchpath.Real(path)); {
	case err == nil && holds(home):
		return "that is or holds your home"
	case slices.ContainsFunc(projectDirs, holds):
		return "that is or holds the project"
	case name == lock.Name || name == "ansible.cfg" || catalog.IsFolderName(name):
		return "a later run would trust what is there"
	}
	return ""
}
