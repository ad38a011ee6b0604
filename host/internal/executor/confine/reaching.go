//go:build linux && (amd64 || arm64)

package confine

import (
	"bytes"
	"fmt"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/executor/place"
	"github.com/wasible/wasible/host/internal/fence"
)

// socket allows those that reach no one without connect. Without capabilities, netlink only answers questions.
func (r *request) socket(a args) error {
	family, kind, protocol := int32(a[0]), a[1]&0xf, int32(a[2])
	switch {
	case family == unix.AF_UNIX && (kind == unix.SOCK_STREAM || kind == unix.SOCK_SEQPACKET):
		return errGoOn
	case family == unix.AF_NETLINK && (protocol == unix.NETLINK_ROUTE || protocol == unix.NETLINK_SOCK_DIAG):
		return errGoOn
	case family != unix.AF_UNIX: // a datagram is usually for syslog
		r.note(&fence.Breach{Reason: "a confined command cannot use the network", Grant: fence.Free}, true)
	}
	return unix.EACCES
}

// connect reads the address only to say what was denied.
func (r *request) connect(a args) error {
	const pathOffset = 2
	size := min(int(uint32(a[2])), unix.SizeofSockaddrUnix)
	if size <= pathOffset {
		return unix.EINVAL
	}
	address, err := r.read(a[1], size)
	if err != nil {
		return err
	}
	raw, _, _ := bytes.Cut(address[pathOffset:], []byte{0})
	name := string(raw)
	if _, err := place.Named(name).Stat(true); err != nil && strings.HasPrefix(name, "/") {
		return err
	}
	// The C library asks these about users, and has the files to fall back on.
	if !strings.Contains(name, "/nscd/") && !strings.Contains(name, "/systemd/userdb/") {
		r.note(&fence.Breach{Reason: fmt.Sprintf("a confined command cannot reach the socket %q", name), Grant: fence.Free}, !strings.Contains(name, "/sss/"))
	}
	return unix.EACCES
}

// signal takes the arguments of kill(2), and keeps signals within the command's session.
func (r *request) signal(a args) error {
	pid, signal := int(int32(a[0])), int32(a[1])
	if signal == 0 && pid > 0 {
		return unix.Kill(pid, 0) // with our capabilities, so that the answer is true
	}
	if pid == 0 {
		return errGoOn
	}
	session, err := unix.Getsid(max(pid, -pid)) // a group has the number of its leader
	if err != nil {
		return err
	} else if session != r.session { // for -1, which is all, that of init
		r.note(&fence.Breach{Reason: "a confined command can signal only its own processes"}, false)
		return unix.EPERM
	}
	return errGoOn
}
