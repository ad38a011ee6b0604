package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/sdk/value"
)

func write(t *testing.T, file, content string) string {
	t.Helper()
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func read(t *testing.T, content string, env map[string]string) (*Config, error) {
	t.Helper()
	return Read(write(t, filepath.Join(t.TempDir(), fileName), content), func(name string) (string, bool) {
		v, ok := env[name]
		return v, ok
	})
}

func TestValues(t *testing.T) {
	const content = `# comment
[DEFAULT]
usetty = no
[defaults]
Forks: 7 ; comment
timeout = 20
remote_user = "deploy"
ansible_managed = a;b # c
host_key_checking = no
roles_path = roles:~/r:$X/r:$UNSET/r
inventory = a,
    /b
callbacks_enabled = x, 'y'
[ssh_connection]
`
	env := map[string]string{"HOME": "/home/u", "X": "/x", "ANSIBLE_SSH_TIMEOUT": "30", "ANSIBLE_TASK_TIMEOUT": ""}
	for _, saved := range []string{content, "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")} {
		c, err := read(t, saved, env)
		if err != nil {
			t.Fatal(err)
		}
		if len(c.Warnings) > 0 {
			t.Error(c.Warnings)
		}
		for name, want := range map[string]string{
			"DEFAULT_FORKS": "7", "DEFAULT_TIMEOUT": "20", "SSH_TIMEOUT": "30", "SSH_USE_TTY": "False", "TASK_TIMEOUT": "0",
			"DEFAULT_REMOTE_USER": "deploy", "DEFAULT_MANAGED_STR": "a;b # c", "SSH_HOST_KEY_CHECKING": "False",
			"DEFAULT_ROLES_PATH": "['DIR/roles', '/home/u/r', '/x/r', 'DIR/$UNSET/r']", "DEFAULT_HOST_LIST": "['DIR/a', '/b']",
			"CALLBACKS_ENABLED": "['x', 'y']", "DEFAULT_LOCAL_TMP": "/home/u/.ansible/tmp", "DEFAULT_REMOTE_PORT": "None",
		} {
			v, _ := c.Lookup(name)
			if got := strings.ReplaceAll(value.Str(v), filepath.Dir(c.File), "DIR"); got != want {
				t.Errorf("%s is %s, want %s", name, got, want)
			}
		}
		if c.Origin("DEFAULT_FORKS") != c.File || c.Origin("SSH_TIMEOUT") != "env: ANSIBLE_SSH_TIMEOUT" || c.Given("TASK_TIMEOUT") {
			t.Error("wrong origins")
		}
	}
}

func TestErrors(t *testing.T) {
	for content, want := range map[string]string{
		"forks = 1":                        ":1: a setting must come after a section",
		"[defaults]\nforks":                ":2: expected key = value",
		"[defaults]\nforks=1\nFORKS=2":     ":3: option 'forks' already exists",
		"[defaults]\n[defaults]":           ":2: section 'defaults' already exists",
		"[defaults]\nforks = 5 # many":     `:2): "5 # many" is not an integer`,
		"[defaults]\ngathering = whatever": "valid values are: implicit, explicit, smart",
		"\xff\xfe[\x00d\x00":               ":1: this is not UTF-8",
	} {
		if _, err := read(t, content, nil); err == nil || !strings.Contains(err.Error(), want) || diag.ExitStatus(err) != diag.ExitOptions {
			t.Errorf("%q gives %v, want %s", content, err, want)
		}
	}
}

func TestWarnings(t *testing.T) {
	c, err := read(t, "[defaults]\nallow_unsafe_lookups = yes\nenable_task_debugger = no\nno_log = ture\n", nil)
	if err != nil {
		t.Fatal(err)
	}
	if w := c.Warnings; len(w) != 2 || !strings.Contains(w[0], ":2: the setting DEFAULT_ALLOW_UNSAFE_LOOKUPS is not supported") || !strings.Contains(w[1], `:4: "ture" is not a boolean`) {
		t.Errorf("got %q", w)
	}
}

func TestDiscovery(t *testing.T) {
	home, project, other := t.TempDir(), t.TempDir(), t.TempDir()
	t.Chdir(project)
	t.Setenv("HOME", home)
	expect := func(variable, want string, warnings int) {
		t.Helper()
		t.Setenv("ANSIBLE_CONFIG", variable)
		if got, said := discover(); got != want || len(said) != warnings {
			t.Errorf("found %s with %q, want %s", got, said, want)
		}
	}
	inHome := write(t, filepath.Join(home, ".ansible.cfg"), "")
	expect("", inHome, 0)
	expect(other, write(t, filepath.Join(project, fileName), ""), 0)
	expect(other, write(t, filepath.Join(other, fileName), ""), 0)
	if err := os.Chmod(project, 0o777); err != nil {
		t.Fatal(err)
	}
	expect("", inHome, 1)
}

func FuzzParseINI(f *testing.F) {
	f.Add("[a]\nk = v ; c\n  more\n\n[b]\nk: ''")
	f.Fuzz(func(t *testing.T, content string) {
		if _, err := parseINI(content, "f"); err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Errorf("an error without a place: %v", err)
		}
	})
}

func TestUnsupportedSettingsAreReadNowhere(t *testing.T) {
	files, _ := filepath.Glob("../*/*.go")
	if len(files) == 0 {
		t.Fatal("found no source files")
	}
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range unsupported {
			if filepath.Base(filepath.Dir(file)) != "config" && strings.Contains(string(source), `("`+name+`")`) {
				t.Errorf("%s reads %s: take it off the list in support.go", file, name)
			}
		}
	}
}
