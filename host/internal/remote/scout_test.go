package remote

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/remote/sshtest"
	"github.com/wasible/wasible/sdk/protocol"
)

const findScout = `for p in $(cat /proc/%s/task/*/children); do [ "$(cat /proc/$p/comm)" != wasible ] || echo $p; done`

func (s *site) scoutPID() string {
	return strings.TrimSpace(s.sh(fmt.Sprintf(findScout, s.shellPID())))
}

func TestTheScoutAnswersAsTheProgramsDo(t *testing.T) {
	t.Parallel()
	with, without := newSite(t, endpointOf(sshtest.Start(t)), Become{}), siteWithoutPerl(t, t.TempDir())
	with.sh(`printf 'a\0b//\n' >small; head -c 20000 /dev/urandom >medium; head -c 2000000 /dev/urandom >large; : >empty
		mkdir -m 2750 dir; mkfifo fifo; ln small hard; ln -s small link; ln -s nowhere dangling; ln -s loop loop; ln -s 0 zero
		echo old >old; touch -d '1960-01-01 00:00:00.25' old; chown 54321:54321 empty 2>/dev/null; :`)
	names := strings.Fields("small medium large empty dir fifo hard link dangling loop zero old missing small/below")
	for _, name := range oddNames {
		with.write(name, name)
	}
	paths := []string{"/dev/null"}
	for _, name := range append(names, oddNames...) {
		paths = append(paths, with.path(name))
	}
	show := func(s *site, o op) string {
		r := s.do(o)[0]
		info := *r.Info
		info.Atime, info.Mtime, info.Ctime = 0, math.Round(info.Mtime*1e4), math.Round(info.Ctime*1e4)
		if o.Path == "/dev/null" { // whose times others change
			info.Mtime, info.Ctime = 0, 0
		}
		return fmt.Sprintf("%+v %v %s %d", info, r.Error, r.Digest, len(r.Data))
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
	equal(t, "scouts", fmt.Sprint(with.scoutPID() != "", without.scoutPID() != ""), "true false")
}

func TestAShellOutlivesItsScout(t *testing.T) {
	t.Parallel()
	s := newSite(t, endpointOf(sshtest.Start(t)), Become{})
	s.write("f", "content")
	s.sh("kill -KILL " + s.scoutPID())
	equal(t, "read", s.read("f"), "content")
	equal(t, "size", s.stat("f").Size, 7)
}
