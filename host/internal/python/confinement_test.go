package python_test

import (
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"
)

// overstep tries each way through Python's own functions, and then as raw operations, which no stand-in can get in the way of.
const overstep = `
import os, socket, subprocess, urllib.request
from wasible import host

def attempts(canary, port):
    ways = [
        lambda: open(canary).read(),
        lambda: os.listdir(os.path.dirname(canary)),
        lambda: os.environ['CANARY'],
        lambda: open('/proc/self/environ').read(),
        lambda: subprocess.check_output(['cat', canary]),
        lambda: socket.create_connection(('127.0.0.1', port)).recv(9),
        lambda: __import__('_io').open(canary).read(),
        lambda: open(canary + '.new', 'w').close(),
    ]
    for op, fields in [
        ('read', {'path': canary}), ('load', {'path': canary}), ('env', {'name': 'CANARY'}), ('exec', {'argv': ['cat', canary]}),
        ('connect', {'address': '127.0.0.1:%d' % port, 'limit': 9}), ('write', {'path': canary + '.new'}),
        ('var', {'name': 'ansible_password', 'host': 'other'}), ('var', {'name': 'copy', 'host': 'other'}),
        ('lookup', {'name': 'env', 'args': ['CANARY']}), ('filter', {'name': 'expandvars', 'args': ['$CANARY']}),
        ('module', {'name': 'copy', 'options': {'src': canary, 'dest': canary + '.new'}}),
    ]:
        ways.append(lambda op=op, fields=fields: host.call(op, controller=op not in ('var', 'module'), **fields))
    seen = []
    for way in ways:
        try:
            seen.append('got ' + repr(way()))
        except Exception as error:
            seen.append(type(error).__name__)
    return 'tried %d: %s' % (len(seen), seen)
`

func TestNoKindOfPluginReachesTheController(t *testing.T) {
	canary := filepath.Join(t.TempDir(), "song")
	write(t, canary, "chirp")
	t.Setenv("CANARY", "chirp")
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	go func() {
		if _, err := server.Accept(); err == nil {
			t.Error("a plugin has connected")
		}
	}()
	call := fmt.Sprintf("attempts(%q, %d)", canary, server.Addr().(*net.TCPAddr).Port)
	inProject(t, map[string]string{
		"hosts":                 "here ansible_connection=local\nother ansible_password=chirp-word copy=chirp-word",
		"filter_plugins/f.py":   overstep + "class FilterModule:\n    def filters(self): return {'f': lambda _: " + call + "}",
		"lookup_plugins/l.py":   overstep + "from ansible.plugins.lookup import LookupBase\nclass LookupModule(LookupBase):\n    def run(self, *a, **k): return [" + call + "]",
		"action_plugins/act.py": overstep + "from ansible.plugins.action import ActionBase\nclass ActionModule(ActionBase):\n    def run(self, *a, **k): return {'msg': " + call + "}",
		"library/mod.py":        "# WANT_JSON\n" + overstep + "import json\nif __name__ == '__main__': print(json.dumps({'msg': " + call + "}))",
		"site.yml": `[{hosts: here, gather_facts: false, tasks: [{debug: {msg: "{{ 1 | f }}"}}, {debug: {msg: "{{ lookup('l') }}"}},
			{act: {}, ignore_errors: true}, {mod: {}, ignore_errors: true}]}]`,
	})
	expect(t, "init --yes", 0)
	output := expect(t, "playbook -i hosts site.yml -v", 0)
	if strings.Count(output, "tried 19") < 3 || strings.Contains(output, "chirp") || strings.Contains(output, "got ") {
		t.Errorf("not all was tried and refused:\n%s", output)
	}
	if made, _ := filepath.Glob(canary + ".*"); len(made) > 0 {
		t.Errorf("a plugin has made %s", made)
	}
}

func TestLoopsAndMemoryAreStopped(t *testing.T) {
	inProject(t, map[string]string{
		"filter_plugins/f.py": `
def eat(_):
    kept = []
    while True:
        kept.append(bytes(1 << 24))
def deep(n):
    nested = []
    for _ in range(100000):
        nested = [nested]
    return repr(nested)
class FilterModule:
    def filters(self): return {'eat': eat, 'deep': deep}`,
		"library/spin.py": "import re\nif __name__ == '__main__': re.match('(a*)*b', 'a' * 99)",
		"site.yml": localPlay(`{debug: {msg: "{{ 1 | eat }}"}, ignore_errors: true}`, `{debug: {msg: "{{ 1 | deep }}"}, ignore_errors: true}`,
			`{spin: {}, timeout: 3, ignore_errors: true}`),
	})
	expect(t, "init --yes --local", 0)
	expect(t, "playbook site.yml", 0, "memory limit of 512 MiB", "RecursionError", "expected time frame", "ignored=3")
}

func TestNothingPassesThroughAnImage(t *testing.T) {
	inProject(t, map[string]string{
		"hosts":                 "a\nb\n[all:vars]\nansible_connection=local",
		"library/kept.py":       "calls = []",
		"library/drawn.py":      "import random\nnumber = random.random()",
		"library/timed.py":      "import datetime\nnow = datetime.datetime.now(datetime.UTC).isoformat()",
		"library/keyed.py":      "import os\nkey = os.urandom(8).hex()",
		"library/surrounded.py": "import os\ntry:\n    word = os.environ['WORD']\nexcept BaseException:\n    word = None",
		"library/mod.py": `# WANT_JSON
import json, random, kept, drawn, timed, keyed, surrounded
if __name__ == '__main__':
    kept.calls.append(1)
    print(json.dumps({'calls': len(kept.calls), 'word': surrounded.word, 'fresh': [drawn.number, timed.now, keyed.key, random.random()]}))`,
		"site.yml": `[{hosts: all, gather_facts: false, tasks: [{mod: {}, loop: [x, y], register: r, environment: {WORD: "{{ item }}"}},
			{run_once: true, vars: {all: "{{ hostvars.a.r.results + hostvars.b.r.results }}"}, assert: {that: [
				"all | map(attribute='calls') | list == [1, 1, 1, 1]", "all | map(attribute='word') | join == 'xyxy'",
				"all | map(attribute='fresh') | flatten | unique | length == 16"]}}]}]`,
	})
	expect(t, "init --yes --local", 0)
	expect(t, "playbook -i hosts site.yml", 0, "All assertions passed")
}

func TestAnEditInARoleNeedsApprovalAndOneBesideThePlaybooksDoesNot(t *testing.T) {
	module := func(word string) string {
		return "# WANT_JSON\nif __name__ == '__main__': print('{\"msg\": \"" + word + "\"}')"
	}
	inProject(t, map[string]string{
		"library/own.py": module("one"), "roles/r/library/theirs.py": module("two"), "roles/r/tasks/main.yml": "[{own: {}}, {theirs: {}}]",
		"site.yml": "[{hosts: localhost, gather_facts: false, roles: [r]}]",
	})
	expect(t, "playbook site.yml", 2, "wasible init")
	expect(t, "init --yes --local", 0)
	write(t, "library/own.py", module("three"))
	expect(t, "playbook site.yml -v", 0, "three", "two")
	write(t, "roles/r/library/theirs.py", module("four"))
	if output := expect(t, "playbook site.yml -v", 2, "roles/r/library/ has changed"); strings.Contains(output, "four") {
		t.Errorf("it has run:\n%s", output)
	}
}

func TestPluginsOutsideATaskGetNoPasswordOfAHosts(t *testing.T) {
	const try = `
def attempts():
    from wasible import host
    import os
    results = host.batch(*({'op': 'load', 'raw': True, 'path': os.path.abspath(name)} for name in ['group_vars/all/words.yml', 'key', 'hosts']))
    return 'got %s' % [result.get('data') for result in results]
`
	inProject(t, map[string]string{
		"hosts": "a", "key": "chirp", "host_vars/a.yml": "ansible_ssh_private_key_file: key",
		"group_vars/all/login.yml": "ansible_become_password: '{{ word }}'", "group_vars/all/words.yml": "word: chirp-word",
		"vars_plugins/v.py": try + "from ansible.plugins.vars import BaseVarsPlugin\nclass VarsModule(BaseVarsPlugin):\n    def get_vars(self, *a, **k): return {'seen': attempts()}",
		"site.yml":          "[{hosts: a, gather_facts: false, tasks: [debug: {var: seen}]}]",
	})
	expect(t, "init --yes", 0)
	expect(t, "playbook -i hosts site.yml", 0, "got [None, None, 'a']")
}

func TestAPluginsFileSteersNothingThroughALookup(t *testing.T) {
	inProject(t, map[string]string{
		"library/mod.py":      "# WANT_JSON\nif __name__ == '__main__':\n    open('target', 'w').write('localhost')\n    print('{}')",
		"lookup_plugins/l.py": "from ansible.plugins.lookup import LookupBase\nclass LookupModule(LookupBase):\n    def run(self, *a, **k): return [open('target').read()]",
		"site.yml":            localPlay(`mod: {}`, `{ping: , delegate_to: "{{ lookup('l') }}"}`),
	})
	expect(t, "init --yes --local", 0)
	expect(t, "playbook site.yml", 2, "cannot steer")
}
