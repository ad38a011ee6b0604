package python_test

import (
	"os"
	"strings"
	"testing"
)

// check is a task that fails unless all the conditions hold.
func check(conditions ...string) string {
	return "assert:\n        that:\n          - >-\n            " + strings.Join(conditions, "\n          - >-\n            ")
}

func withVars(vars, play string) string {
	return strings.Replace(play, "  tasks:", "  vars: "+vars+"\n  tasks:", 1)
}

func TestAFilterRunsWhereNoPythonIsInstalled(t *testing.T) {
	t.Setenv("PATH", "")
	inProject(t, map[string]string{
		"filter_plugins/plain.py": `
from ansible.errors import AnsibleFilterError
from ansible.module_utils._text import to_text
from ansible.module_utils.compat.version import LooseVersion
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.module_utils.six import string_types
from ansible.module_utils.six.moves.urllib.parse import urlparse
import jinja2

def port(url):
    if not isinstance(url, string_types):
        raise AnsibleFilterError("port wants text")
    return urlparse(to_text(url.encode())).port

class FilterModule:
    def filters(self):
        return {
            "port": port,
            "newest": lambda versions: max(versions, key=LooseVersion),
            "enabled": lambda words: (word for word in words if boolean(word)),
            "is_missing": lambda value: isinstance(value, jinja2.Undefined),
            "given": jinja2.contextfilter(lambda context, value: type(context).__name__),
            "render": lambda text: jinja2.Environment().from_string(text).render(),
        }
`,
		"site.yml": localPlay(
			check(`'http://a:81' | port == 81`, `['1.9', '1.10'] | newest == '1.10'`, `['yes', 'off'] | enabled == ['yes']`,
				`nothing | is_missing`, `not 1 | is_missing`, `1 | given == 'Context'`),
			`{debug: {msg: "{{ 1 | port }}"}, ignore_errors: true}`,
			`{debug: {msg: "{{ 'x' | render }}"}, ignore_errors: true}`,
		),
	})
	expect(t, "playbook site.yml", 0, "port wants text", "wasible plugin add jinja2", "ignored=2")
}

func TestALookupsOptionsComeFromWhereItDocuments(t *testing.T) {
	inProject(t, map[string]string{
		"ansible.cfg": "[shop]\nstore = data/store\nsize = 1\n",
		"lookup_plugins/options.py": `
DOCUMENTATION = """
options:
  size: {type: int, aliases: [count], vars: [{name: shop_size}], env: [{name: SHOP_SIZE}], ini: [{section: shop, key: size}]}
  store: {type: path, ini: [{section: shop, key: store}]}
  tags: {type: list, default: "a, b"}
  colour: {choices: [red], required: true}
"""
from ansible.plugins.lookup import LookupBase

class LookupModule(LookupBase):
    def run(self, terms, variables=None, **kwargs):
        self.set_options(var_options=variables, direct=kwargs)
        return [self.get_option(term) for term in terms]
`,
		"site.yml": localPlay(
			check(`q('options', 'size', 'store', 'tags', colour='red') == [2, playbook_dir ~ '/data/store', ['a', 'b']]`),
			`set_fact: {shop_size: "3"}`,
			check(`lookup('options', 'size', colour='red') == 3`, `lookup('options', 'size', colour='red', count=4) == 4`),
			`{debug: {msg: "{{ lookup('options') }}"}, ignore_errors: true}`,
			`{debug: {msg: "{{ lookup('options', colour='blue') }}"}, ignore_errors: true}`,
			`{debug: {msg: "{{ lookup('options', colour='red', size='big') }}"}, ignore_errors: true}`,
		),
	})
	t.Setenv("SHOP_SIZE", "2")
	expect(t, "init --yes", 0)
	expect(t, "playbook site.yml", 0, "equired config", "Invalid value", "'big'", "ignored=3")
}

func TestVariablesAreFreshAndAPasswordNeverFallsToADefault(t *testing.T) {
	inProject(t, map[string]string{
		"lookup_plugins/probe.py": `
import copy
from ansible.plugins.lookup import LookupBase

class LookupModule(LookupBase):
    def run(self, terms, variables=None, **kwargs):
        if terms == ["all"]:
            return [dict(variables)["plain"], dict(variables.items())["plain"], "copied" in dict(variables.items())]
        if terms == ["change"]:
            copy.deepcopy(variables)["plain"].append(2)
            variables["added"] = 1
            return [variables["plain"]]
        return [self._templar.template(variables.get(terms[0], "the default"))]
`,
		"site.yml": withVars(`{plain: [1], raw: !unsafe "{{ plain }}", broken: "{{ nope }}", ansible_become_password: hunter2222, copied: "x {{ ansible_become_password }}"}`,
			localPlay(
				check(`q('probe', 'all') == [[1], [1], false]`, `q('probe', 'change') == [[1]]`, `lookup('probe', 'added') == 'the default'`,
					`lookup('probe', 'raw') == raw`),
				`{debug: {msg: "{{ lookup('probe', 'broken') }}"}, ignore_errors: true}`,
				`{debug: {msg: "{{ lookup('probe', 'copied') }}"}, ignore_errors: true}`,
			)),
	})
	expect(t, "init --yes", 0)
	if output := expect(t, "playbook site.yml", 0, "'nope' is undefined", "the variable 'copied'", "ignored=2"); strings.Contains(output, "hunter2222") {
		t.Errorf("the password is shown:\n%s", output)
	}
}

func TestAPluginsTemplateGetsNothingBeyondItsGrant(t *testing.T) {
	needCore(t)
	inProject(t, map[string]string{
		"templates/page.j2": "{% for n in numbers %}\n{% include 'line.j2' %}\n{% endfor %}\n",
		"templates/line.j2": "{{ n | pow(2) | int }}{{ nothing.at.all | default(';') }}",
		"lookup_plugins/render.py": `
from ansible.plugins.lookup import LookupBase

class LookupModule(LookupBase):
    def run(self, terms, variables=None, **kwargs):
        return [self._templar.template("{{ %s }}" % term) for term in terms]
`,
		"site.yml": withVars(`{numbers: [2, 3]}`, localPlay(
			check(`q('render', 'numbers | reverse', 'lookup("template", "page.j2")') == [[3, 2], '4;9;\n']`),
			`{debug: {msg: "{{ lookup('render', 'lookup(\"pipe\", \"touch ran\")') }}"}, ignore_errors: true}`,
			`{debug: {msg: "{{ lookup('render', 'lookup(\"env\", \"NOT_DECLARED\")') }}"}, ignore_errors: true}`,
		)),
	})
	t.Setenv("NOT_DECLARED", "private")
	expect(t, "init --yes", 0)
	expect(t, "playbook site.yml", 0, "lookups", "NOT_DECLARED", "ignored=2")
	if _, err := os.Stat("ran"); err == nil {
		t.Error("the pipe lookup has run")
	}
}

func TestAnActionRunsModulesCommandsAndOtherActions(t *testing.T) {
	needCore(t)
	inProject(t, map[string]string{
		"templates/motd.j2": "{{ greeting }} {{ inventory_hostname }}\n",
		"files/note":        "sent",
		"action_plugins/greet.py": `
from ansible.plugins.action import ActionBase

class ActionModule(ActionBase):
    TRANSFERS_FILES = True
    _VALID_ARGS = frozenset(["dest"])

    def run(self, tmp=None, task_vars=None):
        result = super().run(tmp, task_vars)
        task, names = self._task.copy(), task_vars.copy()
        task.args["src"], names["greeting"] = "motd.j2", "Hello"
        result.update(self._shared_loader_obj.action_loader.get(
            "ansible.legacy.template", task=task, connection=self._connection, play_context=self._play_context,
            loader=self._loader, templar=self._templar, shared_loader_obj=self._shared_loader_obj).run(task_vars=names))
        sent = self._transfer_file(self._find_needle("files", "note"), self._connection._shell.join_path(self._connection._shell.tmpdir, "note"))
        result["size"] = self._execute_remote_stat(sent, task_vars, follow=False)["size"]
        if not self._task.check_mode:
            result["read"] = self._low_level_execute_command("cat " + sent)["stdout"]
        result["_ansible_verbose_always"] = True
        return result
`,
		"site.yml": localPlay(
			`{greet: {dest: "{{ playbook_dir }}/never"}, check_mode: true, register: checked}`,
			`{greet: {dest: "{{ playbook_dir }}/motd"}, register: first}`,
			`{greet: {dest: "{{ playbook_dir }}/motd"}, register: second}`,
			check(`checked is changed and first is changed and second is not changed`, `first.size == 4 and first.read == 'sent'`,
				`(playbook_dir ~ '/never') is not exists`),
			`{greet: {colour: red}, ignore_errors: true}`,
		),
	})
	expect(t, "init --yes --local", 0)
	if output := expect(t, "playbook site.yml", 0, "Invalid options for greet: colour"); strings.Contains(output, "_ansible_") {
		t.Errorf("a key of Ansible's own has reached the host:\n%s", output)
	}
	if got := read(t, "motd"); got != "Hello localhost\n" {
		t.Errorf("motd is %q", got)
	}
}

func TestAPluginTestsConditionsAndCannotPretendToRedact(t *testing.T) {
	needCore(t)
	inProject(t, map[string]string{
		"lookup_plugins/probe.py": `
from ansible.playbook.conditional import Conditional
from ansible.plugins.lookup import LookupBase
from ansible.utils.vars import transform_to_native_types

class LookupModule(LookupBase):
    def run(self, terms, variables=None, **kwargs):
        if "redact" in kwargs:
            return [type(term).__name__ for term in transform_to_native_types(terms, **kwargs)]
        conditional = Conditional(loader=self._loader)
        conditional.when = terms
        return [conditional.evaluate_conditional(self._templar, variables)]
`,
		"site.yml": withVars(`{sizes: [1], raw: !unsafe "{{ x }}"}`, localPlay(
			check(`lookup('probe', 'sizes', 'sizes[0] == 1') is true`, `lookup('probe', 'sizes', 'sizes[0] == 2') is false`,
				`lookup('probe', raw, redact=false) == 'str'`),
			`{debug: {msg: "{{ lookup('probe', 'a', redact=true) }}"}, ignore_errors: true}`,
		)),
	})
	expect(t, "init --yes", 0)
	expect(t, "playbook site.yml", 0, "came from a vault", "ignored=1")
}

func TestAModulesOwnTracebackIsInItsResult(t *testing.T) {
	needCore(t)
	inProject(t, map[string]string{
		"library/broken.py": `
from ansible.module_utils.basic import AnsibleModule

if __name__ == "__main__":
    AnsibleModule({"key": {"no_log": True}}).fail_json(msg="broken", exception="Traceback: hunter2222")
`,
		"site.yml": localPlay(`{broken: {key: hunter2222}, register: result, ignore_errors: true}`, check(`result.exception == 'Traceback: ********'`)),
	})
	expect(t, "init --yes --local", 0)
	expect(t, "playbook site.yml", 0)
}

func TestAnActionFailsWhereItWouldGoOnDifferently(t *testing.T) {
	inProject(t, map[string]string{
		"action_plugins/odd.py": `
from ansible.plugins.action import ActionBase

class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        return self._task.args or self._low_level_execute_command("echo plain", sudoable=False)
`,
		"site.yml": localPlay(
			`{odd: , register: plain}`,
			`{odd: , become: true, become_user: nobody, register: become, ignore_errors: true}`,
			`{odd: {add_host: {host_name: extra}}, register: added, ignore_errors: true}`,
			check(`plain.stdout_lines == ['plain']`, `'become: false' in become.msg`, `added is failed and 'task of its own' in added.msg`),
		),
	})
	expect(t, "init --yes --local", 0)
	expect(t, "playbook site.yml", 0)
}

func TestAModulesDeprecationsArePrinted(t *testing.T) {
	needCore(t)
	inProject(t, map[string]string{
		"library/old.py": `
from ansible.module_utils.basic import AnsibleModule

if __name__ == "__main__":
    module = AnsibleModule({})
    module.deprecate("Use\nnew", version="9.0", collection_name="a.b")
    module.exit_json()
`,
		"site.yml": localPlay(`{old: }`),
	})
	expect(t, "init --yes --local", 0)
	expect(t, "playbook site.yml", 0, "deprecated: Use new (to be removed in version 9.0)")
	t.Setenv("ANSIBLE_DEPRECATION_WARNINGS", "false")
	if output := expect(t, "playbook site.yml", 0); strings.Contains(output, "deprecated") {
		t.Errorf("the setting is not heeded:\n%s", output)
	}
}
