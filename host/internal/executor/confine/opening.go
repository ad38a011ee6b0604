//go:build linux && (amd64 || arm64)

package confine

import (
	"errors"
	"fmt"
	"os"
	"path"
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
	return r.Guard.Allows(real, fence.Reading) || (isOwn || isWithin(real, systemPlaces) || isWithin(real, publicPlaces)) && isPublic(real)
}

// open takes the arguments of openat(2).
func (r *request) open(a args) error {
	flags, mode := int(int32(a[2])), uint32(a[3])&0o7777
	if flags&unix.O_PATH != 0 {
		return errGoOn
	} else if flags&unix.O_TMPFILE == unix.O_TMPFILE {
		return unix.EOPNOTSUPP
	}
	how := fence.Writing.If(flags&changingFlags != 0)
	if how == fence.Reading && r.How.Has(fence.ReadsAll) {
		return errGoOn
	}
	name, err := r.path(a[0], a[1])
	if err != nil {
		return err
	}
	real, err := r.Guard.Resolve(name, flags&unix.O_NOFOLLOW == 0 && flags&(unix.O_CREAT|unix.O_EXCL) != unix.O_CREAT|unix.O_EXCL)
	if err != nil {
		return err
	}
	if strings.HasSuffix(name, "/") {
		flags |= unix.O_DIRECTORY
	}
	switch {
	case real == os.DevNull || how == fence.Reading && slices.Contains(endlessDevices, real):
		return r.openDevice(real, flags)
	case strings.HasPrefix(real, "/proc/"+r.Guard.Self+"/fd/pipe:"):
		return r.reopenPipe(path.Base(real), flags)
	case how == fence.Reading && r.mayRead(real) || r.Guard.Allows(real, how):
		return r.openFor(real, flags, mode)
	}
	st, missing := place.Named(real).Stat(false)
	if missing != nil && flags&unix.O_CREAT == 0 {
		return missing
	} else if isProbe(real, st, how, flags&unix.O_NOCTTY != 0) {
		return unix.EACCES
	}
	return denied(real, how)
}

var endlessDevices = []string{"/dev/zero", "/dev/random", "/dev/urandom"}

func (r *request) openDevice(real string, flags int) error {
	p, err := place.Hold(real)
	if err != nil {
		return err
	}
	defer p.Close()
	if flags&unix.O_EXCL != 0 {
		return unix.EEXIST
	}
	fd, err := p.Descriptor(flags&(unix.O_ACCMODE|unix.O_DIRECTORY), 0)
	if err != nil {
		return err
	}
	return r.hand(fd, flags)
}

// reopenPipe is for such names as /dev/stdin.
func (r *request) reopenPipe(pipe string, flags int) error {
	own, err := place.Named("/proc/" + r.Guard.Self + "/fd").Enter(true)
	if err != nil {
		return err
	}
	defer own.Close()
	for _, number := range own.Names {
		// The descriptor may be another file's by the time that it is opened, so it is pinned first.
		pinned, err := own.At(number).Descriptor(unix.O_PATH, 0)
		if err != nil {
			continue
		}
		ours, fd := place.Named(fmt.Sprint("/proc/self/fd/", pinned)), -1
		if text, _ := ours.Readlink(); text == pipe {
			fd, _ = ours.Descriptor(flags&unix.O_ACCMODE|unix.O_NONBLOCK, 0)
		}
		if _ = unix.Close(pinned); fd >= 0 {
			return r.hand(fd, flags)
		}
	}
	return unix.ENXIO
}

// isProbe reports whether a denial goes unreported. A folder that is opened to be listed is no probe: a shell would take it for empty.
// GNU's tools open those on their way with O_NOCTTY, and fail aloud if they did mean to list one.
func isProbe(real string, st *unix.Stat_t, how fence.Use, isPassedThrough bool) bool {
	if how == fence.Reading {
		return isWithin(real, probedPlaces) || isPassedThrough && place.Is(st, unix.S_IFDIR) && !isWithin(real, publicPlaces)
	}
	return place.Is(st, unix.S_IFCHR)
}

func denied(real string, how fence.Use) error {
	verb := "read"
	if how.Has(fence.Writing) {
		verb = "change"
	}
	return &fence.Breach{Reason: fmt.Sprintf("the command may not %s %q", verb, real), Grant: fence.Outside(real, how).Grant}
}

// openFor hands the caller a file or folder. Opening anything else may block or do something, so it is refused.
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
		if err = r.checkMode(mode); err == nil {
			err = r.create(p, mode, open)
		}
	case place.Is(st, unix.S_IFREG) && flags&changingFlags != 0:
		if err = r.Guard.CheckRefill(p, int(st.Mode)); err == nil {
			err = open(mode & 0o777)
		}
	case st == nil || place.Is(st, unix.S_IFREG) || place.Is(st, unix.S_IFDIR) || place.Is(st, unix.S_IFLNK):
		err = open(mode & 0o777)
	default:
		return unix.EACCES
	}
	if err != nil {
		return err
	}
	return r.hand(fd, flags)
}

// hand makes a descriptor the call's result, and closes our copy.
func (r *request) hand(fd, flags int) error {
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
	st, missing := place.Named(real).Stat(false)
	switch {
	case errors.Join(err, missing) != nil || r.mayRead(real) || real == os.DevNull || slices.Contains(endlessDevices, real):
		return errGoOn
	case isProbe(real, st, fence.Reading, true):
		return unix.EACCES
	}
	return denied(real, fence.Reading)
}
