package cli

import (
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
)

// expectDebugging runs a command line, whose output must have each of want, in that order.
func expectDebugging(t *testing.T, line, answers string, status int, want ...string) string {
	t.Helper()
	output := expectRun(t, line, strings.ReplaceAll(answers, ";", "\n"), status, "")
	rest := output
	for _, text := range want {
		var found bool
		_, rest, found = strings.Cut(rest, text)
		if !found {
			t.Fatalf("%s: no %q, or not in its turn, in:\n%s", line, text, output)
		}
	}
	return output
}

const failingPlay = `- hosts: all
  gather_facts: false
  debugger: on_failed
  vars: {v: 1, d: {k: 1, l: [1, 2]}, host: mine, url: "{{ host }}", far: "{{ ulr }}"}
  tasks:
    - name: check
      assert:
        that: v == 2
        fail_msg: v is {{ v }}
    - debug: {msg: "then {{ v }} {{ d }}"}
`

func TestDebuggerCommands(t *testing.T) {
	inProject(t, map[string]string{"site.yml": failingPlay})
	const once = "ok=2    changed=0    unreachable=0    failed=0"
	for _, c := range []struct {
		answers string
		status  int
		want    []string
	}{
		{"p task.args;p task_vars['v'] + 1;p result._result['msg'];p url;c;", 2, []string{
			"Stopped: a has failed: v is 1", "[a] TASK: check (debug)> {'fail_msg': 'v is 1', 'that': 'v == 2'}", "> 2\n", "> 'v is 1'", "> 'mine'", "failed=1",
		}},
		{"task_vars['v'] = 2;u;r;", 0, []string{"then 1", once}},
		{"r;set v = v + 1;set d.l[0] = 'x';r;", 0, []string{"Stopped", "Stopped", "then 2 {'k': 1, 'l': ['x', 2]}", once}},
		{`task.args["that"] = "true";r;`, 0, []string{once}},
		{"del task.args['fail_msg'];r;c;", 2, []string{"has failed: Assertion failed"}},
		{"p (;p ulr;x = 1;del task.args['no'];set d.a.b = 1;host b;skip;c;", 2, []string{
			"*** template error", "did you mean `url`?", "x cannot be changed", "no argument 'no'", "no 'a' in that dict", "b is not waiting", "has run already",
		}},
		{"p far;c;", 2, []string{"`far` at site.yml:4 uses undefined `ulr`", "did you mean `url`?"}},
		{`p "\x1b[2J" | safe;q;`, 99, []string{"failed=1", "User interrupted"}},
		{"", 2, []string{"the run goes on without it", "failed=1"}},
	} {
		if output := expectDebugging(t, playSite, c.answers, c.status, c.want...); strings.Contains(output, "\x1b") {
			t.Errorf("%s: an escape is printed", c.answers)
		}
	}
}

func TestDebuggerKeyword(t *testing.T) {
	for _, c := range []struct {
		task, setting string
		stops         bool
	}{
		{"{debug: , debugger: always}", "", true},
		{"{block: [{debug: , when: false}], debugger: on_skipped}", "", true},
		{"{debug: , debugger: on_failed}", "", false},
		{"{block: [fail: ], rescue: [debug: ], debugger: on_unreachable}", "", false},
		{"{fail: , ignore_errors: true, debugger: on_failed}", "", false},
		{"{fail: , ignore_errors: true, debugger: on_failed}", "task_debugger_ignore_errors = no", true},
		{"{block: [fail: ], rescue: [debug: ]}", "enable_task_debugger = yes", true},
		{"{block: [{fail: , debugger: never}], rescue: [debug: ]}", "enable_task_debugger = yes", false},
	} {
		t.Run(c.task+c.setting, func(t *testing.T) {
			inProject(t, map[string]string{"site.yml": playHead + "    - " + c.task + "\n", "ansible.cfg": "[defaults]\n" + c.setting})
			if output := expectRun(t, playSite, "c\n", 0, ""); strings.Contains(output, "(debug)>") != c.stops {
				t.Errorf("want a stop: %v, got:\n%s", c.stops, output)
			}
		})
	}
}

func TestDebuggerTakesHostsInTurn(t *testing.T) {
	for _, strategy := range []string{"linear", "free"} {
		inProject(t, map[string]string{"site.yml": failingPlay + "  strategy: " + strategy + "\n", "hosts": "h[1:20]"})
		output := expectDebugging(t, "wasible playbook -i hosts site.yml", strings.Repeat("set v = 2;r;", 20), 0)
		if strings.Count(output, "then 2") != 20 || strings.Count(output, "ok=2 ") != 20 {
			t.Errorf("%s: not every host was mended once:\n%s", strategy, output)
		}
		// A host keeps the prompt until its result is shown.
		output = expectDebugging(t, "wasible playbook -i hosts site.yml", strings.Repeat("r;c;", 20), 2)
		turns := regexp.MustCompile(`(?:Stopped: |fatal: \[)(h\d+)`).FindAllStringSubmatch(output, -1)
		for i, turn := range turns {
			if len(turns) != 60 || turn[1] != turns[i-i%3][1] {
				t.Fatalf("%s: the hosts' turns are mixed:\n%s", strategy, output)
			}
		}
		if output := expectDebugging(t, "wasible playbook -i hosts site.yml", "detach;", 2); strings.Count(output, "(debug)>") != 1 {
			t.Errorf("%s: asked again after detach:\n%s", strategy, output)
		}
	}
}

func TestDebuggerDoesNotWaitForSilentInput(t *testing.T) {
	inProject(t, map[string]string{"site.yml": failingPlay})
	silent, open := io.Pipe()
	defer open.Close()
	var stdout, stderr, plain strings.Builder
	if status := Main(strings.Fields(playSite), silent, &stdout, &stderr); status != 2 || !strings.Contains(stderr.String(), "(debug)> \n[WARNING]") {
		t.Errorf("exit status %d:\n%s", status, &stderr)
	}
	inProject(t, map[string]string{"site.yml": strings.Replace(failingPlay, "on_failed", "never", 1)})
	Main(strings.Fields(playSite), silent, &plain, io.Discard)
	if stdout.String() != plain.String() {
		t.Errorf("the debugger has changed piped output:\n%s", &stdout)
	}
}

var steppedProject = map[string]string{
	"site.yml": playHead + `    - debug:
        # a remark
        msg: one

    - name: group
      block:
        - debug: {msg: two}
        - include_tasks: tasks/more.yml
    - {debug: {msg: "four {{ v | default(0) }}"}}
    - meta: noop
`,
	"tasks/more.yml": "- debug:\r\n    msg: three\r\n",
}

func TestStepsAndBreakpoints(t *testing.T) {
	inProject(t, steppedProject)
	const run = "wasible playbook -i a,b site.yml "
	for _, c := range []struct {
		flags, answers string
		status, stops  int
		want           []string
	}{
		{"--break site.yml:6", "task.args['msg'] = 'for {{ inventory_hostname }}';c;", 0, 2, []string{"Breakpoint site.yml:6, on 2 hosts", "for b", "two"}},
		{"--break ./site.yml:8 --break tasks/more.yml:2", "c;c;", 0, 2, []string{"one", "Breakpoint ./site.yml:8", "two", "from include_tasks at site.yml:11", "three"}},
		{"--break site.yml:4", "s;skip;host b;set v = 7;c;", 0, 5, []string{"one", "Next task", "Next task", "four 7"}},
		{"--break site.yml:4", "r;p result.msg;c;", 0, 3, []string{"Stopped: a is ok", "'one'"}},
		{"--break site.yml:4", "", 99, 1, []string{"User interrupted"}},
		{"--step", "n;p task.args;s;c;", 0, 2, []string{"(N)o/(y)es/(c)ontinue", "{'msg': 'two'}", "Next task", "four 0"}},
		{"--step", "nonsense;y;c;", 0, 0, []string{"two", "four 0"}},
		{"--break site.yml", "", 2, 0, []string{"a file and a line"}},
		{"--break site.yml:2", "", 5, 0, []string{"no task that can run is on that line"}},
		{"--break site.yml:13", "", 5, 0, []string{"cannot stop at a meta task"}},
		{"--break stie.yml:4", "", 5, 0, []string{"no tasks were loaded from such a file"}},
		{"--break tasks/more.yml:3", "", 5, 0, []string{"not a line of a task"}},
		{"--break tasks:1", "", 5, 0, []string{"not a line of a task"}},
		{"--break site.yml:4 --tags none", "", 0, 0, []string{"was never reached: no host came to that task"}},
	} {
		if output := expectDebugging(t, run+c.flags, c.answers, c.status, c.want...); strings.Count(output, "(debug)>") != c.stops {
			t.Errorf("%s: want %d prompts:\n%s", c.flags, c.stops, output)
		}
	}
}

func TestEachFreeHostStepsOnItsOwn(t *testing.T) {
	inProject(t, map[string]string{"site.yml": playHead + "    - {fail: , debugger: always, ignore_errors: true}\n    - debug:\n  strategy: free\n"})
	if output := expectDebugging(t, "wasible playbook -i a,b,c,d site.yml", strings.Repeat("s;", 8), 0); strings.Count(output, "Next task") != 4 {
		t.Errorf("a host has run on without a stop:\n%s", output)
	}
}

func TestDebuggerAndTraceKeepSecrets(t *testing.T) {
	inProject(t, map[string]string{
		"pw": "pw", "group_vars/all.yml": "key: open-sesame\n",
		"site.yml": playHead + `    - set_fact: {a: "{{ key[2:] }}", b: "{{ item }}"}
      loop: [1]
      when: false
    - {fail: {msg: closed-sesame}, loop: [item-sesame], no_log: true, debugger: always, ignore_errors: true}
    - assert: {that: true, fail_msg: "{{ key[2:] }}", success_msg: "{{ item }}"}
      loop: [first, second]
    - set_fact: {db: [{password: nested-sesame, Authorization: header-sesame, user: open}]}
    - user: {name: x, password: user-sesame, home: "{{ nope }}"}
      debugger: always
`,
	})
	expectRun(t, "ansible-vault encrypt group_vars/all.yml --vault-id pw", "", 0, "")
	output := expectDebugging(t, playSite+" --trace --vault-id pw", "p task.args;p item;p result;w;p key;p key ~ key[1:];p key[1:];p [key];p task_vars['key'][3:];c;p task.args;w;c;", 2,
		"hidden by no_log", `"fail_msg": "********", "success_msg": "first"`, `"success_msg": "second"`, `"user": "open"`, "'password': '********'")
	if strings.Contains(output, "sesame") || strings.Contains(output, `set_fact {"a"`) {
		t.Errorf("a secret or a skipped task is shown:\n%s", output)
	}
}

// The journal keeps the items of a pause as it does a module's, and no plugin has to be compiled.
func TestRedoWithAJournal(t *testing.T) {
	inProject(t, map[string]string{"site.yml": playHead + `    - pause: {prompt: "{{ lookup('pipe', 'echo ' ~ item ~ ' >>log') }}"}
      failed_when: item == bad | default(2)
      loop: [1, 2]
      debugger: on_failed
`})
	expectLog := func(want string) {
		t.Helper()
		if log, _ := os.ReadFile("log"); strings.Join(strings.Fields(string(log)), " ") != want {
			t.Errorf("the items that ran are %q, want %s", log, want)
		}
	}
	expectDebugging(t, playSite+" --journal j", "r;q;", 99, "failed=1")
	expectLog("1 2 1 2")
	// The finished item is left out on resuming, but a redo runs the whole task.
	expectDebugging(t, playSite+" --resume j", "task_vars['bad'] = 0;r;", 0, "ok=1 ")
	expectLog("1 2 1 2 2 1 2")
	expectDebugging(t, playSite+" --resume j", "", 0)
	expectLog("1 2 1 2 2 1 2")
}
