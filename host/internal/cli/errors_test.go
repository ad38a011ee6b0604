package cli

import (
	"fmt"
	"strings"
	"testing"
)

const (
	playHead = "- hosts: all\n  gather_facts: false\n  tasks:\n"
	playSite = "wasible playbook -i a, -c local site.yml"
)

func TestErrorsShowTheirSource(t *testing.T) {
	for _, c := range []struct {
		name, tasks string
		files       map[string]string
		status      int
		want        string
	}{
		{"chain of definitions", "    - debug:\n        msg: the url is {{ url }}\n", map[string]string{
			"group_vars/all.yml": "url: 'x:{{ number }}'\nnumber:\n  - 1\n  - '{{ prot }}'\nproto: 1\n",
		}, 2, "site.yml:5:28\n  5 |         msg: the url is {{ url }}\n    |                            ^^^\n" +
			"`url` at group_vars/all.yml:1 uses `number`\n`number` at group_vars/all.yml:4 uses undefined `prot`\n" +
			"  4 |   - '{{ prot }}'\n    |         ^^^^\ndid you mean `proto`?\n"},
		{"attribute in a condition", "    - debug:\n      vars: {db: {host: 1}}\n      when:\n      - db.host\n      - db.hots\n", nil, 2,
			"site.yml:8:12\n  8 |       - db.hots\n    |            ^^^^\nthe task uses `db`, which has no `hots`\n`db` is defined at site.yml:5\ndid you mean `host`?"},
		{"condition of a block", "    - when: nope\n      block: [debug: ]\n", nil, 2, "site.yml:4:13\n"},
		{"key=value", "    - debug: msg={{ nope }}\n", nil, 2, "site.yml:4:21\n"},
		{"block scalar", "    - debug:\n        msg: |\n          nope\n          {{ nope }}\n", nil, 2, "site.yml:7:14\n"},
		{"the use that failed", "    - debug: {msg: '{{ groups.nope | d(1) }} {{ nope | default(1) }} {{ nope }}'}\n", nil, 2, "site.yml:4:73\n"},
		{"the member that failed", "    - debug: {msg: '{{ omit }} {{ groups.omit }}'}\n", nil, 2, "site.yml:4:42\n"},
		{"fact", "    - debug: {msg: '{{ ansible_hostname }}'}\n", nil, 2, "`ansible_hostname`\nno facts have been gathered from this host\n\n"},
		{"missing include", "    - import_tasks: a.yml\n", map[string]string{"a.yml": "- include_tasks: b.yml\n"}, 2,
			"  1 | - include_tasks: b.yml\n    |   ^^^^^^^^^^^^^\nfrom import_tasks at site.yml:4\n"},
		{"failed item", "    - {fail: , loop: [1]}\n", nil, 2, "^^^^\n\nPLAY RECAP"},
		{"loop", "    - debug:\n      loop: '{{ nope }}'\n", nil, 2, "site.yml:5:17\n"},
		{"item", "    - debug: {msg: '{{ item.nmae }}'}\n      loop: [{name: 1}]\n", nil, 2, "did you mean `name`?"},
		{"failed_when", "    - debug:\n      failed_when: nope\n", nil, 2, "site.yml:5:20\n"},
		{"until", "    - debug:\n      until: false\n      retries: 1\n      delay: 0\n", nil, 2, "site.yml:5:7\n"},
		{"assertion", "    - assert:\n        that:\n        - 1 == 1\n        - 1 == 2\n", nil, 2, "site.yml:7:11\n"},
		{"option", "    - debug:\n        msg: a\n        vars: b\n", nil, 2, "site.yml:6:9\n"},
		{"loop of definitions", "    - debug: {msg: '{{ a }}'}\n      vars:\n        a: '{{ b }}'\n        b: '{{ a }}'\n", nil, 2, "`a` at site.yml:6 uses `b`\n`b` at site.yml:7"},
		{"template", "    - debug: {msg: \"{{ lookup('template', 't.j2') }}\"}\n", map[string]string{
			"t.j2": "\ufeffone\r\n{% for row in [1] %}\r\n\t日本 {{ rwo }}\r\n{% endfor %}",
		}, 2, "the template at t.j2:3 uses undefined `rwo`\n  3 |     日本 {{ rwo }}\n    |             ^^^\ndid you mean `row`?"},
		{"long line", "    - debug: {msg: '" + strings.Repeat("x ", 5000) + "{{ nope }}" + strings.Repeat(" y", 5000) + "'}\n", nil, 2,
			"y y...\n    | " + strings.Repeat(" ", 63) + "^^^^\n"},
		{"includes", "    - import_tasks: a.yml\n", map[string]string{
			"a.yml": "- include_role: {name: r}\n", "roles/r/meta/main.yml": "dependencies:\n  - s\n", "roles/s/tasks/main.yml": "- fail:\n",
		}, 2, "^^^^\nfrom dependency s at roles/r/meta/main.yml:2\nfrom include_role r at a.yml:1\nfrom import_tasks at site.yml:4\n"},
		{"at load", "", map[string]string{
			"site.yml": "- import_playbook: b.yml\n", "b.yml": "- hosts: all\n  roles:\n    - r\n", "roles/r/tasks/main.yml": "\ufeff- {debug: , whne: 1}\r\n",
		}, 4, "  1 | - {debug: , whne: 1}\n    |             ^^^^\ndid you mean `when`?\nfrom role r at b.yml:3\nfrom import_playbook at site.yml:1\n"},
		{"in an included file's YAML", "    - include_tasks: a.yml\n", map[string]string{"a.yml": "- debug:\n    msg: {{ a }} b\n"}, 4,
			"  2 |     msg: {{ a }} b\n    |          ^^\nfrom include_tasks at site.yml:4\n"},
		{"missing role", "  roles:\n    - nope\n", nil, 1, "  5 |     - nope\n    |       ^^^^\n"},
		{"name of an import", "    - import_tasks: '{{ fiel }}'\n      vars: {file: a}\n", nil, 4, "did you mean `file`?"},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := map[string]string{"site.yml": playHead + c.tasks}
			for name, content := range c.files {
				files[name] = content
			}
			inProject(t, files)
			expectRun(t, playSite, "", c.status, c.want)
		})
	}
}

func TestErrorsKeepSecrets(t *testing.T) {
	inProject(t, map[string]string{
		"pw": "pw", "group_vars/all.yml": "key: 'sesame {{ nope }}'\n", "closed.yml": "- {debug: , whne: sesame}\n",
		"site.yml":   playHead + "    - debug: {msg: '{{ key }}'}\n",
		"hidden.yml": playHead + "    - {debug: {msg: 'sesame {{ nope }}'}, no_log: true}\n",
		"plain.yml":  playHead + "    - set_fact: {db_password: open sesame, b: 'ftp://me:sesame@{{ nope }}', c: x token=sesame}\n",
		"load.yml":   playHead + "    - import_tasks: closed.yml\n",
	})
	expectRun(t, "ansible-vault encrypt group_vars/all.yml closed.yml --vault-id pw", "", 0, "")
	for _, c := range []struct {
		playbook string
		status   int
		want     string
	}{
		{"site.yml", 2, "`key` at group_vars/all.yml:1 is in a vault"}, {"hidden.yml", 2, "hidden.yml:4"},
		{"plain.yml", 2, "db_password: ********, b"}, {"load.yml", 4, "closed.yml:1 (in a vault"},
	} {
		if output := expectRun(t, "wasible playbook -i a, --trace --vault-id pw "+c.playbook, "", c.status, c.want); strings.Contains(output, "sesame") {
			t.Errorf("%s shows a secret:\n%s", c.playbook, output)
		}
	}
}

func BenchmarkManyHostsFail(b *testing.B) {
	var known strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&known, "variable_%d: 1\n", i)
	}
	inProject(b, map[string]string{
		"hosts": "h[1:5000]\n", "group_vars/all.yml": known.String() + "url: '{{ variabel_1 }}'\n", "site.yml": playHead + "    - debug: {msg: '{{ url }}'}\n",
	})
	for b.Loop() {
		expectRun(b, "wasible playbook -i hosts site.yml", "", 2, "did you mean `variable_1`?")
	}
}
