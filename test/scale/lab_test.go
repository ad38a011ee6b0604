//go:build lab

package scale

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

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
	return lab(t, "sh", "node1", script)
}

func lab(t *testing.T, args ...string) string {
	t.Helper()
	output, err := exec.Command(os.Getenv("LAB_TOOL"), args...).CombinedOutput()
	if err != nil {
		t.Fatalf("lab %s: %v\n%s", args, err, output)
	}
	return string(output)
}

func waitForNoShells(t *testing.T) {
	t.Helper()
	// The user's own systemd lingers for some seconds.
	const leftovers = `ps -eo user=,comm= | grep -E '^deploy | (sudo|sleep|wasible.*)$' | grep -vE 'systemd|sd-pam' || true`
	eventually(t, "no process of the run is left", func() bool { return onNode1(t, leftovers) == "" })
}

// wantMemoryBelow logs what a run that has ended took, and checks its peak memory.
func (r *process) wantMemoryBelow(limitMB int64, what string) {
	r.Helper()
	peakMB := r.cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10 / 1e6
	r.Logf("%s: %.1f s, %.1f s of CPU, %d MB", what, r.took.Seconds(), r.cpu().Seconds(), peakMB)
	if peakMB >= limitMB {
		r.Errorf("that is not below %d MB", limitMB)
	}
}

func (r *process) cpu() time.Duration {
	return r.cmd.ProcessState.UserTime() + r.cmd.ProcessState.SystemTime()
}

// benchProject runs a playbook of test/bench.
func benchProject(t *testing.T, hosts int, name string) *project {
	path, err := filepath.Abs("../bench/" + name)
	must(t, err)
	return labProject(t, hosts, "- import_playbook: "+path)
}

func TestAConvergedTaskTakesOneRoundTrip(t *testing.T) {
	hosts := min(size(2, 200), labHosts(t))
	p := benchProject(t, hosts, "converge.yml")
	r := p.start()
	r.finish()
	r.wantMemoryBelow(500, fmt.Sprint(hosts, " hosts, first run"))
	r = p.start("--profile")
	output := r.finish()
	r.wantMemoryBelow(500, fmt.Sprint(hosts, " hosts, second run"))
	wantCount(t, output, ": ok=63   changed=0 ", hosts)
	// Trips for each run of a task, where that is not one.
	others := map[string]int{"Gathering Facts": 2, "Create directories": 3, "Set up each service": 0, "Stop for maintenance": 0, "Check the result": 0}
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
}

func TestControllerWorkGrowsWithTheHosts(t *testing.T) {
	p := benchProject(t, 0, "logic.yml")
	cpuFor := func(hosts int) time.Duration {
		p.write("hosts", fmt.Sprintf("[nodes]\nn[0001:%04d] ansible_connection=local\n[control]\nn[0001:0003]\n", hosts))
		r := p.start()
		wantCount(t, r.finish(), " failed=0 ", hosts)
		r.wantMemoryBelow(1000, fmt.Sprint(hosts, " hosts"))
		return r.cpu()
	}
	cpuFor(100) // this also fills the compile cache
	if *long {
		// Linear growth gives 10, and quadratic 100.
		if few, many := cpuFor(500), cpuFor(5000); many > 20*few {
			t.Errorf("ten times the hosts take %d times the CPU", many/few)
		}
	}
}

func TestALargeInventoryIsListed(t *testing.T) {
	racks := size(4, 100)
	var inventory strings.Builder
	for rack := range racks {
		fmt.Fprintf(&inventory, "[rack%[1]d]\nr%[1]d-[001:500] weight=%[1]d\n[rack%[1]d:vars]\nzone=z%[2]d\n", rack, rack%4)
	}
	r := newProject(t, inventory.String(), "").command("inventory", "-i", "hosts", "--list")
	wantCount(t, r.finish(), `"zone": "z`, racks*500)
	r.wantMemoryBelow(500, fmt.Sprint(racks*500, " hosts"))
}

func TestScarceConnectionsOnlySlowARun(t *testing.T) {
	const playbook = "- {hosts: all, gather_facts: false, become: true, tasks: [ping: , command: 'true']}"
	hosts := size(24, 200) // beyond sshd's MaxStartups and MaxSessions of 10
	const proxyJump, proxyCommand = "-o ProxyJump=root@198.18.1.1", `-o ProxyCommand="ssh -F ssh_config -W %h:%p root@198.18.1.1"`
	for _, c := range []struct{ name, descriptors, sshArgs string }{
		{"few descriptors", "24", ""},
		{"one bastion", "1024", proxyJump},
		{"one bastion by ProxyCommand", "1024", proxyCommand},
		{"few descriptors and a ProxyCommand", "64", proxyCommand},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.sshArgs == proxyCommand && !*long {
				t.Skip("needs -long: each host costs two logins")
			}
			p := labProject(t, hosts, playbook)
			p.wrapper = []string{"sh", "-c", `ulimit -n "$0" && exec "$@"`, c.descriptors}
			r := p.start("--ssh-extra-args="+c.sshArgs, "-f", "200")
			wantCount(t, r.finish(), ": ok=2 ", hosts)
			r.wantMemoryBelow(1000, fmt.Sprint(hosts, " hosts"))
		})
	}
	t.Run("one delegate", func(t *testing.T) {
		p := labProject(t, hosts, "- {hosts: all, gather_facts: false, tasks: [{command: sleep 0.2, delegate_to: h1}]}")
		wantCount(t, p.run("-f", "200"), ": ok=1 ", hosts)
	})
}
