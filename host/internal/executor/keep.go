package executor

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/executor/place"
)

// dress gives a new file, which is still private, the attributes of the old one that it is to replace,
// and then those that were asked for. At no step may anyone read it who may not in the end.
func dress(file *os.File, oldPlace place.Place, old *unix.Stat_t, to owner, wanted *int) error {
	fd := int(file.Fd())
	dropInheritedACL(fd)
	mode, kept := 0o666&^umask, owner{unchanged, unchanged}
	if old != nil {
		mode, kept = int(old.Mode&0o7777), owner{int64(old.Uid), int64(old.Gid)}
		// Only root can keep any owner.
		if unix.Fchown(fd, int(kept.uid), int(kept.gid)) != nil {
			_ = unix.Fchown(fd, unchanged, int(kept.gid))
		}
	}
	if to != (owner{unchanged, unchanged}) {
		if err := unix.Fchown(fd, int(to.uid), int(to.gid)); err != nil {
			return err
		}
	}
	// The kernel takes a file's powers when it changes hands.
	changesHands := to.differsFrom(kept)
	if changesHands && mode&unix.S_IXGRP != 0 {
		mode &^= unix.S_ISGID
	}
	if changesHands {
		mode &^= unix.S_ISUID
	}
	mode = modeOr(wanted, mode)
	if old != nil {
		if err := copyExtended(fd, oldPlace.Extended(), mode, changesHands); err != nil {
			return err
		}
	}
	err := unix.Fchmod(fd, uint32(mode))
	if wanted == nil && isUnsupported(err) {
		return nil // such as FAT, where the mount decides
	}
	return err
}

func (o owner) differsFrom(now owner) bool {
	return o.uid != unchanged && o.uid != now.uid || o.gid != unchanged && o.gid != now.gid
}

// isUnsupported is a refusal by the file system, or for want of privilege, that Ansible passes over too.
func isUnsupported(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, os.ErrPermission) || errors.Is(err, unix.EINVAL)
}

const accessACL = "system.posix_acl_access"

// ofContent are attributes that vouch for the old content.
var ofContent = []string{"security.ima", "security.evm", "com.apple.decmpfs", "com.apple.ResourceFork"}

// copyExtended carries over extended attributes, among which are ACLs, capabilities and the SELinux label.
func copyExtended(fd int, all map[string][]byte, mode int, changesHands bool) error {
	names := slices.Sorted(maps.Keys(all))
	// The ACL comes last, since it may take away our leave to set the others.
	if i := slices.Index(names, accessACL); i >= 0 {
		names = append(slices.Delete(names, i, i+1), accessACL)
	}
	for _, name := range names {
		if slices.Contains(ofContent, name) || name == place.Capabilities && changesHands {
			continue
		}
		content := all[name]
		if name == accessACL {
			fitACL(content, mode)
		}
		if err := unix.Fsetxattr(fd, name, content, 0); err != nil && !isUnsupported(err) {
			return err
		}
	}
	return nil
}

// fitACL does to an ACL what chmod would. After a header of 4 bytes, an entry has a tag
// and permissions of 2 bytes each, and an id of 4; all are little-endian (acl(5), posix_acl_xattr.h).
func fitACL(acl []byte, mode int) {
	const user, group, mask, other = 0x01, 0x04, 0x10, 0x20
	permissions := map[byte]*byte{}
	for i := 4; i+8 <= len(acl); i += 8 {
		permissions[acl[i]] = &acl[i+2]
	}
	shifts := map[byte]int{user: 6, mask: 3, other: 0}
	if permissions[mask] == nil {
		shifts[group] = 3
	}
	for tag, shift := range shifts {
		if p := permissions[tag]; p != nil {
			*p = byte(mode >> shift & 7)
		}
	}
}

// duplicate copies a regular file to a new name, with its attributes and times.
func duplicate(ctx context.Context, from, to place.Place) (err error) {
	source, err := from.Open(unix.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	var old unix.Stat_t
	if err := unix.Fstat(int(source.Fd()), &old); err != nil {
		return err
	}
	file, err := to.Create()
	if err != nil {
		return err
	}
	defer func() {
		if err = errors.Join(err, file.Close()); err != nil {
			_ = to.Unlink()
			return
		}
		_ = to.SetTimes([]unix.Timespec{old.Atim, old.Mtim}, false) // it may no longer be ours
	}()
	if err := pour(ctx, file, source); err != nil {
		return err
	}
	return dress(file, from, &old, owner{unchanged, unchanged}, nil)
}
