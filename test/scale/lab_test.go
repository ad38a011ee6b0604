//go:build lab

package scale

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

var long = flag.Bool("long", false, "run at full size")

func size(small, full int) int {
	if *long {
		return full
	}
	return small
}

func labHosts(t *testing.T) int {
	inventory, err := os.ReadFile(os.Getenv("LAB_INVENTORY"))
	must(t, err)
	return strings.Count(string(inventory), "ansible_host=")
}

// labProject has n hosts, each with a login of its own. If the lab has fewer, they share its machines.
func labProject(t *testing.T, n int, playbook string) *project {
	var inventory strings.Builder
	for i, machines := 0, labHosts(t); i < n; i++ {
		fmt.Fprintf(&inventory, "h%d ansible_host=198.18.1.%d\n", i+1, i%machines+1)
	}
	p := newProject(t, inventory.String()+"[all:vars]\nansible_user=deploy\n", playbook)
	p.write("ssh_config", fmt.Sprintf("IdentityFile %[1]s/id_ed25519\nUserKnownHostsFile %[1]s/known_hosts\n", filepath.Dir(os.Getenv("LAB_INVENTORY"))))
	p.env = []string{"ANSIBLE_SSH_COMMON_ARGS=-F " + filepath.Join(p.dir, "ssh_config")}
	return p
}

// onNode1 runs a shell line as root on the machine of h1.
func onNode1(t *testing.T, script string) string {
	t.Helper()
	output, err := exec.Command(os.Getenv("LAB_TOOL"), "sh", "node1", script).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func waitForNoShells(t *testing.T) {
	t.Helper()
	// The user's own systemd lingers for some seconds.
	const leftovers = `ps -eo user=,comm= | grep -E '^deploy | (sudo|sleep)$' | grep -vE 'systemd|sd-pam' || true`
	eventually(t, "no process of the run is left", func() bool { return onNode1(t, leftovers) == "" })
}

func (r *process) peakMB() int64 { return r.cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10 }

// benchProject runs a playbook of test/bench.
func benchProject(t *testing.T, hosts int, name string) *project {
	path, err := filepath.Abs("../bench/" + name)
	must(t, err)
	return labProject(t, hosts, "- import_playbook: "+path)
}

func TestAConvergedTaskTakesOneRoundTrip(t *testing.T) {
	hosts := min(size(2, 200), labHosts(t))
	p := benchProject(t, hosts, "converge.yml")
	p.run()
	r := p.start("--profile")
	<-r.done
	output := r.expect(0)
	wantCount(t, output, ": ok=63   changed=0 ", hosts)
	// Trips for each run of a task, where that is not one.
	others := map[string]int{"Gathering Facts": 3, "Create directories": 3, "Set up each service": 0, "Stop for maintenance": 0, "Check the result": 0}
	tasks := regexp.MustCompile(`(?m) (\d+) +(\d+)  (.+) \(\S+:\d+\)$`).FindAllStringSubmatch(output, -1)
	if len(tasks) != 16 {
		t.Fatalf("the profile has %d tasks:\n%s", len(tasks), output)
	}
	for _, task := range tasks {
		runs, _ := strconv.Atoi(task[1])
		each, listed := others[task[3]]
		if !listed {
			each = 1
		}
		if task[2] != strconv.Itoa(runs*each) {
			t.Errorf("%s: %s trips in %d runs, want %d in each", task[3], task[2], runs, each)
		}
	}
	if t.Logf("%d hosts: %d MB", hosts, r.peakMB()); r.peakMB() >= 500 {
		t.Error("that is too much memory")
	}
}

func TestControllerWorkOnManyHosts(t *testing.T) {
	hosts := size(100, 5000)
	p := benchProject(t, 0, "logic.yml")
	p.write("hosts", fmt.Sprintf("[nodes]\nn[0001:%04d] ansible_connection=local\n[control]\nn[0001:0003]\n", hosts))
	r := p.start()
	<-r.done
	wantCount(t, r.expect(0), " failed=0 ", hosts)
	if t.Logf("%d hosts: %d MB, %s of CPU", hosts, r.peakMB(), r.cmd.ProcessState.UserTime()); r.peakMB() >= 1000 {
		t.Error("that is too much memory")
	}
}

func TestScarceConnectionsOnlySlowARun(t *testing.T) {
	const playbook = "- {hosts: all, gather_facts: false, become: true, tasks: [ping: , command: 'true']}"
	hosts := size(24, 200) // beyond sshd's MaxStartups and MaxSessions of 10
	t.Run("few descriptors", func(t *testing.T) {
		p := labProject(t, hosts, playbook)
		p.wrapper = []string{"sh", "-c", `ulimit -n 24 && exec "$@"`, "sh"}
		wantCount(t, p.run(), ": ok=2 ", hosts)
	})
	t.Run("one bastion", func(t *testing.T) {
		output := labProject(t, hosts, playbook).run("--ssh-extra-args", "-o ProxyJump=root@198.18.1.1", "-f", "200")
		wantCount(t, output, ": ok=2 ", hosts)
	})
	t.Run("one delegate", func(t *testing.T) {
		p := labProject(t, hosts, "- {hosts: all, gather_facts: false, tasks: [{command: sleep 0.2, delegate_to: h1}]}")
		wantCount(t, p.run("-f", "200"), ": ok=1 ", hosts)
	})
}
