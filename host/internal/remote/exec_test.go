package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func outcome(r protocol.Result) string { return fmt.Sprintf("%d|%s|%s", r.RC, r.Stdout, r.Stderr) }

func TestCommands(t *testing.T) {
	everywhere(t, func(s *site) {
		for script, want := range map[string]string{
			`printf 'a\0b'; printf c >&2; exit 3`:      "3|a\x00b|c",
			`cat; read -r x; echo "[$x]"`:              "0|[]\n|",
			`echo a >/dev/stdout; echo b >/dev/stderr`: "0|a\n|b\n",
			`exit 141`:                             "141||",
			`exit 137`:                             "137||",
			`[ -t 0 ] || [ -t 1 ] || [ -t 2 ]`:     "1||",
			`trap 'echo caught' INT; kill -INT $$`: "0|caught\n|",
			`(sleep 0.2; echo late) & echo early`:  "0|early\nlate\n|",
			`for fd in 3 4 5 6 7 8 9; do [ ! -e /proc/$$/fd/$fd ] || echo $fd; done`: "0||",
		} {
			equal(s, script, outcome(s.ok(shOp(script))), want)
		}
		equal(s, "signal", outcome(s.ok(shOp("kill -KILL $$"))), "-9||")
		equal(s, "signal", outcome(s.ok(shOp("kill -TERM $$"))), "-15||")
		equal(s, "arguments", outcome(s.ok(op{Op: protocol.OpExec, Argv: append([]string{"printf", "%s"}, oddNames...)})), "0|"+strings.Join(oddNames, "")+"|")
		equal(s, "unread input", outcome(s.ok(op{Op: protocol.OpExec, Argv: []string{"true"}, Data: noise(1 << 20)})), "0||")
		equal(s, "much output", len(s.ok(shOp("head -c 5000000 /dev/zero; head -c 5000000 /dev/zero >&2")).Stderr), 5000000)
		equal(s, "OLDPWD", strings.Contains(string(s.ok(op{Op: protocol.OpExec, Argv: []string{"env"}, Dir: s.dir}).Stdout), "OLDPWD"), false)
		s.write("f", "")
		s.fails(protocol.NotFound, op{Op: protocol.OpExec, Argv: []string{"cd", "/"}})
		s.fails(protocol.NotFound, op{Op: protocol.OpExec, Argv: []string{"_end"}})
		s.fails(protocol.Permission, op{Op: protocol.OpExec, Argv: []string{s.path("f")}})
		s.fails(protocol.NotFound, op{Op: protocol.OpExec, Argv: []string{"true"}, Dir: s.path("missing")})
		s.fails(protocol.Invalid, op{Op: protocol.OpExec, Argv: []string{"true"}, Env: map[string]string{"a;b": ""}})
	})
}

func TestLiveOutputComesBeforeTheCommandEnds(t *testing.T) {
	everywhere(t, func(s *site) {
		seen := map[bool]string{}
		// The command waits for the file, which only its first line brings about.
		waits := Op{Op: shOp(fmt.Sprintf("echo one; echo err >&2; until [ -e %s ]; do sleep 0.02; done; printf two; printf or >&2", s.path("go")))}
		waits.Live = func(stderr bool, text string) {
			seen[stderr] += text
			if !stderr && seen[false] == "one\n" {
				s.write("go", "")
			}
		}
		results, err := s.try(waits, Op{Op: shOp("echo next; echo next >&2")})
		must(s, err)
		equal(s, "shown", seen[false]+"|"+seen[true], "one\ntwo|err\nor")
		equal(s, "result", outcome(results[0]), "0|one\ntwo|err\nor")
	})
}

func TestEnvironment(t *testing.T) {
	everywhere(t, func(s *site) {
		s.sh("mkdir bin; printf '#!/bin/sh\\necho mine' >bin/tool; chmod +x bin/tool")
		s.env = map[string]string{"ODD": "$HOME `id` 'a'\n\xff", "LEVEL": "task", "PATH": s.path("bin") + ":/bin"}
		o := shOp(`printf %s "$ODD $LEVEL"; tool`)
		o.Env = map[string]string{"LEVEL": "command"}
		equal(s, "variables", outcome(s.ok(o)), "0|"+s.env["ODD"]+" commandmine\n|")
		equal(s, "which", s.ok(op{Op: protocol.OpWhich, Name: "tool"}).Path, s.path("bin/tool"))
		equal(s, "env", s.ok(op{Op: protocol.OpEnv, Name: "LEV*"}).Value.(*value.Dict).At("LEVEL"), value.Value("task"))

		me := s.ok(op{Op: protocol.OpIdentity}).Identity
		target := s.target()
		for path, want := range map[string]string{
			"~": me.Home, "~/a": me.Home + "/a", "~no-such-user/a": "~no-such-user/a", "~$(id)": "~$(id)", "a/~": "a/~",
			"~root/a": strings.TrimSpace(s.sh("echo ~root/a")), "$HOME/${LEVEL}s/$UNSET/$": me.Home + "/tasks/$UNSET/$",
		} {
			got, err := target.ExpandPath(s.Context(), path)
			must(s, err)
			equal(s, path, got, want)
		}
		target.Close()

		s.env = nil
		equal(s, "which", s.ok(op{Op: protocol.OpWhich, Name: "tool"}).Path, "")
		equal(s, "a later task", outcome(s.ok(shOp(`echo "$ODD$LEVEL$_N"; pwd -P; umask; [ "$LC_ALL" != C ]`))), fmt.Sprintf("0|\n%s\n%04o\n|", me.Dir, me.Umask))
	})
}

func TestLocalFolderMayBeReplaced(t *testing.T) {
	dir := t.TempDir()
	s := newSite(t, Endpoint{Local: true, Dir: dir}, Become{})
	s.sh("rmdir " + dir + " && mkdir " + dir)
	s.ok(op{Op: protocol.OpWrite, Path: "-relative"})
	equal(t, "files", s.sh("ls "+dir), "-relative\n")
}

func (s *site) isRunning(pidFile string) bool {
	return s.sh("grep -s '^State:.[^Z]' /proc/$(cat "+pidFile+")/status || :") != ""
}

func TestTimeoutAndCancel(t *testing.T) {
	everywhere(t, func(s *site) {
		slow := shOp("echo begun; sleep 600 & echo $! >pid.new; mv pid.new pid; wait")
		slow.Dir, slow.Timeout, slow.Query = s.dir, 2, true
		r := s.do(slow, shOp("echo next"))
		equal(s, "timed out", codeOf(r[0])+string(r[0].Stdout)+outcome(r[1]), protocol.Timeout+"begun\n0|next\n|")
		eventually(s, "the command has ended", func() bool { return !s.isRunning("pid") })

		s.sh("rm pid")
		ctx, cancel := context.WithCancel(s.Context())
		go func() {
			defer cancel()
			eventually(s, "the command runs", func() bool { return s.stat("pid").Exists() })
		}()
		slow.Timeout = 0
		target := s.target()
		_, err := target.Do(ctx, []Op{{Op: slow}, {Op: op{Op: protocol.OpWrite, Path: s.path("after")}}})
		target.Close()
		equal(s, "cancelled", errors.Is(err, context.Canceled), true)
		eventually(s, "the command has ended", func() bool { return !s.isRunning("pid") })
		equal(s, "the batch went on", s.stat("after").Exists(), false)
	})
}

func TestDetach(t *testing.T) {
	everywhere(t, func(s *site) {
		if s.isEmulated {
			s.Skip("an emulated program cannot start itself")
		}
		job := shOp(`until [ -e go ]; do sleep 0.05; done; cat; echo "$A" >&2; exit 4`)
		job.Dir, job.Detach, job.Timeout, job.Data, job.Env = s.dir, s.path("job"), 600, []byte("input"), map[string]string{"A": "b"}
		s.ok(job)
		s.ok(op{Op: protocol.OpExec, Argv: []string{"sleep", "600"}, Detach: s.path("slow"), Timeout: 1})
		s.fails(protocol.NotFound, op{Op: protocol.OpExec, Argv: []string{"no-such-program"}, Detach: s.path("none")})
		s.pool.Reset(s.endpoint)
		equal(s, "finished early", s.stat("job.rc").Exists(), false)
		s.write("go", "")
		eventually(s, "the jobs have ended", func() bool { return s.stat("job.rc").Exists() && s.stat("slow.rc").Exists() })
		equal(s, "results", s.sh("cat job.out job.err job.rc slow.rc"), "inputb\n4\ntimeout\n")
	})
}

func TestACommandAboutAMissingFileIsNotStarted(t *testing.T) {
	everywhere(t, func(s *site) {
		s.write("f", "")
		for name, want := range map[string]string{"f": "0|ran\n|", "missing": "0||" + protocol.NotFound} {
			about := shOp("echo ran")
			about.Path, about.Query = s.path(name), true
			r, err := s.try(Op{Op: about, Subject: about.Path})
			must(s, err)
			equal(s, name, outcome(r[0])+codeOf(r[0]), want)
		}
	})
}

func TestUnrulyCommands(t *testing.T) {
	everywhere(t, func(s *site) {
		r := s.do(shOp("(sleep 4; echo noise; echo noise >&2) &"), shOp("sleep 3; echo quiet"))
		equal(s, "after a daemon", outcome(r[1]), "0|quiet\n|")
		// dd leaves its output non-blocking.
		r = s.do(shOp("/bin/dd oflag=nonblock status=none </dev/null"), shOp("head -c 3000000 /dev/zero"))
		equal(s, "after O_NONBLOCK", fmt.Sprint(r[1].RC, len(r[1].Stdout)), "0 3000000")
		if s.become.Password == "" || !s.endpoint.NoExecutor {
			equal(s, "kill 0", outcome(s.do(shOp("kill -TERM 0"), shOp("echo next"))[1]), "0|next\n|")
		}
		if !s.isInProcess() && !s.isEmulated {
			s.fails(protocol.Failed, shOp("echo once >>"+s.path("log")+"; kill -KILL $PPID"))
			equal(s, "runs", s.read("log"), "once\n")
		}
	})
}

func TestCommandsHaveASessionAndDefaultSignals(t *testing.T) {
	everywhere(t, func(s *site) {
		// glibc keeps two signals after the first 31 to itself, and make leaves one of them ignored.
		ignored, err := strconv.ParseUint(strings.Fields(s.sh("exec /bin/grep SigIgn /proc/self/status"))[1], 16, 64)
		must(s, err)
		equal(s, "ignored signals", ignored&(1<<31-1), 0)
		if s.become.Password == "" {
			equal(s, "session", s.sh(`set -- $(cat /proc/$$/stat); [ $6 = $$ ] && echo own`), "own\n")
		}
		if !s.endpoint.NoExecutor {
			equal(s, "SIGPIPE", outcome(s.ok(shOp("kill -PIPE $$"))), "-13||")
		}
	})
}

func TestStoppingBeginsWithTERM(t *testing.T) {
	everywhere(t, func(s *site) {
		polite := shOp("trap 'sleep 0.3; echo tidied; touch tidied; exit' TERM; echo $$ >polite; while :; do sleep 0.05; done")
		deaf := shOp("trap '' TERM; echo $$ >deaf; while :; do sleep 0.05; done")
		polite.Dir, polite.Timeout, deaf.Dir, deaf.Timeout = s.dir, 3, s.dir, 3
		equal(s, "last words", string(s.fails(protocol.Timeout, polite).Stdout), "tidied\n")
		s.fails(protocol.Timeout, deaf)
		equal(s, "tidied up", s.stat("tidied").Exists(), true)
		eventually(s, "both have ended", func() bool { return !s.isRunning("polite") && !s.isRunning("deaf") })
	})
}

func TestAPackageManagerIsLeftToFinish(t *testing.T) {
	everywhere(t, func(s *site) {
		if s.become.Password != "" && s.endpoint.NoExecutor {
			s.Skip("it has the terminal's hangup to bear, as under Ansible")
		}
		s.sh(`printf '#!/bin/sh\neval "$2"' >dpkg; chmod +x dpkg`)
		install := shOp(`./dpkg -c 'touch begun; until [ -e go ]; do echo busy; echo busy >&2; sleep 0.05; done; touch done'; :`)
		install.Dir = s.dir
		ctx, cancel := context.WithCancel(s.Context())
		go func() {
			defer cancel()
			eventually(s, "it runs", func() bool { return s.stat("begun").Exists() })
		}()
		target := s.target()
		_, err := target.Do(ctx, []Op{{Op: install}})
		equal(s, "in doubt", fmt.Sprint(err, target.InDoubt()), "context canceled true")
		target.Close()
		if !s.isEmulated {
			s.pool.Reset(s.endpoint)
		}
		s.sh("sleep 0.3; touch go")
		eventually(s, "it has finished", func() bool { return s.stat("done").Exists() })
	})
}

func TestHalfAnInputIsNotTakenForTheWhole(t *testing.T) {
	everywhere(t, func(s *site) {
		reader := shOp("cat >/dev/null && touch whole")
		reader.Dir = s.dir
		r, err := s.try(Op{Op: reader, Size: 1 << 20, Body: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("half")), nil }})
		must(s, err)
		equal(s, "result", fmt.Sprint(codeOf(r[0]), " ", s.stat("whole").Exists()), "failed false")
	})
}

func TestAFrozenExecutorIsReplaced(t *testing.T) {
	t.Parallel()
	s := sites["ssh"](t)
	frozen := s.executorPID()
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	target := s.target()
	_, err := target.Do(ctx, []Op{{Op: shOp("kill -STOP $PPID")}})
	target.Close()
	equal(t, "its task", fmt.Sprint(err, target.InDoubt()), "context deadline exceeded true")
	s.sh("kill -KILL " + frozen)
}

func TestAJobHasPipes(t *testing.T) {
	everywhere(t, func(s *site) {
		if s.endpoint.NoExecutor || s.isEmulated {
			s.Skip("the fallback gives it files, and QEMU cannot start a supervisor")
		}
		job := shOp("echo one; cat >/dev/stdout; (sleep 0.2; echo late) &")
		job.Detach, job.Data = s.path("job"), []byte("two\n")
		s.ok(job)
		eventually(s, "it has ended", func() bool { return s.stat("job.rc").Exists() })
		equal(s, "output", s.read("job.out"), "one\ntwo\nlate\n")
	})
}

func TestACommandMayUseItsTerminal(t *testing.T) {
	everywhere(t, func(s *site) {
		if s.become.Password == "" || s.endpoint.NoExecutor {
			s.Skip("it has none of its own")
		}
		equal(s, "output", s.sh("stty echo </dev/tty; echo noise >/dev/tty; echo hi"), "hi\n")
	})
}
