package python_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPoolsRunTheirJobs(t *testing.T) {
	withModules(t, map[string]string{"library/pools.py": read(t, "testdata/system/pools.py")}, "pools: {}")
	expect(t, "playbook site.yml -v", 0, "Waiting for another thread is not possible in the sandbox")
}

func TestDefaultsOfAGroupWithAShortName(t *testing.T) {
	const aws = "collections/ansible_collections/amazon/aws/"
	withModules(t, map[string]string{
		aws + "meta/runtime.yml":         "action_groups: {aws: [where]}",
		aws + "plugins/modules/where.py": "import json, sys # WANT_JSON\nif __name__ == '__main__':\n    print(json.dumps({'msg': json.load(open(sys.argv[1]))['region']}))",
	}, "{amazon.aws.where: {}, module_defaults: {group/aws: {region: north}}}")
	expect(t, "playbook site.yml -v", 0, `"msg": "north"`)
}

// The package here only looks at its surroundings as the real client does.
func TestKubernetesClientIsImportedOnce(t *testing.T) {
	inProject(t, map[string]string{
		"site.yml":                   localPlay("{kube: {}, environment: {KUBECONFIG: first}}", "{kube: {}, environment: {KUBECONFIG: second}}"),
		"lib/kubernetes/__init__.py": "import pydoc\nfrom . import config", "lib/kubernetes/config/__init__.py": "from .kube_config import *",
		"lib/kubernetes/config/kube_config.py": "import os, platform\nKUBE_CONFIG_DEFAULT_LOCATION = os.environ.get('KUBECONFIG')\nplatform.system()",
		"library/kube.py": `import json, sys
was_there = "kubernetes" in sys.modules
import kubernetes
if __name__ == "__main__":
    print(json.dumps({"msg": f"{was_there} {kubernetes.config.KUBE_CONFIG_DEFAULT_LOCATION}"}))`,
	})
	t.Setenv("PYTHONPATH", "lib")
	expect(t, "init --yes --local", 0)
	lacks(t, expect(t, "playbook site.yml -v", 0, "True first", "True second"), "has no effect")
}

// The plugins here only have the names of the real ones.
func TestSecretStoresNeedNoGrantByHand(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "From-the-5erver") }))
	defer server.Close()
	const community = "collections/ansible_collections/community/"
	inProject(t, map[string]string{
		"ansible.cfg": "[defaults]\nvars_plugins_enabled = community.sops.sops\n",
		"site.yml":    localPlay(`command: "echo {{ lookup('community.hashi_vault.vault_read') }} {{ thing }} {{ port + 1 }}"`),
		"bin/sops":    "#!/bin/sh\necho From-the-fi1e\n",
		community + "hashi_vault/plugins/lookup/vault_read.py": `DOCUMENTATION = "options: {password: {vars: [{name: ansible_hashi_vault_password}], deprecated: {why: old}}}"
import multiprocessing, os, urllib.request
from ansible import constants
from ansible.plugins.lookup import LookupBase
class LookupModule(LookupBase):
    def run(self, terms, variables):
        self.set_options(var_options=variables)
        assert self.get_option("password") is None and not constants.config.DEPRECATED
        assert multiprocessing.cpu_count() == 1
        self.set_option("password", "x")
        assert constants.config.DEPRECATED.pop() == ("password", {"why": "old"})
        return [urllib.request.urlopen(os.environ["VAULT_ADDR"]).read().decode()]`,
		community + "sops/plugins/vars/sops.py": `import os, subprocess
class VarsModule:
    def get_vars(self, loader, path, entities):
        os.path.realpath("/absent/group_vars")
        return {"thing": subprocess.check_output(["sops", "decrypt", "x"], text=True).strip(), "port": 80}`,
	})
	programs, _ := filepath.Abs("bin")
	t.Setenv("PATH", programs+":"+os.Getenv("PATH"))
	t.Setenv("VAULT_ADDR", "")
	expect(t, "init --yes", 0, "run `sops ...`", "the address of its server was not found", "set VAULT_ADDR")
	t.Setenv("VAULT_ADDR", server.URL)
	expect(t, "playbook site.yml", 2, "was refused")
	expect(t, "init --yes", 0, "may now from this machine, connect to "+strings.TrimPrefix(server.URL, "http://"))
	lacks(t, expect(t, "playbook site.yml -v", 0, `"stdout": "******** ******** 81"`), "From-the", "refused")
	expect(t, "playbook site.yml -e ansible_hashi_vault_password=withheld", 0, `was refused var "ansible_hashi_vault_password"`)
	t.Setenv("VAULT_ADDR", "")
	lacks(t, expect(t, "init", 0, "Nothing has changed"), "not found")
	t.Setenv("VAULT_ADDR", "https://other.example")
	write(t, "site.yml", localPlay("debug: {}"))
	expect(t, "init", 0, "Nothing has changed", "Kept, though")
}

func TestLockOnTheController(t *testing.T) {
	inProject(t, map[string]string{
		"site.yml": "- hosts: all\n  gather_facts: false\n  tasks: [debug: {msg: \"{{ lookup('count') }}\"}]\n", "data/count": "0",
		"lookup_plugins/count.py": `import fcntl, pathlib, time
from ansible.plugins.lookup import LookupBase
class LookupModule(LookupBase):
    def run(self, terms, variables):
        with open("data/lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            count = int(pathlib.Path("data/count").read_text())
            time.sleep(0.2)
            pathlib.Path("data/count").write_text(str(count + 1))
        return []`,
	})
	data, _ := filepath.Abs("data")
	expectArgs(t, []string{"plugin", "add", "count", "-y", "--grant", "controller: {write: ['" + data + "/*']}"}, 0)
	expect(t, "playbook site.yml -i a,b,c", 0)
	if got := read(t, "data/count"); got != "3" {
		t.Errorf("three hosts have counted to %s", got)
	}
}
