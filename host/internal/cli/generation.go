package cli

import (
	"cmp"
	"os"

	"github.com/wasible/wasible/host/internal/journal"
	"github.com/wasible/wasible/host/internal/python/packages"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/generation"
)

// chooseGeneration is the one place that decides which ansible-core wasible behaves as.
func (a *app) chooseGeneration() (err error) {
	const variable = "WASIBLE_ANSIBLE_VERSION"
	version, why := os.Getenv(variable), variable+" says so"
	if version == "" {
		version, why = a.config.Own("ansible_version")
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
