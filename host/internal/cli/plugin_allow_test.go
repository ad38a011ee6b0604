package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/wasible/wasible/host/internal/lock"
)

const (
	sitePackages = "lib/python3.99/site-packages/"
	acmeTools    = sitePackages + "ansible_collections/acme/tools/"
	greetModule  = "import json, os\nfrom ansible.module_utils.basic import params\nprint(json.dumps({'said': 'by ' + os.environ.get('VIA', 'system')}))\n"
)

// installAnsible makes a Python environment with a stand-in for ansible-core and a collection, and puts it on PATH.
func installAnsible(t *testing.T, version string) string {
	t.Helper()
	python, dir := needProgram(t, "python3"), t.TempDir()
	content := fstest.MapFS{}
	for name, text := range map[string]string{
		"bin/python3.99":                               "#!/bin/sh\nVIA=environment exec " + python + ` "$@"`,
		sitePackages + "ansible/release.py":            "__version__ = '" + version + "'\n",
		sitePackages + "ansible/module_utils/basic.py": "params = '" + version + "'\n",
		sitePackages + "ansible/module_utils/six.py":   "",
		sitePackages + "ansible/modules/own.py":        greetModule,

		sitePackages + "ansible/config/ansible_builtin_runtime.yml": "plugin_routing: {modules: {hail: {redirect: acme.tools.salute}}}",

		acmeTools + "meta/runtime.yml":           "plugin_routing: {modules: {salute: {redirect: acme.tools.greet}, loop: {redirect: acme.tools.loop}}}",
		acmeTools + "plugins/modules/greet.py":   greetModule,
		acmeTools + "plugins/modules/wrapped.py": greetModule,
		acmeTools + "plugins/action/wrapped.py":  "",
		acmeTools + "plugins/modules/pipe.py": "#!/usr/bin/python\n# It's empty\nfrom __future__ import annotations\n__metaclass__ = type\n" +
			"DOCUMENTATION = r'''\nmodule: pipe\nimport ansible.module_utils # it's \"text\"\n'''\n\nRETURN = \"\"\"\n\"\"\"\n",
	} {
		content[name] = &fstest.MapFile{Data: []byte(text), Mode: 0o755}
	}
	if err := os.CopyFS(dir, content); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+"/bin:"+os.Getenv("PATH"))
	return dir
}

func localTask(module string) string { return "wasible adhoc localhost -m " + module }

func TestAnAllowedModuleNeedsLocalOnTheController(t *testing.T) {
	inProject(t, map[string]string{"library/mark": "#!/bin/sh\ntouch ran; echo '{}'\n"})
	expectRun(t, "wasible plugin allow mark", "", 0, "add --local")
	expectRun(t, localTask("mark --audit-log audit"), "", 2, "wasible plugin allow --local mark")
	expectParts(t, contentOf(t, "audit"), `"allowed":false`)
	if _, err := os.Stat("ran"); err == nil {
		t.Error("it ran")
	}
	expectRun(t, "wasible plugin allow mark --local", "", 0, "on this machine too")
	expectRun(t, "wasible plugin allow mark", "", 0, "on this machine too")
	expectRun(t, localTask("mark"), "", 0, "SUCCESS")
}

func TestOnlyTheOperatorVouchesForCheckMode(t *testing.T) {
	inProject(t, map[string]string{
		"library/plain":     "#!/bin/sh\n# _ansible_check_mode\necho '{\"said\": \"it ran\"}'\n",
		"library/star.py":   "from ansible.module_utils.basic import *\n# AnsibleModule()\nprint('{\"said\": \"it ran\"}')\n",
		"library/helped.py": "import ansible.module_utils.six\n# no AnsibleModule\nprint('{\"said\": \"it ran\"}')\n",
	})
	installAnsible(t, "2.1")
	for _, name := range []string{"plain", "helped", "star"} {
		expectRun(t, "wasible plugin allow --local "+name, "", 0, "OUTSIDE")
		expectParts(t, expectRun(t, localTask(name+" --check"), "", 0, "SKIPPED"), "not: it ran")
		expectRun(t, "wasible plugin allow --check-mode "+name, "", 0, "on your word")
		expectRun(t, localTask(name+" --check"), "", 0, "it ran")
	}
}

func TestAllowFindsAModuleByItsNames(t *testing.T) {
	inProject(t, nil)
	dir := installAnsible(t, "2.1")
	for _, name := range []string{"hail", "acme.tools.salute", "own", "ansible.builtin.own"} {
		expectRun(t, "wasible plugin allow --local "+name, "", 0, "ansible-core 2.1 in "+dir)
		expectRun(t, localTask(name), "", 0, "by environment")
	}
	expectRun(t, localTask("hail -e ansible_python_interpreter=python3"), "", 0, "by system")
	expectRun(t, localTask("debug -a var=ansible_playbook_python"), "", 0, dir+"/bin/python3.99")
	expectRun(t, "wasible plugin allow greet", "", 0, "acme.tools.greet now runs OUTSIDE")
	expectRun(t, "wasible plugin allow acme.tools.wrapped", "", 0, "[!] Ansible runs it through the action plugin")

	before := contentOf(t, lock.Name)
	for words, want := range map[string]string{
		"acme.tools.*":          "no wildcards",
		"../greet":              "not a module's name",
		"acme.tools.pipe":       "only the documentation of an action plugin",
		"acme.tools.loop":       "in no library folder or collection",
		"hail --ansible-core .": "is not the Python package ansible",
	} {
		expectRun(t, "wasible plugin allow "+words, "", 1, want)
	}
	if contentOf(t, lock.Name) != before {
		t.Error("a refusal changed the lock")
	}
}

func TestALockOfAllowedModulesTravels(t *testing.T) {
	inProject(t, nil)
	mine := installAnsible(t, "2.1")
	expectRun(t, "wasible plugin allow --local acme.tools.greet", "", 0, "OUTSIDE")
	expectParts(t, contentOf(t, lock.Name), "not: file:", "not: core: ", `"ansible-core": "2.1 (`)
	locked, err := lock.Load(".")
	if err != nil {
		t.Fatal(err)
	}
	putFile(t, "site.yml", "[{hosts: all, tasks: [{acme.tools.greet: }]}]")
	expectRun(t, "wasible check site.yml", "", 0, "")
	deleteAll(t, mine)
	expectRun(t, "wasible check site.yml", "", 1, "it is not installed")
	expectRun(t, localTask("ping"), "", 0, "pong")
	expectRun(t, localTask("acme.tools.greet"), "", 2, "it is not installed")

	installAnsible(t, "2.2")
	expectRun(t, localTask("acme.tools.greet"), "", 2, "ansible-core was 2.1 (")
	expectRun(t, "wasible plugin verify", "", 1, "and is 2.2 (")

	// The pinned bytes are found behind another version.
	theirs := installAnsible(t, "2.1")
	installAnsible(t, "2.2")
	expectRun(t, localTask("acme.tools.greet"), "", 0, "by environment")
	expectParts(t, expectRun(t, "wasible plugin allow acme.tools.greet", "", 0, "Since it was allowed: ansible-core was 2.1"), "not: the module was")
	expectRun(t, "wasible plugin allow acme.tools.greet", "", 0, "Its files are the same")

	// Version 1 has the absolute paths of the machine that wrote it.
	putFile(t, lock.Name, fmt.Sprintf("{version: 1, unsandboxed: {acme.tools.greet: {file: %q, core: %q, digest: %q}}}",
		filepath.Join(mine, acmeTools, "plugins/modules/greet.py"), filepath.Join(mine, sitePackages, "ansible"), locked.Unsandboxed["acme.tools.greet"].Digest))
	expectRun(t, "wasible plugin verify", "", 0, "")

	// A place that no search finds is kept, but not as an absolute path.
	t.Setenv("PATH", strings.ReplaceAll(os.Getenv("PATH"), theirs+"/bin:", ""))
	expectRun(t, "wasible plugin allow --local acme.tools.greet --ansible-core "+filepath.Join(theirs, sitePackages, "ansible"), "", 0, "ansible-core 2.1")
	expectParts(t, contentOf(t, lock.Name), `core: "../`, `not: "/`)
	expectRun(t, localTask("acme.tools.greet"), "", 0, "by environment")
}
