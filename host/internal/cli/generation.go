package cli

import (
	"cmp"
	"fmt"
	"os"
	"regexp"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/journal"
	"github.com/wasible/wasible/host/internal/python/packages"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/generation"
)

const versionVariable, versionKey = "WASIBLE_ANSIBLE_VERSION", "ansible_version"

// chooseGeneration is the one place that decides which ansible-core wasible behaves as.
func (a *app) chooseGeneration() (err error) {
	version, why := os.Getenv(versionVariable), versionVariable+" says so"
	if version == "" {
		version, why = a.config.Own(versionKey)
		why += " says so"
	}
	if version == "" {
		version, why = packages.InstalledCore(a.config.List("COLLECTIONS_PATHS"))
		why = "that is installed in " + why
	}
	if version == "" {
		version, why = generation.Newest, "no Ansible is installed, and that is the newest that wasible knows"
	}
	if a.generation, err = generation.Of(version, why); err != nil {
		return diag.Optionsf("wasible is to behave as %s because %s, but %w", version, why, err)
	}
	return nil
}

// keepGeneration goes on by the rules that a journal's run began with.
func (a *app) keepGeneration(path string) {
	opened, past, err := journal.Open(path)
	if err != nil {
		return // resuming says what is wrong
	}
	_ = opened.Close() // nothing was written
	began, err := generation.Of(cmp.Or(past.Run.AnsibleVersion, generation.Older), "the journal's run began so")
	if err == nil && began.IsNewer() != a.generation.IsNewer() {
		a.warn("going on as " + began.String())
		a.generation = began
	}
}

var ownSection = regexp.MustCompile(`(?m)^\[wasible\].*\n`)

// pinGeneration writes down a version that was only found, so that the project's results do not change with the machine.
func (a *app) pinGeneration() error {
	const file = "ansible.cfg"
	if pinned, _ := a.config.Own(versionKey); pinned != "" || os.Getenv(versionVariable) != "" {
		return nil
	}
	line := versionKey + " = " + a.generation.Version + "\n"
	text, err := os.ReadFile(file)
	// A new file here would hide the one that is in use.
	if isOurs := a.config.File == config.AbsPath(file) && err == nil || a.config.File == "" && os.IsNotExist(err); !isOurs {
		return a.println(fmt.Sprintf("wasible behaves as %s. To keep it so, put this under [wasible] in your %s: %s", a.generation, file, line))
	}
	if at := ownSection.FindIndex(text); at != nil {
		text = fmt.Appendf(nil, "%s%s%s", text[:at[1]], line, text[at[1]:])
	} else if len(text) > 0 {
		text = fmt.Appendf(text, "\n[wasible]\n%s", line)
	} else {
		text = []byte("[wasible]\n" + line)
	}
	if err := os.WriteFile(file, text, 0o666); err != nil {
		return err
	}
	return a.println(fmt.Sprintf("wasible behaves as %s. That is now pinned in %s.", a.generation, file))
}
