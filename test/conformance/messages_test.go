//go:build !lab

package conformance

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const localPlay = "- hosts: all\n  gather_facts: false\n  tasks:\n"

// The recorded cases drop stderr and the text of failures, so these are checked here.
var badInput = []struct {
	name   string
	files  map[string]string
	status int
	want   []string
}{
	{"broken YAML", map[string]string{"site.yml": localPlay + "    - debug: [\n"}, 4, []string{"site.yml:"}},
	{"unknown module", map[string]string{"site.yml": localPlay + "    - coppy: {}\n"}, 4, []string{"site.yml:4", "coppy"}},
	{"unknown keyword", map[string]string{"site.yml": localPlay + "  taks: []\n"}, 4, []string{"site.yml:4", "taks"}},
	{"unknown option", map[string]string{"site.yml": localPlay + "    - stat: {path: /, folow: true}\n"}, 2, []string{"site.yml:4", "folow"}},
	{"unknown filter", map[string]string{"site.yml": localPlay + "    - debug: {msg: '{{ 1 | nope }}'}\n"}, 2, []string{"site.yml:4", "nope"}},
	{"undefined variable", map[string]string{"site.yml": localPlay + "    - debug: {msg: '{{ nope }}'}\n"}, 2, []string{"site.yml:4", "'nope' is undefined"}},
	{"undefined in a template", map[string]string{
		"site.yml": localPlay + "    - template: {src: t.j2, dest: out}\n", "t.j2": "one\n{{ nope }}\n",
	}, 2, []string{"site.yml:4", "t.j2", "'nope' is undefined"}},
	{"corrupt plugin", map[string]string{"site.yml": localPlay, "library/bad.wasm": "\x00asm\x01"}, 1, []string{"bad.wasm"}},
	{"unreachable host", map[string]string{
		"site.yml": localPlay + "    - ping:\n      vars: {ansible_connection: ssh, ansible_host: 127.0.0.1, ansible_port: 1}\n",
	}, 4, []string{"site.yml:4", "UNREACHABLE", "refused"}},
	{"module of another platform, not reached", map[string]string{"site.yml": localPlay + "    - {win_ping: {}, when: false}\n"}, 0, []string{"skipping"}},
	{"module of another platform, reached", map[string]string{"site.yml": localPlay + "    - win_ping:\n"}, 2, []string{"site.yml:4", "win_ping"}},
	{"Python in place of a built-in", map[string]string{"site.yml": localPlay + "    - ping:\n", "library/ping.py": ""}, 2, []string{"library/ping.py"}},
	{"broken Python in place of a filter", map[string]string{
		"site.yml":            localPlay + "    - debug: {msg: '{{ 1 | to_json }}'}\n",
		"filter_plugins/f.py": "class FilterModule:\n    def filters(self):\n        return {'to_json': str\n",
	}, 2, []string{"filter_plugins/f.py:3", "SyntaxError"}},
	{"other connection", map[string]string{"site.yml": localPlay + "    - ping:\n      vars: {ansible_connection: winrm}\n"}, 2, []string{"winrm"}},
	{"empty delegate", map[string]string{"site.yml": localPlay + "    - {ping: , delegate_to: '{{ \"\" }}'}\n"}, 2, []string{"site.yml:4", "Empty hostname"}},
	{"template from a host as a group's name", map[string]string{
		"site.yml": localPlay + "    - group_by: {key: !unsafe '{{1}}'}\n",
	}, 2, []string{"site.yml:4", "braces"}},
	{"key from a host as a condition, through add_host", map[string]string{"site.yml": localPlay +
		"    - add_host: {name: x, d: '{{ {key: 1} }}'}\n      vars: {key: !unsafe 1 == 1}\n" +
		"    - {debug: , when: '{{ hostvars.x.d | first }}'}\n",
	}, 2, []string{"site.yml:6", "marked as unsafe"}},
	{"file that imports itself", map[string]string{
		"site.yml": localPlay + "    - import_tasks: t.yml\n", "t.yml": "- import_tasks: t.yml\n",
	}, 1, []string{"t.yml", "include itself"}},
	{"role that needs itself", map[string]string{
		"site.yml": localPlay + "  roles: [r]\n", "roles/r/meta/main.yml": "dependencies: [r]\n",
	}, 1, []string{"main.yml:1", "recursion"}},
	{"playbook that imports itself", map[string]string{"site.yml": "- import_playbook: site.yml\n"}, 1, []string{"site.yml:1", "import each other"}},
}

func TestBadInputNamesPlaceAndCause(t *testing.T) {
	bin := build(t)
	for _, c := range badInput {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			newProject(t, bin, c.files).expect(runSite, c.status, c.want...)
		})
	}
}

func TestFirstExampleConverges(t *testing.T) {
	bin, dir := build(t), filepath.Join(t.TempDir(), "examples", "hello")
	if err := os.CopyFS(dir, os.DirFS("../../examples/hello")); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"changed=2", "changed=0"} {
		out, err := exec.CommandContext(t.Context(), filepath.Join(bin, "wasible"), "playbook", "-i", dir+"/hosts", dir+"/site.yml").CombinedOutput()
		if err != nil || !strings.Contains(string(out), want) || !strings.Contains(string(out), "is 192.0.2.1.") {
			t.Fatalf("want %s, got %v:\n%s", want, err, out)
		}
	}
}
