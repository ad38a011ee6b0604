package executor

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/executor/place"
	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

// dress gives a new file, which is still private, the attributes of the old one that it is to replace,
// and then those that were asked for. At no step may anyone read it who may not in the end.
func dress(file *os.File, oldPlace place.Place, old *unix.Stat_t, to owner, wanted *int, carried map[string][]byte) error {
	fd := int(file.Fd())
	if old != nil || carried != nil || isBesideHome(fd) {
		dropInheritedACL(fd)
	}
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
	if err := copyExtended(fd, carried, mode, to.differsFrom(owner{int64(os.Geteuid()), int64(os.Getegid())})); err != nil {
		return err
	}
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

// isBesideHome reports whether Ansible would move a new file here from remote_tmp, so that it inherits nothing.
func isBesideHome(fd int) bool {
	var st unix.Stat_t
	home, _ := stat(os.Getenv("HOME"))
	return home == nil || unix.Fstat(fd, &st) != nil || st.Dev == home.Dev
}

// carried returns the extended attributes that a call takes from its source, or nil if it takes none.
func (t *Task) carried(c *operation.Call) (map[string][]byte, error) {
	if c.Carry == "" {
		return nil, nil
	}
	source, err := t.find(c.From, fence.Following)
	if err != nil {
		return nil, operation.About(c.From, err)
	}
	defer source.Close()
	all := source.Extended()
	maps.DeleteFunc(all, func(name string, _ []byte) bool {
		isPlain := strings.HasPrefix(name, "user.") || strings.HasPrefix(name, "system.posix_acl_")
		return !isPlain && (name != place.Capabilities || c.Carry != protocol.CarryAll)
	})
	return all, nil
}

// carryToFolder gives a new folder its source's attributes in place of those that it has inherited.
func (t *Task) carryToFolder(c *operation.Call) error {
	carried, err := t.carried(c)
	if err != nil {
		return err
	}
	p, err := t.find(c.Path, fence.Writing|fence.Following)
	if err != nil {
		return err
	}
	defer p.Close()
	folder, err := p.Open(unix.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil // its mode shuts even its owner out
	}
	defer folder.Close()
	var st unix.Stat_t
	fd := int(folder.Fd())
	if err := unix.Fstat(fd, &st); err != nil {
		return err
	}
	dropInheritedACL(fd)
	return copyExtended(fd, carried, int(st.Mode), false)
}

// touch makes an empty file in its place, so that a default ACL decides who may use it.
func touch(c *operation.Call, p place.Place, to owner) error {
	file, err := p.Open(unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL, uint32(modeOr(c.Mode, 0o666)&0o777))
	if errors.Is(err, unix.EEXIST) {
		return operation.Conflict(c.Path)
	} else if err != nil {
		return err
	}
	if err = errors.Join(file.Close(), setAttributes(p, false, to, c.Mode)); err != nil {
		_ = p.Unlink()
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
	return dress(file, from, &old, owner{unchanged, unchanged}, nil, nil)
}
