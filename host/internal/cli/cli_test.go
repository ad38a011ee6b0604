package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/projecttest"
)

var inProject = projecttest.Enter

// expectRun runs a command line and returns its output, in which want must occur.
func expectRun(t testing.TB, line, stdin string, status int, want string) string {
	t.Helper()
	var output strings.Builder
	if got := Main(strings.Fields(line), strings.NewReader(stdin), &output, &output); got != status || !strings.Contains(output.String(), want) {
		t.Errorf("%s\nexits with %d and prints\n%s\nwant %d and %q", line, got, output.String(), status, want)
	}
	return output.String()
}

func TestArguments(t *testing.T) {
	inProject(t, map[string]string{"hosts": "a x=1", "vars.yml": "x: !unsafe '{{ y }}'", "list.yml": "[1]"})
	t.Setenv("WASIBLE_ANSIBLE_VERSION", "2.12.1")
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{"wasible inventory -ihosts --host a", 0, `"x": 1`},
		{"/bin/ansible-inventory --inventory-f=hosts --hos a -vv --ya", 0, "x: 1"},
		{"ansible-inventory -i hosts --host a -e x=2", 0, `"x": "2"`},
		{"ansible-inventory -i hosts --host a -e x=2 -e {\"x\":[3]} -e @vars.yml", 0, `"__ansible_unsafe": "{{ y }}"`},
		{"ansible-inventory -i hosts --list --toml", 0, "[ungrouped.hosts.a]\nx = 1"},
		{"ansible-inventory -i hosts --list -e @list.yml", 5, "ERROR! Invalid extra vars"},
		{"ansible-inventory -i hosts --list -e @absent.yml", 1, "ERROR! Unable to retrieve"},
		{"ansible-inventory", 5, "ERROR! No action selected"},
		{"ansible-inventory --li", 2, "ambiguous option: --li could match --limit, --list"},
		{"ansible-inventory --nothing", 2, "unrecognized arguments: --nothing"},
		{"ansible-inventory -i", 2, "needs an argument"},
		{"ansible-inventory --graph a b", 2, "usage: ansible-inventory"},
		{"ansible-vault view --version", 0, "ansible-vault [core 2.12.1]\n"},
		{"ansible --version", 0, "\n  jinja version = 3.1."},
		{"ansible-vault", 2, "a command is required"},
		{"ansible-galaxy role publish", 2, `unknown command "publish"`},
		{"ansible-galaxy init r --init-path roles", 0, "created successfully"},
		{"ansible-galaxy role list -p roles", 0, "- r, (unknown version)"},
		{"ansible-galaxy remove r -p roles", 0, "successfully removed r"},
		{"ansible-config dump", 0, "DEFAULT_FORKS(default) = 5\n"},
		{"wasible --help", 0, "inventory"},
	} {
		expectRun(t, c.line, "", c.status, c.want)
	}
}

func TestCollectionsAmongPythonsPackagesAreListed(t *testing.T) {
	inProject(t, map[string]string{"site/ansible_collections/a/b/MANIFEST.json": `{"collection_info": {"namespace": "a", "name": "b", "version": "1.2.3"}}`})
	t.Setenv("PYTHONPATH", "site")
	t.Setenv("ANSIBLE_COLLECTIONS_PATH", "absent")
	expectRun(t, "ansible-galaxy collection list a.b", "", 0, "1.2.3")
	t.Setenv("ANSIBLE_COLLECTIONS_SCAN_SYS_PATH", "false")
	expectRun(t, "ansible-galaxy collection list a.b", "", 5, "None of the provided paths")
}

func TestConfigHidesPasswords(t *testing.T) {
	inProject(t, nil)
	t.Setenv("ANSIBLE_BECOME_PASS", "hunter2")
	if output := expectRun(t, "ansible-config dump -t all", "", 0, "SUDO_PASS(env: ANSIBLE_BECOME_PASS)"); strings.Contains(output, "hunter2") {
		t.Error("the password is shown")
	}
}

func TestVault(t *testing.T) {
	inProject(t, map[string]string{
		"pw": " one\r\n", "new": "two", "a": "text\n", "plain": "x",
		"keys-client.sh": "#!/bin/sh\n[ \"$*\" = '--vault-id prod' ] && echo one",
		"editor":         "#!/bin/sh\necho more >>\"$1\"",
	})
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	t.Setenv("EDITOR", "./editor")
	expectRun(t, "ansible-vault encrypt a -J", "one\nother\n", 1, "Passwords do not match")
	expectRun(t, "ansible-vault encrypt a --vault-id pw --vault-id b@new", "", 5, "--encrypt-vault-id")
	expectRun(t, "ansible-vault encrypt a --vault-id prod@pw", "", 0, "")
	expectRun(t, "ansible-vault decrypt a plain --vault-id pw", "", 1, "not vault encrypted data for plain")
	expectRun(t, "ansible-vault view a --vault-id new", "", 1, "Decryption failed")
	expectRun(t, "ansible-vault view a --vault-id absent --vault-id prod@keys-client.sh", "", 0, "was not found\ntext\n")
	expectRun(t, "ansible-vault edit a --ask-vault-pass", "one\n", 0, "")
	if data, _ := os.ReadFile("a"); !strings.HasPrefix(string(data), "$ANSIBLE_VAULT;1.2;AES256;prod\n") {
		t.Errorf("edit wrote %.40s", data)
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("edit left %v", left)
	}
	expectRun(t, "ansible-vault rekey a --vault-id pw --new-vault-id new", "", 0, "")
	expectRun(t, "ansible-vault decrypt a --output - --vault-pass-file new", "", 0, "text\nmore\n")
	expectRun(t, "ansible-vault encrypt_string --vault-id pw --stdin-name k --output v.yml", "hidden", 0, "")
	expectRun(t, "ansible-inventory -i h, -e @v.yml --host h", "", 0, `"__ansible_vault": "$ANSIBLE_VAULT;1.1`)
	expectRun(t, "ansible-inventory -i h, -e @v.yml --graph --vars --vault-id pw", "", 0, "{k = hidden}")
}

// The expected output is that of ansible-inventory 2.17.6.
func TestConstructedInventory(t *testing.T) {
	inProject(t, map[string]string{
		"hosts": "[web]\nw1 n=1 tags=\"{'a': '', 'b': 'c-d'}\"\nw2 n=2\n",
		"more.yml": "plugin: constructed\ncompose: {next: n + 1, broken: absent}\ngroups: {is-big: next | int > 2}\n" +
			"keyed_groups: [{key: tags, prefix: t, parent_group: 'p{{ n }}'}]",
		"strict.yml": "plugin: constructed\nstrict: true\ncompose: {broken: absent}",
	})
	expectRun(t, "ansible-inventory -i hosts -i more.yml --host w2", "", 0, "{\n    \"n\": 2,\n    \"next\": \"3\"\n}")
	expectRun(t, "ansible-inventory -i hosts -i more.yml --graph", "", 0,
		"  |--@p1:\n  |  |--@t_a_:\n  |  |  |--w1\n  |  |--@t_b_c_d:\n  |  |  |--w1\n  |--@is_big:\n  |  |--w2\n")
	expectRun(t, "ansible-inventory -i hosts -i strict.yml --graph", "", 0, "strict.yml:3: Could not set broken for host w1")
}
