package remote

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/transport/ssh/sshtest"
	"github.com/wasible/wasible/sdk/protocol"
)

const findHelper = `for p in $(cat /proc/%s/task/*/children); do [ "$(cat /proc/$p/comm)" != wasible ] || echo $p; done`

func (s *site) helperPID() string {
	return strings.TrimSpace(s.sh(fmt.Sprintf(findHelper, s.shellPID())))
}

// siteAfter runs a shell line before its /bin/sh.
func siteAfter(t *testing.T, line string) *site {
	return newSite(t, endpointOf(sshtest.Start(t, "ForceCommand "+line+"; exec /bin/sh")), Become{})
}

func TestTheHelperAnswersAsTheProgramsDo(t *testing.T) {
	t.Parallel()
	with := siteAfter(t, "export PERL5OPT=-Mmissing PERL_UNICODE=SDA PERLIO=:crlf LC_ALL=xx_XX.UTF-8")
	without := siteWithoutPerl(t, t.TempDir())
	with.sh(`printf 'a\0b//\n\r\n\351' >small; head -c 20000 /dev/urandom >medium; head -c 2000000 /dev/urandom >large; : >empty
		mkdir -m 2750 dir; mkfifo fifo; ln small hard; ln -s small link; ln -s nowhere dangling; ln -s loop loop; ln -s 0 zero
		ln -s dir dirlink; ln -s "$(printf 'x//\n\351')" odd; echo secret >closed; chmod 0 closed
		echo old >old; touch -d '1960-01-01 00:00:00.25' old; chown 54321:54321 empty 2>/dev/null; :`)
	names := strings.Fields("small medium large empty dir fifo hard link dangling loop zero dirlink dirlink/ odd closed old missing small/below")
	for _, name := range oddNames {
		with.write(name, name)
	}
	relative, err := filepath.Rel(with.ok(op{Op: protocol.OpIdentity}).Identity.Dir, with.path("link"))
	must(t, err)
	paths := []string{"/dev/null", "/proc/version", "/sys/devices/system/cpu/possible", relative}
	for _, name := range append(names, oddNames...) {
		paths = append(paths, with.path(name))
	}
	show := func(s *site, o op) string {
		r := s.do(o)[0]
		info := *r.Info
		info.Atime = 0
		if !strings.Contains(o.Path, with.dir) { // its times are not ours
			info.Mtime, info.Ctime = 0, 0
		}
		return fmt.Sprintf("%v %v %s %d", info, r.Error, r.Digest, len(r.Data))
	}
	for _, path := range paths {
		ops := []op{{Op: protocol.OpStat, Checksum: "sha256"}, {Op: protocol.OpStat, Follow: true, Checksum: "md5"}, {Op: protocol.OpRead}}
		if path == with.path("fifo") {
			ops = ops[:2]
		}
		for _, o := range ops {
			o.Path = path
			equal(t, o.Op+" "+path, show(with, o), show(without, o))
		}
	}
	equal(t, "helpers", fmt.Sprint(with.helperPID() != "", without.helperPID() != ""), "true false")
}

func TestAShellOutlivesItsHelperInSilence(t *testing.T) {
	for _, name := range []string{"ssh", "bash"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := sites[name](t)
			s.write("f", "content")
			helper := s.helperPID()
			newSite(t, Endpoint{Local: true}, Become{}).sh("kill -KILL " + helper) // while its own shell is idle
			eventually(t, "the helper has died", func() bool {
				stat, err := os.ReadFile("/proc/" + helper + "/stat")
				return err != nil || strings.Contains(string(stat), ") Z")
			})
			equal(t, "resolved", s.ok(op{Op: protocol.OpResolve, Path: s.path("f")}).Path, s.path("f"))
			equal(t, "read", s.read("f"), "content")
			equal(t, "size", s.stat("f").Size, 7)
		})
	}
}

func TestAHelperEndsWithItsShell(t *testing.T) {
	t.Parallel()
	s := sites["bash"](t)
	s.write("f", "content")
	helper := s.helperPID()
	s.sh("sleep 3 &") // which retires the shell, and outlives it
	_, err := os.Stat("/proc/" + helper + "/fd/0")
	equal(t, "helper "+helper+" has ended", err != nil, true)
}

func TestHalfAnAnswerIsAFailure(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	replacePerl(t, bin, "echo ready; printf + >&2; printf 'S81a4:0' >&3")
	siteAfter(t, "PATH="+bin+":$PATH").fails(protocol.Failed, op{Op: protocol.OpStat, Path: "/"})
}

func TestPerlInTheWorkingFolderIsNotRun(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	replacePerl(t, dir, "touch ran")
	s := siteAfter(t, "cd "+dir+"; PATH=.:$PATH")
	equal(t, "type", s.stat(".").Type, protocol.TypeDir)
	equal(t, "files", s.sh("ls "+dir), "perl\n")
}
