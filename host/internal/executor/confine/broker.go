//go:build linux && (amd64 || arm64)

package confine

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/executor/place"
	"github.com/wasible/wasible/host/internal/fence"
)

// Broker answers a command's calls, one at a time. See seccomp_unotify(2).
//
// The command can change its memory at any time. So the broker acts itself, on its own copy of a path,
// and lets the kernel go on with a call only if Landlock will check it or registers alone decide it.
type Broker struct {
	Terms
	listener, wake int
	session        int
	ended          chan struct{}
	denials        []Denial
}

func newBroker(listener int, t Terms, session int) (*Broker, error) {
	wake, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
	if err != nil {
		_ = unix.Close(listener)
		return nil, err
	}
	own := *t.Guard
	if t.Guard = &own; t.How.Has(fence.ReadsAll) {
		own.Read = fence.Everything
	}
	b := &Broker{Terms: t, listener: listener, wake: wake, session: session, ended: make(chan struct{})}
	go b.serve()
	return b, nil
}

// HasClients reports whether any of the command's processes is left.
func (b *Broker) HasClients() bool {
	state := []unix.PollFd{{Fd: int32(b.listener)}}
	_, _ = unix.Poll(state, 0)
	return state[0].Revents&unix.POLLHUP == 0
}

// End stops answering, and returns the first few denials.
func (b *Broker) End() []Denial {
	_, _ = unix.Write(b.wake, []byte{1, 7: 0})
	<-b.ended
	_, _ = unix.Close(b.wake), unix.Close(b.listener)
	return b.denials
}

// The structs of linux/seccomp.h.
type (
	notification struct {
		id        uint64
		pid, _    uint32
		number, _ uint32
		_         uint64
		args      args
	}
	response struct {
		id    uint64
		value int64
		errno int32
		flags uint32
	}
	newDescriptor struct {
		id                     uint64
		_, source, _, itsFlags uint32
	}
)

func control[T any](b *Broker, command uintptr, message *T) (uintptr, error) {
	for {
		result, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(b.listener), command, uintptr(unsafe.Pointer(message)))
		if errno == 0 {
			return result, nil
		} else if errno != unix.EINTR {
			return 0, errno
		}
	}
}

func (b *Broker) serve() {
	defer close(b.ended)
	for {
		state := []unix.PollFd{{Fd: int32(b.listener), Events: unix.POLLIN}, {Fd: int32(b.wake), Events: unix.POLLIN}}
		if _, err := unix.Poll(state, -1); errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil || state[0].Revents&unix.POLLIN == 0 || state[1].Revents != 0 {
			return
		}
		r := &request{Broker: b}
		if _, err := control(b, unix.SECCOMP_IOCTL_NOTIF_RECV, &r.notification); err == nil {
			_, _ = control(b, unix.SECCOMP_IOCTL_NOTIF_SEND, r.answer()) // the caller may have been killed
		}
	}
}

// A request is one call.
type request struct {
	*Broker
	notification
	result int64
}

// errGoOn leaves a call to the kernel.
var errGoOn = errors.New("the kernel decides")

func (r *request) answer() *response {
	r.Guard.Self = strconv.Itoa(int(r.pid))
	handle := brokered[r.number]
	if handle == nil {
		handle = oldCalls[r.number]
	}
	err := handle(r, r.args)
	errno, isErrno := errors.AsType[unix.Errno](err)
	switch {
	case err == nil:
		return &response{id: r.id, value: r.result}
	case errors.Is(err, errGoOn):
		return &response{id: r.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	case !isErrno:
		r.note(err, false)
		errno = unix.EACCES
	}
	return &response{id: r.id, errno: -int32(errno)}
}

// note keeps a breach for the operator. Other errors are the system's own.
func (r *request) note(err error, cutsOff bool) {
	const maxDenials = 5
	breach, is := errors.AsType[*fence.Breach](err)
	if !is || len(breach.Error()) > 2*unix.PathMax {
		return
	}
	isCutOff := slices.ContainsFunc(r.denials, func(d Denial) bool { return d.CutsOff })
	if d := (Denial{*breach, cutsOff}); !slices.Contains(r.denials, d) && (len(r.denials) < maxDenials || cutsOff && !isCutOff) {
		r.denials = append(r.denials, d)
	}
}

// read copies some of the caller's memory.
func (r *request) read(address uint64, size int) ([]byte, error) {
	buffer := make([]byte, size)
	n, err := unix.ProcessVMReadv(int(r.pid), []unix.Iovec{{Base: &buffer[0], Len: uint64(size)}}, []unix.RemoteIovec{{Base: uintptr(address), Len: size}}, 0)
	if err == nil && n < size {
		err = unix.EFAULT
	}
	return buffer, err
}

func (r *request) text(address uint64) (string, error) {
	const chunk = 512 // so that none spans two pages
	var all []byte
	for len(all) < unix.PathMax {
		more, err := r.read(address, chunk-int(address%chunk))
		if err != nil {
			return "", err
		}
		more, _, ends := bytes.Cut(more, []byte{0})
		if all = append(all, more...); ends {
			return string(all), nil
		}
		address += uint64(len(more))
	}
	return "", unix.ENAMETOOLONG
}

func (r *request) descriptor(fd uint64) string {
	if int32(fd) == unix.AT_FDCWD {
		return fmt.Sprintf("/proc/%d/cwd", r.pid)
	}
	return fmt.Sprintf("/proc/%d/fd/%d", r.pid, int32(fd))
}

// path returns the absolute path that a folder's descriptor and a name stand for. Without an address, it is the descriptor's own.
func (r *request) path(folder, address uint64) (string, error) {
	if address == 0 {
		return r.pathOf(folder)
	}
	name, err := r.text(address)
	if err != nil || path.IsAbs(name) {
		return name, err
	} else if name == "" {
		return "", unix.ENOENT
	}
	base, err := r.pathOf(folder)
	return base + "/" + name, err
}

func (r *request) pathOf(fd uint64) (string, error) {
	name, err := os.Readlink(r.descriptor(fd))
	if err != nil {
		return "", unix.EBADF
	} else if !path.IsAbs(name) {
		return "", unix.EPERM // a pipe or a socket
	}
	return name, nil
}

// umask is the caller's.
func (r *request) umask() int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.pid))
	_, rest, _ := strings.Cut(string(status), "\nUmask:\t")
	line, _, _ := strings.Cut(rest, "\n")
	if mask, err := strconv.ParseUint(line, 8, 9); err == nil {
		return int(mask)
	}
	return r.Umask
}

// create makes a file or folder with the mode that the caller's umask would leave.
func (r *request) create(p place.Place, mode uint32, makeIt func(mode uint32) error) error {
	theirs := r.umask()
	if theirs == r.Umask {
		return makeIt(mode)
	}
	mode &^= uint32(theirs)
	if err := makeIt(mode); err != nil {
		return err
	}
	if st, _ := p.Stat(false); st != nil && mode&uint32(r.Umask) != 0 {
		_ = p.Chmod(mode | st.Mode&unix.S_ISGID) // the file is there all the same, and more private
	}
	return nil
}
