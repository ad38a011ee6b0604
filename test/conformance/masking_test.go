//go:build !lab

package conformance

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/wasible/wasible/internal/vault"
)

// Every secret holds "qz" or is 48213. What must stay readable stands in the last task.
const maskingPlaybook = `
- hosts: all
  gather_facts: false
  vars:
    db_pwd: "{{ vault_word }}"
    wifi_psk: psk-qz
    jwt_key: jwtqz
    secrets: {db: Nested7qz}
    site: {dbpassword: nestedqz, password_file: /etc/app/password, bypass: allowed}
  tasks:
    - command: echo {{ db_pin }} {{ db_pwd }} {{ wifi_psk }} {{ site.dbpassword }} {{ inline_password }} {{ given_token }}
    - set_fact: {pin_again: "{{ db_pin | int }}", api_key: factqz, site_again: "{{ site }}"}
    - command: echo {{ item.name }} {{ item.password }}
      loop: [{name: alice, password: itemqz}]
    - {command: "true", delegate_to: "{{ bastion }}", vars: {ansible_connection: local}}
    - command: echo https://me:url-qz@git.example.com/app.git --password=flagqz0
    - {shell: 'set -x; true $PGPASSWORD', environment: {PGPASSWORD: envqz}}
    - {command: "true", with_dict: {admin_password: pairqz}}
    - command: echo {{ lookup('ini', 'password file=app.ini') }} {{ secrets.db }} {{ jwt_key }} http://Q09tokenqz@git.example.com/
    - {shell: 'echo Reg7q""z1', register: root_password}
    - command: echo {{ root_password.stdout }}
    - {command: cat no-such-file, no_log: true, ignore_errors: true}
    - {command: cat no-such-file, ignore_errors: true}
    - {command: "false ftp://me:source-qz@example.com", ignore_errors: true}
    - copy: {dest: "{{ service }}.cfg", content: "user {{ db_user }}\npassword {{ db_pwd }}\n"}
      check_mode: true
    - block:
        - {shell: "echo cannot use errqz7 here >&2; false cmd-qz", no_log: true}
      rescue:
        - fail: {msg: "{{ ansible_failed_result }}"}
          ignore_errors: true
        - fail: {msg: "{{ ansible_failed_result.stderr }}: {{ ansible_failed_result.cmd }} {{ ansible_failed_task.args }}"}
          ignore_errors: true
    - {command: echo wordqz, no_log: true, register: word}
    - {fail: {msg: "{{ [word] }}"}, ignore_errors: true}
    - {command: "echo {{ item }}", loop: [running, "{{ inventory_hostname }}", phrase aqz bqz], no_log: true, register: said}
    - {command: cat creds.json, no_log: true, register: read}
    - {set_fact: {creds: "{{ read.stdout | from_json }}"}, no_log: true}
    - command: echo {{ creds.password }} {{ creds.code | b64encode }} {{ said.results[2].stdout }}
    - set_fact: {a: "{{ lookup('pipe', 'echo pipeqz >&2') }}", b: "{{ lookup('file', 'warnqz', errors='warn') }}"}
      no_log: "{{ lookup('pipe', 'echo yes') }}"
    - set_fact: {a: "{{ lookup('pipe', 'echo tried ' ~ wifi_psk ~ ' >&2') }}"}
    - fail:
        msg: "{{ db_user }}:{{ db_port }} not {{ 'RUNNING' | lower }} on {{ creds.host }} {{ inventory_hostname }} {{ site.bypass }} {{ site.password_file }}"
`

func maskingProject(t *testing.T, bin string) project {
	seal := func(text string) string {
		sealed, err := vault.Encrypt([]byte(text), vault.Secret{Password: "vault-qz"}, nil)
		if err != nil {
			t.Fatal(err)
		}
		return string(sealed)
	}
	return newProject(t, bin, map[string]string{
		"site.yml": maskingPlaybook, "hosts": "webserver01 ansible_connection=local", "password": "vault-qz",
		"group_vars/all/vault.yml": seal("{db_user: postgres, db_port: 5432, db_pin: 48213, vault_word: wordyqz, service: haproxy, " +
			"bastion: gate-qz.example.com, db_url: 'pg://app:dsn-qz@db/app'}"),
		"group_vars/all/inline.yml": "inline_password: !vault |\n  " + strings.ReplaceAll(seal("inlineqz"), "\n", "\n  "),
		"creds.json":                `{"host": "db.example.com", "password": "Zx81qzP0aa", "code": "k7qz91x"}`,
		"app.ini":                   "[global]\npassword = iniqz\n",
		"haproxy.cfg":               "user nobody\npassword oldqz\ntls required\n",
	})
}

const maskingFlags = " -i hosts --vault-password-file password -e given_token=givenqz "

func testMasking(t *testing.T, bin string) {
	p := maskingProject(t, bin)
	p.write("ansible.cfg", "[defaults]\nlog_path=log\ncallbacks_enabled=junit\n")
	t.Setenv("JUNIT_OUTPUT_DIR", "junit")
	const readable = "postgres:5432 not running on db.example.com webserver01 allowed /etc/app/password"
	screen := p.expect("playbook site.yml -v --diff --trace --events events --report page.html --audit-log audit"+maskingFlags, 2,
		readable, "haproxy.cfg\n", "-user nobody\n-password ******** (old)\n-tls required\n+user postgres\n+password ********\n",
		"[webserver01 -> ********]", "https://me:********@git.example.com/app.git", "tried ********", "non-zero return code",
		"cat: no-such-file: No such file or directory")
	outputs := map[string]string{"screen": screen}
	for _, pattern := range []string{"log", "events", "page.html", "junit/*", "audit"} {
		outputs[pattern] = p.read(pattern)
	}
	for name, text := range outputs {
		for _, secret := range []string{"qz", `"48213`, " 48213", "azdxejkxeA"} {
			if at := strings.Index(strings.ReplaceAll(text, p.dir, strings.Repeat("-", len(p.dir))), secret); at >= 0 {
				t.Errorf("%s shows a secret: %s", name, text[max(at-200, 0):min(at+50, len(text))])
			}
		}
		if name != "audit" && !strings.Contains(text, readable) {
			t.Errorf("%s lacks %q", name, readable)
		}
	}
}

func testMaskingForPrograms(t *testing.T, bin string) {
	p := maskingProject(t, bin)
	const words = "{{db_user}},{{bastion}},{{db_pin}},{{inline_password}},{{db_url}}"
	const want = "postgres,gate-qz.example.com,********,********,pg://app:********@db/app"
	p.expect("adhoc all -m fail -a msg="+words+" --tree tree --events events"+maskingFlags, 2, want)
	var result struct{ Msg string }
	if err := json.Unmarshal([]byte(p.read("tree/webserver01")), &result); err != nil || result.Msg != want {
		t.Errorf("the tree has %q: %v", result.Msg, err)
	}
	if events := p.read("events"); !strings.Contains(events, `"postgres,********,********,********,********"`) {
		t.Errorf("the events are not masked as for people:\n%s", events)
	}
	p.write("ansible.cfg", "[defaults]\nstdout_callback=json\n")
	p.write("site.yml", "[{hosts: all, gather_facts: false, tasks: [fail: {msg: '"+words+"'}]}]")
	p.expect("playbook site.yml"+maskingFlags, 2, want)
}
