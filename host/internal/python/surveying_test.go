package python_test

import (
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/project"
	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/host/internal/templating"
	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/sdk/protocol"
)

type noEvents struct{}

func (noEvents) Emit(event.Event) {}

// openApproved opens a project with three approved plugins, each of which fails if it is loaded.
func openApproved(t *testing.T, options project.Options) *project.Plugins {
	const fails = "raise Exception('it has run')"
	inProject(t, map[string]string{
		"lookup_plugins/own.py": fails, "inventory_plugins/rack.py": fails, "vars_plugins/cmdb.py": fails,
		"wasible.lock": `{version: 3, python: {"lookup lookup_plugins/own.py": {grant: {}},
			"inventory inventory_plugins/rack.py": {grant: {}}, "vars vars_plugins/cmdb.py": {grant: {}}}}`,
	})
	options.Config, options.Files, options.Secrets, options.Sink = config.Defaults(), &datafile.Loader{}, &redact.Set{}, noEvents{}
	options.PlaybookDirs = []string{config.AbsPath(".")}
	plugins, err := project.OpenPlugins(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(plugins.Close)
	return plugins
}

func TestASurveyCallsNoPlugin(t *testing.T) {
	own, err := openApproved(t, project.Options{Surveying: true}).Catalog.Function(protocol.KindLookup, "own")
	if err != nil {
		t.Fatal(err)
	}
	if err := own.Load(t.Context()); err == nil || !strings.Contains(err.Error(), "only a run calls it") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyARunAsksPluginsForHostsAndVariables(t *testing.T) {
	for name, options := range map[string]project.Options{"survey": {Surveying: true}, "check": {Access: templating.NoLookups}} {
		t.Run(name, func(t *testing.T) {
			reading := openApproved(t, options).ForInventory(inventory.Options{})
			if vars := reading.VarsPlugins; len(vars.Before)+len(vars.After) > 0 {
				t.Error("it has a vars plugin")
			}
			empty, err := inventory.Load(nil, inventory.Options{})
			if err != nil {
				t.Fatal(err)
			}
			rack, err := reading.FindPlugin("rack")
			if rack == nil {
				t.Fatal("the inventory plugin is not found: ", err)
			}
			for _, isNamed := range []bool{true, false} {
				if content, err := rack.Parse("rack.yml", isNamed, empty.View()); err != nil || (content != nil) != isNamed {
					t.Errorf("named %t, it gave %v (%v)", isNamed, content, err)
				}
			}
		})
	}
}

func TestLoadingAPluginIsBounded(t *testing.T) {
	inProject(t, map[string]string{
		"site.yml":                 localPlay(`debug: {msg: "{{ 1 | wordy }}"}`, `debug: {msg: "{{ lookup('hungry') }}"}`),
		"lookup_plugins/hungry.py": "bytearray(600 << 20)",
		"filter_plugins/wordy.py":  "class FilterModule:\n    def filters(self):\n        return {'wordy': str, 'a' * (4 << 20): str}",
	})
	expect(t, "check site.yml", 1, "description is larger than 4 MiB", "memory limit of 512 MiB")
}

func TestASurveyLooksPastThePins(t *testing.T) {
	inProject(t, map[string]string{
		"site.yml": localPlay(`debug: {msg: "{{ 'a' | own }}"}`), "lib/extra.py": "", "filter_plugins/own.py": filterFile("import extra", "own"),
		"wasible.lock": `{version: 3, python: {"filter filter_plugins/own.py": {grant: {}}}}`,
	})
	t.Setenv("PYTHONPATH", "lib")
	lacks(t, expect(t, "init --yes", 0, "extra"), "does not pin")
	expect(t, "playbook site.yml", 0, `"msg": "A"`)
}
