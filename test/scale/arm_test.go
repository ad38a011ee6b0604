package scale

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestTheBuildForArm64(t *testing.T) {
	if !*long {
		t.Skip("needs -long")
	}
	p := newProject(t, "here ansible_connection=local", `
- hosts: all
  tasks:
    - copy: {content: "{{ ansible_system | upper }}\n", dest: file, mode: "0640"}
    - lineinfile: {path: file, line: more}
    - {command: cat file, register: shown}
    - assert: {that: "shown.stdout_lines == ['LINUX', 'more']"}
`)
	p.binary, p.wrapper = filepath.Join(t.TempDir(), "wasible"), []string{"qemu-aarch64-static"}
	p.env = []string{"WASIBLE_CACHE_DIR=" + t.TempDir()}
	build := exec.Command("go", "build", "-trimpath", "-o", p.binary, "../../host/cmd/wasible")
	build.Env = append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
	wantCount(t, p.run(), "ok=5 ", 1)
}
