package remote

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wasible/wasible/host/internal/clock"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/transport/ssh/sshtest"
	"github.com/wasible/wasible/sdk/protocol"
)

func TestOneLoginServesManyTasks(t *testing.T) {
	t.Parallel()
	for i, limit := range []string{"MaxSessions 10", "MaxSessions 1", "MaxSessions 10", "MaxSessions 1"} {
		server := sshtest.Start(t, limit)
		endpoint := endpointOf(server)
		endpoint.NoExecutor = i > 1
		s := newSite(t, endpoint, Become{})
		var wg sync.WaitGroup
		for i := range 30 {
			wg.Go(func() { equal(t, limit, s.sh(fmt.Sprint("sleep 0.02; echo ", i)), fmt.Sprintln(i)) })
		}
		wg.Wait()
		equal(t, "logins", server.Logins(), 1)
		s.fails(protocol.Timeout, op{Op: protocol.OpExec, Argv: []string{"sleep", "600"}, Timeout: 0.1})
	}
}

func TestResetAndReconnect(t *testing.T) {
	t.Parallel()
	server := sshtest.Start(t)
	s := newSite(t, endpointOf(server), Become{})
	s.pool.Reset(s.endpoint)
	s.sh("true")
	equal(t, "logins", server.Logins(), 2)
	equal(t, "output", outcome(s.do(op{Op: protocol.OpReconnect, Timeout: 60}, shOp("echo back"))[1]), "0|back\n|")
	equal(t, "logins", server.Logins(), 3)
	must(t, os.Rename(server.KeyFile, server.KeyFile+".away"))
	s.fails(protocol.Timeout, op{Op: protocol.OpReconnect, Timeout: 0.5})
}

func TestPreconnectedExecutorIsUsed(t *testing.T) {
	t.Parallel()
	server := sshtest.Start(t, `ForceCommand echo $$ >>%DIR%/shells; eval "$SSH_ORIGINAL_COMMAND"`)
	s := &site{TB: t, pool: NewPool(Options{}), endpoint: endpointOf(server)}
	defer s.pool.Close()
	shells := func() int {
		pids, _ := os.ReadFile(server.Dir + "/shells")
		return len(strings.Fields(string(pids)))
	}
	s.pool.Preconnect(s.endpoint, Become{})
	eventually(t, "a shell starts before any task", func() bool { return shells() == 1 })
	equal(t, "output", s.sh("echo ran"), "ran\n")
	equal(t, "shells", shells(), 1)
	equal(t, "logins", server.Logins(), 1)
}

func TestLostCommandIsNotSentAgain(t *testing.T) {
	t.Parallel()
	server := sshtest.Start(t)
	s := newSite(t, endpointOf(server), Become{})
	go func() {
		eventually(t, "the command runs", func() bool { return s.stat("log").Size > 0 })
		server.Drop()
	}()
	_, err := s.try(Op{Op: shOp("echo ran >>" + s.path("log") + "; until [ -e " + s.path("go") + " ]; do echo; sleep 0.1; done; touch " + s.path("done"))})
	equal(t, fmt.Sprint("unreachable: ", err), target.IsUnreachable(err), true)
	equal(t, "runs", s.read("log"), "ran\n")
	s.sh("sleep 0.3; touch go")
	eventually(t, "the command has run to its end", func() bool { return s.stat("done").Exists() })
	server.Drop()
	equal(t, "after a drop while idle", s.read("log"), "ran\n")
}

func TestUnusualLogins(t *testing.T) {
	t.Parallel()
	chatty := sshtest.Start(t, "Banner %DIR%/known_hosts", `ForceCommand printf 'Welcome:'; printf 'Note: ' >&2; eval "$SSH_ORIGINAL_COMMAND"`)
	equal(t, "output", outcome(newSite(t, endpointOf(chatty), Become{}).ok(shOp("echo a; echo b >&2"))), "0|a\n|b\n")

	for _, describe := range []func(*sshtest.Server) Endpoint{endpointOf, withoutExecutor} {
		logged := describe(sshtest.Start(t, `ForceCommand eval "$SSH_ORIGINAL_COMMAND" 2>&1 | tee -a %DIR%/log`))
		for _, become := range []Become{{}, {SameUser: true, Password: "open sesame", Exe: script(t, sudoRS)}} {
			equal(t, "with stderr joined to stdout", outcome(newSite(t, logged, become).ok(shOp("echo a; echo b >&2"))), "0|a\n|b\n")
		}
	}

	s := &site{TB: t, pool: NewPool(Options{}), endpoint: endpointOf(sshtest.Start(t, "ForceCommand echo Please log in as admin"))}
	defer s.pool.Close()
	_, err := s.try(Op{Op: shOp("true")})
	equal(t, fmt.Sprint(err), target.IsUnreachable(err) && strings.Contains(err.Error(), "Please log in as admin"), true)
}

func TestBecomeFailures(t *testing.T) {
	t.Parallel()
	s := newSite(t, Endpoint{Local: true}, Become{})
	sudo := ttySudo(t)
	for become, want := range map[Become]string{
		{SameUser: true, Exe: sudo, Password: "open sesame"}: "<nil>",
		{User: "someone", Exe: sudo, Password: "wrong"}:      "Incorrect sudo password",
		{User: "someone", Exe: sudo}:                         "Missing sudo password",
		{User: "someone", Exe: "/no-such-sudo"}:              "not found",
		{User: "someone", Method: "pbrun"}:                   `"pbrun" is not supported`,
	} {
		s.become = become
		_, err := s.try(Op{Op: shOp("true")})
		equal(t, fmt.Sprint(err), strings.Contains(fmt.Sprint(err), want) && !target.IsUnreachable(err), true)
	}
	s.become = Become{}
}

// sudoRS has the prompt and the complaints of sudo-rs, and changes no user.
const sudoRS = `#!/bin/sh
while [ "$1" != -p ]; do
	[ "$1" != -n ] || { echo 'sudo-rs: interactive authentication is required' >&2; exit 1; }
	shift
done
while printf '[sudo: %s] Password: ' "$2" >&2; read -r password || exit 1; [ "$password" != 'open sesame' ]; do
	echo 'sudo-rs: Authentication failed, try again.' >&2
done
shift 4
exec "$@"
`

func TestBecomeWithSudoRS(t *testing.T) {
	s := newSite(t, Endpoint{Local: true}, Become{})
	for password, want := range map[string]string{
		"open sesame": "<nil>", "wrong": "Incorrect sudo password", "": "Missing sudo password",
	} {
		s.become = Become{SameUser: true, Exe: script(t, sudoRS), Password: password}
		_, err := s.try(Op{Op: shOp("true")})
		equal(t, "with "+password, fmt.Sprint(err), want)
	}
	s.become = Become{}
}

func TestMoreHostsThanDescriptors(t *testing.T) {
	t.Parallel()
	server := sshtest.Start(t)
	pool := NewPool(Options{})
	defer pool.Close()
	pool.budget = newBudget(2)
	var wg sync.WaitGroup
	for i := range 6 {
		s := &site{TB: t, pool: pool, endpoint: endpointOf(server)}
		s.endpoint.Name = fmt.Sprint(i)
		wg.Go(func() { equal(t, "output", s.sh("echo a")+s.sh("echo b"), "a\nb\n") })
	}
	wg.Wait()
	open := 0
	for _, l := range pool.logins {
		if l.current().lost() == nil {
			open++
		}
	}
	equal(t, "open connections", open, 2)
}

func TestNothingIsLeftBehind(t *testing.T) {
	server := sshtest.Start(t)
	descriptors := func() int {
		entries, err := os.ReadDir("/dev/fd")
		must(t, err)
		return len(entries)
	}
	files, goroutines := descriptors(), runtime.NumGoroutine()
	for _, endpoint := range []Endpoint{{Local: true}, endpointOf(server)} {
		s := &site{TB: t, pool: NewPool(Options{}), endpoint: endpoint}
		for range 3 {
			s.ok(op{Op: protocol.OpExec, Argv: []string{"cat"}, Data: noise(1 << 20)})
			s.sh("true")
		}
		target := s.target()
		temp, err := target.one(t.Context(), op{Op: protocol.OpTemp})
		must(t, err)
		pid := s.executorPID()
		s.pool.Close() // in the middle of a task, as after Ctrl-C
		if endpoint.Local {
			target.Close()
		}
		eventually(t, "the executor has tidied up and gone", func() bool {
			_, tempErr := os.Stat(temp.Path)
			status, _ := os.ReadFile("/proc/" + pid + "/status")
			return tempErr != nil && (endpoint.Local || status == nil || strings.Contains(string(status), "zombie"))
		})
	}
	eventually(t, "all is released", func() bool { return descriptors() <= files && runtime.NumGoroutine() <= goroutines })
}

func TestStagedLeftoversAreCleared(t *testing.T) {
	for _, fallback := range []bool{false, true} {
		s := newSite(t, Endpoint{Local: true, NoExecutor: fallback}, Become{})
		prefix := ".wasible-" + s.pool.login(s.endpoint).machine.tag + "-"
		dead, living := prefix+strings.TrimSpace(s.sh("echo $$"))+"-a", fmt.Sprint(prefix, os.Getpid(), "-b")
		s.sh("touch " + dead + " " + living)
		s.write("f", "")
		equal(t, "files", s.sh("LC_ALL=C ls -A"), living+"\nf\n")
	}
}

func TestTasksSeeWhatAFreshLoginWould(t *testing.T) {
	t.Parallel()
	server := sshtest.Start(t, `SetEnv SHELL=/bin/bash HOME=%DIR%`, `ForceCommand . ~/.bashrc; eval "$SSH_ORIGINAL_COMMAND"`)
	sshtest.Write(t, server.Dir+"/.bashrc", ". ~/more")
	sshtest.Write(t, server.Dir+"/more", "export NOTE=0")
	s := newSite(t, endpointOf(server), Become{})
	equal(t, "an executor while nothing changes", s.executorPID(), s.executorPID())
	for _, step := range [][2]string{
		{"echo export NOTE=1 >~/more", "1 0022"}, {"echo umask 027 >~/more", " 0027"},
		{"echo export NOTE=2 >old; touch -d 2020-01-01 old; mv old ~/.bashrc", "2 0022"},
		{"echo return >~/.bashrc", " 0022"}, {"echo '. ~/more' >~/.bashrc", " 0027"}, {"echo export NOTE=3 >~/more", "3 0022"},
	} {
		s.sh(step[0])
		equal(t, step[0], s.sh(`echo "$NOTE $(umask)"`), step[1]+"\n")
	}
}

func TestAQueueDoesNotCountAgainstATimeout(t *testing.T) {
	t.Parallel()
	s := newSite(t, withoutExecutor(sshtest.Start(t, "MaxSessions 1")), Become{})
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() { s.sh("touch begun; sleep 12") })
	eventually(t, "the only session is taken", func() bool {
		_, err := os.Stat(s.path("begun"))
		return err == nil
	})
	ctx, cancel := clock.Limit(t.Context(), 10*time.Second)
	defer cancel()
	target := s.target()
	defer target.Close()
	_, err := target.one(ctx, shOp("true"))
	must(t, err)
}
