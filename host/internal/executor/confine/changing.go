//go:build linux && (amd64 || arm64)

package confine

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/executor/place"
	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/operation"
)

// Each of these takes the arguments of the call whose name ends in "at".

// hold returns a place that may be changed, for the caller to close.
func (r *request) hold(name string, how fence.Use) (place.Place, error) {
	real, err := r.Guard.Resolve(operation.Unslashed(name), how.Has(fence.Following))
	if err != nil {
		return place.Place{}, err
	}
	if !r.Guard.Allows(real, fence.Writing|how) {
		// Programs make sure of folders and clear away files that they have no business with, and expect the usual error.
		_, missing := place.Named(real).Stat(false)
		if how.Has(fence.OrParent) && missing == nil {
			return place.Place{}, unix.EEXIST
		} else if how.Has(existing) && missing != nil {
			return place.Place{}, missing
		}
		return place.Place{}, denied(real, fence.Writing)
	}
	p, err := place.Hold(real)
	if st, _ := p.Stat(false); err == nil && strings.HasSuffix(name, "/") && st != nil && !place.Is(st, unix.S_IFDIR) {
		p.Close()
		return place.Place{}, unix.ENOTDIR
	}
	return p, err
}

// existing is a use of a file that must be there.
const existing = fence.OrParent << 1

// at acts on a place that may be changed. Without an address, it must still have the descriptor's file.
func (r *request) at(folder, address uint64, how fence.Use, act func(place.Place) error) error {
	name, err := r.path(folder, address)
	if err != nil {
		return err
	}
	p, err := r.hold(name, how)
	if err != nil {
		return err
	}
	defer p.Close()
	if address == 0 {
		open, _ := place.Named(r.descriptor(folder)).Stat(true)
		if st, _ := p.Stat(false); open == nil || st == nil || st.Ino != open.Ino || st.Dev != open.Dev {
			return unix.ENOENT
		}
	}
	return act(p)
}

// subject is at for the calls that take AT_EMPTY_PATH and AT_SYMLINK_NOFOLLOW.
func (r *request) subject(folder, address, flags uint64, act func(place.Place) error) error {
	if name, err := r.text(address); err == nil && name == "" && flags&unix.AT_EMPTY_PATH != 0 {
		address = 0
	}
	return r.at(folder, address, existing|fence.Following.If(address != 0 && flags&unix.AT_SYMLINK_NOFOLLOW == 0), act)
}

func (r *request) mkdir(a args) error {
	return r.at(a[0], a[1], fence.OrParent, func(p place.Place) error { return r.create(p, uint32(a[2])&0o1777, p.Mkdir) })
}

func (r *request) unlink(a args) error {
	if a[2]&unix.AT_REMOVEDIR != 0 {
		return r.at(a[0], a[1], existing, place.Place.Rmdir)
	}
	return r.at(a[0], a[1], existing, place.Place.Unlink)
}

func (r *request) truncate(a args) error {
	return r.subject(cwd, a[0], 0, func(p place.Place) error {
		st, err := p.Stat(false)
		if err != nil {
			return err
		} else if err := r.Guard.CheckRefill(p, int(st.Mode)); err != nil {
			return err
		}
		file, err := p.Open(unix.O_WRONLY|unix.O_NONBLOCK, 0)
		if err != nil {
			return err
		}
		defer file.Close()
		return file.Truncate(int64(a[1]))
	})
}

func (r *request) rename(a args) error {
	flags := uint(uint32(a[4]))
	if flags&^unix.RENAME_NOREPLACE != 0 {
		return unix.EINVAL // as on a file system without them
	}
	return r.at(a[0], a[1], existing, func(from place.Place) error {
		return r.at(a[2], a[3], 0, func(to place.Place) error {
			name, _ := r.text(a[3])
			if st, _ := from.Stat(false); strings.HasSuffix(name, "/") && !place.Is(st, unix.S_IFDIR) {
				return unix.ENOTDIR
			}
			if err := r.Guard.CheckMove(from, to); err != nil {
				return err
			}
			return from.RenameWith(to, flags)
		})
	})
}

func (r *request) symlink(a args) error {
	text, err := r.text(a[0])
	if err != nil {
		return err
	}
	return r.at(a[1], a[2], 0, func(p place.Place) error {
		if err := r.Guard.CheckLink(p, text); err != nil {
			return err
		}
		return p.Symlink(text)
	})
}

// link is refused quietly, since programs such as git try one before a rename.
func (r *request) link(a args) error {
	if !r.Guard.Links {
		return unix.EPERM
	}
	return r.at(a[0], a[1], existing|fence.Following.If(a[4]&unix.AT_SYMLINK_FOLLOW != 0), func(file place.Place) error {
		if st, _ := file.Stat(false); !place.Is(st, unix.S_IFREG) {
			return unix.EPERM
		}
		return r.at(a[2], a[3], 0, func(p place.Place) error { return p.Link(file) })
	})
}

func (r *request) checkMode(mode uint32) error {
	if mode&(unix.S_ISUID|unix.S_ISGID) != 0 && !r.Guard.Setuid {
		return fence.NoSetuid
	}
	return nil
}

// mayHandDownGroup decides on setgid for a folder, where it only gives new files the folder's group.
func (r *request) mayHandDownGroup(p place.Place) bool {
	st, _ := p.Stat(false)
	return st != nil && (st.Mode&unix.S_ISGID != 0 || int(st.Gid) == unix.Getegid() || r.Guard.AnyOwner || slices.Contains(r.GIDs, int(st.Gid)))
}

func (r *request) chmod(a args) error {
	return r.subject(a[0], a[1], 0, func(p place.Place) error {
		mode := uint32(a[2]) & 0o7777
		if refusal := r.checkMode(mode); refusal != nil && mode&unix.S_ISUID == 0 && r.mayHandDownGroup(p) {
			return p.ChmodFolder(mode, refusal)
		} else if refusal != nil {
			return refusal
		}
		return p.Chmod(mode)
	})
}

// setAttribute takes the arguments of setxattr(2). Programs take its failure for the file system's, and go on.
func (r *request) setAttribute(a args) error {
	const plainACL = 28 // the size of one that says no more than a mode
	if name, _ := r.text(a[1]); !strings.HasPrefix(name, "system.posix_acl_") || a[3] > plainACL {
		r.note(&fence.Breach{Reason: "a confined command cannot set ACLs or extended attributes", Grant: fence.Free}, false)
	}
	return unix.EOPNOTSUPP
}

func (r *request) chown(a args) error {
	return r.subject(a[0], a[1], a[4], func(p place.Place) error {
		st, err := p.Stat(false)
		if err != nil {
			return err
		}
		uid, gid := int(int32(a[2])), int(int32(a[3]))
		isAsked := func(id int, present uint32, asked []int) bool {
			return id == -1 || uint32(id) == present || r.Guard.AnyOwner || slices.Contains(asked, id)
		}
		if !isAsked(uid, st.Uid, r.UIDs) || !isAsked(gid, st.Gid, r.GIDs) {
			return fence.NoOwner
		}
		return p.Chown(uid, gid, false)
	})
}

func (r *request) setTimes(a args) error {
	var times []unix.Timespec
	if a[2] != 0 {
		times = make([]unix.Timespec, 2)
		raw, err := r.read(a[2], binary.Size(times))
		if _, garbled := binary.Decode(raw, binary.NativeEndian, times); errors.Join(err, garbled) != nil {
			return unix.EFAULT
		}
	}
	return r.subject(a[0], a[1], a[3], func(p place.Place) error { return p.SetTimes(times, false) })
}
