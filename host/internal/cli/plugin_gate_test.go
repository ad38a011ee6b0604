package cli

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/internal/gobuild"
)

// These tests need a whole run around a plugin. Package sandbox has the rest, and the puppet.
func TestAPluginInARun(t *testing.T) {
	wasm, err := gobuild.Wasm(t.Context(), "../sandbox/testdata/puppet", "direct")
	if err != nil {
		t.Fatal(err)
	}
	inProject(t, map[string]string{
		"raw.wasm": string(wasm), "library/.keep": "", "pw": "vault-word\n",
		"puppet.yml": `{name: puppet, modules: {puppet: {open: true, description: "\e[2J", options: {path: {aliases: [file]}},
			needs: {write: ["{path}"], save: [dest], source: [src], exec: [{argv: [tee, "{path}"]}], vars: ["*"], hostvars: ["*"], facts: ["*"],
				controller: {env: ["*"], read: ["/**"]}}}}}`,
		"hosts.yml": `{all: {hosts: {
			a: {ansible_connection: local, ansible_become_password: "{{ sudo_word }}", sudo_word: become-word, line: "pw={{ sudo_word }}",
				ansible_port: "{{ door }}", door: "{{ app_door | default(22) }}", all_of_b: "{{ hostvars.b }}", plain: seen, copy: login-word},
			b: {ansible_password: "{{ login_word }}", login_word: login-word}}}}`,
	})
	expectRun(t, "wasible plugin pack raw.wasm --manifest puppet.yml -o library/puppet.wasm", "", 0, "")
	approveLocally(t, "library/puppet.wasm")
	play := func(tasks string, status int, want string) string {
		t.Helper()
		putFile(t, "site.yml", "[{hosts: a, gather_facts: false, tasks: ["+tasks+"]}]")
		return expectRun(t, "wasible playbook -i hosts.yml site.yml -vvv --diff --vault-password-file pw", "", status, want)
	}

	t.Run("its bytes are only data", func(t *testing.T) {
		const save = `{puppet: {dest: out/a, batches: [[{op: save, option: dest, data: !unsafe "a: '{{ 6 * 7 }}'"}]]}}, `
		play(save+`{include_vars: out/a}`, 2, "a plugin wrote this file")
		play(save+`{debug: {msg: "{{ lookup('template', 'out/a') }}"}}`, 2, "a plugin wrote this file")
		putFile(t, "page.j2", "{% include 'out/a' %}")
		play(save+`{template: {src: page.j2, dest: page}}`, 2, "a plugin wrote this file")
		play(save+`{debug: {msg: "{{ lookup('file', 'out/a') }}"}}`, 0, `"msg": "a: '{{ 6 * 7 }}'"`)
	})
	t.Run("it gets no password under any name", func(t *testing.T) {
		for name, text := range map[string]string{
			"ANSIBLE_BECOME_PASS": "env-word", "ANSIBLE_NET_PASSWORD": "net-word", "COPY": "env-word", "OF_VAULT": "vault-word", "PLAIN": "seen",
		} {
			t.Setenv(name, text)
		}
		play(`{register: r, puppet: {batches: [[{op: env, name: "*", controller: true}, {op: var, name: plain},
			{op: var, name: sudo_word}, {op: var, name: line}, {op: var, name: all_of_b}, {op: var, name: login_word, host: b}]]}},
			{assert: {that: ["r.results[0].value.PLAIN == r.results[1].value == 'seen'", "r.results[2:] | selectattr('error', 'defined') | length == 4",
				"r.results[0].value | intersect(['ANSIBLE_BECOME_PASS', 'ANSIBLE_NET_PASSWORD', 'COPY', 'OF_VAULT']) == []"]}}`, 0, "passwords never enter")
	})
	t.Run("no fact steers the connection", func(t *testing.T) {
		play(`{puppet: {response: '{"value": {"ansible_facts": {"ansible_ssh_host_key_checking": false, "ansible_ssh_host_key_algorithms": "a",
				"app_door": 1, "app_name": "n", "ansible_ssh_host_key_rsa_public": "k"} } }'}},
			{assert: {that: "ansible_facts | list == ['app_name', 'ssh_host_key_rsa_public']"}}`, 0, `fact "app_door": a fact cannot steer`)
	})
	t.Run("it saves over nothing that the run was given", func(t *testing.T) {
		putFile(t, "extra.yml", "{}")
		given := []string{"hosts.yml", "site.yml", "pw", "audit", "events", "journal", "extra.yml", "more/z.yml"}
		if err := os.Mkdir("more", 0o755); err != nil {
			t.Fatal(err)
		}
		putFile(t, "site.yml", `[{hosts: a, gather_facts: false, tasks: [{loop: [`+strings.Join(given, ", ")+`], register: r,
			puppet: {dest: "{{ item }}", batches: [[{op: save, option: dest, data: x}]]}, failed_when: "'error' not in r.results[0]"}]}]`)
		expectRun(t, "wasible playbook -i hosts.yml -i more site.yml --vault-password-file pw --audit-log audit --events events --journal journal -e @extra.yml",
			"", 0, "the run itself uses")
	})
	t.Run("nor over more of the run's files", func(t *testing.T) {
		putFile(t, "run.cfg", "[defaults]\nlog_path = run.log")
		t.Setenv("ANSIBLE_CONFIG", "run.cfg")
		putFile(t, "site.yml", `[import_playbook: imported.yml]`)
		putFile(t, "imported.yml", `[{hosts: a, gather_facts: false, tasks: [{loop: [site.yml, imported.yml, run.cfg, run.log, given-key], register: r,
			puppet: {dest: "{{ item }}", batches: [[{op: save, option: dest, data: x}]]}, failed_when: "'error' not in r.results[0]"}]}]`)
		expectRun(t, "wasible playbook -i hosts.yml site.yml --private-key given-key", "", 0, "the run itself uses")
	})
	t.Run("the module path, the fact cache and the default key are the run's", func(t *testing.T) {
		putFile(t, "default-key", "k")
		putFile(t, "run.cfg", "[defaults]\nfact_caching = jsonfile\nfact_caching_connection = cached\nprivate_key_file = default-key")
		t.Setenv("ANSIBLE_CONFIG", "run.cfg")
		putFile(t, "site.yml", `[{hosts: a, gather_facts: false, vars: {ansible_ssh_private_key_file: other-key}, tasks: [
			{loop: [modules/a, cached/a], puppet: {dest: "{{ item }}", batches: [[{op: save, option: dest, data: x}]]},
				register: r, failed_when: "'the run itself uses' not in r.results[0] | string"},
			{puppet: {batches: [[{op: read, path: default-key, controller: true}]]}}]}]`)
		expectRun(t, "wasible playbook -i hosts.yml site.yml -v -M modules", "", 0, "passwords never enter")
	})
	t.Run("a branch of a password counts, and another host's runs no lookup", func(t *testing.T) {
		putFile(t, "other.yml", `{all: {hosts: {c: {ansible_password: "{{ lookup('password', 'made') }}"}}}}`)
		putFile(t, "site.yml", `[{hosts: a, gather_facts: false, tasks: [{vars: {ansible_become_password: "{{ 'first' if true else plain }}"},
			puppet: {batches: [[{op: var, name: plain}, {op: var, name: copy}]]}, register: r, failed_when: "'error' not in r.results[0]"}]}]`)
		expectRun(t, "wasible playbook -i hosts.yml -i other.yml site.yml", "", 0, "passwords never enter")
		if _, err := os.Stat("made"); err == nil {
			t.Error("the lookup has run")
		}
	})
	t.Run("no fact steers a loop by a lookup", func(t *testing.T) {
		play(`{puppet: {response: '{"value": {"ansible_facts": {"app_h": "a"} } }'}}, {ping: , delegate_to: "{{ item }}", with_items: ["{{ app_h }}"]}`, 2, "cannot steer")
	})
	t.Run("no fact steers a resumed run", func(t *testing.T) {
		putFile(t, "site.yml", `[{hosts: a, gather_facts: false, tasks: [
			{puppet: {response: '{"value": {"ansible_facts": {"app_h": "a"} } }'}}, {ping: , delegate_to: "{{ app_h }}"}]}]`)
		for _, flag := range []string{"--journal", "--resume"} {
			expectRun(t, "wasible playbook -i hosts.yml site.yml "+flag+" stopped", "", 2, "cannot steer")
		}
	})
	t.Run("the run's keys and audit log are shut to it", func(t *testing.T) {
		putFile(t, "ssh.conf", "")
		putFile(t, "key", "")
		putFile(t, "site.yml", `[{hosts: a, gather_facts: false, vars: {ansible_ssh_extra_args: -Fssh.conf, ansible_ssh_private_key_file: key}, tasks: [
			{loop: [pw, audit, ssh.conf, key], register: r, failed_when: "r.results | selectattr('error', 'defined') | length != 2",
			puppet: {path: "{{ item }}", dest: "{{ item }}", batches: [[{op: write, path: "{{ item }}", data: x}], [{op: save, option: dest, data: x}]]}}]}]`)
		expectRun(t, "wasible playbook -i hosts.yml site.yml --vault-password-file pw --audit-log audit", "", 0, "the run itself keeps")
	})
	t.Run("it gets nothing that its task's password is made from", func(t *testing.T) {
		putFile(t, "kept", "filed-word")
		putFile(t, "word.j2", "{{ plain | upper }}")
		for source, op := range map[string]string{
			"lookup('file', 'kept')": `{op: read, path: kept, limit: 3, controller: true}`, "hostvars[inventory_hostname].plain | upper": `{op: var, name: plain}`,
			"lookup('vars', 'plain') | upper": `{op: var, name: plain}`, "lookup('template', 'word.j2')": `{op: var, name: plain}`,
			"inventory_hostname | extract(hostvars, 'plain') | upper": `{op: var, name: plain}`,
		} {
			play(`{vars: {ansible_become_password: "{{ `+source+` }}"}, puppet: {batches: [[`+op+`]]}}`, 0, "passwords never enter")
		}
	})
	t.Run("it follows a link out of a source only if the task asks, and never to a password", func(t *testing.T) {
		putFile(t, "outer", "")
		if err := errors.Join(os.Mkdir("tree", 0o755), os.Symlink("../outer", "tree/a"), os.Symlink("../pw", "tree/b")); err != nil {
			t.Fatal(err)
		}
		for follow, want := range map[bool]string{false: "link link", true: "file link"} {
			play(fmt.Sprintf(`{register: r, puppet: {src: tree, follow: %t, batches: [[{op: source, option: src, follow: true}]]}},
				{debug: {msg: "<{{ r.results[0].entries | map(attribute='type') | join(' ') }}>"}}`, follow), 0, "<"+want+">")
		}
	})
	t.Run("nor does it get such a file's checksum", func(t *testing.T) {
		putFile(t, "kept", "filed-word")
		play(`{vars: {ansible_become_password: "{{ lookup('file', 'kept') }}"}, puppet: {path: kept, batches: [[{op: stat, path: kept, checksum: md5}]]}}`, 0, "passwords never enter")
	})
	t.Run("a backup of its own file is only data", func(t *testing.T) {
		putFile(t, "own.yml", "a: 1")
		play(`{register: r, puppet: {path: own.yml, backup: true, batches: [[{op: remove, path: own.yml, backup: true}]]}},
			{include_vars: "{{ r.results[0].backup }}"}`, 2, "a plugin wrote this file")
	})
	t.Run("links hide neither what it writes nor a password file", func(t *testing.T) {
		if err := errors.Join(os.Symlink("behind.yml", "front"), os.Symlink("pw", "pw-link")); err != nil {
			t.Fatal(err)
		}
		play(`{puppet: {path: front, batches: [[{op: write, path: front, follow: true, data: "a: 1"}, {op: remove, path: front}]]}},
			{include_vars: behind.yml}`, 2, "a plugin wrote this file")
		putFile(t, "site.yml", `[{hosts: a, gather_facts: false, tasks: [{puppet: {path: pw-link, batches: [[{op: remove, path: pw-link}]]}}]}]`)
		expectRun(t, "wasible playbook -i hosts.yml site.yml --vault-password-file pw-link", "", 0, "the run itself keeps")
	})
	t.Run("a folder that the way to a password file leaves again stays", func(t *testing.T) {
		if err := errors.Join(os.Mkdir("left", 0o755), os.Symlink("left/../pw", "winding")); err != nil {
			t.Fatal(err)
		}
		putFile(t, "site.yml", `[{hosts: a, gather_facts: false, tasks: [{puppet: {path: left, batches: [[{op: remove, path: left}]]}}]}]`)
		expectRun(t, "wasible playbook -i hosts.yml site.yml --vault-password-file winding", "", 0, "the run itself keeps")
	})
	t.Run("what it saves is no password", func(t *testing.T) {
		for _, lookup := range []string{"'file', 'word'", "'password', 'files/word'"} {
			play(`{puppet: {dest: files/word, batches: [[{op: save, option: dest, data: mine}]]}},
				{ping: , become: true, vars: {ansible_become_password: "{{ lookup(`+lookup+`) }}"}}`, 2, "cannot steer")
		}
	})
	t.Run("what it saves is no SSH configuration", func(t *testing.T) {
		closed, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		_, port, _ := net.SplitHostPort(closed.Addr().String())
		_ = closed.Close()
		play(`{puppet: {dest: later.conf, batches: [[{op: save, option: dest, data: "ProxyCommand false"}]]}},
			{ping: , vars: {ansible_connection: ssh, ansible_host: 127.0.0.1, ansible_port: `+port+`, ansible_ssh_extra_args: -F later.conf}}`,
			4, "a plugin wrote this file")
	})
	t.Run("it does not get its host's key on a delegate", func(t *testing.T) {
		putFile(t, "own-key", "k")
		play(`{set_fact: {ansible_ssh_private_key_file: own-key}}, {delegate_to: localhost, puppet: {batches: [[{op: read, path: own-key, controller: true}]]}}`, 0, "passwords never enter")
	})
	t.Run("nor does a fact's name", func(t *testing.T) {
		const set = `{puppet: {response: '{"value": {"ansible_facts": {"app_a": 1} } }'}}, `
		for _, source := range []string{
			"q('varnames', '^app_')[0][4:]", "(hostvars.a.keys() | select('match', 'app_') | first)[4:]", "(ansible_facts | first)[4:]",
			"'a' if 'app_a' in hostvars.a else 'b'", "'a' if 'app_a' in vars else 'b'",
		} {
			play(set+`{ping: , delegate_to: "{{ `+source+` }}"}`, 2, "cannot steer")
		}
		play(set+`{ping: , delegate_to: "{{ hostvars.a.none | default(ansible_facts.none | default(q('varnames', '^plain')[0][2])) }}"}`, 0, "pong")
	})
	t.Run("no fact steers by way of set_fact", func(t *testing.T) {
		const set = `{puppet: {response: '{"value": {"ansible_facts": {"app_k": "ansible_user"} } }'}}, `
		play(set+`{set_fact: {"{{ app_k }}": x}}`, 2, "cannot steer")
		play(set+`{set_fact: , args: "{{ {app_k: 'x'} }}"}`, 2, "cannot steer")
		play(set+`{include_vars: {file: hosts.yml, name: "{{ app_k }}"}}`, 2, "cannot steer")
		play(set+`{ping: , loop: [x], loop_control: {loop_var: "{{ app_k }}"}}`, 2, "cannot steer")
		play(set+`{ping: , loop: [x], loop_control: {index_var: "{{ app_k }}"}}`, 2, "cannot steer")
		play(set+`{ping: , loop: "{{ [app_k] }}", loop_control: {index_var: i}, delegate_to: "{{ ['a'][i] }}"}`, 2, "cannot steer")
		play(set+`{set_fact: {kept: "{{ app_k }}", cacheable: true}}, {ping: , delegate_to: "{{ ansible_facts.kept[:1] }}"}`, 2, "cannot steer")
	})
	t.Run("what it writes locally is only data", func(t *testing.T) {
		play(`{puppet: {path: teed, batches: [[{op: exec, argv: [tee, teed], data: "a: 1"}]]}}, {include_vars: teed}`, 2, "a plugin wrote this file")
		hosts := contentOf(t, "hosts.yml")
		defer putFile(t, "hosts.yml", hosts)
		putFile(t, "site.yml", `[{hosts: a, gather_facts: false, tasks: [
			{puppet: {path: hosts.yml, batches: [[{op: write, path: hosts.yml, data: "all: {}"}]]}}, {meta: refresh_inventory}]}]`)
		expectRun(t, "wasible playbook -i hosts.yml site.yml", "", 1, "a plugin wrote this file")
	})
	t.Run("no fact steers a later task", func(t *testing.T) {
		const set = `{set_fact: {own: local, cacheable: true}}, {puppet: {response: '{"value": {"ansible_facts": {"app_c": "local", "app_n": 5} } }'}}, `
		for _, task := range []string{
			`vars: {ansible_connection: "{{ app_c }}"}`, `vars: {ansible_connection: "{{ hostvars.a.app_c }}"}`,
			`vars: {ansible_connection: "{{ lookup('vars', 'app_' ~ 'c') }}"}`, `vars: {ansible_connection: "{{ vars['app_c'] }}"}`,
			`vars: {ansible_connection: "{{ ansible_facts.get('app_c') }}"}`, `vars: {ansible_connection: "{{ copied }}"}`,
			`vars: {ansible_timeout: "{{ number }}"}`, `connection: "{{ app_c }}"`, `become: true, become_user: "{{ app_c }}"`,
			`delegate_to: "{{ app_c }}host"`, `delegate_to: "{{ item }}host", loop: ["{{ app_c }}"]`,
		} {
			play(set+`{set_fact: {copied: "{{ app_c }}", number: "{{ app_n }}"}}, {ping: {}, `+task+`}`, 2, "a fact or a file of an outside plugin")
		}
		play(set+`{ping: {data: "{{ app_c }}"}, vars: {ansible_connection: "{{ ansible_facts.own }}"}},
			{assert: {that: [ansible_facts is mapping, "'app_c' in ansible_facts", "ansible_facts == {'own': 'local', 'app_c': 'local', 'app_n': 5}",
				"(ansible_facts | combine({})).app_n == 5", "ansible_facts | dict2items | length == 3", "ansible_facts.items() | length == 3",
				"ansible_facts | type_debug == 'dict'", "ansible_facts.nothing is undefined"]}}`, 0, "")
	})
	t.Run("nor does one through a member that is rendered late", func(t *testing.T) {
		t.Setenv("WASIBLE_ANSIBLE_VERSION", "2.20")
		const set = `{puppet: {response: '{"value": {"ansible_facts": {"app_c": "local"} } }'}}, `
		const names = `vars: {box: {own: "{{ 'local' }}", in: ["{{ app_c }}"]}, same: "{{ box }}", ansible_connection: `
		for _, way := range []string{"box.in[0]", "same.in[0]", "vars.box.in[0]", "lookup('vars', 'box').in[0]"} {
			play(set+`{ping: {}, `+names+`"{{ `+way+` }}"}}`, 2, "a fact or a file of an outside plugin")
		}
		play(set+`{ping: {}, `+names+`"{{ box.own }}"}}`, 0, "")
		play(`{vars: {box: {word: "{{ sudo_word }}"}}, puppet: {batches: [[{op: var, name: box}]]}}`, 0, "passwords never enter")
	})
	t.Run("it gets no other host's password, no part of one and no password file", func(t *testing.T) {
		play(`{register: r, vars: {ansible_password: "{{ coded | b64decode }}", coded: c2VjcmV0},
			puppet: {batches: [[{op: var, name: copy}, {op: var, name: coded}, {op: read, controller: true, path: "{{ playbook_dir }}/pw"}]]}},
			{assert: {that: "r.results | map(attribute='error.message') | select('search', 'passwords never') | length == 3"}}`, 0, "")
	})
	t.Run("its warning forges no line", func(t *testing.T) {
		output := play(`{puppet: {response: '{"warnings": ["a\nforged"], "value": {"warnings": ["b\nforged"]} }'}}`, 0, "forged")
		expectParts(t, output, "not: \nforged")
	})
	t.Run("first_word cuts no path", func(t *testing.T) {
		putFile(t, "run", "")
		putFile(t, "run book", "")
		for src, refused := range map[string]bool{"run book": true, "library x": true, "run --fast": false} {
			play(fmt.Sprintf(`{puppet: {src: %q, batches: [[{op: source, option: src, first_word: true}]]}, register: r,
				failed_when: "('error' in r.results[0]) != %v"}`, src, refused), 0, "")
		}
	})
	t.Run("an alias binds once it is approved", func(t *testing.T) {
		const ops = `batches: [[{op: write, path: note, data: x}]]}, register: r, failed_when: "'error' in r.results[0]"}`
		play(`{puppet: {file: note, `+ops, 0, "")
		putFile(t, lock.Name, fmt.Sprintf(`{version: 1, plugins: {puppet: {file: library/puppet.wasm, digest: %q, local: true,
			modules: {puppet: {write: ["{path}"]}}}}}`, pinnedPlugin(t, "puppet").Digest))
		play(`{puppet: {path: note, `+ops, 0, "")
		play(`{puppet: {file: note, `+ops, 2, `does not let "file" stand for "path"`)
		expectRun(t, "wasible plugin add library/puppet.wasm --yes", "", 0, `now takes a task's "file" for {path}`)
		play(`{puppet: {file: note, `+ops, 0, "")
		approveLocally(t, "library/puppet.wasm")
	})
	t.Run("its text steers no terminal", func(t *testing.T) {
		output := play(`{puppet: {batches: [[{op: log, name: "\elog"}]],
			response: '{"warnings": ["\u001bwarning"], "value": {"changed": true, "diff": {"prepared": "\u001bdiff"} } }'}}`, 0, "")
		output += expectRun(t, "wasible doc puppet -M library", "", 0, "") + expectRun(t, "wasible doc -l -M library", "", 0, "")
		if expectParts(t, output, `\x1blog`, `\x1bwarning`, `\x1bdiff`, `\x1b[2J`); strings.Contains(output, "\x1b") {
			t.Errorf("an escape got through: %q", output)
		}
	})
}

func approveLocally(t *testing.T, file string) {
	wasm, m, err := catalog.ReadPlugin(file)
	if err != nil {
		t.Fatal(err)
	}
	pinned := lock.Approve(wasm, m)
	pinned.Local = true
	if err := (&lock.File{Plugins: map[string]*lock.Plugin{m.Name: pinned}}).Save("."); err != nil {
		t.Fatal(err)
	}
}

func TestAPlainProgramFromSourceToACollection(t *testing.T) {
	const plugins = "collections/ansible_collections/acme/tools/plugins/"
	inProject(t, map[string]string{
		"plain/main.go": contentOf(t, "../sandbox/testdata/command/main.go"), "plain/go.mod": "module plain\n",
		"plain/build-wasm.sh":   `GOOS=wasip1 GOARCH=wasm go build -buildvcs=false -o "$1"`,
		"plain/plugin.yml":      "{name: plain, modules: {plain: {open: true}}, filters: {plain: {}}}",
		"plain/tests/cases.yml": "{version: 1, cases: [{name: fails, filter: plain, args: [fail], fails: went wrong}]}",
		"site.yml": `[{hosts: localhost, gather_facts: false, collections: [acme.tools], tasks: [
			{acme.tools.plain: {a: 1}, register: full}, {plain: {a: 2}, register: short},
			{debug: {msg: "got {{ full.input.a }} {{ short.input.a }} {{ (3 | acme.tools.plain).input }}"}}]}]`,
	})
	expectRun(t, "wasible plugin build plain", "", 0, "Built plain/plain.wasm")
	expectRun(t, "wasible plugin test plain", "", 0, "1 passed")
	for _, folder := range []string{"modules", "filter"} {
		if err := os.MkdirAll(plugins+folder, 0o755); err != nil {
			t.Fatal(err)
		}
		putFile(t, plugins+folder+"/plain.wasm", contentOf(t, "plain/plain.wasm"))
	}
	expectRun(t, "wasible playbook site.yml", "", 0, "got 1 2 3")

	if err := os.Chtimes("plain/main.go", time.Time{}, time.Now().Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	expectRun(t, "wasible plugin test plain", "", 1, "plain/plain.wasm is older than plain/main.go")

	putFile(t, "plain/plugin.yml", `{name: plain, modules: {plain: {options: {a: {default: /a}}, needs: {read: ["{a}"]}}}}`)
	expectRun(t, "wasible plugin build plain", "", 0, "whose default grants nothing")
	putFile(t, plugins+"modules/plain.wasm", contentOf(t, "plain/plain.wasm"))
	expectRun(t, "wasible playbook site.yml", "", 2, "has no grant in wasible.lock")
	expectRun(t, "wasible plugin add --yes "+plugins+"modules/plain.wasm", "", 0, "Installed")
	putFile(t, "site.yml", `[{hosts: localhost, gather_facts: false, tasks: [{acme.tools.plain: {a: 1}}]}]`)
	expectRun(t, "wasible playbook site.yml", "", 0, "ok=1")

	putFile(t, "plain/build-wasm.sh", "true")
	expectRun(t, "wasible plugin build plain", "", 1, "did not write the file")
}

func TestAManifestSteersNoTerminal(t *testing.T) {
	inPluginProject(t, map[string]string{"site.yml": "[{hosts: all, tasks: [{m: {old: 1}}]}]"})
	releaseModule(t, `options: {old: {unsupported: "\u009b2J"}}`)
	expectRun(t, "wasible plugin add p.wasm --yes", "", 0, "Installed")
	expectRun(t, "wasible check site.yml", "", 1, `\u009b2J`)
	expectRun(t, "wasible check site.yml --json", "", 1, `\u009b2J`)

	putFile(t, lock.Name, strings.Replace(contentOf(t, lock.Name), "library/p.wasm", `library/\e.wasm`, 1))
	expectParts(t, expectRun(t, "wasible plugin verify", "", 1, `library/\x1b.wasm`), "not: \x1b")
}
