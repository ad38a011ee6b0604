package python_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// withModules approves a project whose tasks run here, and returns its folder.
func withModules(t *testing.T, files map[string]string, tasks ...string) string {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the modules expect Linux's programs")
	}
	files["site.yml"] = localPlay(tasks...)
	inProject(t, files)
	expect(t, "init --yes --local", 0)
	dir, _ := filepath.EvalSymlinks(".")
	dir, _ = filepath.Abs(dir)
	return dir
}

func TestModuleSeesLinux(t *testing.T) {
	dir := withModules(t, map[string]string{"library/probe.py": read(t, "testdata/system/probe.py")}, `probe: {dir: "{{ dir }}", check: "{{ check }}"}`)
	for _, check := range []string{"opening", "folders", "temporary", "large", "commands", "surroundings"} {
		t.Run(check, func(t *testing.T) {
			write(t, check+"/left-open", "")
			expect(t, fmt.Sprintf("playbook site.yml -v -e check=%s -e dir=%s/%[1]s", check, dir), 0, "passed "+check)
			if got := read(t, check+"/left-open"); got != check {
				t.Errorf("the file that was left open has %q", got)
			}
		})
	}
}

func TestModulesWithoutAnsible(t *testing.T) {
	withModules(t, map[string]string{
		"library/old.py":    "import json, sys\nprint('junk')\nprint(json.dumps({'msg': open(sys.argv[1]).read().split(' _')[0]}))\nprint('more')",
		"library/inline.py": "import json\nprint(json.dumps({'msg': json.loads(r'''<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>''')['n'] + 1}))",
		"library/silent.py": "import sys\nsys.exit('last words')",
		"library/broken.py": "if __name__ == '__main__':\n    {}['key']",
		"library/thread.py": "import threading\nif __name__ == '__main__':\n    threading.Thread().start()",
	}, "old: {text: a b}", "inline: {n: 41}", "{silent: {}, ignore_errors: true}", "{broken: {}, ignore_errors: true}", "{thread: {}, ignore_errors: true}")
	expect(t, "playbook site.yml -v", 0, `"text='a b'"`, "junk after the JSON data: more", `"msg": 42`, `"module_stderr": "last words\n"`,
		"KeyError: 'key' (at ", "library/broken.py:2)", "Starting a thread is not possible in the sandbox")
}

func TestRefusalsAreNotPassedOver(t *testing.T) {
	withModules(t, map[string]string{
		"kept": "old",
		"library/careless.py": `if __name__ == "__main__":
    open("kept", "w").write("new")
    print("{}")`,
		"library/hopeful.py": `import subprocess
if __name__ == "__main__":
    try:
        subprocess.run(["true"])
    except Exception:
        print("{}")`,
	}, "{careless: {}, ignore_errors: true}", "{hopeful: {}, ignore_errors: true}")
	write(t, "wasible.lock", `version: 3
python:
  "module library/careless.py": {local: true, grant: {read: ["/**"], env: ["*"]}}
  "module library/hopeful.py": {local: true, grant: {read: ["/**"], env: ["*"]}}
packages:
  "library/": {own: true}
`)
	expect(t, "playbook site.yml", 0, `"msg": "the Python module careless was refused write`, `"msg": "the Python module hopeful was refused exec`, "ignored=2")
}

func TestCheckModePretendsOnlyAnEmptyFile(t *testing.T) {
	withModules(t, map[string]string{"library/toucher.py": `import json, sys # WANT_JSON
if __name__ == "__main__":
    with open("made", "a") as file:
        file.write(json.load(open(sys.argv[1]))["text"])
    print(json.dumps({"msg": "has " + repr(open("made").read())}))`}, "toucher: {text: ''}", "toucher: {text: x}")
	expect(t, "playbook site.yml -v --check", 2, "has ''", "the task is in check mode")
	if _, err := os.Stat("made"); err == nil {
		t.Error("check mode has made a file")
	}
}

func TestAnsibleModule(t *testing.T) {
	needCore(t)
	const head = "from ansible.module_utils.basic import AnsibleModule\n"
	dir := withModules(t, map[string]string{
		"library/talker.py": head + `m = AnsibleModule({"token": {"no_log": True}})
m.warn("mind the gap")
m.exit_json(out=m.run_command([m.get_bin_path("cat"), "-", "/no/" + m.params["token"]], data="typed")[1])`,
		"library/needy.py": head + `from ansible.module_utils.basic import missing_required_lib
try:
    import no_such_library
except ImportError:
    AnsibleModule({}).fail_json(msg=missing_required_lib("no_such_library"))`,
		"library/label.py": head + `import selinux
selinux._KERNEL, selinux._CONFIG = "kernel", "config"
m = AnsibleModule({"path": {}}, add_file_common_args=True)
m.exit_json(changed=m.set_fs_attributes_if_different(m.load_file_common_arguments(m.params), False), path=m.params["path"])`,
		"kernel/enforce": "1", "kernel/mls": "1", "config": "", "context": "u:r:old_t:s0",
		"bin/stat": "#!/bin/sh\ncat context", "bin/chcon": "#!/bin/sh\necho \"$2\" >context", "bin/matchpathcon": "#!/bin/sh\necho u:r:default_t:s0",
	}, "talker: {token: hunter2}", "{needy: {}, ignore_errors: true}", `{label: {path: config, setype: _default}, environment: {PATH: "{{ bin }}:/usr/bin:/bin"}}`)
	t.Setenv("PWD", dir)
	expect(t, "playbook site.yml -v --audit-log audit -e bin="+dir+"/bin", 0, `"out": "typed\n"`, "[WARNING]: mind the gap",
		"wasible plugin add no_such_library", `"secontext": "u:r:default_t:s0"`, "changed=1")
	if audit := read(t, "audit"); strings.Contains(audit, "hunter2") || !strings.Contains(audit, `"/no/`) {
		t.Errorf("the command is not logged with its secret masked:\n%s", audit)
	}
}

func TestModuleConnects(t *testing.T) {
	needCore(t)
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path == "/slow" {
			<-r.Context().Done()
		}
		_, _ = fmt.Fprintf(w, "got %s, known %t", body, r.TLS != nil && len(r.TLS.PeerCertificates) > 0)
	})
	server := httptest.NewUnstartedServer(handler)
	server.TLS, server.Config.ErrorLog = &tls.Config{ClientAuth: tls.RequestClientCert}, log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	authority := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	key, _ := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)

	files := map[string]string{
		"library/fetch.py": read(t, "testdata/system/fetch.py"), "ca.pem": authority,
		"client.pem": authority + string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	}
	var tasks []string
	for _, c := range [][2]string{
		{"url: URL, ca: ca.pem", "got sent, known false"},
		{"url: URL", "SSLCertVerificationError .*unknown authority"},
		{"url: URL, verify: false", "got sent"},
		{"url: " + strings.Replace(server.URL, "127.0.0.1", "localhost", 1) + ", ca: ca.pem", "SSLCertVerificationError .*not localhost"},
		{"url: URL/slow, ca: ca.pem", "TimeoutError"},
		{"way: with_context, url: URL, ca: ca.pem, cert: client.pem", "got , known true"},
		{"way: names, url: URL, ca: ca.pem", ".*DNS.*example.com.*IP Address.*127.0.0.1"},
		{"way: unix, url: socket", "got , known false"},
		{"way: unix, url: ca.pem", ".*(refused|non-socket)"},
	} {
		tasks = append(tasks, fmt.Sprintf(`{fetch: {%s}, register: r, failed_when: "r.msg is not match('%s')"}`, strings.Replace(c[0], "URL", server.URL, 1), c[1]))
	}
	withModules(t, files, tasks...)
	listener, err := net.Listen("unix", "socket")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	go func() { _ = http.Serve(listener, handler) }()
	expect(t, "playbook site.yml", 0, "ok=9")
}

func TestControllerKeepsTemporaryFilesInMemory(t *testing.T) {
	withModules(t, map[string]string{"filter_plugins/spool.py": `import os, tempfile, time
def spool(text):
    with tempfile.TemporaryDirectory() as folder:
        with open(folder + "/f", "w") as file:
            file.write(text)
        return [open(folder + "/f").read(), os.path.expandvars("$HIDDEN"), len(time.strftime("%Z")) > 0]
class FilterModule:
    def filters(self):
        return {"spool": spool}`}, `debug: {msg: "{{ 'kept' | spool | to_json }}!"}`)
	t.Setenv("HIDDEN", "from it")
	expect(t, "playbook site.yml --audit-log audit", 0, `[\"kept\", \"$HIDDEN\", true]!`, `refused env "HIDDEN"`)
	if audit, _ := os.ReadFile("audit"); strings.Contains(string(audit), `"write"`) {
		t.Errorf("it has written to the controller:\n%s", audit)
	}
}
