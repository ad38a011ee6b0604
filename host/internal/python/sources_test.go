package python_test

import (
	"strings"
	"testing"
)

const rackPlugin = `
DOCUMENTATION = """
extends_documentation_fragment: [inventory_cache]
options:
  plugin: {required: true}
  note: {}
  broken: {type: bool}
"""
from ansible.errors import AnsibleParserError
from ansible.inventory.helpers import get_group_vars
from ansible.plugins.inventory import BaseInventoryPlugin, Cacheable

class InventoryModule(BaseInventoryPlugin, Cacheable):
    NAME = "rack"

    def parse(self, inventory, loader, path, cache=True):
        super().parse(inventory, loader, path)
        self._read_config_data(path)
        if self.get_option("broken"):
            raise AnsibleParserError("the rack is down")
        old = inventory.get_host("old")
        seen = sorted(name for name in {**get_group_vars(old.get_groups()), **old.vars} if not name.startswith("inventory_"))
        old.vars["disks"].append("sdb")
        inventory.remove_host(inventory.get_host("gone"))
        group = inventory.add_group("rack")
        self._populate_host_vars(self._expand_hostpattern("r[2:3]")[0] + ["r1"], {"seen": seen}, group)
        inventory.set_variable(group, "written", self.get_option("note"))
        inventory.set_variable(group, "made", "{{ 6 * " + "7 }}")
`

func TestInventoryPlugin(t *testing.T) {
	inProject(t, map[string]string{
		"inventory_plugins/rack.py": rackPlugin,
		"inventory/1.yml": `all: {children: {web: {vars: {zone: a, word: hunter22}, hosts: {gone: , old: ` +
			`{disks: [sda], ansible_password: swordfish, copy: swordfish, ansible_become_password: "{{ word }}"}}}}}`,
		"inventory/2.yml": "plugin: rack\nnote: '{{ 2 * 2 }} of them'\ncache: true\ncache_plugin: jsonfile\n",
		"site.yml":        `[{hosts: r1, gather_facts: false, tasks: [debug: {msg: "{{ [groups.all, seen, hostvars.old.disks, written, made] | flatten | join(',') }}"}]}]`,
	})
	const run = "playbook -i inventory site.yml"
	expect(t, run, 1, "the Python inventory rack cannot be loaded", "wasible init")
	expect(t, "init --yes", 0)
	expect(t, run, 0, `"old,r2,r3,r1,disks,zone,sda,sdb,4 of them,{{ 6 * 7 }}"`, "gave 'made' text that looks like a template", "jsonfile cache")

	t.Setenv("ANSIBLE_INVENTORY_ENABLED", "rack,yaml") // it takes any file, and then finds that the first is not its own
	expect(t, "inventory -i inventory --playbook-dir . --graph rack", 0, "|--r2\n  |--r3\n  |--r1")
	write(t, "inventory/2.yml", "plugin: rack\nbroken: true\n")
	expect(t, run, 1, "the rack is down")
}

func varsPlugin(traits, body string) string {
	return `
DOCUMENTATION = """
extends_documentation_fragment: [vars_plugin_staging]
options:
  stage: {env: [name: CMDB_STAGE], ini: [{section: acme.cmdb, key: stage}]}
"""
from ansible.inventory.host import Host
from ansible.plugins.vars import BaseVarsPlugin

class VarsModule(BaseVarsPlugin):
    calls = 0
    ` + traits + `

    def get_vars(self, loader, path, entities):
        self.calls += 1
        entity = entities[0]
        ` + body + "\n"
}

func TestVarsPlugins(t *testing.T) {
	inProject(t, map[string]string{
		"vars_plugins/cmdb.py": varsPlugin("", `return loader.load_from_file(path + "/cmdb.yml") if entity.name == "web" else `+
			`{"calls": self.calls, "own": entity.vars["rack"], "api_token": "tok-" + "12345678"} if isinstance(entity, Host) else {}`),
		"vars_plugins/off.py":          varsPlugin("REQUIRES_ENABLED = True", `return {"file": "off"}`),
		"roles/r/vars_plugins/late.py": varsPlugin("", `return {"late": entity.name}`),
		"roles/r/tasks/main.yml":       "- debug: {msg: 'late {{ late }}'}\n",
		"cmdb.yml":                     "file: cmdb\nrendered: 'on {{ inventory_hostname }}'\nraw: !unsafe '{{ no }}'\n",
		"group_vars/web.yml":           "file: group_vars\n",
		"group_vars/all.yml":           "rendered: from all\n",
		"hosts":                        "[web]\nweb1 rack=7 ansible_connection=local\n",
		"site.yml": `[{hosts: web, gather_facts: false, tasks: [debug: {msg: "{{ [file, rendered, raw, own] | join(',') }}"}, ` +
			`{fail: {msg: "with {{ api_token }}"}, ignore_errors: true}, include_role: {name: r}, debug: {msg: "{{ calls }} calls"}]}]`,
	})
	const run = "playbook -i hosts site.yml"
	expect(t, run, 4, "the Python vars cmdb cannot be loaded", "wasible init")
	expect(t, "init --yes", 0)
	output := expect(t, run, 0, `"group_vars,on web1,{{ no }},7"`, "with ********", "late web1", `"3 calls"`)
	if strings.Contains(output, "WARNING") {
		t.Errorf("there is a warning:\n%s", output)
	}
	expect(t, "explain -i hosts --host web1 rendered site.yml", 0, "cmdb.py", "on web1")
	write(t, "ansible.cfg", "[acme.cmdb]\nstage = inventory\n")
	expect(t, "inventory -i hosts --host web1", 0, `"rendered": "from all"`, `"own": 7`)
	t.Setenv("CMDB_STAGE", "task")
	t.Setenv("ANSIBLE_VARS_ENABLED", "host_group_vars,off")
	expect(t, run, 0, `"off,on web1`)
	t.Setenv("ANSIBLE_VARS_ENABLED", "host_group_vars,acme.secrets.sops")
	expect(t, run, 4, "acme.secrets.sops is not installed")
}

func TestConstructable(t *testing.T) {
	needCore(t)
	inProject(t, map[string]string{
		"inventory_plugins/tagged.py": `
DOCUMENTATION = "{extends_documentation_fragment: constructed, options: {plugin: {}}}"
from ansible.plugins.inventory import BaseInventoryPlugin, Constructable

class InventoryModule(BaseInventoryPlugin, Constructable):
    def parse(self, inventory, loader, path, cache=True):
        super().parse(inventory, loader, path)
        self._read_config_data(path)
        host, facts, strict = inventory.add_host("a"), {"tags": {"env": "pre-prod", "bare": ""}}, self.get_option("strict")
        self._set_composite_vars(self.get_option("compose"), facts, host, strict)
        self._add_host_to_composed_groups(self.get_option("groups"), facts, host, strict)
        self._add_host_to_keyed_groups(self.get_option("keyed_groups"), facts, host, strict)
`,
		"cloud.yml": `{plugin: tagged, leading_separator: false, use_extra_vars: true, compose: {site: region | upper, lost: nothing}, ` +
			`groups: {north: site == 'N', never: nothing > 1}, keyed_groups: [{key: tags, trailing_separator: false, parent_group: "by_{{ site }}"}]}`,
		"strict.yml": "{plugin: tagged, strict: true, compose: {lost: nothing}}",
	})
	expect(t, "init --yes", 0)
	expect(t, "inventory -i cloud.yml --playbook-dir . -e region=n --graph", 0,
		"@all:\n  |--@ungrouped:\n  |--@north:\n  |  |--a\n  |--@by_N:\n  |  |--@env_pre_prod:\n  |  |  |--a\n  |  |--@bare:\n  |  |  |--a\n")
	expect(t, "inventory -i strict.yml --playbook-dir . --list", 1, "Could not set lost for host a")
}
