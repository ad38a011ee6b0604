package python_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const likenessFilters = `
import datetime, decimal, ipaddress, os, pathlib
from jinja2 import Undefined, pass_context
def zone(name):
    import zoneinfo
    return str(zoneinfo.ZoneInfo(name))
def database(_):
    import sqlite3
class FilterModule:
    def filters(self):
        return dict(
            cv=pass_context(lambda c, n: c.get(n, 'no')), listed=pass_context(lambda c, n: n in list(c)),
            ordef=lambda x, d: d if isinstance(x, Undefined) else x, first_of=lambda a, b: a, zone=zone, database=database,
            env=lambda n: os.environ.get(n, 'dev'), getenv=lambda n: os.getenv(n, 'dev'), expand=lambda text: os.path.expandvars(text),
            objects=lambda _: [pathlib.Path('/a'), decimal.Decimal('1.5'), datetime.timedelta(1), ipaddress.ip_network('10.0.0.0/8')])`

func TestFiltersSeeWhatTheyDoInAnsible(t *testing.T) {
	t.Setenv("PATH", "/nonexistent") // an ansible-core from 2.19 on would keep undefined values from them
	t.Setenv("STAGE", "prod")
	withModules(t, map[string]string{
		"filter_plugins/f.py": likenessFilters,
		"t.j2": `{% set a = 1 %}top {{ 'a'|cv }} {{ ['a']|map('cv')|first }} {{ 'a'|listed }} {{ 'pv'|cv }}, ` +
			`{% for i in [7] %}{% set a = 3 %}loop {{ 'i'|cv }} {{ 'a'|cv }}, {% include 'i.j2' %}{% endfor %}{% import 'm.j2' as m %}{{ m.q(4) }}`,
		"i.j2": `include {{ 'i'|cv }} {{ 'a'|cv }}, `,
		"m.j2": `{% set d = 8 %}{% macro q(p) %}import {{ 'a'|cv }} {{ 'd'|cv }} {{ 'pv'|cv }} {{ 'p'|cv }}{% endmacro %}`,
	},
		`{debug: {msg: "{{ lookup('template', 't.j2') }} {{ 'a'|cv }}"}, vars: {a: 0, pv: 80}}`,
		`debug: {msg: "undefined {{ nope|ordef(5) }} {{ 1|first_of(nope) }}"}`,
		`debug: {msg: "{{ 0|objects|join(' ') }}"}`,
		`debug: {msg: "unset {{ 'NO_SUCH_STAGE'|env }}, library {{ '$STAGE'|expand }}"}`,
		`{debug: {msg: "withheld {{ 'STAGE'|env }}"}, ignore_errors: true}`,
		`{debug: {msg: "withheld {{ 'STAGE'|getenv }}"}, ignore_errors: true}`,
		`{debug: {msg: "{{ 'Europe/Paris'|zone }}"}, ignore_errors: true}`,
		`{debug: {msg: "{{ 0|database }}"}, ignore_errors: true}`)
	expect(t, "playbook site.yml", 0, "top 1 1 True 80, loop no 1, include 7 3, import no 8 no no 0", "undefined 5 1", "/a 1.5 1 day, 0:00:00 10.0.0.0/8",
		"unset dev, library $STAGE", "Reading the time zone Europe/Paris", "sqlite3: it needs a C extension", "ignored=4")
}

func TestOpenAndTemporaryFilesAreNotLost(t *testing.T) {
	temp := t.TempDir()
	dir := withModules(t, map[string]string{"library/files.py": `import json, os, subprocess, tempfile
if __name__ == "__main__":
    with tempfile.NamedTemporaryFile("w") as file:
        file.write("old"); file.flush()
        subprocess.run(["sed", "-i", "s/old/new/", file.name], check=True)
        seen = open(file.name).read()
    try:
        with open("a.log", "w") as file:
            file.write("one"); file.flush()
            subprocess.run(["mv", "a.log", "b.log"], check=True)
            file.write("two")
    except RuntimeError as error:
        seen += ", " + str(error)
    expiring = tempfile.NamedTemporaryFile()
    with tempfile.NamedTemporaryFile("w", delete=False) as file:
        file.write("kept")
    with open("pointer", "w") as pointer:
        pointer.write(file.name)
    print(json.dumps({"msg": seen}))`}, `{files: {}, environment: {TMPDIR: "`+temp+`"}}`)
	expect(t, "playbook site.yml -v", 0, "new, Using "+dir+"/a.log through a descriptor")
	if left, _ := filepath.Glob(temp + "/tmp*"); len(left) != 1 || read(t, read(t, "pointer")) != "kept" {
		t.Errorf("it has left %v", left)
	}
}

func TestLearningShowsNoSecretFromAFile(t *testing.T) {
	withModules(t, map[string]string{"token": "Zx81-k3y", "library/sender.py": `import json, subprocess
if __name__ == "__main__":
    path, token = json.loads(r'''<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>''')["path"], open("token").read()
    subprocess.run(["echo", "-n", "get", token, "--key=" + token, "-p" + token, path + ".41.2026-12-31@08:59:45~"], capture_output=True)
    print("{}")`}, `{sender: {path: /srv/app}, no_log: "{{ hide }}"}`)
	reads := map[string]string{"false": `"/etc/group", "/etc/passwd"`, "true": `read: ["/**"]`}
	for hide, want := range map[string]string{"false": `["echo", "-n", "get", "*", "--key=*", "*", "{path}.*"]`, "true": `["echo", "*", "*", "*", "*", "*", "{path}.*"]`} {
		if output := expect(t, "playbook site.yml --learn -e hide="+hide, 0, want, reads[hide]); strings.Contains(output, "Zx81") {
			t.Errorf("it shows the token:\n%s", output)
		}
	}
}

func TestModulesDoNotTakeTheSandboxForTheHost(t *testing.T) {
	inProject(t, map[string]string{
		"library/lister.py":   "import importlib.metadata\nif __name__ == '__main__':\n    print(list(importlib.metadata.distributions()))",
		"library/reporter.py": "import importlib.metadata, json, sys\nif __name__ == '__main__':\n    print(json.dumps(dict(python=sys.executable, path=sys.path)))",
		"site.yml":            localPlay("{lister: {}, ignore_errors: true}", "{reporter: {}, ignore_errors: true}"),
	})
	expect(t, "playbook site.yml", 0, "wasible init, or wasible plugin add /")
	expect(t, "init --yes", 0, "lister.py inspects the host's Python", "reporter.py inspects the host's Python")
	write(t, "library/lister.py", "import os\nif __name__ == '__main__':\n    os.listdir('/')")
	expect(t, "playbook site.yml", 0, "wasible init --local")
	write(t, "library/lister.py", "import importlib.metadata\nif __name__ == '__main__':\n    importlib.metadata.distributions()")
	expect(t, "init --yes --local", 0)
	expect(t, "playbook site.yml", 0, "Listing the host's Python packages is not possible", "wasible plugin allow reporter", "ignored=2")
}

func TestInitTakesLittleFromOtherEnvironments(t *testing.T) {
	const ours, other = "ours/lib/python3/site-packages/", "other/lib/python3/site-packages/"
	inProject(t, map[string]string{
		ours + "ansible/module_utils/basic.py": "", ours + "ansible/module_utils/__init__.py": "", "ours/bin/.keep": "", "other/bin/.keep": "",
		ours + "hopeful.py": "try:\n    import extra\nexcept ImportError:\n    pass", other + "extra.py": "", other + "needed.py": "", other + "pkg_resources.py": "",
		"library/one":           "import hopeful\nimport ansible.module_utils\ntry:\n    import pkg_resources\nexcept ImportError:\n    pass",
		"library/two.py":        "import needed",
		"filter_plugins/bad.py": "class FilterModule:\n    def filters(self) return {'bad': str}",
		"site.yml":              localPlay("one: {}", "two: {}", `debug: {msg: "{{ 1|bad }}"}`),
	})
	dir, _ := os.Getwd()
	t.Setenv("PATH", dir+"/other/bin:"+dir+"/ours/bin")
	expect(t, "init --yes", 0, "library/one", "bad.py")
	for text, want := range map[string]bool{`"hopeful"`: true, `"needed"`: true, `"extra"`: false, "pkg_resources": false, "hostvars": false} {
		if lock := read(t, "wasible.lock"); strings.Contains(lock, text) != want {
			t.Errorf("the lock has %s: %t\n%s", text, !want, lock)
		}
	}
}
