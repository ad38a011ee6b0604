package main

import (
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"
)

// taskText is a pair's task as an item of a play's tasks, with its result registered.
func taskText(p pair, register string) (string, error) {
	task := p.task()
	task["register"], task["ignore_errors"] = register, true
	if len(p.fixture.Setting.Vars) > 0 {
		task["vars"] = p.fixture.Setting.Vars
	}
	text, err := yaml.Marshal([]any{task})
	return p.fill(string(text)), err
}

func playText(host string, tasks ...string) string {
	lines := strings.ReplaceAll(strings.TrimSpace(strings.Join(tasks, "")), "\n", "\n    ")
	return fmt.Sprintf("- hosts: %s\n  gather_facts: false\n  tasks:\n    %s\n", host, lines)
}

// playbookText runs a batch, and writes what each task returned and set to resultsFile on the controller.
func (b batch) playbookText(host, hostTool, resultsFile string) (string, error) {
	var tasks, observed []string
	turn := func(old, next string) {
		if b.alone() {
			tasks = append(tasks, fmt.Sprintf("- {raw: %s turn %s %s, check_mode: false}\n", hostTool, old, next))
		}
	}
	previous := "-"
	for _, p := range b {
		id := p.id()
		task, err := taskText(p, "r"+id)
		if err != nil {
			return "", err
		}
		turn(previous, id)
		tasks, previous = append(tasks, task), id
		var variables []string
		for _, name := range p.fixture.Setting.Sets {
			variables = append(variables, p.fill(fmt.Sprintf("'%[1]s': %[1]s | default('<undefined>')", name)))
		}
		observed = append(observed, fmt.Sprintf("'%[1]s': {'result': r%[1]s, 'vars': {%s} }", id, strings.Join(variables, ", ")))
	}
	turn(previous, "-")
	content := "{{ {" + strings.Join(observed, ", ") + "} | to_json }}"
	tasks = append(tasks, fmt.Sprintf("- {copy: {content: %q, dest: %q}, delegate_to: localhost, check_mode: false}\n", content, resultsFile))
	return playText(host, tasks...), nil
}
