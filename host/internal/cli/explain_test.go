package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// levels are the places that can define x for the task in inner.yml, lowest first.
// Each is a mark in levelFiles, the line that holds it, and what explain calls it.
var levels = []struct{ mark, place, level string }{
	{"dependency", "roles/base/defaults/main.yml:1", " 2 role defaults (base)"},
	{"defaults1", "roles/app/defaults/main/a.yml:1", " 2 role defaults (app)"},
	{"defaults2", "roles/app/defaults/main/b.yml:1", " 2 role defaults (app)"},
	{"allvars", "inv/1:6", " 3 inventory group vars (all)"},
	{"parentvars", "inv/1:10", " 3 inventory group vars (site)"},
	{"groupvars", "inv/1:4", " 3 inventory group vars (web)"},
	{"invall", "inv/group_vars/all.yml:1", " 4 inventory group_vars/all"},
	{"playall", "group_vars/all.yml:1", " 5 playbook group_vars/all"},
	{"invparent", "inv/group_vars/site.yml:1", " 6 inventory group_vars (site)"},
	{"invgroup", "inv/group_vars/web.yml:1", " 6 inventory group_vars (web)"},
	{"playgroup", "group_vars/web.yml:1", " 7 playbook group_vars (web)"},
	{"inihost", "inv/1:2", " 8 inventory host vars"},
	{"yamlhost", "inv/2.yml:3", " 8 inventory host vars"},
	{"script", "inv/3.sh (output):1", " 8 inventory host vars"},
	{"invhost", "inv/host_vars/web1.yml:1", " 9 inventory host_vars"},
	{"playhost", "host_vars/web1.yml:1", "10 playbook host_vars"},
	{"cached", "-", "11 host facts"},
	{"play", "play.yml:3", "12 play vars"},
	{"imported", "site.yml:2", "12 play vars"},
	{"prompt", "play.yml:4", "13 play vars_prompt"},
	{"file", "vars.yml:1", "14 play vars_files"},
	{"rolevars", "roles/app/vars/main.yml:1", "15 role vars (app)"},
	{"block", "roles/app/tasks/inner.yml:1", "16 block vars"},
	{"task", "roles/app/tasks/inner.yml:4", "17 task vars"},
	{"loaded", "more.yml:1", "18 include_vars"},
	{"fact", "play.yml:8", "19 set_fact"},
	{"param", "play.yml:9", "20 role params (app)"},
	{"include", "roles/app/tasks/main.yml:2", "21 include params"},
	{"extrafile", "extra.yml:1", "22 extra vars"},
	{"extratext", "--extra-vars", "22 extra vars"},
}

// In these, <mark> is x while that level is there, and else a name of no account.
var levelFiles = map[string]string{
	"ansible.cfg": "[defaults]\nfact_caching = jsonfile\nfact_caching_connection = facts\n",
	"facts/web1":  `{"<cached>": "cached"}`,
	"inv/1":       "[web]\nweb1 <inihost>=inihost\n[web:vars]\n<groupvars>=groupvars\n[all:vars]\n<allvars>=allvars\n[site:children]\nweb\n[site:vars]\n<parentvars>=parentvars\n",
	"inv/2.yml":   "web:\n  hosts:\n    web1: {<yamlhost>: yamlhost}\n",
	"inv/3.sh":    "#!/bin/sh\necho '{\"web\": [\"web1\"], \"_meta\": {\"hostvars\": {\"web1\": {\"<script>\": \"script\"}}}}'\n",
	"site.yml":    "- import_playbook: play.yml\n  vars: {<imported>: imported}\n",
	"play.yml": `- hosts: web
  gather_facts: false
  vars: {<play>: play}
  vars_prompt: [{name: <prompt>, default: prompt}]
  vars_files: [vars.yml]
  pre_tasks:
    - include_vars: more.yml
    - set_fact: {<fact>: fact}
  roles: [{role: app, <param>: param}]
`,
	"roles/app/meta/main.yml":   "dependencies: [base]\n",
	"roles/app/tasks/main.yml":  "- include_tasks: inner.yml\n  vars: {<include>: include}\n",
	"roles/app/tasks/inner.yml": "- vars: {<block>: block}\n  block:\n    - debug: {msg: 'x is {{ x }}.'}\n      vars: {<task>: task}\n",
}

func writeLevels(t *testing.T, count int) (flags string) {
	t.Helper()
	var names []string
	files := map[string]string{}
	for i, level := range levels {
		name := "x"
		if i >= count {
			name = "other_" + level.mark
		}
		names = append(names, "<"+level.mark+">", name)
		if path, ok := strings.CutSuffix(level.place, ".yml:1"); ok && levelFiles[path+".yml"] == "" {
			files[path+".yml"] = name + ": " + level.mark + "\n"
		}
	}
	fill := strings.NewReplacer(names...)
	for path, content := range levelFiles {
		files[path] = fill.Replace(content)
	}
	inProject(t, files)
	return fill.Replace(" -i inv -e @extra.yml -e <extratext>=extratext site.yml")
}

func lineWith(output string, texts ...string) (index int, line string) {
	for i, line := range strings.Split(output, "\n") {
		found := true
		for _, text := range texts {
			found = found && strings.Contains(line, text)
		}
		if found {
			return i, line
		}
	}
	return -1, ""
}

// Each level in turn is the highest, and a run must agree that it wins.
func TestExplainAgreesWithARun(t *testing.T) {
	for count := 1; count <= len(levels); count++ {
		top := levels[count-1]
		t.Run(top.mark, func(t *testing.T) {
			flags := writeLevels(t, count)
			output := expectRun(t, "wasible explain x --host web1"+flags, "", 0, "")
			expectRun(t, "wasible playbook"+flags, "", 0, "x is "+top.mark+".")
			below := len(output)
			for _, level := range levels[:count] {
				i, line := lineWith(output, level.level, " "+level.place+" ", fmt.Sprintf("%q", level.mark))
				if i < 0 || i >= below {
					t.Fatalf("%s is missing or out of order:\n%s", level.mark, output)
				}
				below = i
				if level == top && !strings.Contains(line, "<- wins") {
					t.Errorf("%s does not win:\n%s", level.mark, output)
				}
			}
			if i, _ := lineWith(output, "  value", fmt.Sprintf(": %q", top.mark)); i < 0 {
				t.Errorf("the value is not shown:\n%s", output)
			}
		})
	}
}

// What tasks change on the way must not be passed off as the value that a run has.
func TestExplainFollowsTheRun(t *testing.T) {
	inProject(t, map[string]string{
		"group_vars/all.yml": "port: 1\nurl: 'x:{{ port }}'\nos: '{{ ansible_system | default(0) }}'\nseen: '{{ out.rc | default(0) }}'\n" +
			"zone: all\nchecking: '{{ ansible_check_mode }}'\nsealed: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  00\n",
		"group_vars/made.yml": "zone: made\n", "default.yml": "picked: 1\n",
		"roles/open/vars/main.yml": "shared: open\n", "roles/setter/tasks/main.yml": "- set_fact: {kept: fact}\n",
		"site.yml": `- hosts: all
  vars: {shared: play, kept: play}
  roles: [{role: setter, kept: param}]
  tasks:
    - set_fact: {port: "{{ port + 1 }}", flag: "yes"}
    - {set_fact: {port: "{{ port | int + 1 }}"}, register: out}
    - group_by: key=made
    - include_role: {name: open, public: true}
    - debug: {msg: "{{ zone }} {{ shared }} {{ kept }}"}
    - {include_vars: "{{ item }}", with_first_found: ["{{ ansible_system | default(0) }}.yml", default.yml]}
    - group_by: {key: "{{ ansible_system | default(0) }}"}
- {hosts: made, gather_facts: false, vars: {second: 2}}
- {hosts: Linux, gather_facts: false}
`,
	})
	for words, want := range map[string]string{
		"url":           "value before any task has run: \"x:1\"\n    it uses `port`, which the task at site.yml:5 sets\n",
		"url -e port=7": "value: \"x:7\"\n  note",
		"os":            "it uses `ansible_system`, which gathering facts can set",
		"seen":          "it uses `out`, which the task at site.yml:6 sets",
		"checking":      "value: false",
		"port":          "value before any task has run: 1\n  value once set from site.yml:5: \"2\"\n  note",
		"flag":          "value once set from site.yml:5: true",
		"kept":          `value once set from roles/setter/tasks/main.yml:1: "fact"`,
		"zone":          "wins at site.yml:8, site.yml:9, 2 more tasks; only at run time: group_by at site.yml:7",
		"shared":        "wins at site.yml:8, site.yml:9",
		"picked":        "site.yml:10: include_vars may bring in something else: it uses `ansible_system`",
		"second":        "value: 2\n\nplay Linux (site.yml:13) runs on a only if an earlier group_by",
		"sealed":        "value: not known, for a reason",
	} {
		expectRun(t, "wasible explain -i a, --host a "+words+" site.yml", "", 0, want)
	}
	t.Setenv("ANSIBLE_GATHERING", "explicit")
	expectRun(t, playSite, "", 0, "made open fact")
}

func TestExplain(t *testing.T) {
	inProject(t, map[string]string{
		"hosts": "[web]\nweb1 ansible_password=hunter2\n[db]\ndb1\n", "pw": "pw",
		"group_vars/all.yml": "conf:\n  a: 1\n  b: {c: 2}\nurl: 'http://{{ inventory_hostname }}:{{ number }}'\nnumber: 80\n" +
			"broken: '{{ nubmer }}'\npiped: \"{{ lookup('pipe', 'touch ran') }}\"\nread: \"{{ lookup('file', 'pw') }}\"\nnext: '{{ pin + 1 }}'\n",
		"group_vars/web.yml": "conf:\n  b: {d: 3}\n",
		"host_vars/web1.yml": "pin: 4711\n",
		"site.yml": `- {hosts: db, tasks: [{add_host: {name: web1, added: 1}}]}
- name: first
  hosts: web
  tasks:
    - {command: touch ran, register: out}
    - {debug: , vars: {number: 81}}
    - include_tasks: "{{ out.stdout }}"
    - {include_tasks: "{{ item }}.yml", loop: [again]}
- {name: second, hosts: web, vars: {number: 82}}
`,
		"again.yml": "- {include_tasks: again.yml}\n- set_fact: deep=1\n",
	})
	expectRun(t, "ansible-vault encrypt host_vars/web1.yml --vault-id pw", "", 0, "")
	for _, c := range []struct {
		words  string
		status int
		want   string
	}{
		{"url", 0, `value: "http://web1:80"`},
		{"url site.yml", 0, `value at site.yml:6, from group_vars/all.yml:4: "http://web1:81"`},
		{"number site.yml", 0, "The winner differs"},
		{"number site.yml", 0, "play db (site.yml:1) does not run on web1"},
		{"number site.yml", 0, "note: site.yml:7: not read"},
		{"out site.yml", 0, "(the task's result)  <- wins once set; only at run time: register"},
		{"deep site.yml", 0, "again.yml:2"},
		{"added site.yml", 0, "only at run time: add_host"},
		{"conf.b.d", 0, "group_vars/web.yml:2  3  <- wins"},
		{"conf.a", 0, "(has no such part)  <- wins"},
		{"conf.bb", 1, "No definition has 'conf.bb'"},
		{"groups.web", 0, `value: ["web1"]`},
		{"inventory_hostname", 0, "magic variable"},
		{"broken", 0, "`broken` at group_vars/all.yml:6 uses undefined `nubmer`"},
		{"piped", 0, "needs the lookup 'pipe'"},
		{"read --show-secrets", 0, `value: "pw"`},
		{"pin", 0, "host_vars/web1.yml:1  ********"},
		{"next", 0, "value: ********"},
		{"ansible_password", 0, "value: ********"},
		{"next --show-secrets", 0, `value: "4712"`},
		{"nubmer", 1, "web1 has no variable 'nubmer'. Did you mean 'number'?"},
		{"url --host wbe1", 1, "no host 'wbe1'. Did you mean 'web1'?"},
		{"a..b", 1, "is not a name"},
	} {
		output := expectRun(t, "wasible explain -i hosts --vault-id pw --host web1 "+c.words, "", c.status, c.want)
		if !strings.Contains(c.words, "--show-secrets") && (strings.Contains(output, "471") || strings.Contains(output, "hunter2")) {
			t.Errorf("%s shows a secret:\n%s", c.words, output)
		}
	}
	if _, err := os.Stat("ran"); err == nil {
		t.Error("a command was run")
	}
	t.Setenv("ANSIBLE_HASH_BEHAVIOUR", "merge")
	const explain = "wasible explain -i hosts --vault-id pw --host web1 "
	expectRun(t, explain+"conf.b", "", 0, `{"c": 2}  <- merged in`+"\n"+`  value: {"c": 2, "d": 3}`)
	expectRun(t, explain+"conf.a", "", 0, "group_vars/all.yml:2  1  <- wins")
}
