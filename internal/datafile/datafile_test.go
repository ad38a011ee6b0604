package datafile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/wasible/wasible/internal/vault"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/value"
)

func TestVaultedFilesAreSecret(t *testing.T) {
	const file = "../vault/testdata/v1.1.vault"
	if _, err := new(Loader).Load(file); !errors.Is(err, vault.ErrNoSecrets) || !strings.Contains(err.Error(), file) {
		t.Errorf("without a password: %v", err)
	}
	loader := NewLoader(&vault.Keyring{Secrets: []vault.Secret{{Password: "correct horse"}}})
	vars, err := loader.LoadVars(file)
	if err != nil || vars.At("token") != (value.Text{S: "sécret", Marks: value.Trusted | value.Secret}) {
		t.Errorf("got %#v, %v", vars.At("token"), err)
	}
	ciphertext, _ := os.ReadFile(file)
	if got, err := loader.Open(yaml.Vaulted{Ciphertext: string(ciphertext)}); err != nil || got != "token: sécret\n" {
		t.Errorf("inline: %q, %v", got, err)
	}
}

func TestLoadCachesUntilTheFileChanges(t *testing.T) {
	var loader Loader
	file := filepath.Join(t.TempDir(), "vars.yml")
	for _, content := range []string{"{'a': 1}", "{'a': 22}"} {
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		first, _ := loader.Load(file)
		if again, err := loader.Load(file); err != nil || again != first || value.Repr(again) != content {
			t.Errorf("got %s, %v; want the cached %s", value.Repr(again), err, content)
		}
	}
}

func TestLoadVars(t *testing.T) {
	for content, want := range map[string]string{"": "{}", "[{a: 1}, {a: 2, b: 3}]": "{'a': 2, 'b': 3}", "a=1": "refused", "[1]": "refused"} {
		file := filepath.Join(t.TempDir(), "vars.yml")
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		vars, err := new(Loader).LoadVars(file)
		if (err != nil) != (want == "refused") || err == nil && value.Repr(vars) != want {
			t.Errorf("%q gives %s, %v; want %s", content, value.Repr(vars), err, want)
		}
	}
}

func TestFindVars(t *testing.T) {
	dir, files := t.TempDir(), fstest.MapFS{}
	for name := range strings.FieldsSeq("a.yaml a.json b b.yml c.yml c/z.yml c/m/x c/a.json c/.hidden c/old.yml~ c/n.txt c/d.d/y.yml") {
		files[name] = &fstest.MapFile{}
	}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"a": "a.yaml", "b": "b", "c": "c/a.json c/m/x c/z.yml", "none": ""} {
		found, err := new(Loader).FindVars(dir, name)
		if got := strings.ReplaceAll(strings.Join(found, " "), dir+"/", ""); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestMerge(t *testing.T) {
	a := value.NewDict("d", value.NewDict("x", 1, "l", []string{"a"}), "s", value.NewDict("x", 1))
	before := value.Repr(a)
	got := value.Repr(Merge(a, value.NewDict("n", 1, "d", value.NewDict("l", []string{"b"}), "s", 2)))
	if got != "{'d': {'x': 1, 'l': ['b']}, 's': 2, 'n': 1}" || value.Repr(a) != before {
		t.Errorf("got %s, and the first became %s", got, value.Repr(a))
	}
}
