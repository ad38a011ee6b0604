//go:build !lab

package scale

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// withExecutor is a project on this machine, whose commands are not the children of wasible itself.
func withExecutor(t *testing.T, playbook string) *project {
	p := newProject(t, "here ansible_connection=local ansible_become=true ansible_become_exe='sh sudo'", playbook)
	p.write("sudo", `while [ "$1" != -u ]; do shift; done; shift 2; exec "$@"`)
	p.env = []string{"ANSIBLE_BECOME_ALLOW_SAME_USER=1", "HOME=" + p.dir}
	return p
}

func TestOnlyAKnownOutcomeIsTriedAgain(t *testing.T) {
	cases := []struct {
		name, script, keywords, says string
		runs                         int
	}{
		{"the command fails", "exit 1", "", `"rc": 1,`, 2},
		{"the command is killed", "kill -KILL $$", "", `"rc": -9,`, 2},
		{"the executor is killed", "kill -KILL $PPID", "", "ended before", 1},
		{"it is killed under until", "kill -KILL $PPID", ", register: r, until: r is success", "ended before", 1},
		{"a job fails", "exit 1", ", async: 60", `"rc": 1,`, 2},
		{"a job is stopped at its limit", "[ $(wc -l <runs) = 1 ] || exit 1; sleep 60", ", async: 1, poll: 1", `"rc": 1,`, 2},
		{"a job vanishes", "kill -KILL $PPID", ", async: 1, poll: 1", "did not complete", 1},
		{"a job loses its files", "rm -r jobs", ", async: 60", "could not find job", 1},
	}
	var runs []*process
	for _, c := range cases {
		p := withExecutor(t, fmt.Sprintf(
			"- {hosts: all, gather_facts: false, tasks: [{shell: 'echo >>runs; %s', retries: 1, delay: 0%s}]}", c.script, c.keywords))
		runs = append(runs, p.start("-e", "ansible_async_dir="+p.dir+"/jobs"))
	}
	for i, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			runs[i].T = t
			output := runs[i].expect(2)
			started, err := os.ReadFile(filepath.Join(runs[i].cmd.Dir, "runs"))
			must(t, err)
			wantCount(t, output, c.says, 1)
			wantCount(t, string(started), "\n", c.runs)
			wantCount(t, output, "is not tried again, as its outcome is unknown", 2-c.runs)
		})
	}
}

func TestAJobInTheControllerIsNotTriedAgainWithoutItsOutcome(t *testing.T) {
	p := withExecutor(t, `
- hosts: all
  gather_facts: false
  tasks:
    - copy: {content: new, dest: file, validate: "sh -c 'kill -KILL $PPID' %s"}
      async: 60
      retries: 1
      delay: 0
`)
	wantCount(t, p.start().expect(2), "is not tried again, as its outcome is unknown", 1)
}
