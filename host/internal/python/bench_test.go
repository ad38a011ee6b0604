package python_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"
)

// extraCPU plays site.yml with n for its count, and returns the processor time that this process took, less that of a play with a count of 1.
func extraCPU(b *testing.B, n int) time.Duration {
	cpuOf := func(n int) time.Duration {
		var before, after syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &before)
		expect(b, fmt.Sprintf("playbook site.yml -e n=%d", n), 0)
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &after)
		return time.Duration(after.Utime.Nano() + after.Stime.Nano() - before.Utime.Nano() - before.Stime.Nano())
	}
	cpuOf(1) // this fills the cache, and converges
	return cpuOf(n+1) - cpuOf(1)
}

func BenchmarkFilter(b *testing.B) {
	const calls = 20_000
	inProject(b, map[string]string{
		"filter_plugins/f.py": "class FilterModule:\n    def filters(self): return {'slug': lambda n: '-'.join(f'Item {n}'.lower().split())}",
		"site.yml":            localPlay(`debug: {msg: "{{ range(n | int) | map('slug') | list | length }}"}`),
	})
	for b.Loop() {
		b.ReportMetric(extraCPU(b, calls).Seconds()*1e3/calls, "cpu-ms/call")
	}
}

func BenchmarkGitConfig(b *testing.B) {
	const tasks = 200
	needCore(b)
	const task = `community.general.git_config: {scope: file, file: "{{ playbook_dir }}/config", name: a.b, value: c}`
	inProject(b, map[string]string{"site.yml": localPlay(`{` + task + `, loop: "{{ range(n | int) | list }}"}`)})
	expect(b, "init --yes --local", 0)
	for b.Loop() {
		b.ReportMetric(extraCPU(b, tasks).Seconds()*1e3/tasks, "cpu-ms/task")
	}
	// Memory is that of tasks that are under way together, each waiting for a slow git.
	const hosts = 100
	write(b, "hosts", fmt.Sprintf("h[1:%d] ansible_connection=local", hosts))
	write(b, "slow/git", "#!/bin/sh\nsleep 5; echo c")
	write(b, "many.yml", `[{hosts: all, gather_facts: false, tasks: [{`+task+`, environment: {PATH: "{{ playbook_dir }}/slow:/usr/bin:/bin"}}]}]`)
	if err := syscall.Chmod("slow/git", 0o755); err != nil {
		b.Fatal(err)
	}
	before, during := privateMB(b), make(chan float64)
	go func() {
		time.Sleep(4 * time.Second)
		during <- privateMB(b)
	}()
	expect(b, "playbook -i hosts many.yml -f 100", 0)
	b.ReportMetric((<-during-before)/hosts, "MB/task")
}

// privateMB leaves out what is shared, such as the pages of an image.
func privateMB(b *testing.B) (mb float64) {
	_, rest, _ := strings.Cut(read(b, "/proc/self/status"), "RssAnon:")
	if _, err := fmt.Sscan(rest, &mb); err != nil {
		b.Error(err)
	}
	return mb / 1024
}
