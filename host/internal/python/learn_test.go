package python_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestALearnedGrantServesTheSameTasksAndNoOthers(t *testing.T) {
	needCore(t)
	inProject(t, map[string]string{
		"library/note.py": `
from ansible.module_utils.basic import AnsibleModule
if __name__ == '__main__':
    m = AnsibleModule({'path': {}, 'text': {}, 'token': {'no_log': True}, 'astray': {'type': 'bool'}})
    with open(m.params['path'] + ('-astray' if m.params['astray'] else ''), 'w') as file:
        file.write(m.params['text'])
    _, out, _ = m.run_command([m.get_bin_path('echo'), 'key=' + m.params['token']], check_rc=True)
    m.exit_json(ansible_facts={'noted': out.startswith('key=')})`,
		"site.yml":  localPlay(`{note: {path: "{{ playbook_dir }}/out/{{ file }}", text: hi, token: hush-hush, astray: "{{ astray | default(false) }}"}}`, `{assert: {that: noted}}`),
		"out/.keep": "",
	})
	expect(t, "init --yes --local", 0)
	write(t, "hidden.yml", localPlay(`{note: {path: "{{ playbook_dir }}/out/b", text: hi, token: hush-hush, astray: true}, no_log: true}`))
	if output := expect(t, "playbook hidden.yml --learn", 0, `write: ["/**"]`); strings.Contains(output, "astray") {
		t.Errorf("a no_log task's path is shown:\n%s", output)
	}
	output := expect(t, "playbook site.yml --learn -e file=a", 0, `write: ["{path}"]`, `{argv: ["echo", "key={token}"]}`, `facts: ["noted"]`, "# narrow")
	_, proposed, _ := strings.Cut(output, "    grant:\n")
	write(t, "wasible.lock", regexp.MustCompile(`(?s)    grant:\n.*?    asked`).ReplaceAllLiteralString(read(t, "wasible.lock"), "    grant:\n"+proposed+"    asked"))
	if output := expect(t, "playbook site.yml -e file=b", 0); strings.Contains(output, "refused") || read(t, "out/b") != "hi" {
		t.Errorf("the grant does not serve:\n%s", output)
	}
	write(t, "env.yml", localPlay(`{note: {path: "{{ playbook_dir }}/out/b", text: hi, token: hush-hush}, environment: {REGION: eu}}`))
	expect(t, "playbook env.yml", 0, `grant env: ["REGION"]`)
	expect(t, "playbook site.yml -e file=c -e astray=true", 2, "outside its grant")
	if _, err := os.Stat("out/c-astray"); err == nil {
		t.Error("it has written outside the grant")
	}
}

func TestANewPluginPassesItsCases(t *testing.T) {
	needCore(t)
	inProject(t, nil)
	for _, kind := range []string{"module", "filter", "lookup"} {
		expect(t, "plugin new --lang python --kind "+kind+" my-"+kind, 0)
		expect(t, "plugin test my-"+kind, 0, "2 passed, 0 failed")
		expect(t, "plugin test --record my-"+kind, 0, "2 passed, 0 failed")
	}
	write(t, "my-module/library/my_module.py", strings.Replace(read(t, "my-module/library/my_module.py"), "if not module.check_mode", "if True", 1))
	expect(t, "plugin test --record my-module", 1, "in check mode")
}
