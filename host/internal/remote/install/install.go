// Package install turns a shell into the executor. It finds a copy on the host that can be trusted, or uploads one.
package install

import (
	"context"
	_ "embed" // for the script
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/wasible/wasible/host/internal/executor/built"
	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/host/internal/remote/shell"
	"github.com/wasible/wasible/host/internal/transport"
)

//go:embed launch.sh
var launcher string

// UnableError is a host that cannot run the executor.
type UnableError struct{ Reason string }

func (e *UnableError) Error() string { return e.Reason }

// Launch is one start of the executor.
type Launch struct {
	Args []string
	// IsGuest keeps it out of the home folder if it can: that of a service's user is often the service's data.
	IsGuest bool
	// Distrust uploads it even if there is a copy.
	Distrust bool
	// SFTP, if set, runs as the shell's user.
	SFTP transport.SFTPServer
}

func fileName(e *built.Executor) string { return fmt.Sprintf("executor-%.16s", e.SHA256) }

var library = sync.OnceValue(func() string {
	var cases, names []string
	for _, e := range built.All() {
		names = append(names, fileName(e))
		cases = append(cases, fmt.Sprintf(`Linux\ %s) _arch=%s _name=%s _sha=%s _crc=%s _size=%d ;;`,
			strings.ReplaceAll(e.Machines, "|", `|Linux\ `), e.Arch, fileName(e), e.SHA256, e.Cksum, e.Size))
	}
	return fmt.Sprintf("%s_names='%s'\n_pick() { case $1 in %s *) false ;; esac; }\n", shell.Minify(launcher), strings.Join(names, " "), strings.Join(cases, " "))
})

// Script is the shell's first and only one.
func (l Launch) Script() string {
	folders, distrust := "home /var/tmp /tmp /dev/shm", ""
	if l.IsGuest {
		folders = "/var/tmp /tmp /dev/shm home"
	}
	if l.Distrust {
		distrust = "1"
	}
	return fmt.Sprintf("%s_folders='%s' _distrust=%s _new=%s; %s", library(), folders, distrust, operation.RandomName(), shell.Invoke("_launch", l.Args...))
}

// Attend answers the script until the shell is about to become the executor. The error may be an *UnableError.
func (l Launch) Attend(ctx context.Context, s *shell.Shell) error {
	var upload []byte
	for range 64 {
		var said shell.Tail
		words, err := s.Pass(ctx, shell.Flow{Out: &said})
		switch {
		case err != nil:
			return err
		case len(words) == 0:
		case words[0] == "start":
			return nil
		case words[0] == "unable":
			return &UnableError{operation.LastWords(string(said))}
		case words[0] == "want" && len(words) > 2:
			if upload, err = content(words[1], words[2] == "gzip"); err != nil {
				return err
			}
			answer := fmt.Sprintln("stdin", len(upload))
			if l.SFTP != nil && put(ctx, l.SFTP, string(said), upload) == nil {
				answer = "sent\n"
			}
			go func() { _, _ = io.WriteString(s.Stdin, answer) }()
		case words[0] == "ready":
			go func(content []byte) { _, _ = s.Stdin.Write(content) }(upload) // a failure shows in reading
		default:
			return shell.ErrGarbled
		}
	}
	return shell.ErrGarbled
}

type form struct {
	arch     string
	isPacked bool
}

// forms are made once, however many hosts want them.
var forms sync.Map

func content(arch string, isPacked bool) ([]byte, error) {
	i := slices.IndexFunc(built.All(), func(e *built.Executor) bool { return e.Arch == arch })
	if i < 0 {
		return nil, shell.ErrGarbled
	}
	get, _ := forms.LoadOrStore(form{arch, isPacked}, sync.OnceValues(func() ([]byte, error) {
		if isPacked {
			return []byte(built.All()[i].Packed), nil
		}
		return built.All()[i].Unpack()
	}))
	return get.(func() ([]byte, error))()
}
