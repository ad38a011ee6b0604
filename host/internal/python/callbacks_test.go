package python_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func callback(documentation, body string) string {
	return "DOCUMENTATION = '''" + documentation + "'''\nimport sys\nfrom ansible.plugins.callback import CallbackBase\n\nclass CallbackModule(CallbackBase):" + body
}

func TestCallbackThatExtendsTheDefaultPrintsTheSame(t *testing.T) {
	inProject(t, map[string]string{
		"callback_plugins/same.py": "from ansible.plugins.callback import default\nclass CallbackModule(default.CallbackModule): pass\n",
		"more.yml":                 "- meta: noop\n",
		"site.yml": localPlay(
			"{debug: {msg: x}, loop: [1, 2], when: item == 1, changed_when: true, notify: h}", "{fail: , ignore_errors: true}", "{debug: , no_log: true}",
			"{debug: , when: false}", "include_tasks: more.yml", "{set_fact: {b: 1}, until: false, retries: 1, delay: 0, ignore_errors: true}",
			"{copy: {content: x, dest: made}, check_mode: true, diff: true}",
		) + "  handlers: [{name: h, debug: {var: b}}]\n",
	})
	builtin := expect(t, "playbook site.yml", 0, "RUNNING HANDLER [h]")
	t.Setenv("ANSIBLE_STDOUT_CALLBACK", "same")
	if output := expect(t, "playbook site.yml", 1, "same cannot be loaded", "wasible init"); strings.Contains(output, "TASK") {
		t.Errorf("a task has run:\n%s", output)
	}
	expect(t, "init --yes", 0)
	if got := expect(t, "playbook site.yml", 0); got != builtin {
		t.Errorf("got\n%s\nwant\n%s", got, builtin)
	}
}

func TestCallbackBesideTheOutput(t *testing.T) {
	inProject(t, map[string]string{
		"roles/r/callback_plugins/old.py": callback("", `
    def runner_on_ok(self, host, result):
        print("old", host, result["msg"], "\x1b[31m")
    def v2_playbook_on_notify(self, handler, host):
        self._display.display(f"{handler} due on {host}")
    def v2_playbook_on_task_start(self, task, is_conditional):
        raise KeyError(f"{task._role} {task.tags} {task.args}")
`),
		"roles/r/callback_plugins/off.py": callback("", "\n    CALLBACK_NEEDS_ENABLED = True\n    import nowhere\n"),
		"roles/r/tasks/main.yml":          "- {debug: {msg: 'is {{ db_password }}'}, tags: t, changed_when: true, notify: h}\n",
		"site.yml":                        "[{hosts: localhost, gather_facts: false, vars: {db_password: hunter2222}, roles: [r], handlers: [{name: h, meta: noop}]}]",
	})
	expect(t, "playbook site.yml", 1, "old cannot be loaded")
	expect(t, "init --yes", 0)
	expect(t, "playbook site.yml", 0, "}\nold localhost is ******** \\x1b[31m\nHANDLER: h due on localhost\n",
		"Failure using method (v2_playbook_on_task_start) in callback plugin (old): KeyError: \"r ['t'] {'msg': 'is {{ db_password }}'}\"", "old.py:11")
	if output := expect(t, "adhoc localhost -m debug --playbook-dir roles/r", 0); strings.Contains(output, "old localhost") {
		t.Errorf("it ran without bin_ansible_callbacks:\n%s", output)
	}
	t.Setenv("ANSIBLE_LOAD_CALLBACK_PLUGINS", "1")
	expect(t, "adhoc localhost -m debug --playbook-dir roles/r", 0, "old localhost Hello world!")
}

func TestCallbackWritesOnlyWhereTheOperatorSays(t *testing.T) {
	outside := t.TempDir()
	inProject(t, map[string]string{
		"callback_plugins/trail.py": callback(`
options:
  folder: {default: "`+outside+`", env: [name: TRAIL_FOLDER, name: XDG_STATE_HOME, name: ANSIBLE_RETRY_FILES_SAVE_PATH], ini: [{section: trail, key: folder}]}
`, `
    def set_options(self, *args, **keywords):
        super().set_options(*args, **keywords)
        self.file = open(self.get_option("folder") + "/trail", "a")
    def v2_runner_on_ok(self, result):
        self.file.write(result._result["msg"] + "\n")
    def __del__(self):
        self.file.write("end\n")
`),
		"logs/trail": "", "site.yml": localPlay("debug: {msg: one}", "debug: {msg: two}"),
	})
	expect(t, "init --yes", 0)
	for name, folder := range map[string]string{"UNUSED": "", "XDG_STATE_HOME": outside, "ANSIBLE_RETRY_FILES_SAVE_PATH": outside, "TRAIL_FOLDER": "."} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, folder)
			expect(t, "playbook site.yml", 1, "trail cannot start", "grant")
		})
	}
	if _, err := os.Stat(filepath.Join(outside, "trail")); err == nil {
		t.Error("it has written where the operator had not said")
	}
	write(t, "ansible.cfg", "[trail]\nfolder = logs\n")
	expect(t, "playbook site.yml", 0)
	if got := read(t, "logs/trail"); got != "one\ntwo\nend\n" {
		t.Errorf("it has written %q", got)
	}
}

func TestCallbackThatStops(t *testing.T) {
	inProject(t, map[string]string{
		"callback_plugins/loud.py": callback("", `
    CALLBACK_TYPE = "stdout"
    def v2_playbook_on_play_start(self, play):
        self._display.display("\x1b[1;31mred\x1b[0m \x1b[8m\x1b]0;title\x07\x1b[u\x1b[2Kagain")
        if play.name == "forbidden":
            sys.exit(3)
    def v2_runner_on_ok(self, result):
        bytearray(1 << 30)
`),
		"ansible.cfg":   "[defaults]\nstdout_callback = loud\n",
		"site.yml":      localPlay("debug: {msg: one}", "debug: {msg: two}"),
		"forbidden.yml": localPlay("copy: {content: x, dest: made}") + "  name: forbidden\n",
	})
	expect(t, "init --yes", 0)
	expect(t, "playbook site.yml", 1, "\x1b[1;31mred\x1b[0m \\x1b[8m\\x1b]0;title\\x07\nagain\n", "loud has stopped", `"msg": "two"`, "is incomplete")
	expect(t, "playbook forbidden.yml", 1, "sys.exit(3)")
	if _, err := os.Stat("made"); err == nil {
		t.Error("a task has run after the callback ended the run")
	}
}
