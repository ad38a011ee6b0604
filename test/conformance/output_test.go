//go:build !lab

package conformance

import (
	"encoding/base64"
	"encoding/json"
	"encoding/xml"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasible/wasible/internal/vault"
)

func TestOutput(t *testing.T) {
	bin := build(t)
	t.Run("secrets appear in no format", func(t *testing.T) { testSecrets(t, bin) })
	t.Run("masking hides secrets and nothing else", func(t *testing.T) { testMasking(t, bin) })
	t.Run("programs read vaulted settings", func(t *testing.T) { testMaskingForPrograms(t, bin) })
	t.Run("private keys appear in no format", func(t *testing.T) { testPrivateKeysStayPrivate(t, bin) })
	t.Run("keys differ", func(t *testing.T) { testKeysDiffer(t, bin) })
	t.Run("a server's certificate", func(t *testing.T) { testGetCertificate(t, bin) })
	t.Run("a broken vault", func(t *testing.T) { testBrokenVault(t, bin) })
	t.Run("a closed pipe", func(t *testing.T) { testClosedPipe(t, bin) })
	t.Run("files", func(t *testing.T) { testOutputFiles(t, bin) })
	t.Run("junit", func(t *testing.T) { testJUnit(t, bin) })
	t.Run("terminal", func(t *testing.T) { testTerminal(t, bin) })
}

func (p project) read(pattern string) string {
	p.Helper()
	paths, _ := filepath.Glob(filepath.Join(p.dir, pattern))
	if len(paths) != 1 {
		p.Fatalf("%s matches %v", pattern, paths)
	}
	data, err := os.ReadFile(paths[0])
	if err != nil {
		p.Fatal(err)
	}
	return string(data)
}

// Every secret holds "qz", which nothing else does.
const secretsPlaybook = `
- hosts: all
  name: Deploy to production
  gather_facts: false
  vars_files: [vars.yml]
  vars:
    inline: !vault |
INLINE
  tasks:
    - name: Log in with {{ token }}
      shell: echo {{ token | quote }} {{ inline | upper }} {{ from_group }} {{ ansible_password }} {{ ansible_become_password }}
      register: echoed
    - {assert: {that: "echoed.stdout.startswith(token)", success_msg: "the run keeps {{ token }}"}}
    - {name: split, shell: "printf %s {{ inline | quote }} | fold -w 3 | while read -r x || [ $x ]; do printf %s $x; sleep 0.02; done"}
    - command: echo {{ phrase }} {{ ('admin:' ~ inline) | b64encode }} {{ lookup('password', '/dev/null chars=q,z length=40') }}
    - command: cat vault-password login become
    - {command: "echo {{ item }}", loop: "{{ [inline, from_group] }}"}
    - {command: "false {{ inline }}", retries: 1, delay: 0, ignore_errors: true}
    - {copy: {src: key.pem, dest: key.out}, check_mode: true}
    - {template: {src: app.j2, dest: app.conf}, check_mode: true}
    - {slurp: {src: login}}
    - command: echo {{ pin }} {{ inline.title() }} {{ inline[2:] }} {{ from_group.split('r')[1] }} {{ dict(t=token) | urlencode }}
    - {command: cat, args: {stdin: "{{ {'k' * 90: phrase, 't': token} | to_nice_yaml }}"}}
    - {add_host: {name: added, ansible_password: added-qz}}
    - {set_fact: {ansible_become_pass: fact-qz}}
    - {command: cat, args: {stdin: "{{ lookup('file', 'key.pem') }}"}}
    - {shell: echo hidden-qz, no_log: true, register: hidden}
    - {shell: echo failed-qz; false, no_log: true, ignore_errors: true}
    - {fail: {msg: "{{ hidden.stdout }}"}, ignore_errors: true}
    - {uri: {url: "{{ 'nowhere' }}", url_password: option-qz}, ignore_errors: true}
    - {block: [{shell: echo rescued-qz; false, no_log: true}], rescue: [{debug: {}}]}
    - {set_stats: {data: {kept: "{{ inline }}"}}}
    - {debug: {msg: "{{ shown }}"}}
    - {debug: {msg: "{{ inline }}"}, no_log: true}
    - {name: Refuse, fail: {msg: "not for production, as root on port 80"}, ignore_errors: true}
    - {command: "true", notify: "{{ inline }}"}
`

func secretsProject(t *testing.T, bin string) project {
	seal := func(text string) string {
		sealed, err := vault.Encrypt([]byte(text), vault.Secret{Password: "vault-qz"}, nil)
		if err != nil {
			t.Fatal(err)
		}
		return string(sealed)
	}
	inline := "      " + strings.ReplaceAll(strings.TrimSpace(seal("inline-qz")), "\n", "\n      ")
	return newProject(t, bin, map[string]string{
		"site.yml": strings.Replace(secretsPlaybook, "INLINE", inline, 1),
		"hosts":    "production ansible_connection=local ansible_password=var-qz ansible_become_password=sudo-qz",
		"vars.yml": seal(`{token: "t<qz>\"'é\\x", phrase: aqz bqz cqz, pin: 4qz1, shown: debugged-1, env: production, user: root, port: 80}`),
		"key.pem":  seal("-----BEGIN-----\nfirst-qz\nqz\n-----END-----\n"), "group_vars/all.yml": seal("from_group: group-qz"),
		"app.j2": "listen {{ port }}\npassword {{ inline | b64encode }}\n", "app.conf": "listen 79\npassword old-qz\n",
		"vault-password": "vault-qz\n", "login": "login-qz\n", "become": "become-qz\n",
	})
}

func testSecrets(t *testing.T, bin string) {
	const flags = " -i hosts --vault-password-file vault-password --conn-pass-file login --become-pass-file become --diff --live --events out/events --report out/page.html "
	p := secretsProject(t, bin)
	for _, run := range []struct{ words, settings string }{
		{"playbook site.yml", "stdout_callback=default"},
		{"playbook site.yml -v --trace", "stdout_callback=yaml"},
		{"playbook site.yml -vv --trace", "stdout_callback=json"},
		{"playbook site.yml -vvv", "callback_result_format=yaml"},
		{"playbook site.yml -vvvvvv --profile", "stdout_callback=oneline"},
		{"adhoc all -vvv -t out/tree -m fail -a msg={{from_group}}", "bin_ansible_callbacks=true"},
	} {
		if err := os.RemoveAll(filepath.Join(p.dir, "out")); err != nil {
			t.Fatal(err)
		}
		p.write("out/log", "")
		p.write("ansible.cfg", "[defaults]\nlog_path=out/log\nshow_custom_stats=true\ncallbacks_enabled=junit,profile_tasks\n"+run.settings)
		t.Setenv("JUNIT_OUTPUT_DIR", "out")
		outputs, isPlaybook := map[string]string{}, strings.HasPrefix(run.words, "playbook")
		if isPlaybook {
			outputs["screen"] = p.expect(run.words+flags, 1, "ERROR! The requested handler '********'")
		} else {
			outputs["screen"] = p.expect(run.words+flags, 2)
		}
		err := fs.WalkDir(os.DirFS(p.dir), "out", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				outputs[path] = p.read(path)
			}
			return err
		})
		if err != nil || len(outputs) < 5 {
			t.Fatalf("%s: %d outputs: %v", run.words, len(outputs), err)
		}
		for name, text := range outputs {
			if isForPrograms := run.settings == "stdout_callback=json" || !isPlaybook; isForPrograms && (name == "screen" || strings.HasPrefix(name, "out/tree")) {
				continue // see testMaskingForPrograms
			}
			checkMasked(t, run.words+": "+name, strings.ReplaceAll(text, filepath.Dir(p.dir), ""), name == "screen")
		}
		if run.words == "playbook site.yml" {
			for _, want := range []string{
				"PLAY [Deploy to production]", "TASK [Log in with ********]", "changed: [production]", `"msg": "debugged-1"`, "the run keeps ********",
				"not for production, as root on port 80", "-listen 79\n-password ******** (old)\n+listen 80\n+password ********\n", "production | ********\n",
			} {
				if !strings.Contains(outputs["screen"], want) {
					t.Errorf("no %q in:\n%s", want, outputs["screen"])
				}
			}
		}
	}
}

func testBrokenVault(t *testing.T, bin string) {
	p := newProject(t, bin, map[string]string{"password": "vault-qz", "vars.yml": "word: *starred-qz"})
	p.expect("vault encrypt --vault-password-file password vars.yml", 0)
	checkMasked(t, "the error", p.expect("adhoc localhost -m debug -e @vars.yml --vault-password-file password", 4, "unknown anchor"), true)
}

func testClosedPipe(t *testing.T, bin string) {
	p := newProject(t, bin, map[string]string{"site.yml": "[{hosts: all, gather_facts: false, tasks: [command: touch ran]}]"})
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	reader.Close()
	cmd := exec.CommandContext(t.Context(), filepath.Join(bin, "wasible"), strings.Fields(runSite)...)
	cmd.Dir, cmd.Stdout = p.dir, writer
	if err := cmd.Run(); err != nil || !p.has("ran") {
		t.Errorf("the run did not go on to its end: %v", err)
	}
}

func checkMasked(t *testing.T, name, text string, isScreen bool) {
	t.Helper()
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	secrets := []string{"qz", "QZ", "Qz", encode("login-qz\n"), encode("inline-qz"), encode("admin:inline-qz")}
	if !isScreen {
		secrets = append(secrets, "debugged")
	}
	for _, secret := range secrets {
		if at := strings.Index(text, secret); at >= 0 {
			t.Errorf("%s shows a secret: %s", name, text[max(at-150, 0):min(at+50, len(text))])
		}
	}
	if !strings.Contains(text, "********") {
		t.Errorf("%s holds no mask, so the search of it proves nothing:\n%s", name, text)
	}
}

func testOutputFiles(t *testing.T, bin string) {
	p := newProject(t, bin, map[string]string{"events": "old", "site.yml": `
- hosts: all
  gather_facts: false
  tasks:
    - {command: touch ran}
    - {command: grep -c type...start events, register: seen, failed_when: seen.stdout != '2'}
`})
	p.expect(runSite+" --events absent/events", 5, "--events: open ")
	p.expect(runSite+" --report site.yml", 5, "looks like a playbook")
	if p.has("ran") {
		t.Error("a task ran although its output could not be kept")
	}
	p.expect(runSite+" --events events --e x=1", 0)
	if info, err := os.Stat(filepath.Join(p.dir, "events")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the events file: %v, %v", info, err)
	}
	var kinds []string
	for line := range strings.Lines(p.read("events")) {
		var e struct{ Type string }
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			t.Errorf("%v: %s", err, line)
		}
		kinds = append(kinds, e.Type)
	}
	if got := strings.Join(kinds, " "); got != "play task start result task start result recap end" {
		t.Errorf("the events are %s", got)
	}
	if _, err := os.Stat("/dev/full"); err == nil {
		p.expect("adhoc localhost -m debug --events /dev/full", 1, "Hello world!", "ERROR! the output of --events is incomplete")
		p.expect("adhoc localhost -m debug --report /dev/full", 1, "ERROR! the output of --report is incomplete")
	}
}

func testJUnit(t *testing.T, bin string) {
	p := newProject(t, bin, map[string]string{"ansible.cfg": "[defaults]\ncallback_whitelist=ansible.builtin.junit", "site.yml": `
- hosts: all
  gather_facts: false
  tasks:
    - {name: odd text, debug: {msg: "<&>\e"}, changed_when: true}
    - {name: not run, debug: {}, when: false}
    - {name: ignored, fail: {}, ignore_errors: true}
    - {name: TOGGLE RESULT, debug: {}}
    - {name: EXPECTED FAILURE, fail: {}}
`})
	for _, c := range []struct {
		setting  string
		failures int
	}{{"JUNIT_TASK_CLASS", 1}, {"JUNIT_FAIL_ON_CHANGE", 2}, {"JUNIT_FAIL_ON_IGNORE", 3}} {
		t.Setenv("JUNIT_OUTPUT_DIR", c.setting)
		t.Setenv(c.setting, "true")
		p.expect(runSite, 2, "TASK [odd text] ")
		var report struct {
			Tests    int `xml:"tests,attr"`
			Failures int `xml:"failures,attr"`
			Cases    []struct {
				Class string `xml:"classname,attr"`
				Name  string `xml:"name,attr"`
			} `xml:"testsuite>testcase"`
		}
		text := p.read(c.setting + "/site-*.xml")
		if err := xml.Unmarshal([]byte(text), &report); err != nil || report.Tests != 5 || report.Failures != c.failures ||
			!strings.HasPrefix(report.Cases[0].Name, "[node] all: odd text msg=<&>") || filepath.Base(report.Cases[0].Class) != "site" ||
			!strings.Contains(text, "{&#xA;&#34;changed") {
			t.Errorf("with %s: %v\n%s", c.setting, err, text)
		}
	}
}
