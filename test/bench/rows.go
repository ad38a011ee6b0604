package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// row is one piece of work.
type row struct {
	name      string
	targets   map[string]float64 // how many times as fast as each peer wasible should be
	needs     string             // an environment variable
	project   string             // the folder to run in, within the scratch folder, if not test/bench
	inLab     bool
	cold      bool // every run starts with an empty compile cache
	warmPeers bool // the peers get an untimed first run, as wasible always does
	prepare   func(*bench) error
	reset     func(*bench) error // before every run
	command   func(*bench, program) (args, env []string)
}

var rows = []row{
	{
		name: "converge", targets: map[string]float64{"Ansible": 75, "Mitogen": 40}, inLab: true, command: converge,
		prepare: func(b *bench) error { return b.labUp(fmt.Sprintf("up %d --light", b.hosts)) },
	},
	{
		name: "delay", targets: map[string]float64{"Ansible": 40}, inLab: true, command: converge,
		prepare: func(b *bench) error { return b.labUp(fmt.Sprintf("up %d --light", b.hosts), "delay 20") },
	},
	{
		name: "first-contact", targets: map[string]float64{"Ansible": 2}, inLab: true, command: fixed("ansible all -f 10 -m ping"),
		prepare: func(b *bench) error { return b.labUp(fmt.Sprintf("up %d --light", b.hosts)) }, reset: removeExecutors,
	},
	{name: "python", targets: map[string]float64{"Ansible": 20}, needs: "ANSIBLE_BIN", project: "python", inLab: true, prepare: preparePython, command: gitConfig},
	{name: "logic", targets: map[string]float64{"Ansible": 100}, command: fixed("ansible-playbook -i logic.ini logic.yml")},
	{
		name: "kubespray", targets: map[string]float64{"Ansible": 25}, needs: "KUBESPRAY", inLab: true, warmPeers: true,
		prepare: prepareKubespray, command: preinstall,
	},
	{name: "ping", targets: map[string]float64{"Ansible": 5}, warmPeers: true, command: fixed("ansible localhost -m ping")},
	{name: "ping-cold", targets: map[string]float64{"Ansible": 1}, cold: true, command: fixed("ansible localhost -m ping")},
	{
		name: "inventory", targets: map[string]float64{"Ansible": 20}, prepare: writeFleet,
		command: func(b *bench, _ program) (args, env []string) {
			return []string{"ansible-inventory", "--list", "-i", filepath.Join(b.scratch, "fleet.ini")}, nil
		},
	},
}

func rowNames() (names []string) {
	for _, r := range rows {
		names = append(names, r.name)
	}
	return names
}

func fixed(line string) func(*bench, program) (args, env []string) {
	return func(*bench, program) (args, env []string) { return strings.Fields(line), nil }
}

func converge(b *bench, _ program) (args, env []string) {
	return []string{"ansible-playbook", "-f", fmt.Sprint(b.hosts), "converge.yml"}, nil
}

func removeExecutors(b *bench) error {
	for host := 1; host <= b.hosts; host++ {
		if _, err := b.lab(b.ctx, "sh", fmt.Sprint("node", host), "rm -rf /root/.wasible-executor /home/*/.wasible-executor"); err != nil {
			return err
		}
	}
	return nil
}

// writeFleet writes an inventory of 50,000 hosts in 100 groups.
func writeFleet(b *bench) error {
	var text []byte
	for rack := range 100 {
		text = fmt.Appendf(text, "[rack%[1]d]\nr%[1]d-[001:500] weight=%[1]d\n[rack%[1]d:vars]\nzone=z%[2]d\n", rack, rack%4)
	}
	return os.WriteFile(filepath.Join(b.scratch, "fleet.ini"), text, 0o600)
}
