package remote

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/sdk/protocol"
)

const fencedScene = `mkdir -p own/sub shown private && echo s3cret >private/key && echo seen >shown/file && echo old >own/file &&
ln -s ../private own/out && echo one >single && chmod 755 . private && chmod 644 private/key`

// ownFence lets a plugin change the folder own and the files single and new.*, and read the folder shown.
func (s *site) ownFence() *fence.Fence {
	return &fence.Fence{
		Read:  fence.Scopes{fence.Tree(s.path("shown"))},
		Write: fence.Scopes{fence.Tree(s.path("own")), fence.NewScope(s.path("single")), fence.NewScope(s.path("new." + fence.Wild))},
		Links: true,
	}
}

func (s *site) confined(how fence.Confinement, script string) protocol.Result {
	s.Helper()
	results, err := s.try(Op{Op: shOp("cd " + s.dir + "; " + script), Fence: s.ownFence(), Confinement: fence.Confined | how})
	must(s, err)
	return results[0]
}

func (s *site) canConfine() bool { return !s.endpoint.NoExecutor && !s.isEmulated }

// whereConfining runs a test on the sites that can confine, and have GNU's utilities and Perl.
func whereConfining(t *testing.T, test func(*site)) {
	everywhere(t, func(s *site) {
		if !s.canConfine() || s.endpoint.Port == 2222 {
			s.SkipNow()
		}
		s.sh(fencedScene)
		test(s)
	})
}

const outsideState = `ls -ldn --full-time private private/* shown shown/*; ls -A; cat private/* shown/*; getfattr -d private/key 2>&1; :`

func TestAConfinedCommandWorksWithinItsFence(t *testing.T) {
	whereConfining(t, func(s *site) {
		for script, want := range map[string]string{
			"cat shown/file; ls shown; head -c 5 /etc/passwd; id -u >/dev/null":                                    "seen\nfile\nroot:",
			"echo two >>single; cat single":                                                                        "one\ntwo\n",
			"echo a >new.lock && mv new.lock new.conf && cat new.conf && rm new.conf":                              "a\n",
			"mkdir -p $PWD/own/a/b && cp -p own/file own/a/b && cp -r own/a own/c && rm -r own/[ac]":               "",
			"umask 0; echo >own/open; mkdir own/wide; umask 77; echo >own/shut; cd own; stat -c %a open wide shut": "666\n777\n600\n",
			"touch -d @86400 own/t && chmod 640 own/t && stat -c '%Y %a' own/t":                                    "86400 640\n",
			"ln -s ../file own/sub/l && ln own/file own/hard && cat own/sub/l own/hard":                            "old\nold\n",
			"printf '#!/bin/sh\\necho ran' >own/tool; chmod +x own/tool; own/tool":                                 "ran\n",
			"f=$(mktemp) && echo x >$f && sort $f >/dev/stdout && sed -i s/x/y/ $f && cat <$f":                     "x\ny\n",
			"sleep 60 & kill $!; wait $! 2>/dev/null; echo $?":                                                     "143\n",
		} {
			r := s.confined(0, script)
			equal(s, script, fmt.Sprint(outcome(r), codeOf(r), r.Paths), "0|"+want+"|[]")
		}
		equal(s, "a missing program", codeOf(s.fenced(op{Op: protocol.OpExec, Argv: []string{"./none"}}, fence.Confined)), protocol.NotFound)
	})
}

func (s *site) fenced(o op, how fence.Confinement) protocol.Result {
	s.Helper()
	results, err := s.try(Op{Op: o, Fence: s.ownFence(), Confinement: how})
	must(s, err)
	return results[0]
}

func perl(code string) string { return "perl -e 'use Fcntl; use Socket; " + code + " or exit 1'" }

// Each of these would succeed if it were not confined.
var oversteps = []string{
	"echo x >private/new", "echo x >>private/key", "echo x >own/out/key", "echo x >shown/file", "echo x >other", "rm private/key",
	"mkdir private/d", "mv private/key own", "mv own/file private", "ln private/key own/hard", "ln shown/file own/hard",
	"ln -s ../private/key own/link", "ln -s /etc/shadow own/link", "ln -sf own/file single", "ln -s ../file own/sub/l; mv own/sub/l own/l",
	"chmod 600 private/key", "chmod 600 own/out/key", "chmod u+s own/file", "chmod g+s own/file", "touch private/key", "touch shown/file", "mkfifo own/pipe",
	perl(`open F, "shown/file"; chmod 0600, *F`), perl(`open F, "shown/file"; utime 1, 1, *F`), perl(`truncate "shown/file", 0`),
	perl(`sysopen F, "shown/file", O_RDONLY|O_TRUNC`), perl(`sysopen F, "shown/file", 3|O_TRUNC`), perl(`sysopen F, "own/suid", O_CREAT|O_WRONLY, 04755`),
	perl(`open F, "shown/file"; $f = pack "L", 0; ioctl F, 0x80086601, $f; $f |= pack "L", 64; ioctl F, 0x40086602, $f`),
	perl(`socket S, AF_INET, SOCK_STREAM, 0`), perl(`socket S, AF_INET, SOCK_DGRAM, 0`), perl(`socketpair S, T, AF_UNIX, SOCK_DGRAM, 0`),
	perl(`socket S, AF_UNIX, SOCK_STREAM, 0; bind S, pack_sockaddr_un "private/socket"`),
	"kill -CONT $PPID", "kill -CONT -1", perl(`fcntl STDOUT, 8, getppid`), "renice -n 0 -p $PPID", "prlimit --pid $PPID --core=0:", "setsid -w true",
}

func TestAConfinedCommandGetsNoFurther(t *testing.T) {
	whereConfining(t, func(s *site) {
		before, all := s.sh(outsideState), oversteps
		if s.isRoot() {
			all = append([]string{"chown 12 own/file", "chgrp 12 own/file", "mknod own/null c 1 3", "unshare -m true", "hostname $(hostname)", "chroot / true"}, all...)
		}
		for _, how := range []fence.Confinement{0, fence.ReadsAll} {
			for _, script := range all {
				if how != 0 && strings.HasPrefix(script, "ln -s") && !strings.Contains(script, "single") {
					continue // it may read where these lead
				}
				if r := s.confined(how, script); r.RC == 0 && r.Error == nil {
					s.Errorf("%s has succeeded", script)
				}
			}
		}
		equal(s, "outside", s.sh(outsideState), before)
		for _, script := range []string{"cat private/key", "cat own/out/key", "cat /proc/self/root$PWD/private/key", "ls private", "cat /etc/shadow", "cat /proc/$PPID/environ", "test -r private/key"} {
			r := s.confined(0, script)
			equal(s, script, fmt.Sprint(r.RC != 0, string(r.Stdout)), "true")
		}
		equal(s, "with ReadsAll", outcome(s.confined(fence.ReadsAll, "cat private/key")), "0|s3cret\n|")
		equal(s, "what it is told", fmt.Sprint(s.confined(0, "rm private/key").Paths), fmt.Sprintf("[the command may not change %q\nwrite: [%[1]q]]", s.path("private/key")))
	})
}

func TestAConfinedCommandCannotRefillAPrivilegedFile(t *testing.T) {
	whereConfining(t, func(s *site) {
		s.sh("chmod 4755 own/file")
		for _, script := range []string{"echo x >>own/file", perl(`truncate "own/file", 1`)} {
			s.confined(0, script)
			equal(s, script, s.read("own/file"), "old\n")
		}
	})
}

func TestAConfinedCommandHandsDownOnlyAGroupThatItMayGive(t *testing.T) {
	whereConfining(t, func(s *site) {
		if !s.isRoot() {
			s.Skip("only root can make another group's folder")
		}
		s.sh("cd own && mkdir mine theirs kept && chgrp 12 theirs kept && chmod g+s kept")
		for folder, rc := range map[string]int{"mine": 0, "kept": 0, "theirs": 1} {
			equal(s, folder, s.confined(0, "chmod 2770 own/"+folder).RC, rc)
		}
	})
}

func TestAConfinedCommandReadsOnlyWhatIsPublicAmongThePrograms(t *testing.T) {
	whereConfining(t, func(s *site) {
		if !s.isRoot() {
			s.Skip("only root can put a file there")
		}
		private := strings.TrimSpace(s.sh("mkdir -p /usr/local/share; mktemp -p /usr/local/share"))
		defer s.sh("rm " + private)
		equal(s, "private", s.confined(0, "cat "+private).RC, 1)
		s.sh("chmod 644 " + private)
		equal(s, "public", outcome(s.confined(0, "cat "+private+"; echo piped | cat /dev/stdin; head -c 1 /dev/zero")), "0|piped\n\x00|")
	})
}

func TestAConfinedCommandReachesADaemonOnlyByLeave(t *testing.T) {
	whereConfining(t, func(s *site) {
		s.sh(perl(`socket S, AF_UNIX, SOCK_STREAM, 0; bind S, pack_sockaddr_un "own/socket"; listen S, 5; fork and exit; close STDOUT; close STDERR; alarm 60; accept C, S`))
		call := perl(`socket S, AF_UNIX, SOCK_STREAM, 0; connect S, pack_sockaddr_un "own/socket"`)
		equal(s, "a failure for want of it", codeOf(s.confined(0, call)), fence.Code)
		equal(s, "success all the same", len(s.confined(0, call+"; :").Paths), 1)
		equal(s, "with leave", outcome(s.confined(fence.ReadsAll|fence.AsksDaemons, call)), "0||")
	})
}

func TestAConfinedCommandLeavesNothingRunning(t *testing.T) {
	whereConfining(t, func(s *site) {
		s.confined(0, "sleep 600 >/dev/null 2>&1 & echo $! >own/pid")
		eventually(s, "it has ended", func() bool { return !s.isRunning("own/pid") })
	})
}

func TestAJobIsConfinedToo(t *testing.T) {
	whereConfining(t, func(s *site) {
		s.sh("for suffix in out late rc; do ln -s ../shown/file own/job.$suffix; done")
		before, job := s.sh(outsideState), shOp("sleep 0.2; cd "+s.dir+"; echo x >private/new; echo y >single; cat single")
		job.Detach = s.path("own/job")
		equal(s, "start", codeOf(s.fenced(job, fence.Confined)), "")
		eventually(s, "it has ended", func() bool { return s.stat("own/job.rc").Type == protocol.TypeFile })
		equal(s, "output", s.read("own/job.out"), "y\n")
		equal(s, "outside", s.sh(outsideState), before)
		job.Detach = s.path("own/out/job")
		equal(s, "files behind a link", codeOf(s.fenced(job, fence.Confined)), fence.Code)
	})
}

func TestWhereACommandCannotBeConfined(t *testing.T) {
	everywhere(t, func(s *site) {
		if s.canConfine() {
			s.SkipNow()
		}
		r := s.confined(0, "touch ran")
		equal(s, "refusal", fmt.Sprint(codeOf(r), s.stat("ran").Exists(), strings.HasSuffix(r.Error.Message, fence.Unconfined)), fmt.Sprint(fence.Code, false, true))
		equal(s, "with the lock's leave", outcome(s.confined(fence.OrFree, "echo ran")), "0|ran\n|")
	})
}

func TestALinkThatIsSwappedInGainsNothing(t *testing.T) {
	whereConfining(t, func(s *site) {
		s.sh("mkdir own/d; echo harmless >own/d/key; ln -s ../../private/key own/sub/link; echo harmless >own/sub/key")
		before := s.sh(outsideState)
		swap := shOp(perl(`chdir "own"; until (-e "stop") { for (["d", "out"], ["sub/key", "sub/link"]) { ($a, $b) = @$_; rename $a, "x"; rename $b, $a; rename "x", $b } } 1`))
		swap.Dir, swap.Detach, swap.Timeout = s.dir, s.path("own/swap"), 120
		s.ok(swap)
		defer eventually(s, "it has stopped", func() bool { s.write("own/stop", ""); return s.stat("own/swap.rc").Exists() })
		f := s.ownFence()
		for _, name := range []string{"own/d/key", "own/sub/key"} {
			for _, o := range []op{
				{Op: protocol.OpRead}, {Op: protocol.OpAttrs, Mode: new(0o600), Follow: true}, {Op: protocol.OpWrite, Data: []byte("x"), Follow: true, Backup: true},
			} {
				o.Path = s.path(name)
				for range 100 {
					results, err := s.try(Op{Op: o, Fence: f})
					must(s, err)
					equal(s, "leak", strings.Contains(string(results[0].Data), "s3cret"), false)
				}
			}
		}
		for i := range 100 { // the depth leaves time for a swap
			s.fenced(op{Op: protocol.OpMkdir, Path: s.path(fmt.Sprint("own/d/", i, strings.Repeat("/a", 60))), Parents: true}, 0)
		}
		r := s.confined(0, "for i in $(seq 300); do read x <own/d/key; echo $x; echo >>own/d/key; done 2>/dev/null")
		equal(s, "a command's leak", strings.Contains(string(r.Stdout), "s3cret"), false)
		equal(s, "outside", s.sh(outsideState), before)
	})
}

func TestATemporaryFolderCannotTakeThePlaceOfOneFile(t *testing.T) {
	everywhere(t, func(s *site) {
		host, f := s.pool.Open(s.endpoint, s.become, nil), s.ownFence()
		defer host.Close()
		do := func(o op) protocol.Result {
			results, err := host.Do(s.Context(), []Op{{Op: o, Fence: f}})
			must(s, err)
			return results[0]
		}
		temp := do(op{Op: protocol.OpTemp}).Path
		equal(s, "mkdir", codeOf(do(op{Op: protocol.OpMkdir, Path: temp + "/a/b", Parents: true})), "")
		equal(s, "for one file", codeOf(do(op{Op: protocol.OpRename, From: temp + "/a", Path: s.path("single")})), fence.Code)
		equal(s, "for a tree", codeOf(do(op{Op: protocol.OpRename, From: temp + "/a", Path: s.path("own")})), "")
	})
}

// Above these is the gate, which refuses most of them first.
func TestEachOperationIsHeldToItsFence(t *testing.T) {
	whereConfining(t, func(s *site) {
		s.sh("ln -s ../shown own/shown; ln -s ../private/key own/key; mkdir -p new.d/sub; touch own/suid; chmod 4755 own/suid")
		before, shown := s.sh(outsideState), s.path("own/shown/file")
		for name, o := range map[string]op{
			"attrs":             {Op: protocol.OpAttrs, Path: shown, Mode: new(0o600)},
			"mkdir":             {Op: protocol.OpMkdir, Path: s.path("own/shown/d")},
			"remove":            {Op: protocol.OpRemove, Path: shown},
			"remove a tree":     {Op: protocol.OpRemove, Path: s.path("new.d"), Recursive: true},
			"link":              {Op: protocol.OpLink, Path: s.path("own/shown/l"), From: "file"},
			"rename from":       {Op: protocol.OpRename, From: shown, Path: s.path("own/x")},
			"rename to":         {Op: protocol.OpRename, From: s.path("own/file"), Path: shown},
			"write":             {Op: protocol.OpWrite, Path: shown},
			"refill":            {Op: protocol.OpWrite, Path: s.path("own/suid")},
			"a parent's digest": {Op: protocol.OpStat, Path: s.dir, Checksum: "sha1"},
			"resolve":           {Op: protocol.OpResolve, Path: s.path("own/out/key")},
			"which":             {Op: protocol.OpWhich, Name: s.path("own/out/key")},
			"list deep":         {Op: protocol.OpList, Path: s.path("new.d")},
			"a job's files":     {Op: protocol.OpExec, Argv: []string{"true"}, Detach: s.path("single")},
		} {
			equal(s, name, codeOf(s.fenced(o, 0)), fence.Code)
		}
		equal(s, "outside", s.sh(outsideState), before)
		equal(s, "a glob", fmt.Sprint(s.fenced(op{Op: protocol.OpGlob, Path: s.path("own/o*/key")}, 0).Paths), "[]")
		equal(s, "access behind a link", s.fenced(op{Op: protocol.OpStat, Path: s.path("own/key")}, 0).Info.Readable, false)
	})
}

func TestTheFallbackRefusesWhatItCannotConfine(t *testing.T) {
	everywhere(t, func(s *site) {
		s.sh(fencedScene)
		equal(s, "a path that is named in full", string(s.fenced(op{Op: protocol.OpRead, Path: s.path("single")}, 0).Data), "one\n")
		equal(s, "a link outwards", codeOf(s.fenced(op{Op: protocol.OpRead, Path: s.path("own/out/key")}, 0)), fence.Code)
		for _, o := range []op{
			{Op: protocol.OpRead, Path: s.path("own/file")}, {Op: protocol.OpList, Path: s.path("own")},
			{Op: protocol.OpRename, From: s.path("single"), Path: s.path("own/moved")},
			{Op: protocol.OpMkdir, Path: s.path("own/d")}, {Op: protocol.OpWhich, Name: s.path("own/file")},
			{Op: protocol.OpExec, Argv: []string{"true"}, Dir: s.path("own/sub")}, {Op: protocol.OpExec, Argv: []string{"true"}, Detach: s.path("own/job")},
		} {
			equal(s, o.Op+" is refused", codeOf(s.fenced(o, 0)) == fence.Code, s.endpoint.NoExecutor)
		}
		equal(s, "a link", codeOf(s.fenced(op{Op: protocol.OpLink, Path: s.path("single"), From: "private/key"}, 0)), fence.Code)
		equal(s, "a folder for a file", codeOf(s.fenced(op{Op: protocol.OpRename, From: s.path("own"), Path: s.path("single")}, 0)), fence.Code)
		if s.endpoint.NoExecutor {
			s.sh("ln -sf own/file single")
			equal(s, "moving a link", codeOf(s.fenced(op{Op: protocol.OpRename, From: s.path("single"), Path: s.path("own")}, 0)), fence.Code)
		} else if !s.isEmulated {
			eventually(s, "the job has ended", func() bool { return s.stat("own/job.rc").Exists() })
		}
	})
}

func TestNewContentInheritsNoPowers(t *testing.T) {
	everywhere(t, func(s *site) {
		s.sh("echo old >single; chmod 4755 single")
		equal(s, "a write", codeOf(s.fenced(op{Op: protocol.OpWrite, Path: s.path("single"), Data: []byte("new")}, 0)), fence.Code)
		equal(s, "what is left", s.sh("ls -A; cat single"), "single\nold\n")
	})
}

func TestAModeThatIsOnlyForSomeFolders(t *testing.T) {
	whereConfining(t, func(s *site) {
		for name, code := range map[string]string{"own/sub": "", "own/file": fence.Code} {
			equal(s, name, codeOf(s.fenced(op{Op: protocol.OpAttrs, Path: s.path(name), Mode: new(0o2755)}, fence.FoldersOnly)), code)
		}
		equal(s, "setuid by a command", s.confined(0, "chmod u+s own/sub").RC, 1)
		results, err := s.try(Op{
			Op:    op{Op: protocol.OpMkdir, Path: s.path("way/to"), Parents: true, Mode: new(0o777)},
			Fence: &fence.Fence{Write: fence.Scopes{fence.Tree(s.path("way/to"))}}, Confinement: fence.NoParents,
		})
		must(s, err)
		equal(s, "an open folder on the way", codeOf(results[0]), fence.Code)
	})
}

func TestWhatElseAFenceHolds(t *testing.T) {
	whereConfining(t, func(s *site) {
		f := s.ownFence()
		f.Links, f.Look = false, fence.Scopes{fence.Tree(s.path("private"))}
		do := func(o op, how fence.Confinement) protocol.Result {
			results, err := s.try(Op{Op: o, Fence: f, Confinement: how})
			must(s, err)
			return results[0]
		}
		equal(s, "a hard link without links", do(shOp("ln "+s.path("own/file")+" "+s.path("own/hard")), fence.Confined).RC, 1)
		equal(s, "attributes of what it may only describe",
			codeOf(do(op{Op: protocol.OpMkdir, Path: s.path("own/new"), From: s.path("private"), Carry: protocol.CarryAttributes}, 0)), fence.Code)
		validate := []string{"sh", "-c", "cat " + s.path("private/key") + "; :", "%s"}
		equal(s, "a validate that could not check", codeOf(do(op{Op: protocol.OpWrite, Path: s.path("own/file"), Validate: validate}, fence.Confined)), fence.Code)
		equal(s, "asking for access", s.confined(0, "test -r private/key").RC, 1)
		equal(s, "writing with ReadsAll", len(s.confined(fence.ReadsAll, "echo x >private/new").Paths), 1)
		equal(s, "reopening a pipe", outcome(s.confined(0, "echo a >/dev/stderr")), "0||a\n")
		equal(s, "no capability but to read", outcome(s.confined(fence.ReadsAll|fence.AsksDaemons, "grep -c '^CapEff:.0*[0246]$' /proc/self/status")), "0|1\n|")
	})
}
