//go:build lab

// Package dist installs what `make dist` builds.
package dist

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// shell runs a script at the top of the repository.
func shell(t *testing.T, script string, env ...string) string {
	t.Helper()
	cmd := exec.Command("bash", "-euo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env = "../..", append(os.Environ(), env...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func onNode1(t *testing.T, script string) string {
	t.Helper()
	return shell(t, `"$LAB_TOOL" sh node1 "set -e; $SCRIPT"`, "SCRIPT="+script)
}

func wantMatch(t *testing.T, output string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(output) {
			t.Errorf("nothing matches %s in:\n%s", pattern, output)
		}
	}
}

func TestDebianPackage(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("DIST", dir)
	shell(t, `make dist DIST="$DIST" FORMATS=deb PLATFORMS=linux/`+runtime.GOARCH+`; cd "$DIST"; sha256sum -c SHA256SUMS`)
	t.Run("runs a playbook from a lab host", installAndRun)
	t.Run("completes", func(t *testing.T) {
		shell(t, `dpkg-deb -x "$DIST"/*.deb "$DIST/root"`)
		completes(t, filepath.Join(dir, "root/usr"))
	})
}

func installAndRun(t *testing.T) {
	const state = `dpkg-query -W; find /usr -iname '*wasible*' -o -name 'ansible*'; ls -A /root`
	before := onNode1(t, state)
	work := strings.TrimSpace(onNode1(t, "mktemp -d"))
	t.Cleanup(func() {
		onNode1(t, "dpkg --purge wasible; rm -r "+work)
		if after := onNode1(t, state); after != before {
			t.Errorf("the host was:\n%s\nand is now:\n%s", before, after)
		}
	})
	shell(t, `tar c -C test/dist/testdata site.yml -C "$(dirname "$LAB_INVENTORY")" id_ed25519 known_hosts -C "$DIST" $(ls "$DIST") |
		"$LAB_TOOL" sh node1 "tar x --no-same-owner -C `+work+`"`)
	inWork := "cd " + work + "; export HOME=$PWD; "
	wantMatch(t, onNode1(t, inWork+"dpkg -i *.deb; dpkg --verify wasible"), `Setting up wasible .*\n$`)
	if found := onNode1(t, "command -v ansible-playbook || true"); found != "" {
		t.Errorf("the package put %s on PATH", found)
	}

	// Go stamps a build only in a clone, not in an export or a linked work tree.
	commit := strings.TrimSpace(shell(t, "test ! -d .git || git rev-parse HEAD"))
	wantMatch(t, onNode1(t, inWork+"wasible --version"),
		`^wasible \[core 2`, "wasible commit = "+commit, "platform = linux/"+runtime.GOARCH)
	wantMatch(t, onNode1(t, inWork+`PATH=/usr/lib/wasible/ansible-links:$PATH ansible-playbook -i 198.18.1.2, -u deploy `+
		`--private-key id_ed25519 --ssh-common-args "-o UserKnownHostsFile=$PWD/known_hosts" site.yml`),
		`"msg": "node2, reached from 198\.18\.1\.1"`, `ok=3 .* failed=0`)
}

// completes asks each shell, with the lines that docs/install.md gives for the links.
func completes(t *testing.T, usr string) {
	env := []string{"USR=" + usr, "HOME=" + t.TempDir(), "PATH=" + usr + "/bin:" + usr + "/lib/wasible/ansible-links:" + os.Getenv("PATH")}
	for _, name := range []string{"bash", "zsh", "fish"} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath(name); err != nil && os.Getenv("CI") == "" {
				t.Skip(err)
			}
			for line, want := range map[string]string{
				"wasible playb":                  "playbook",
				"wasible playbook --start-at":    "--start-at-task",
				"ansible-playbook --skip-t":      "--skip-tags",
				"ansible-playbook -i x --list-h": "--list-hosts",
			} {
				wantMatch(t, shell(t, "timeout 60 "+name+" test/dist/testdata/complete."+name+` "$LINE"`, append(env, "LINE="+line)...), want)
			}
		})
	}
}
