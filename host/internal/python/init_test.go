package python_test

import (
	"os"
	"strings"
	"testing"
)

// filterFile is a file of filters, each of which shouts.
func filterFile(start string, names ...string) string {
	return start + "\nclass FilterModule:\n    def filters(self):\n        return {'" + strings.Join(names, "': str.upper, '") + "': str.upper}\n"
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func TestInitFindsWhatTheProjectUses(t *testing.T) {
	files := map[string]string{
		"site.yml":   localPlay(`debug: {msg: "{{ ['a'] | map('mapped') | list }}"}`, `include_role: {name: "{{ which }}"}`),
		"broken.yml": "- hosts: all\n  tasks: [\n", "requirements.yml": "- src: some.role\n",
		"group_vars/all/vault.yml":        "$ANSIBLE_VAULT;1.1;AES256\n3030\n",
		"inventory/hosts":                 "a x=\"{{ 'a' | in_ini }}\"\n",
		"inventory/host_vars/a.yml":       `x: "{{ 'a' | in_host_vars }}"`,
		"inventory/script":                "#!/bin/sh\ntouch ran\n",
		"built.yml":                       "plugin: constructed\ncompose: {x: y | composed}\n",
		"roles/web/tasks/main.yml":        `- debug: {msg: "{{ lookup('template', name) }}"}`,
		"roles/web/templates/deep/x.conf": "{{ 'a' | of_role }}",
		"roles/web/filter_plugins/r.py":   filterFile("", "of_role"),
	}
	for _, name := range strings.Fields("mapped in_ini in_host_vars composed unused") {
		files["filter_plugins/"+name+".py"] = filterFile("", name)
	}
	inProject(t, files)
	expect(t, "init", 1, "filter_plugins/mapped.py (mapped)", "--yes")
	if _, err := os.Stat("wasible.lock"); err == nil {
		t.Fatal("the lock was written without approval")
	}
	output := expect(t, "init --yes", 0, "(in_ini)", "(in_host_vars)", "(composed)", "(of_role)", "roles/web/filter_plugins/ (", "broken.yml:", "vault.yml:")
	lacks(t, output, "unused", "requirements.yml")
	if _, err := os.Stat("ran"); err == nil {
		t.Error("init ran an inventory script")
	}
	expect(t, "init absent.yml", 1, "absent.yml")
}

func TestInitAgainShowsOnlyChanges(t *testing.T) {
	const role, documented = "roles/web/filter_plugins/r.py", "DOCUMENTATION = '''options: {a: {env: [{name: %s}], ini: [{section: s, key: %s}]}}'''"
	declaring := func(name string) string { return filterFile(strings.ReplaceAll(documented, "%s", name), "own") }
	inProject(t, map[string]string{
		"site.yml": localPlay(`debug: {msg: "{{ 'a' | own }}"}`, "import_role: {name: web}"), "filter_plugins/own.py": declaring("FIRST"),
		"roles/web/tasks/main.yml": `- debug: {msg: "{{ 'b' | of_role }}"}`, role: filterFile("", "of_role"),
	})
	expect(t, "init --yes", 0, "environment variables FIRST", "settings s.FIRST")
	expectArgs(t, []string{"plugin", "add", "own", "-y", "--deny", "controller.env", "--grant", "controller: {connect: ['a.example:443']}"}, 0,
		"may no longer on this machine, read the environment variable FIRST", "may now from this machine, connect to a.example:443")
	write(t, "wasible.lock", read(t, "wasible.lock")+"# untouched\n")
	write(t, "filter_plugins/own.py", declaring("FIRST")+"# edited\n")
	lacks(t, expect(t, "init", 0, "Nothing has changed"), "own.py")
	if !strings.Contains(read(t, "wasible.lock"), "# untouched") {
		t.Error("the lock was written though nothing had changed")
	}

	write(t, "filter_plugins/own.py", declaring("SECOND"))
	lacks(t, expect(t, "init --yes", 0, "may now read the setting s.SECOND", "not granted, as you have narrowed"), "of_role")
	lacks(t, expect(t, "plugin list", 0, "a.example:443", "s.SECOND"), "variables SECOND", "FIRST")

	write(t, role, filterFile("# edited", "of_role"))
	expect(t, "playbook site.yml", 2, "roles/web/filter_plugins/ has changed")
	expect(t, "check site.yml", 1, "error: ", "has changed")
	expect(t, "plugin verify", 1, "has changed", "galaxy role install")
	expect(t, "init --yes", 0, "roles/web/filter_plugins/ has changed from")
	expect(t, "plugin add web --own --yes", 0, "the project's own")
	write(t, role, filterFile("# edited again", "of_role"))
	expect(t, "init", 0, "Nothing has changed")
	expect(t, "playbook site.yml", 0, `"msg": "B"`)

	write(t, "site.yml", localPlay("debug: {}"))
	expect(t, "init", 0, "Kept, though", "filter_plugins/own.py")
	expect(t, "plugin remove own typo", 1, "typo")
	expect(t, "plugin remove own roles/web", 0, "filter filter_plugins/own.py", "package roles/web/filter_plugins/")
	expect(t, "plugin list", 0, "There is no WebAssembly plugin")
}

func TestInitFlagsWhatAPluginCouldHide(t *testing.T) {
	inProject(t, map[string]string{
		"site.yml":              localPlay(`debug: {msg: "{{ 'a' | own | failing }}"}`),
		"filter_plugins/own.py": filterFile(`DOCUMENTATION = r'''options: {a: {env: [{name: "A\e[2J\nforged"}]}}'''`, "own", "to_json"),
		"filter_plugins/f.py":   filterFile(`raise ValueError("\x1b[2J\nforged")`, "failing"),
		"vars_plugins/v.py":     "class VarsModule: pass\n",
	})
	lacks(t, expect(t, "init --yes", 0, "[!] takes the place of the built-in filter to_json", "steer connections", `\nforged`), "\x1b", "\nforged")
	lacks(t, expect(t, "check site.yml", 0, "ValueError")+expect(t, "plugin list", 0)+expect(t, "doc own", 0), "\x1b", "\nforged")
}

func TestInitPinsWhatIsImportedLater(t *testing.T) {
	inProject(t, map[string]string{
		"site.yml":                        localPlay(`debug: {msg: "{{ 'a' | own }}"}`),
		"filter_plugins/own.py":           filterFile("def later():\n    import lazy, native\n", "own"),
		"lib/lazy.py":                     "",
		"lib/lazy-1.dist-info/METADATA":   "Name: lazy\nVersion: 1\nRequires-Dist: needed\nRequires-Dist: spare; extra == 'x'\n",
		"lib/needed-2.dist-info/METADATA": "Name: needed\nVersion: 2\n", "lib/needed.py": "", "lib/spare.py": "",
		"lib/spare-2.dist-info/METADATA": "Name: spare\nVersion: 2\n",
		"lib/native/__init__.py":         "", "lib/native/_c.abi3.so": "",
	})
	t.Setenv("PYTHONPATH", "lib")
	lacks(t, expect(t, "init --yes", 0, "lazy 1 (", "needed 2 ("), "spare", "  native")
	expect(t, "plugin add native --yes", 1, "C extension")
}

func TestCheckLoadsPython(t *testing.T) {
	inProject(t, map[string]string{
		"site.yml":               localPlay(`debug: {msg: "{{ 1 | fine }}"}`, `debug: {msg: "{{ 1 | pure }}"}`, `debug: {msg: "{{ 1 | native }}"}`, "script_module: {}"),
		"bad.yml":                localPlay(`{debug: {msg: "{{ 1 | bad }}"}, when: never}`),
		"filter_plugins/fine.py": filterFile("", "fine"),
		"filter_plugins/pure.py": filterFile("import no_such_package", "pure"),
		"filter_plugins/c.py":    filterFile("try:\n    import pyodbc\nexcept ImportError:\n    pass", "native"),
		"filter_plugins/bad.py":  filterFile("def (", "bad"),
		"library/script_module":  "#!/bin/sh\n",
	})
	expect(t, "check site.yml", 0, "site.yml:4: note", "wasible init", "site.yml:5: note", "no_such_package",
		"site.yml:6: warning", "pyodbc", "site.yml:7: warning", "wasible plugin allow script_module")
	expect(t, "check bad.yml", 1, "bad.yml:4: error", "SyntaxError")
}

const acmeTools = "collections/ansible_collections/acme/tools/"

func TestAddingFromACollection(t *testing.T) {
	inProject(t, map[string]string{
		"site.yml": localPlay(`debug: {msg: "{{ 'a' | acme.tools.used }}"}`), acmeTools + "galaxy.yml": "version: 1.2.3",
		acmeTools + "plugins/filter/f.py":        filterFile("", "used", "spare"),
		acmeTools + "plugins/filter/spare.yml":   "DOCUMENTATION: {short_description: Is spare, description: [Gives C(nothing).]}\nEXAMPLES: an example",
		acmeTools + "plugins/doc_fragments/a.py": "class ModuleDocFragment:\n    DOCUMENTATION = 'options: {shared: {type: int, env: [{name: ACME}]}}'\n",
		acmeTools + "plugins/filter/g.py":        filterFile("DOCUMENTATION = 'extends_documentation_fragment: acme.tools.a'", "extending"),
	})
	lacks(t, expect(t, "plugin add acme.tools --yes", 0, "acme.tools.used", "acme.tools 1.2.3"), "spare")
	expect(t, "plugin add acme.tools.spare --yes", 0, "acme.tools.spare")
	expect(t, "plugin add acme.tools.absent --yes", 1, "no Python plugin named")
	expect(t, "plugin add acme.other --yes", 1, "galaxy collection install acme.other")
	expect(t, "doc acme.tools.spare", 0, "Gives `nothing`.", "an example")
	expect(t, "doc -t filter acme.tools.extending", 0, "- shared (int)", "environment variable ACME")
	expect(t, "doc -t filter -l", 0, "acme.tools.used", "Is spare")
	if err := os.RemoveAll("collections"); err != nil {
		t.Fatal(err)
	}
	expect(t, "plugin install", 1, "galaxy collection install --force acme.tools:1.2.3")
	expect(t, "plugin remove acme.tools", 0, "filter acme.tools.spare", "package acme.tools")
}

func TestInstalledCopyOfABuiltin(t *testing.T) {
	const add = "wasible plugin add --installed ansible.posix.sysctl"
	inProject(t, map[string]string{
		"site.yml": localPlay("ansible.posix.sysctl: {name: a, novel: 1}"), "typo.yml": localPlay("ansible.posix.sysctl: {name: a, typo: 1}"),
		"collections/ansible_collections/ansible/posix/plugins/modules/sysctl.py": "DOCUMENTATION = '''options: {novel: {}}'''\n" +
			"if __name__ == '__main__':\n    print('{\"msg\": \"the installed one\"}')\n",
	})
	expect(t, "playbook site.yml", 2, add)
	expect(t, "check site.yml", 1, add)
	lacks(t, expect(t, "playbook typo.yml", 2)+expect(t, "check typo.yml", 1), add)
	expect(t, "plugin add ansible.posix.sysctl --yes", 1, "add --installed")
	expect(t, strings.TrimPrefix(add, "wasible")+" --yes --local", 0, "[!] takes the place of the built-in module")
	expect(t, "init", 0, "Nothing has changed")
	expect(t, "playbook site.yml -v", 0, "the installed one")
}
