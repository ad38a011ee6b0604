package cli

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasible/wasible/internal/gobuild"
)

// These are the operations with which a plugin works on the controller, and calls others.
func TestAPluginOnTheController(t *testing.T) {
	wasm, err := gobuild.Wasm(t.Context(), "../sandbox/testdata/puppet", "direct")
	if err != nil {
		t.Fatal(err)
	}
	outside := t.TempDir()
	putFile(t, filepath.Join(outside, "canary.yml"), "canary: sings")
	inProject(t, map[string]string{
		"raw.wasm": string(wasm), "library/.keep": "", "pw": "vault-word\n", ".git/config": "token", "data.yml": "a: '{{ b }}'",
		"id": "-----BEGIN RSA PRIVATE KEY-----", "vaulted-id": "-----BEGIN OPENSSH PRIVATE KEY-----", "deploy": "key", "roles/r/.git/config": "token",
		"other.yml": `ansible_become_pass: "a\"b"`, "b.pem": "pem", "notes": "the word is login-word", "page.j2": "{{ lookup('env', 'HOME') }}",
		"ansible.cfg": "[defaults]\nforks = 7\n[ssh_connection]\nssh_args = -i deploy\n[mine]\nsize = 3\nother = 4\n",
		"puppet.yml":  `{name: puppet, modules: {puppet: {open: true, check_mode: true, needs: {vars: [a]}}}}`,
		"hosts.yml":   `{all: {hosts: {a: {ansible_connection: local, app_x: 1, other: 2}, b: {ansible_password: login-word, ansible_ssh_private_key_file: b.pem}}}}`,
	})
	if err := errors.Join(os.Symlink(outside, "way"), os.Mkdir("out", 0o755)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("CANARY", "sings")
	expectRun(t, "wasible plugin pack raw.wasm --manifest puppet.yml -o library/puppet.wasm", "", 0, "")
	expectRun(t, "wasible vault encrypt --vault-password-file pw vaulted-id", "", 0, "")
	approveLocally(t, "library/puppet.wasm")
	lock, err := os.ReadFile("wasible.lock")
	if err != nil {
		t.Fatal(err)
	}
	head, _, _ := strings.Cut(string(lock), "    modules:")
	here, _ := os.Getwd()

	const project, action = `controller: {read: ["{_project}/**"]}, vars: ["*"]`, `handover: ["*"], controller: {read: ["{_project}/**"], temp: true}`
	copyOf := func(src string) string {
		return `{op: module, name: copy, options: {src: "` + src + `", dest: "@/out/copy"}}`
	}
	for _, c := range []struct{ name, grant, ops, keywords, want string }{
		{"a project's file", project, `{op: read, controller: true, path: "@/data.yml"}`, "", `"data": "a: `},
		{"its data, not rendered", project, `{op: load, path: "@/data.yml"}`, "", `"a": "{{ b }}"`},
		{"data without every variable", `controller: {read: ["{_project}/**"]}`, `{op: load, path: "@/data.yml"}`, "", `grant vars: [`},
		{"data outside", project, `{op: load, path: "OUTSIDE/canary.yml"}`, "", "outside its grant"},
		{"data through a link", project, `{op: load, path: "@/way/canary.yml"}`, "", "outside its grant"},
		{"data by a relative path", `controller: {read: ["/**"]}, vars: ["*"]`, `{op: load, path: data.yml}`, "", "must be absolute"},
		{"a project that the task names", project, `{op: read, controller: true, path: "OUTSIDE/canary.yml"}`, "", "outside its grant"},
		{"the project's history", project, `{op: read, controller: true, path: "@/.git/config"}`, "", "leave out private keys"},
		{"a role's", project, `{op: read, controller: true, path: "@/roles/r/.git/config"}`, "", "leave out private keys"},
		{"that, loaded", project, `{op: load, raw: true, path: "@/.git/config"}`, "", "leave out private keys"},
		{"an SSH key", project, `{op: read, controller: true, path: "@/id"}`, "", "leave out private keys"},
		{"one in a vault", project, `{op: load, raw: true, path: "@/vaulted-id"}`, "", "leave out private keys"},
		{"one that is granted by name", `controller: {read: ["{_project}/**", "@/id"]}`, `{op: read, controller: true, path: "@/id"}`, "", `"data": "-----BEGIN`},
		{"one that the settings name", project, `{op: read, controller: true, path: "@/deploy"}`, "", "never enter"},
		{"its checksum", project, `{op: stat, controller: true, path: "@/notes", checksum: md5}`, "", "never enter"},
		{"that in a listing", `controller: {read: ["{_project}/**"]}`, `{op: list, controller: true, path: "@/roles/r/.git", checksum: md5}`, "", `"blocks": 8, "ctime"`},
		{"a key that a variable has read", project, `{op: var, name: text}`, `vars: {ansible_private_key_file: id, text: "{{ lookup('file', 'id') }}"},`, "never enter"},
		{"a key's own variable", project, `{op: var, name: text}`, `vars: {ansible_private_key: "{{ text | upper }}", text: sings},`, "never enter"},
		{"a copy of it", project, `{op: var, name: text}`, `vars: {ansible_private_key: sings, text: "{{ ansible_private_key }}"},`, "never enter"},
		{"another play's password", project, `{op: read, controller: true, path: "@/other.yml"}`, "", "never enter"},
		{"another host's key", project, `{op: read, controller: true, path: "@/b.pem"}`, "", "never enter"},
		{"a piece of a file with a password", project, `{op: read, controller: true, path: "@/notes", offset: 12, limit: 3}`, "", "never enter"},
		{"the vault's password, loaded", project, `{op: load, raw: true, path: "@/pw"}`, "", "never enter"},

		{"the names that it may read", `vars: ["app_*"]`, `{op: vars}`, "", `"value": ["app_x"]`},
		{"another host's names", `vars: ["*"]`, `{op: vars, host: b}`, "", "outside its grant"},
		{"a setting", `controller: {settings: [mine.size]}`, `{op: setting, name: mine.size}`, "", `"value": "3"`},
		{"another setting", `controller: {settings: [mine.size]}`, `{op: setting, name: mine.other}`, "", "outside its grant"},
		{"Ansible's own", `controller: {settings: [core]}`, `{op: setting, name: DEFAULT_FORKS}`, "", `"value": 7`},
		{"a line of output", `controller: {show: true}`, `{op: show, name: "hello\e[2J"}`, "", "\nhello\\x1b[2J\n"},
		{"one without the need", `vars: [a]`, `{op: show, name: hello}`, "", "controller: show: true"},
		{"the environment that it may read", `controller: {env: [CANARY]}`, `{op: env, controller: true}`, "", `"value": {"CANARY": "sings"}`},
		{"a secret", `vars: [a]`, `{op: secret, args: [is-given]}`, "", `"word": "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"`},
		{"one that the task has not given", `controller: {temp: true}`, `{op: temp, controller: true}], [{op: secret, args: [FIRST]}`, "", `"results": [{"path": "/`},

		{"a temporary folder", `controller: {temp: true}`, `{op: temp, controller: true}], [{op: write, controller: true, path: FIRST/x, data: x}`, "", `"size": 1`},
		{"one without the need", project, `{op: temp, controller: true}`, "", "controller: temp: true"},
		{"a write in the project", project, `{op: write, controller: true, path: "@/out/x", data: x}`, "", "controller: write: ["},
		{"a granted write", `controller: {write: ["@/out/**"]}`, `{op: write, controller: true, path: "@/out/x", data: xy}`, "", `"size": 2`},
		{"that in check mode", `controller: {write: ["@/out/**"]}`, `{op: write, controller: true, path: "@/out/x", data: x}`, "check_mode: true,", "check mode"},
		{"a link", `links: true, controller: {write: ["@/out/**"]}`, `{op: link, controller: true, path: "@/out/l", from: x}`, "", "makes no links"},

		{"a filter", `filters: ["*"]`, `{op: filter, name: basename, args: [a/b]}`, "", `"value": "b"`},
		{"a filter that reads the environment", `filters: ["*"]`, `{op: filter, name: expandvars, args: [$CANARY]}`, "", "called it, so its grant must allow this too"},
		{"a test that looks at files", `filters: ["*"]`, `{op: test, name: exists, args: [OUTSIDE]}`, "", "called it"},
		{"a test by a filter's need", `filters: [abs]`, `{op: test, name: abs, args: [/a]}`, "", "outside its grant"},
		{"a filter while a stream is open", `filters: ["*"], connect: ["/**"]`, `{op: stream_open, stream: 1, address: "@/socket"}], [{op: filter, name: basename, args: [a/b]}`, "", `"value": "b"`},
		{"a lookup", `lookups: [items]`, `{op: lookup, name: items, args: [[1]]}`, "", `"value": [1]`},
		{"another lookup", `lookups: [items]`, `{op: lookup, name: env, args: [CANARY]}`, "", "outside its grant"},

		{"a module", action, copyOf("data.yml"), "", `"dest": "` + here + `/out/copy"`},
		{"one that is not granted", `handover: [stat]`, copyOf("data.yml"), "", "grant handover: ["},
		{"a copy from outside", action, copyOf("OUTSIDE/canary.yml"), "", "outside its grant"},
		{"a copy of what is missing there", action, copyOf("OUTSIDE/none"), "", "outside its grant"},
		{"a copy through a link", action, copyOf("way/canary.yml"), "", "outside its grant"},
		{"a copy of a folder with a password", action, copyOf("@/"), "", "was refused source"},
		{"a template of its choice", action, `{op: module, name: template, options: {src: page.j2, dest: "@/out/page"}}`, "", "the task names no file"},
		{"a module in check mode", action, `{op: module, name: file, query: true, options: {path: "@/out/new", state: touch}}], [{op: module, name: stat, options: {path: "@/out/new"}}`, "", `"exists": false`},
		{"itself, without end", action, `{op: module, name: puppet, options: {batches: "BATCHES"}}`, "", "call each other more than"},
	} {
		t.Run(c.name, func(t *testing.T) {
			fill := strings.NewReplacer("@", here, "OUTSIDE", outside).Replace
			putFile(t, "wasible.lock", head+"    modules: {puppet: {"+fill(c.grant)+"}}\n")
			batches := "[[" + fill(c.ops) + "]]"
			if nested := batches; strings.Contains(batches, "BATCHES") {
				for range 9 {
					batches = strings.Replace(batches, `"BATCHES"`, nested, 1)
				}
			}
			if strings.Contains(c.ops, "stream_open") {
				listen(t, "socket")
			}
			putFile(t, "site.yml", fmt.Sprintf(`[{hosts: a, gather_facts: false, tasks: [{%s puppet: {_project: %q, word: is-given, batches: !unsafe %s}}]}]`, c.keywords, outside, batches))
			output := expectRun(t, "wasible playbook -i hosts.yml site.yml -v --vault-password-file pw", "", 0, c.want)
			if strings.Contains(output, "sings") != strings.Contains(c.want, "sings") {
				t.Errorf("the canary is seen: %s", output)
			}
		})
	}
}

func listen(t *testing.T, socket string) {
	listener, err := net.Listen("unix", socket)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
}
