//go:build lab

package scale

import (
	"crypto/sha1"
	"fmt"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestCtrlCLeavesNoShell(t *testing.T) {
	hosts := size(1, 200)
	r := labProject(t, hosts, `
- hosts: all
  gather_facts: false
  tasks:
    - {stat: {path: /}, become: true}
    - {shell: sleep 600 | cat, become: true}
    - debug: {msg: too far}
`).start()
	eventually(t, "the command runs", func() bool { return strings.Contains(onNode1(t, "ps -eo args"), "\nsleep 600\n") })
	r.signal(syscall.SIGINT)
	output := r.expect(99)
	wantCount(t, output, ": ok=1 ", hosts)
	wantCount(t, output, "too far", 0)
	waitForNoShells(t)
}

func TestASecondCtrlCDoesNotWaitForAStalledHost(t *testing.T) {
	waitForNoShells(t)
	r := labProject(t, 1, `
- hosts: all
  gather_facts: false
  tasks:
    - shell: kill -STOP $(ps -u deploy -o pid=,comm= | awk '$2 == "sshd" { print $1 }')
`).start("-T", "600", "--ssh-extra-args", "-o ServerAliveInterval=600")
	var stalled string
	eventually(t, "the host has stalled", func() bool {
		stalled = strings.TrimSpace(onNode1(t, `ps -u deploy -o pid=,stat= | awk '$2 ~ /^T/ { print $1 }'`))
		return stalled != ""
	})
	defer onNode1(t, "kill -CONT "+stalled)
	r.signal(syscall.SIGINT)
	time.Sleep(500 * time.Millisecond)
	if r.ended() {
		t.Fatalf("it did not wait to end the command:\n%s", r.output())
	}
	r.signal(syscall.SIGINT)
	r.expect(99)
}

func TestAKilledControllerLeavesWholeFiles(t *testing.T) {
	const folder = "/home/deploy/killed"
	sizes := []int{100, 50 << 10, 1 << 20, 3 << 20, 9 << 20}
	p := labProject(t, 1, fmt.Sprintf(`
- hosts: all
  gather_facts: false
  tasks:
    - file: {path: %[1]s, state: directory}
    - copy: {src: "f{{ item }}", dest: %[1]s/}
      loop: "{{ range(%[2]d) }}"
`, folder, len(sizes)))
	nextVersion := func(version int) (listing string) {
		for i, size := range sizes {
			content := strings.Repeat(fmt.Sprintf("%9d\n", version), size/10)
			p.write(fmt.Sprint("f", i), content)
			listing += fmt.Sprintf("%x  f%d\n", sha1.Sum([]byte(content)), i)
		}
		return listing
	}
	// startWriting returns once the run has reached the copy task.
	startWriting := func() *process {
		r := p.start()
		eventually(t, "the writes begin", func() bool { return strings.Contains(r.output(), "TASK [copy]") || r.ended() })
		return r
	}
	onNode1(t, "rm -rf "+folder)
	old := nextVersion(0)
	r, began := startWriting(), time.Now()
	r.expect(0)
	writing, random, kills := time.Since(began), rand.New(rand.NewPCG(1, 2)), size(5, 100)
	for version, cutShort := 1, 0; cutShort < kills; version++ {
		if version > 10*kills {
			t.Fatalf("only %d kills came during the writes", cutShort)
		}
		latest := nextVersion(version)
		r := startWriting()
		time.Sleep(time.Duration(random.Float64() * float64(writing)))
		r.signal(syscall.SIGKILL)
		<-r.done
		listing := onNode1(t, "cd "+folder+" && sha1sum f*")
		wantCount(t, listing, "\n", len(sizes))
		for line := range strings.Lines(listing) {
			if !strings.Contains(old+latest, line) {
				t.Errorf("after kill %d, this is neither old nor new: %s", version, line)
			}
		}
		old = listing + latest // a write that had arrived whole may still land
		// Keep the moments spread over the writes, however busy the machine is.
		if listing != latest {
			cutShort, writing = cutShort+1, writing*103/100
		} else {
			writing = writing * 3 / 4
		}
	}
	waitForNoShells(t)
	want := nextVersion(-1)
	p.run()
	if got := onNode1(t, "cd "+folder+" && sha1sum $(ls -A)"); got != want {
		t.Errorf("the next run left:\n%swant:\n%s", got, want)
	}
	wantCount(t, p.run(), " changed=0 ", 1)
}
