package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// writeCases writes each kind's example as a folder that test/conformance/run-remote can record.
func writeCases(folder string, kinds []*kind) error {
	for _, k := range kinds {
		files, err := caseFiles(k.example)
		if err != nil {
			return err
		}
		dir := filepath.Join(folder, strings.Trim(notInName.ReplaceAllString(strings.ToLower(k.name), "-"), "-"))
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
		for name, text := range files {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}

const listFiles = `find . -mindepth 1 -name .git -prune -o -printf '%p %M %u %g %l\n' | sort
find . -name .git -prune -o -type f -print0 | sort -z | xargs -0r tail -vn 50 | cat -v
`

func caseFiles(v verdict) (map[string]string, error) {
	s := v.fixture.Setting
	task, err := taskText(v.pair, "result")
	if err != nil {
		return nil, err
	}
	files := map[string]string{
		"site.yml": playText(ansibleHost, append([]string{task}, showTasks(v)...)...),
		"start.sh": hostScript(s) + v.fill("\nmkdir -p <dir> && cd <dir> || exit\n") + v.startScript(),
		"look.sh":  v.fill("cd <dir> || exit\n" + listFiles + s.Probe + "\n"),
		"clear.sh": v.fill(s.Clear + "\nrm -rf <dir>\n"),
	}
	cmd := `on_host() { "$LAB_TOOL" sh ` + ansibleHost + ` "$(cat "$1")"; }
trap 'on_host clear.sh >/dev/null' EXIT
on_host start.sh >/dev/null
`
	if s.Project != "" {
		files["project.sh"], cmd = s.Project, cmd+"sh -e project.sh\n"
	}
	if len(s.Debs) > 0 {
		files["debs"] = strings.Join(s.Debs, " ") + "\n"
	}
	cmd += `ansible-playbook -i "$LAB_INVENTORY" site.yml`
	if v.Check {
		cmd += " --check"
	}
	files["cmd"] = cmd + "\necho '## left behind'\non_host look.sh\n"
	return files, nil
}

// showTasks print the keys and variables that differ.
func showTasks(v verdict) []string {
	var tasks []string
	for _, d := range v.faults() {
		if len(d.path) < 2 || d.path[0] == "files" {
			continue
		}
		expression := d.path[1]
		if d.path[0] == "result" {
			expression = "result"
			for _, key := range d.path[1:] {
				if !listIndex.MatchString("." + key) {
					key = "['" + key + "']"
				}
				expression += key
			}
		}
		tasks = append(tasks, fmt.Sprintf("- debug: {msg: %q}\n", "{{ ["+expression+" | default('absent')] }}"))
	}
	return slices.Compact(tasks)
}
