//go:build linux && (amd64 || arm64)

package confine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/executor/place"
	"github.com/wasible/wasible/host/internal/fence"
)

// publicPlaces hold configuration and facts. A command may read there what every user may.
var publicPlaces = strings.Fields(`/etc /usr/etc /usr/local/etc /var/lib/dpkg /var/lib/rpm /run/systemd/resolve /run/resolvconf /run/utmp
	/proc/cpuinfo /proc/meminfo /proc/loadavg /proc/uptime /proc/version /proc/stat /proc/swaps /proc/filesystems /proc/sys/kernel
	/proc/sys/vm /proc/sys/crypto /sys/devices/system /sys/kernel/mm /sys/fs/cgroup`)

// probedPlaces are where libraries look for what they can do without.
var probedPlaces = strings.Fields("/proc /sys /dev /run")

func isWithin(real string, places []string) bool {
	return slices.ContainsFunc(places, func(folder string) bool { return strings.HasPrefix(real+"/", folder+"/") })
}

func isPublic(real string) bool {
	for need := uint32(unix.S_IROTH); real != ""; need, real = unix.S_IXOTH, real[:strings.LastIndexByte(real, '/')] {
		if st, err := place.Named(real).Stat(false); err != nil || st.Mode&need == 0 {
			return false
		}
	}
	return true
}

func (r *request) mayRead(real string) bool {
	isOwn := strings.HasPrefix(real, "/proc/"+r.Guard.Self+"/")
	return r.Guard.Allows(real, fence.Reading) || (isOwn || isWithin(real, publicPlaces)) && isPublic(real)
}

// open takes the arguments of openat(2).
func (r *request) open(a args) error {
	flags, mode := int(int32(a[2])), uint32(a[3])&0o7777
	if flags&unix.O_PATH != 0 {
		return errGoOn
	} else if flags&unix.O_TMPFILE == unix.O_TMPFILE {
		return unix.EOPNOTSUPP
	}
	// Landlock would check neither: with the first, it takes truncating for reading, and the second asks for no right.
	if access := flags & unix.O_ACCMODE; access == unix.O_RDONLY && flags&unix.O_TRUNC != 0 || access == unix.O_ACCMODE {
		return unix.EACCES
	}
	name, err := r.path(a[0], a[1])
	if err != nil {
		return errGoOn
	}
	real, err := r.Guard.Resolve(name, flags&unix.O_NOFOLLOW == 0 && flags&(unix.O_CREAT|unix.O_EXCL) != unix.O_CREAT|unix.O_EXCL)
	if err != nil {
		return errGoOn
	}
	how := fence.Writing.If(flags&changingFlags != 0)
	if how == fence.Reading && (r.How.Has(fence.ReadsAll) || isWithin(real, systemPlaces)) {
		return errGoOn
	}
	if how == fence.Reading && r.mayRead(real) || r.Guard.Allows(real, how) {
		if strings.HasSuffix(name, "/") {
			flags |= unix.O_DIRECTORY
		}
		return r.openFor(real, flags, mode)
	}
	if st, _ := place.Named(real).Stat(false); (st != nil || flags&unix.O_CREAT != 0) && !isProbe(real, st, how) {
		r.note(denied(real, how), false)
	}
	return errGoOn
}

func isProbe(real string, st *unix.Stat_t, how fence.Use) bool {
	if how == fence.Reading {
		return isWithin(real, probedPlaces) || place.Is(st, unix.S_IFDIR)
	}
	return place.Is(st, unix.S_IFCHR) || strings.Contains(real, "/fd/pipe:")
}

func denied(real string, how fence.Use) error {
	verb := "read"
	if how.Has(fence.Writing) {
		verb = "change"
	}
	return &fence.Breach{Reason: fmt.Sprintf("the command may not %s %q", verb, real), Grant: fence.Outside(real, how).Grant}
}

// openFor hands the caller a file or folder. Opening anything else may block or do something, so that is left to Landlock.
func (r *request) openFor(real string, flags int, mode uint32) error {
	p, err := place.Hold(real)
	if err != nil {
		return err
	}
	defer p.Close()
	var fd int
	open := func(mode uint32) (err error) {
		fd, err = p.Descriptor(flags|unix.O_NONBLOCK, mode)
		return err
	}
	switch st, _ := p.Stat(false); {
	case st == nil && flags&unix.O_CREAT != 0:
		if err = r.checkMode(mode, 0); err == nil {
			err = r.create(p, mode, open)
		}
	case place.Is(st, unix.S_IFREG) && flags&changingFlags != 0:
		if err = r.Guard.CheckRefill(p, int(st.Mode)); err == nil {
			err = open(mode & 0o777)
		}
	case st == nil || place.Is(st, unix.S_IFREG) || place.Is(st, unix.S_IFDIR) || place.Is(st, unix.S_IFLNK):
		err = open(mode & 0o777)
	default:
		return errGoOn
	}
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	if err := unix.SetNonblock(fd, flags&unix.O_NONBLOCK != 0); err != nil {
		return err
	}
	theirs, err := control(r.Broker, unix.SECCOMP_IOCTL_NOTIF_ADDFD, &newDescriptor{id: r.id, source: uint32(fd), itsFlags: uint32(flags & unix.O_CLOEXEC)})
	r.result = int64(theirs)
	return err
}

// access tells the truth about reading. Programs such as git give up on a file that they were told they could read.
func (r *request) access(a args) error {
	name, err := r.path(a[0], a[1])
	if a[2]&unix.R_OK == 0 || err != nil {
		return errGoOn
	}
	real, err := r.Guard.Resolve(name, true)
	if _, missing := place.Named(real).Stat(false); errors.Join(err, missing) != nil || isWithin(real, systemPlaces) || r.mayRead(real) || real == "/dev/null" {
		return errGoOn
	}
	return unix.EACCES
}
