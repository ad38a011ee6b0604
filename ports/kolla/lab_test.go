//go:build lab

package main

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestAgainstDockerd(t *testing.T) {
	inventory := os.Getenv("LAB_INVENTORY")
	if inventory == "" {
		t.Fatal("this test needs the lab: run make test-lab")
	}
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	run := func(dir string, argv ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", argv, err, out)
		}
		return string(out)
	}
	project := t.TempDir()
	wasible, wasm := filepath.Join(project, "wasible"), filepath.Join(here, "kolla.wasm")
	run(here, "go", "build", "-trimpath", "-o", wasible, "../../host/cmd/wasible")
	run(here, wasible, "plugin", "build", ".")
	t.Cleanup(func() { _ = os.Remove(wasm) })
	run(project, wasible, "plugin", "add", wasm, "--yes")
	log := run(project, wasible, "playbook", "-vvv", "-i", inventory, filepath.Join(here, "testdata/lab.yml"),
		"-e", "ansible_user=deploy", "-e", "registry="+serveRegistry(t))
	// A container that never started always differs. Its state is compared last, so the log shows that all else matched.
	for _, want := range []string{"my_service differs in State", "my_service differs in Env"} {
		if !strings.Contains(log, want) {
			t.Errorf("the log lacks %q:\n%s", want, log)
		}
	}
}

// serveRegistry offers the hosts one image, tiny:1, to the user ops.
func serveRegistry(t *testing.T) (address string) {
	var layer bytes.Buffer
	archive := tar.NewWriter(&layer)
	if err := archive.AddFS(os.DirFS("testdata/templates")); err != nil || archive.Close() != nil {
		t.Fatal("cannot make a layer:", err)
	}
	files := map[string]string{"/v2/": "{}"}
	digest := func(data string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(data))) }
	blob := func(kind, data string) string {
		files["/v2/tiny/blobs/"+digest(data)] = data
		return fmt.Sprintf(`{"mediaType": "application/vnd.oci.image.%s", "size": %d, "digest": %q}`, kind, len(data), digest(data))
	}
	config := fmt.Sprintf(`{"architecture": %q, "os": "linux", "config": {"Cmd": ["/missing"], "Labels": {"inherited": "1"}},
		"rootfs": {"type": "layers", "diff_ids": [%q]}}`, runtime.GOARCH, digest(layer.String()))
	const manifestType = "application/vnd.oci.image.manifest.v1+json"
	manifest := fmt.Sprintf(`{"schemaVersion": 2, "mediaType": %q, "config": %s, "layers": [%s]}`,
		manifestType, blob("config.v1+json", config), blob("layer.v1.tar", layer.String()))
	files["/v2/tiny/manifests/1"], files["/v2/tiny/manifests/"+digest(manifest)] = manifest, manifest

	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "ops" || password != "s3cret" {
			w.Header().Set("WWW-Authenticate", `Basic realm="lab"`)
			w.WriteHeader(http.StatusUnauthorized)
		} else if data, ok := files[r.URL.Path]; ok {
			w.Header().Set("Content-Type", manifestType)
			_, _ = w.Write([]byte(data))
		} else {
			http.Error(w, `{"errors": [{"code": "MANIFEST_UNKNOWN"}]}`, http.StatusNotFound)
		}
	}))
	listener, err := net.Listen("tcp", "198.18.0.2:0") // the controller's address in the lab
	if err != nil {
		t.Fatal(err)
	}
	_ = server.Listener.Close()
	server.Listener = listener
	server.Start()
	t.Cleanup(server.Close)
	return listener.Addr().String()
}
