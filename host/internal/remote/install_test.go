package remote

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/wasible/wasible/host/internal/transport/ssh/sshtest"
	"github.com/wasible/wasible/sdk/protocol"
)

// visit is a run of its own. It returns the executor's file, or else the warning.
func visit(t *testing.T, endpoint Endpoint, become Become) (said string) {
	t.Helper()
	s := &site{TB: t, pool: NewPool(Options{Warn: func(message string) { said = message }}), endpoint: endpoint, become: become}
	defer s.pool.Close()
	if program := strings.TrimSpace(s.sh("readlink /proc/$PPID/exe")); said == "" {
		return program
	}
	return said
}

func copies(t *testing.T, server *sshtest.Server) string {
	names, err := filepath.Glob(server.Dir + "/.wasible-executor/*")
	must(t, err)
	return strings.Join(names, " ")
}

func TestTheExecutorIsUploadedOnce(t *testing.T) {
	t.Parallel()
	for way, server := range map[string]*sshtest.Server{
		"SFTP":    sshtest.Start(t, "Subsystem sftp internal-sftp"),
		"shell":   sshtest.Start(t),
		"BusyBox": shellServer(t, "busybox", "sh"),
	} {
		folder := server.Dir + "/.wasible-executor"
		must(t, os.Mkdir(folder, 0o700))
		for _, old := range []string{"executor-0123", "upload-4194999-a"} {
			sshtest.Write(t, folder+"/"+old, "")
		}
		var wg sync.WaitGroup
		for range 3 {
			wg.Go(func() { visit(t, endpointOf(server), Become{}) })
		}
		wg.Wait()
		file := copies(t, server)
		before, err := os.Stat(file)
		must(t, err)
		equal(t, way, visit(t, endpointOf(server), Become{}), file)
		after, err := os.Stat(file)
		must(t, err)
		equal(t, way, fmt.Sprint(os.SameFile(before, after), after.Mode()), "true -r-x------")
	}
}

func TestACopyThatCouldHaveBeenChangedIsNotRun(t *testing.T) {
	t.Parallel()
	server := sshtest.Start(t)
	file := visit(t, endpointOf(server), Become{})
	local := newSite(t, Endpoint{Local: true}, Become{})
	local.env = map[string]string{"f": file, "d": filepath.Dir(file)}
	damages := []string{
		`chmod u+w $f; printf '#!/bin/sh\ntouch %s' $PWD/ran >$f; chmod 500 $f`, `chmod u+w $f; truncate -s -1 $f; chmod 500 $f`,
		`chmod 520 $f`, `chmod 770 $d`, `mv $f moved; ln -s $PWD/moved $f`,
	}
	if local.isRoot() {
		damages = append(damages, `chown 4321 $f`)
	}
	for _, damage := range damages {
		local.sh(damage + "; ln -fP $f before")
		equal(t, damage, visit(t, endpointOf(server), Become{}), file)
		equal(t, damage, local.sh(`stat -c %a $d $f; [ ! $f -ef before ] && [ ! -e ran ]`), "700\n500\n")
	}
}

func TestAHostThatCannotRunItGetsTheFallback(t *testing.T) {
	t.Parallel()
	for machine, want := range map[string]string{"Linux mips": "there is none for Linux mips", "Linux armv7l": "the host does not let it run"} {
		if _, err := os.Stat("/proc/sys/fs/binfmt_misc/qemu-arm"); err == nil && strings.Contains(machine, "arm") {
			continue
		}
		server := sshtest.Start(t, `ForceCommand exec bash -c 'uname() { echo `+machine+`; }; export -f uname; exec bash --posix'`)
		said := visit(t, endpointOf(server), Become{})
		equal(t, said, strings.Contains(said, want), true)
		equal(t, "what is left", copies(t, server), "")
	}
	server := sshtest.Start(t)
	visit(t, withoutExecutor(server), Become{})
	equal(t, "when it is turned off", copies(t, server), "")
}

// loggingSudo keeps what passes through its streams and its command line, and changes no user.
const loggingSudo = `#!/bin/sh
echo "$@" >>"$0.log"
shift 7
tee -a "$0.log" | "$@" | tee -a "$0.log"
`

func TestSudosLogShowsNoContent(t *testing.T) {
	t.Parallel()
	sudo := script(t, loggingSudo)
	s := newSite(t, endpointOf(sshtest.Start(t)), Become{SameUser: true, Exe: sudo})
	s.env = map[string]string{"TOKEN": "SECRET"}
	s.pool.warn = nil
	s.write("SECRET", "SECRET")
	equal(t, "output", s.read("SECRET")+s.sh("echo SECRET $TOKEN"), "SECRETSECRET SECRET\n")
	r, err := s.try(Op{Op: rawOp("echo SECRET >&2"), Secret: true, Terminal: true})
	must(t, err)
	equal(t, "raw", outcome(r[0]), "0|SECRET\r\n|")
	log, err := os.ReadFile(sudo + ".log")
	must(t, err)
	equal(t, "logged", fmt.Sprint(strings.Contains(string(log), "_launch"), strings.Contains(string(log), "SECRET")), "true false")
}

func rawOp(line string) op {
	return op{Op: protocol.OpExec, Argv: []string{"/bin/sh", "-c", line}, Raw: true}
}

func TestRawPutsNothingOnTheHost(t *testing.T) {
	t.Parallel()
	server := sshtest.Start(t)
	device := sshtest.Start(t, `ForceCommand echo "asked: $SSH_ORIGINAL_COMMAND"`)
	pool := NewPool(Options{})
	defer pool.Close()
	const line = "echo a; echo b >&2; exit 3"
	for _, c := range []struct {
		endpoint   Endpoint
		become     Become
		onTerminal bool
		want       string
	}{
		{endpointOf(server), Become{}, false, "3|a\n|b\n"},
		{endpointOf(server), Become{}, true, "3|a\r\nb\r\n|"},
		{endpointOf(server), Become{SameUser: true, Password: "open sesame", Exe: script(t, sudoRS)}, false, "3|a\n|b\n"},
		{endpointOf(server), onTerminal(t), false, "3|a\r\nb\r\n|"},
		{endpointOf(sshtest.Start(t, "PermitTTY no")), Become{}, true, "3|a\n|b\n"},
		{endpointOf(device), Become{}, false, "0|asked: " + line + "\n|"},
		{Endpoint{Local: true}, Become{}, false, "3|a\n|b\n"},
	} {
		r, err := (&site{TB: t, pool: pool, endpoint: c.endpoint, become: c.become}).try(Op{Op: rawOp(line), Terminal: c.onTerminal})
		must(t, err)
		equal(t, fmt.Sprint(c.become, c.onTerminal), outcome(r[0]), c.want)
	}
	equal(t, "uploaded", copies(t, server), "")
}
