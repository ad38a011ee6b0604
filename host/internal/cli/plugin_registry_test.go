package cli

import (
	"encoding/base64"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/bcrypt"
)

// needProgram skips a test whose program is not installed, except in CI.
func needProgram(t *testing.T, name string) string {
	program, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(name + " is not installed")
	}
	return program
}

// logIn does what "docker login" would, for $DOCKER_CONFIG at the current folder.
func logIn(t *testing.T, address string) {
	putFile(t, "config.json", fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, address, base64.StdEncoding.EncodeToString([]byte("me:secret"))))
}

// startRegistry runs a real registry on loopback, for the user "me" with the password "secret", and returns its address.
func startRegistry(t *testing.T) string {
	program := needProgram(t, "docker-registry")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address, dir := listener.Addr().String(), t.TempDir()
	listener.Close()
	hash, err := bcrypt.GenerateFromPassword([]byte("secret"), bcrypt.MinCost)
	if err != nil {
		t.Fatal(err)
	}
	putFile(t, dir+"/users", "me:"+string(hash))
	putFile(t, dir+"/config.yml", fmt.Sprintf(
		"{version: 0.1, http: {addr: %q}, storage: {filesystem: {rootdirectory: %q}}, auth: {htpasswd: {realm: test, path: %q}}}",
		address, dir+"/data", dir+"/users"))
	var log strings.Builder
	registry := exec.CommandContext(t.Context(), program, "serve", dir+"/config.yml")
	registry.Stderr = &log
	if err := registry.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() { _ = registry.Wait(); close(ended) }() // it is killed when the test ends
	t.Cleanup(func() { <-ended })
	for {
		if conn, err := net.Dial("tcp", address); err == nil {
			conn.Close()
			return address
		}
		select {
		case <-ended:
			t.Fatalf("the registry ended:\n%s", &log)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func TestPluginThroughRegistry(t *testing.T) {
	address := startRegistry(t)
	inPluginProject(t, map[string]string{"site.yml": vowelsPlay})
	t.Setenv("DOCKER_CONFIG", ".")
	packAs(t, "v.wasm", vowelsManifest)
	ref := "oci://" + address + "/team/vowels:1"
	expectRun(t, "wasible plugin push v.wasm "+ref, "", 1, "credential")
	logIn(t, address)
	expectRun(t, "wasible plugin add --yes "+ref, "", 1, "not found")
	expectUntouched(t)

	output := expectRun(t, "wasible plugin push v.wasm "+ref, "", 0, "@sha256:")
	exact := strings.TrimSpace(output[strings.LastIndex(output, "oci://"):])
	expectRun(t, "wasible plugin push v.wasm "+ref, "", 0, exact)
	expectRun(t, "wasible plugin add --yes "+exact, "", 0, "Installed")
	expectRun(t, "wasible plugin add --yes "+ref, "", 0, "installed already")

	// A fresh clone gets the pinned bytes, though the tag has moved.
	packAs(t, "v2.wasm", vowelsManifest+"version: '2'")
	expectRun(t, "wasible plugin push v2.wasm "+ref, "", 1, "that version exists")
	expectRun(t, "wasible plugin add --yes "+ref, "", 0, "installed already")
	expectRun(t, "wasible plugin push --force v2.wasm "+ref, "", 0, "Pushed")
	deleteAll(t, "filter_plugins")
	expectRun(t, "wasible plugin install", "", 0, "restored")
	if contentOf(t, "filter_plugins/vowels.wasm") != contentOf(t, "v.wasm") {
		t.Error("install fetched other bytes than were pinned")
	}
	expectRun(t, "wasible playbook site.yml", "", 0, "3 vowels")
	expectRun(t, "wasible plugin add --yes "+ref, "", 0, "Plugin vowels 2")
}
