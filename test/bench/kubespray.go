package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// editsForAnsible make kubespray v2.22.2 load in ansible-core 2.17. wasible gets the original.
var editsForAnsible = []struct{ file, pattern, replacement string }{
	{"playbooks/ansible_version.yml", `maximal_ansible_version: \S+`, "maximal_ansible_version: 2.18.0"},
	{"roles/kubernetes-apps/cloud_controller/oci/tasks/main.yml", ` include:`, " import_tasks:"},
	{"roles/network_plugin/kube-router/tasks/main.yml", ` include:`, " import_tasks:"},
}

func prepareKubespray(b *bench) error {
	copied := filepath.Join(b.scratch, "kubespray")
	if output, err := exec.CommandContext(b.ctx, "cp", "-RP", os.Getenv("KUBESPRAY")+"/.", copied).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	for _, edit := range editsForAnsible {
		path := filepath.Join(copied, edit.file)
		text, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(path, regexp.MustCompile(edit.pattern).ReplaceAll(text, []byte(edit.replacement)), 0o600)
		}
		if err != nil {
			return err
		}
	}
	return b.labUp("up 3", "debs gnupg apt-transport-https software-properties-common conntrack iptables "+
		"curl rsync socat unzip e2fsprogs xfsprogs ebtables bash-completion")
}

func preinstall(b *bench, p program) (args, env []string) {
	project := filepath.Join(b.scratch, "kubespray")
	if p.name == "wasible" {
		project, _ = filepath.Abs(os.Getenv("KUBESPRAY")) // it has been copied, so it has a path
	}
	args = strings.Fields("ansible-playbook -b -i kubespray/groups.ini -e @kubespray/vars.yml --tags bootstrap-os,preinstall")
	return append(args, filepath.Join(project, "cluster.yml")), []string{
		"ANSIBLE_CONFIG=" + filepath.Join(project, "ansible.cfg"),
		"ANSIBLE_CACHE_PLUGIN_CONNECTION=" + filepath.Join(b.scratch, "facts-"+p.name),
		"WASIBLE_ANSIBLE_VERSION=2.12.10",
		"PYTHONHASHSEED=0", // else Ansible's set filters reorder /etc/hosts on every run
	}
}
