//go:build linux && (amd64 || arm64)

package confine

import (
	"os"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/executor/place"
	"github.com/wasible/wasible/host/internal/fence"
)

// systemPlaces hold programs and libraries. Landlock must let all of them be read, or none could run.
// So the broker never leaves it an open for reading.
var systemPlaces = strings.Fields(`/bin /sbin /lib /lib32 /lib64 /usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec
	/usr/share /usr/include /usr/local/bin /usr/local/sbin /usr/local/lib /usr/local/lib64 /usr/local/libexec /usr/local/share`)

const (
	// The rights of Landlock's first version. The filter has the calls that later ones cover.
	allRights  = unix.LANDLOCK_ACCESS_FS_MAKE_SYM<<1 - 1
	readRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE
)

// landlockRules allows reading whole trees and single files, since the broker cannot run a program for the command.
func landlockRules(t Terms) (*os.File, error) {
	handled := uint64(allRights) // all that the first struct landlock_ruleset_attr has
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return nil, UnableError("its kernel has no Landlock, or has it turned off")
	}
	rules := os.NewFile(fd, "rules")
	if t.How.Has(fence.ReadsAll) {
		allow(rules, place.Named("/"), readRights, true)
		return rules, nil
	}
	for _, name := range systemPlaces {
		allow(rules, place.Named(name), readRights, true)
	}
	for _, s := range t.Guard.Scopes(fence.Reading) {
		if root, err := place.Hold(s.Root.String()); err == nil {
			if s.IsTree() || len(s.Rest) == 0 {
				allow(rules, root, readRights, s.IsTree())
			}
			root.Close()
		}
	}
	return rules, nil
}

// allow passes over what is not there. A rule that is missing can only deny.
func allow(rules *os.File, p place.Place, rights uint64, isTree bool) {
	fd, err := p.Descriptor(unix.O_PATH, 0)
	if err != nil {
		return
	}
	defer func() { _ = unix.Close(fd) }()
	var st unix.Stat_t
	if unix.Fstat(fd, &st) != nil || place.Is(&st, unix.S_IFDIR) && !isTree {
		return
	}
	if place.Is(&st, unix.S_IFDIR) {
		rights |= unix.LANDLOCK_ACCESS_FS_READ_DIR
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
	_, _, _ = unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, rules.Fd(), unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
}
