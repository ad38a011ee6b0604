package container_test

import (
	"os"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/cli"
	"github.com/wasible/wasible/host/internal/projecttest"
	"github.com/wasible/wasible/host/internal/transport/container"
)

const hosts = `
all:
  vars: {word: hello, ansible_user: app}
  hosts:
    one: {ansible_connection: docker, ansible_docker_host: web, ansible_docker_extra_env: {SAID: "{{ word }}"}}
    two: {ansible_connection: containers.podman.podman, ansible_host: web, ansible_podman_extra_env: {SAID: hello}}
    gone: {ansible_connection: community.docker.docker}
`

const site = `
- hosts: all
  gather_facts: false
  tasks:
    - {shell: echo $STAND_IN_USER $SAID, register: said}
    - {synchronize: {src: site.yml, dest: copy, rsync_opts: [--version]}, register: mirror, ignore_errors: true}
    - assert: {that: ["said.stdout == 'app hello'", "'only over SSH' in mirror.msg"]}
`

func TestPlaybook(t *testing.T) {
	t.Setenv("PATH", container.StandIns(t)+":"+os.Getenv("PATH"))
	projecttest.Enter(t, map[string]string{"site.yml": site, "hosts.yml": hosts})
	var output strings.Builder
	status := cli.Main([]string{"ansible-playbook", "-i", "hosts.yml", "site.yml"}, strings.NewReader(""), &output, &output)
	if status != 4 || strings.Count(output.String(), "All assertions passed") != 2 ||
		!strings.Contains(output.String(), "Failed to connect to the host via docker: Error: No such container: gone") {
		t.Errorf("the run exits with %d and prints\n%s", status, &output)
	}
}
