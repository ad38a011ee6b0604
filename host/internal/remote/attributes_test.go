package remote

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/wasible/wasible/sdk/protocol"
)

func (s *site) needs(programs ...string) {
	for _, program := range programs {
		if s.ok(op{Op: protocol.OpWhich, Name: program}).Path == "" {
			s.Skip(program, "is not installed")
		}
	}
}

func TestAWriteKeepsWhatAnsibleKeeps(t *testing.T) {
	everywhere(t, func(s *site) {
		s.needs("setfacl", "setfattr", "setcap")
		if !s.isRoot() {
			s.Skip("only root sets capabilities")
		}
		s.sh("echo old >f; chown 0:0 f; chmod 6750 f; setfacl -m u:4321:r f; setfattr -n user.note -v hi f; /sbin/setcap cap_net_raw+p f")
		const show = "stat -c '%a %u' f; getfacl -cn f; getfattr -d f; /sbin/getcap f"
		before, file := s.sh(show), s.path("f")
		for _, o := range []op{
			{Op: protocol.OpWrite}, {Op: protocol.OpWrite, Owner: "root", Group: "0"}, {Op: protocol.OpWrite, Group: "root"}, {Op: protocol.OpAttrs, Owner: "0", Group: "root"},
		} {
			o.Path, o.Data = file, []byte("new")
			s.ok(o)
			equal(s, o.Op+" "+o.Owner+":"+o.Group, s.sh(show), before)
		}
		s.ok(op{Op: protocol.OpWrite, Path: file, Owner: "4321"})
		equal(s, "in other hands", s.sh("stat -c '%a %u' f; /sbin/getcap f"), "750 4321\n")
		s.ok(op{Op: protocol.OpWrite, Path: file, Mode: new(0o600)})
		equal(s, "with a narrower mode", s.sh("getfacl -cn f | grep -c 'effective:---'"), "2\n")
	})
}

func TestAFoldersDefaultACLOpensNoSecret(t *testing.T) {
	everywhere(t, func(s *site) {
		s.needs("setfacl")
		s.sh("setfacl -d -m u:4321:r,o::r .")
		content, feed := io.Pipe()
		var wg sync.WaitGroup
		wg.Go(func() {
			defer feed.Close()
			_, _ = feed.Write(noise(1 << 20))
			eventually(s, "the file is staged", func() bool { return s.sh("find . -type f -size +0") != "" })
			equal(s, "modes while it is staged", strings.Trim(s.sh("stat -c %a .wasible-*"), "67"), "00\n")
			_, _ = feed.Write(noise(10))
		})
		_, err := s.try(Op{Op: op{Op: protocol.OpWrite, Path: s.path("f"), Mode: new(0o640)}, Size: 1<<20 + 10, Body: func() (io.ReadCloser, error) { return content, nil }})
		must(s, err)
		wg.Wait()
		equal(s, "it has inherited", strings.Contains(s.sh("getfacl -cn f"), "4321"), s.sh("stat -Lc %d .") != s.sh("stat -Lc %d ~"))
		equal(s, "mode", s.stat("f").Mode, 0o640)
	})
}

func TestATouchedFileInheritsItsFoldersACL(t *testing.T) {
	everywhere(t, func(s *site) {
		s.needs("setfacl")
		s.sh("setfacl -d -m u:4321:rw,g::-,o::- .")
		touch := op{Op: protocol.OpWrite, Path: s.path("f"), IfDigest: protocol.Absent, InPlace: true}
		equal(s, "mode", s.ok(touch).Info.Mode, 0o660)
		equal(s, "ACL", s.sh("getfacl -cn f | xargs"), "user::rw- user:4321:rw- group::--- mask::rw- other::---\n")
		s.fails(protocol.Conflict, touch)
	})
}

func TestACopyCarriesAttributes(t *testing.T) {
	everywhere(t, func(s *site) {
		s.needs("setfacl", "setfattr", "setcap")
		if !s.isRoot() {
			s.Skip("only root sets capabilities")
		}
		s.sh("mkdir -m 700 d; echo x >f; chmod 600 f; setfacl -m u:4321:rw f d; setfattr -n user.note -v hi f; /sbin/setcap cap_net_raw+p f")
		show := func(name string) string { return s.sh("getfacl -cn " + name + "; getfattr --only-values -d " + name) }
		s.ok(op{Op: protocol.OpMkdir, Path: s.path("folder"), From: s.path("d"), Carry: protocol.CarryAttributes, Mode: new(0o760)})
		equal(s, "a folder", show("folder"), show("d"))
		for carry, capabilities := range map[string]string{protocol.CarryAttributes: "", protocol.CarryAll: "all cap_net_raw=p\n"} {
			s.ok(op{Op: protocol.OpWrite, Path: s.path(carry), From: s.path("f"), Carry: carry, Mode: new(0o660)})
			equal(s, carry, show(carry)+s.sh("/sbin/getcap "+carry), show("f")+capabilities)
		}
	})
}

func TestTwoRunsEditOneFile(t *testing.T) {
	everywhere(t, func(s *site) {
		s.needs("flock")
		if s.isEmulated {
			s.Skip("it has one executor")
		}
		s.write("f", "")
		var wg sync.WaitGroup
		for range 2 {
			run := &site{TB: s, pool: NewPool(Options{}), endpoint: s.endpoint, become: s.become}
			defer run.pool.Close()
			wg.Go(func() {
				for done := 0; done < 10; {
					read := run.ok(op{Op: protocol.OpRead, Path: s.path("f")})
					if run.do(op{Op: protocol.OpWrite, Path: s.path("f"), Data: append(read.Data, 'x'), IfDigest: read.Digest})[0].Error == nil {
						done++
					}
				}
			})
		}
		wg.Wait()
		equal(s, "edits", s.read("f"), strings.Repeat("x", 20))
	})
}

func TestRenameToAnotherFileSystem(t *testing.T) {
	everywhere(t, func(s *site) {
		if s.stat(".").Device == s.ok(op{Op: protocol.OpStat, Path: "/dev/shm"}).Info.Device || !s.ok(op{Op: protocol.OpStat, Path: "/dev/shm"}).Info.Writable {
			s.Skip("there is no other")
		}
		away := "/dev/shm/" + filepath.Base(s.dir)
		defer s.ok(op{Op: protocol.OpRemove, Path: away, Recursive: true})
		s.sh("mkdir -m 750 d; echo hi >d/f; chmod 604 d/f; ln -s f d/l")
		s.ok(op{Op: protocol.OpRename, From: s.path("d"), Path: away})
		equal(s, "moved", s.sh("ls; cd "+away+"; stat -c %a . f; cat l"), "750\n604\nhi\n")
	})
}

// TestLocalNeedsNoUtilities runs others again, where no program can be found, and where no process can be seen.
func TestLocalNeedsNoUtilities(t *testing.T) {
	t.Parallel()
	s := newSite(t, Endpoint{Local: true}, Become{})
	if s.do(shOp("unshare -m true"))[0].RC != 0 {
		t.Skip("no mount namespace can be made")
	} else if len(skippedSites) > 0 {
		t.Skip("make test has had it")
	}
	self, err := os.Executable()
	must(t, err)
	// With cgo, as under the race detector, the tests need /lib, which may be a link into /usr.
	output := s.sh(`unshare -m sh -c 'mount -t tmpfs none /usr/sbin && mount -t tmpfs none /usr/bin && exec "$0" -test.v -test.run "^TestWithoutUtilities$"' ` + self)
	equal(t, output, strings.Contains(output, "--- PASS: TestWithoutUtilities"), true)
	output = s.sh(`unshare -m sh -c 'mount -t tmpfs none /proc && exec "$0" -test.v -test.run "^TestAPackageManagerIsLeftToFinish$/^local$"' ` + self)
	equal(t, output, strings.Contains(output, "--- PASS: TestAPackageManagerIsLeftToFinish/local"), true)
}

func TestWithoutUtilities(t *testing.T) {
	if _, err := os.Stat("/usr/bin/env"); err == nil {
		t.Skip("TestLocalNeedsNoUtilities runs it")
	}
	s := &site{TB: t, pool: NewPool(Options{}), endpoint: Endpoint{Local: true}, dir: t.TempDir(), env: map[string]string{"no_proxy": "*"}}
	defer s.pool.Close()
	server := httptest.NewServer(http.HandlerFunc(echoServer))
	defer server.Close()
	download := request(strings.Replace(server.URL, "127.0.0.1", "localhost", 1) + "/large")
	download.Path = s.path("d/f")
	for _, o := range []op{
		{Op: protocol.OpMkdir, Path: s.path("d"), Owner: "root"}, download, {Op: protocol.OpWrite, Path: s.path("d/f"), Backup: true},
		{Op: protocol.OpLink, Path: s.path("l"), From: "d"}, {Op: protocol.OpRename, From: s.path("l"), Path: s.path("m")},
		{Op: protocol.OpAttrs, Path: s.path("d"), Mtime: new(1e9)}, {Op: protocol.OpTemp}, {Op: protocol.OpIdentity}, {Op: protocol.OpEnv},
	} {
		s.ok(o)
	}
	backup := s.ok(op{Op: protocol.OpList, Path: s.dir, Checksum: "sha1"}).Entries[2]
	equal(t, "the backup", backup.Owner+" "+backup.Checksum, "root "+digest(string(noise(1<<20))))
	s.ok(op{Op: protocol.OpRemove, Path: s.path("d"), Recursive: true})
	equal(t, "what is left", strings.Join(s.ok(op{Op: protocol.OpGlob, Path: s.path("*")}).Paths, ""), s.path("m"))
}
