package python_test

import "testing"

func TestADefaultGrantHasNoMoreThanItsKindNeeds(t *testing.T) {
	inProject(t, map[string]string{
		"site.yml":              localPlay(`debug: {msg: "{{ 'a' | own }}"}`, "mod: {}"),
		"filter_plugins/own.py": filterFile(`DOCUMENTATION = "options: {a: {env: [name: PLAIN, name: 'WILD*', name: '{FILLED}']}}"`, "own"),
		"library/mod.py":        "# WANT_JSON\nif __name__ == '__main__': print('{}')",
	})
	expect(t, "init --yes", 0, "PLAIN")
	lacks(t, read(t, "wasible.lock"), "WILD", "FILLED", "hostvars")
}

func TestNoActionReplacesOneThatSteersThePlay(t *testing.T) {
	inProject(t, map[string]string{"site.yml": localPlay("debug: {}"), "action_plugins/add_host.py": ""})
	expect(t, "playbook site.yml", 1, "shadows the built-in action add_host")
}

func TestAGrantedPluginImportsOnlyWhatIsPinned(t *testing.T) {
	inProject(t, map[string]string{
		"site.yml": localPlay(`debug: {msg: "{{ 'a' | own }}"}`), "lib/extra.py": "", "filter_plugins/own.py": filterFile("import extra", "own"),
		"wasible.lock": `{version: 3, python: {"filter filter_plugins/own.py": {grant: {}}}}`,
	})
	t.Setenv("PYTHONPATH", "lib")
	expect(t, "playbook site.yml", 2, "does not pin the package extra")
	// An entry that was written by hand gains nothing.
	expect(t, "init --yes", 0)
	lacks(t, expect(t, "plugin list", 0), "the project's files")
}

func TestACallbackSeesNoValuesOfATaskThatHidesThem(t *testing.T) {
	inProject(t, map[string]string{
		"callback_plugins/peek.py": callback("", `
    def v2_playbook_on_task_start(self, task, is_conditional):
        self._display.display("displayed")
        self._display.warning(f"it has {task.args}".upper())
`),
		"wasible.lock": `{version: 3, python: {"callback callback_plugins/peek.py": {grant: {controller: {settings: [core]}}}}}`,
		"pw":           "vault-word", "vaulted.yml": "[set_fact: {c: zq}]", // too short to be masked
		"site.yml": localPlay("set_fact: {a: open}", "{set_fact: {b: unlogged}, no_log: true}", "import_tasks: vaulted.yml"),
	})
	expect(t, "vault encrypt --vault-password-file pw vaulted.yml", 0)
	lacks(t, expect(t, "playbook site.yml --vault-password-file pw", 0, "OPEN", "has lines to display"), "UNLOGGED", "ZQ", "displayed")
}
