//go:build !lab

package conformance

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestCheckListsWhatIsMissing(t *testing.T) {
	p := newProject(t, build(t), map[string]string{
		"site.yml": `- hosts: all
  roles: [r]
  tasks:
    - include_tasks: "os/{{ ansible_os_family }}.yml"
    - include_tasks: "{{ lookup('pipe', 'touch ran') }}/none.yml"
    - copy: {dest: /x, content: "{{ 1 | to_json | upper }}", colour: red}
    - coppy: {}
`,
		"os/Windows.yml":               "- win_ping:\n",
		"roles/r/defaults/main.yml":    "a: 1\nb: \"{{ q('no_lookup', 1) }}\"\n",
		"roles/r/tasks/main.yml":       "- template: {src: t.j2, dest: /x}\n  when: [a is no_test]\n- {debug: {}, with_nothing: []}\n",
		"roles/r/templates/t.j2":       "one\n{% include 'inner.j2' %}\n",
		"roles/r/templates/inner.j2":   "\n\n{{ a | map('no_filter') }}\n",
		"roles/r/templates/unused.txt": "{{ a | never_rendered }}",
	})
	var report struct {
		OK       bool
		Findings []struct {
			Level, Kind, Name, File string
			Line                    int
		}
	}
	if err := json.Unmarshal([]byte(p.expect("check --json site.yml", 1)), &report); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range report.Findings {
		if f.Level == "note" {
			f.Name = ""
		}
		got = append(got, strings.TrimSpace(fmt.Sprintf("%s:%d %s %s %s", filepath.Base(f.File), f.Line, f.Level, f.Kind, f.Name)))
	}
	want := []string{
		"Windows.yml:1 warning module win_ping",
		"main.yml:2 error lookup no_lookup",
		"main.yml:2 error test no_test",
		"main.yml:3 error lookup nothing",
		"inner.j2:3 warning filter no_filter",
		"site.yml:4 note include",
		"site.yml:5 note include",
		"site.yml:6 error option colour",
		"site.yml:7 error module coppy",
	}
	if report.OK || !slices.Equal(got, want) {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
	if p.has("ran") {
		t.Error("check ran a lookup")
	}
	p.write("site.yml", localPlay+"    - {win_ping: {}, when: windows}\n")
	p.expect("check site.yml", 0, "site.yml:4: warning", "wasible plugin allow ")
}

func TestCheckRejectsNothingThatRuns(t *testing.T) {
	bin := build(t)
	p := newProject(t, bin, map[string]string{
		"site.yml": localPlay + `    - debug:
        msg: '{{ "a" | regex_replace("\\", "\\\\") }}'
      when: "'\\'' != '\\\\'"
    - debug:
        var: '"a" | replace("\\", "/")'
    - copy: {dest: copied, content: x, colour: "{{ shade | default(omit) }}"}
    - template: {src: square.j2, dest: square, variable_start_string: "[[", variable_end_string: "]]"}
    - template: {src: "{{ item }}", dest: one}
      loop: [plain.j2]
`,
		"templates/square.j2":  "{{ $go }} [[ 1 ]]",
		"templates/plain.j2":   "{{ 1 }}",
		"templates/copied.txt": "{{ $go }}",
		"templates/unused.j2":  "{{ 1 | no_filter }}",
	})
	p.expect(runSite, 0)
	printed := p.expect("check site.yml", 0, "unused.j2:1: warning")
	if strings.Count(printed, ": warning") != 1 {
		t.Error(printed)
	}

	p = newProject(t, bin, map[string]string{
		"site.yml":              localPlay + "    - debug: {msg: '{{ 1 | theirs }}'}\n",
		"filter_plugins/own.py": "import their_package\nclass FilterModule:\n    def filters(self):\n        return their_package.filters()\n",
	})
	p.expect("check site.yml", 0, "the filter 'theirs' is missing, unless", "wasible plugin add their_package")
	p.write("filter_plugins/own.py", "from ansible import __version__\nclass FilterModule:\n    def filters(self):\n        return {'theirs': lambda _: __version__[:2] + 'x'}\n")
	p.expect(runSite, 0, "2.x")
	p.write("filter_plugins/own.py", "class FilterModule:\n    def filters(self):\n        return dict()\n")
	p.expect("check site.yml", 1, "no filter 'theirs'")
}

func TestAllowedModulesRunOutsideTheSandbox(t *testing.T) {
	const collection = "collections/ansible_collections/acme/tools/plugins/"
	p := newProject(t, build(t), map[string]string{
		"site.yml": localPlay + `    - {old_style: {word: "it's $HOME"}, register: a}
    - {json_style: {word: two}, register: b}
    - {acme.tools.greet: {word: three}, register: c}
    - debug: {msg: "{{ a.said | d('none') }}, {{ b.args.word | d('none') }}, {{ c.said }}"}
`,
		"library/old_style":     "#!/bin/sh\n. \"$1\"; touch ran\necho chatter\necho \"{\\\"said\\\": \\\"$word\\\"}\"\n",
		"library/json_style.sh": "#!/bin/sh\n# WANT_JSON\necho \"{\\\"args\\\": $(cat \"$1\")}\"\n",

		"core/module_utils/basic.py":        "import json, sys\nparams = json.load(sys.stdin)['ANSIBLE_MODULE_ARGS']\n",
		collection + "module_utils/loud.py": "def loud(word):\n    return word.upper()\n",
		collection + "modules/greet.py": "import json\nfrom ansible.module_utils.basic import params\n" +
			"from ..module_utils.loud import loud\nprint(json.dumps({'said': loud(params['word'])}))\n",
	})
	p.expect(runSite, 2, "library/old_style")
	for _, words := range []string{"old_style", "json_style", "acme.tools.greet --ansible-core core"} {
		p.expect("plugin allow --local "+words, 0, "OUTSIDE the sandbox")
	}
	p.expect(runSite+" --check", 0, "none, none, THREE")
	if p.has("ran") {
		t.Error("a module that knows nothing of check mode ran in it")
	}
	p.expect(runSite+" --audit-log audit", 0, "it's $HOME, two, THREE")
	if audit, _ := os.ReadFile(filepath.Join(p.dir, "audit")); strings.Count(string(audit), `"op":"unsandboxed"`) != 3 {
		t.Errorf("audit log:\n%s", audit)
	}
	p.expect("check site.yml", 0)

	p.write(collection+"module_utils/loud.py", "loud = str\n")
	p.expect(runSite, 2, "acme.tools.greet", "changed since it was allowed")
	p.expect("plugin allow --revoke acme.tools.greet", 0)
	p.expect(runSite, 2, "acme.tools.greet", "approve it with: wasible init")
}
