package cli

import (
	"os"
	"strings"
	"testing"
)

const typedPlay = `[{hosts: localhost, gather_facts: false, vars: {n: "{{ 1 + 1 }}"}, tasks: [
	{debug: {msg: "a {{ n | type_debug }}"}}, {fail: , when: "lookup('env', 'STOP') == 'yes'"}, {debug: {msg: "b {{ n | type_debug }}"}}]}]`

func TestTheFirstThatIsThereChoosesTheGeneration(t *testing.T) {
	inProject(t, map[string]string{
		"site.yml": typedPlay, "lib/ansible/module_utils/basic.py": "", "lib/ansible/release.py": "__version__ = '2.18.4'\n",
	})
	t.Setenv("WASIBLE_ANSIBLE_VERSION", "")
	t.Setenv("PATH", t.TempDir())
	t.Setenv("PYTHONPATH", "")
	want := func(kind, why string) {
		t.Helper()
		expectRun(t, "wasible playbook site.yml", "", 0, "a "+kind)
		expectRun(t, "wasible --version", "", 0, why)
		expectRun(t, "wasible check site.yml", "", 0, why)
	}
	want("int", "2.20.3, because no Ansible is installed")
	t.Setenv("PYTHONPATH", "lib")
	want("str", "2.18.4, because that is installed in")
	putFile(t, "ansible.cfg", "\ufeff[wasible]\r\nAnsible_Version = 2.19 ; why\r\n")
	want("int", "ansible.cfg:2 says so")
	t.Setenv("WASIBLE_ANSIBLE_VERSION", "2.17")
	want("str", "2.17.6, because WASIBLE_ANSIBLE_VERSION")
	for _, bad := range []string{"13.4.0", "new"} {
		t.Setenv("WASIBLE_ANSIBLE_VERSION", bad)
		expectRun(t, "wasible playbook site.yml", "", 5, "not a version of ansible-core")
	}
}

func TestInitPinsTheGenerationOnce(t *testing.T) {
	inProject(t, map[string]string{"site.yml": typedPlay, "ansible.cfg": "[defaults]\nforks = 3"})
	t.Setenv("WASIBLE_ANSIBLE_VERSION", "")
	t.Setenv("PATH", t.TempDir())
	t.Setenv("PYTHONPATH", "")
	if err := os.Chmod("ansible.cfg", 0o600); err != nil {
		t.Fatal(err)
	}
	expectRun(t, "wasible init --yes", "", 0, "now pinned")
	expectRun(t, "wasible init --yes", "", 0, "")
	info, _ := os.Stat("ansible.cfg")
	if got := contentOf(t, "ansible.cfg"); got != "[defaults]\nforks = 3\n[wasible]\nansible_version = 2.20.3\n" || info.Mode() != 0o600 {
		t.Errorf("ansible.cfg has the mode %v, and\n%s", info.Mode(), got)
	}
}

func TestAJournalResumesByTheRulesThatBeganIt(t *testing.T) {
	inProject(t, map[string]string{"site.yml": typedPlay})
	t.Setenv("HOME", t.TempDir())
	t.Setenv("STOP", "yes")
	expectRun(t, "wasible playbook site.yml --journal j", "", 2, "a str")
	t.Setenv("STOP", "")
	t.Setenv("WASIBLE_ANSIBLE_VERSION", "2.20")
	expectParts(t, expectRun(t, "wasible playbook site.yml --resume j", "", 0, "b str"), "going on as ansible-core 2.17.6")
}

func TestAMemberThatIsNotUsedIsNotRendered(t *testing.T) {
	inProject(t, map[string]string{"site.yml": `[{hosts: localhost, gather_facts: false,
		vars: {users: [{name: a, key: "{{ lookup('password', 'made') }}", db_password: "{{ 'hunter' ~ 22 }}"}], ring: {a: "{{ ring.b }}", b: "{{ ring.a }}"}},
		tasks: [{fail: {msg: "{{ users | map(attribute='name') | first }}:{{ users[0].db_password }}"}, ignore_errors: true}, {debug: {msg: "{{ ring }}"}}]}]`})
	t.Setenv("WASIBLE_ANSIBLE_VERSION", "2.20")
	output := expectRun(t, "wasible playbook site.yml", "", 2, `"a:********"`)
	if _, err := os.Stat("made"); err == nil || !strings.Contains(output, "recursive loop") {
		t.Errorf("the lookup has run, or the ring was not noticed:\n%s", output)
	}
}
