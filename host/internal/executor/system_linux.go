package executor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// processTable leaves out zombies. It is empty where /proc is not mounted.
func processTable() (table []living) {
	for _, name := range namesIn("/proc") {
		pid, err := strconv.Atoi(name)
		if err != nil {
			continue
		}
		// The program's name is in brackets, and may hold any character: see proc_pid_stat(5).
		content, _ := os.ReadFile("/proc/" + name + "/stat")
		_, line, _ := strings.Cut(string(content), "(")
		end := strings.LastIndexByte(line, ')')
		l, state := living{pid: pid, name: line[:max(end, 0)]}, ""
		if _, err := fmt.Sscan(line[end+1:], &state, &l.parent, &l.group, &l.session); err == nil && state != "Z" {
			table = append(table, l)
		}
	}
	return table
}

// ownProgram still leads to the running program when its file has been replaced.
func ownProgram(otherwise string) string {
	const self = "/proc/self/exe"
	if _, err := stat(self); err != nil {
		return otherwise
	}
	return self
}

// dropInheritedACL makes a file like Ansible's, which is made elsewhere and then moved.
func dropInheritedACL(fd int) {
	_, _ = unix.Fremovexattr(fd, accessACL), unix.Fremovexattr(fd, "system.posix_acl_default")
}

// relabel gives a new file the label that SELinux's policy has for its name.
func relabel(ctx context.Context, name string) {
	if _, err := stat("/sys/fs/selinux/enforce"); err != nil {
		return
	}
	if program, err := findProgram("", "restorecon", "/usr/sbin:/sbin"); err == nil {
		_ = exec.CommandContext(ctx, program, "--", name).Run() // it fails where the file system has no labels
	}
}
