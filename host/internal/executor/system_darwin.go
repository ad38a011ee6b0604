package executor

import (
	"context"
	"os"

	"golang.org/x/sys/unix"
)

// processTable leaves out zombies.
func processTable() (table []living) {
	const zombie = 5 // SZOMB in sys/proc.h
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range all {
		p := &all[i]
		if session, err := unix.Getsid(int(p.Proc.P_pid)); err == nil && p.Proc.P_stat != zombie {
			table = append(table, living{int(p.Proc.P_pid), int(p.Eproc.Ppid), int(p.Eproc.Pgid), session, unix.ByteSliceToString(p.Proc.P_comm[:])})
		}
	}
	return table
}

func ownProgram(otherwise string) string {
	if program, err := os.Executable(); err == nil {
		return program
	}
	return otherwise
}

// macOS has ACLs of another kind, which Ansible does not touch, and no SELinux.

func dropInheritedACL(int) {}

func relabel(context.Context, string) {}
