package remote

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/wasible/wasible/sdk/protocol"
)

func digest(content string) string { return fmt.Sprintf("%x", sha1.Sum([]byte(content))) }

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

var oddNames = []string{
	"plain", "two words", "it's \"quoted\"", "new\nline", "ends\n", "-rf", "-", "back\\slash", "$(false)`false`", "*", "a:b",
	"caf\xe9 \xff\x81\x88\x01\x7f", "日本語", "S", "cr\r", " lead", "%s",
}

func TestStat(t *testing.T) {
	everywhere(t, func(s *site) {
		s.sh("printf hello >f; chmod 4750 f; touch -d @1000000000 f; mkdir d; ln -s f l; ln -s nowhere dangling; mkfifo p")
		r := s.do(
			op{Op: protocol.OpStat, Path: s.path("f"), Checksum: "sha1"},
			op{Op: protocol.OpStat, Path: s.path("l"), Checksum: "sha1"},
			op{Op: protocol.OpStat, Path: s.path("l"), Follow: true, Checksum: "sha256"},
			op{Op: protocol.OpStat, Path: s.path("dangling"), Follow: true},
			op{Op: protocol.OpStat, Path: s.path("missing/below")},
			op{Op: protocol.OpStat, Path: s.dir + "//d/"},
			op{Op: protocol.OpStat, Path: s.path("p"), Checksum: "sha1"},
			op{Op: protocol.OpStat, Path: "/dev/null"},
			op{Op: protocol.OpStat, Path: s.path("f/below")},
			op{Op: protocol.OpStat},
		)
		var got []string
		for _, result := range r {
			equal(s, "error", codeOf(result), "")
			got = append(got, result.Info.Type+">"+result.Info.LinkTarget+" "+result.Info.Checksum)
		}
		equal(s, "types", strings.Join(got, "|"), fmt.Sprintf("file> %s|link>f |file>f %x|>nowhere |> |directory> |fifo> |char> |> |> ",
			digest("hello"), sha256.Sum256([]byte("hello"))))
		f, me := r[0].Info, s.ok(op{Op: protocol.OpIdentity}).Identity
		equal(s, "file", fmt.Sprint(f.Mode, f.Size, f.Mtime, f.Links, f.Readable, f.Writable, f.Executable, f.UID, f.Owner),
			fmt.Sprint(0o4750, 5, 1e9, 1, true, true, true, me.UID, me.User))
		equal(s, "inode", r[2].Info.Inode, f.Inode)
		equal(s, "device number", r[7].Info.Rdev, 259)
	})
}

func TestOddNames(t *testing.T) {
	everywhere(t, func(s *site) {
		for _, name := range oddNames {
			path, link := s.path(name), s.path(name+".link")
			r := s.do(
				op{Op: protocol.OpWrite, Path: path, Data: []byte(name)},
				op{Op: protocol.OpLink, Path: link, From: name},
				op{Op: protocol.OpStat, Path: link, Follow: true, Checksum: "sha1"},
				op{Op: protocol.OpRead, Path: path},
				op{Op: protocol.OpResolve, Path: link},
			)
			equal(s, "link", r[2].Info.LinkTarget+r[2].Info.Checksum, name+digest(name))
			equal(s, "content", string(r[3].Data), name)
			equal(s, "resolved", r[4].Path, path)
		}
		entries := s.ok(op{Op: protocol.OpList, Path: s.dir, Checksum: "sha1"}).Entries
		equal(s, "entries", len(entries), 2*len(oddNames))
		for _, e := range entries {
			if name, isLink := strings.CutSuffix(e.Path, ".link"); isLink {
				equal(s, "listed link", e.LinkTarget, name)
			} else {
				equal(s, "listed checksum of "+name, e.Checksum, digest(name))
			}
		}
		equal(s, "matches", len(s.ok(op{Op: protocol.OpGlob, Path: s.path("*.link")}).Paths), len(oddNames))
	})
}

func TestContentOfAnySize(t *testing.T) {
	everywhere(t, func(s *site) {
		for _, size := range []int{0, 1, 30000, 64<<10 + 1, 5 << 20} {
			data := noise(size)
			var fetched bytes.Buffer
			r, err := s.try(
				Op{Op: op{Op: protocol.OpWrite, Path: s.path("f")}, Size: int64(size),
					Body: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }},
				Op{Op: op{Op: protocol.OpRead, Path: s.path("f")}, Sink: &fetched},
				Op{Op: op{Op: protocol.OpExec, Argv: []string{"cat"}, Data: data}},
				Op{Op: op{Op: protocol.OpRead, Path: s.path("f")}},
			)
			must(s, err)
			equal(s, "errors", codeOf(r[0])+codeOf(r[1])+codeOf(r[2])+codeOf(r[3]), "")
			equal(s, "size", r[0].Info.Size, int64(size))
			for i, got := range []string{digest(fetched.String()), r[1].Digest, digest(string(r[2].Stdout)), digest(string(r[3].Data))} {
				equal(s, fmt.Sprint("digest ", i, " at size ", size), got, digest(string(data)))
			}
		}
	})
}

func TestRead(t *testing.T) {
	everywhere(t, func(s *site) {
		s.write("f", "0123456789")
		for _, c := range []struct {
			offset, limit int64
			want          string
		}{{0, 3, "012"}, {7, 0, "789"}, {2, 2, "23"}, {0, 10, "0123456789"}, {0, 99, "0123456789"}, {50, 0, ""}} {
			r := s.ok(op{Op: protocol.OpRead, Path: s.path("f"), Offset: c.offset, Limit: c.limit})
			equal(s, "part", string(r.Data)+" "+r.Digest, c.want+" "+digest("0123456789"))
		}
		s.fails(protocol.NotFound, op{Op: protocol.OpRead, Path: s.path("missing")})
		s.fails(protocol.Failed, op{Op: protocol.OpRead, Path: s.dir})
		s.fails(protocol.Invalid, op{Op: protocol.OpRead, Path: s.path("f\x00g")})
	})
}

func TestPermissions(t *testing.T) {
	everywhere(t, func(s *site) {
		if s.isRoot() {
			s.Skip("root may do anything")
		}
		s.sh("mkdir shut; touch shut/f secret; chmod 0 shut secret")
		defer s.sh("chmod 700 shut")
		for _, kind := range []string{protocol.OpStat, protocol.OpRead, protocol.OpWrite, protocol.OpMkdir, protocol.OpRemove} {
			s.fails(protocol.Permission, op{Op: kind, Path: s.path("shut/f")})
		}
		s.fails(protocol.Permission, op{Op: protocol.OpList, Path: s.path("shut")})
		s.fails(protocol.Permission, op{Op: protocol.OpRead, Path: s.path("secret")})
		equal(s, "checksum", s.ok(op{Op: protocol.OpStat, Path: s.path("secret"), Checksum: "sha1"}).Info.Checksum, "")
		s.sh("chmod 700 shut; chmod 500 shut")
		s.ok(op{Op: protocol.OpWrite, Path: s.path("shut/f"), Data: []byte("new"), InPlace: true})
		equal(s, "written in place", s.read("shut/f"), "new")
	})
}

func TestListGlobResolve(t *testing.T) {
	everywhere(t, func(s *site) {
		s.sh("mkdir -p a/b; touch a/b/c a/.hidden 'a/x y'; ln -s a/b l; ln -s gone dangling; ln -s loop loop")
		list := func(o op) (names string) {
			o.Op = protocol.OpList
			for _, e := range s.ok(o).Entries {
				names += e.Path + ":" + e.Type[:1] + " "
			}
			return names
		}
		equal(s, "tree", list(op{Path: s.dir}), "a:d a/.hidden:f a/b:d a/b/c:f a/x y:f dangling:l l:l loop:l ")
		equal(s, "top", list(op{Path: s.dir, Depth: 1}), "a:d dangling:l l:l loop:l ")
		equal(s, "through a link", list(op{Path: s.path("l")}), "c:f ")
		s.fails(protocol.NotFound, op{Op: protocol.OpList, Path: s.path("gone")})
		for pattern, want := range map[string]string{
			"a/*": "a/b,a/x y", "a/.*": "a/.hidden", "a/x ?": "a/x y", "[!a-k]": "l", "none*": "", "dangling": "dangling", `a/\*`: "", "{a,l}": "",
			"*/": "a/,l/", "[[:alpha:]]": "a,l", "[]l]": "l", "[a-]/b": "a/b", "[": "", "a/./[b]/c": "a/./b/c",
		} {
			paths := s.ok(op{Op: protocol.OpGlob, Path: s.path(pattern)}).Paths
			equal(s, pattern, strings.ReplaceAll(strings.Join(paths, ","), s.dir+"/", ""), want)
		}
		for path, want := range map[string]string{"l/../b/./c": "a/b/c", "dangling/more": "gone/more", "no/such/../x/": "no/x"} {
			equal(s, path, s.ok(op{Op: protocol.OpResolve, Path: s.path(path)}).Path, s.path(want))
		}
		s.fails(protocol.Failed, op{Op: protocol.OpResolve, Path: s.path("loop")})
		s.sh("rm loop")
		equal(s, "followed", list(op{Path: s.dir, Follow: true}), "a:d a/.hidden:f a/b:d a/b/c:f a/x y:f dangling:l l:d l/c:f ")
	})
}

func TestWriteKeepsAttributes(t *testing.T) {
	everywhere(t, func(s *site) {
		s.write("f", "old")
		equal(s, "new mode", s.stat("f").Mode, 0o666&^s.ok(op{Op: protocol.OpIdentity}).Identity.Umask)
		if s.isRoot() {
			s.sh("chown 12345:54321 f")
		}
		s.sh("chmod 4550 f; touch -d @1000000000 f; ln -s f l")
		before := s.stat("f")
		after := s.ok(op{Op: protocol.OpWrite, Path: s.path("l"), Follow: true, Data: []byte("new")}).Info
		equal(s, "kept", fmt.Sprint(after.Mode, after.UID, after.GID, after.Owner), fmt.Sprint(0o4550, before.UID, before.GID, before.Owner))
		equal(s, "replaced", after.Inode != before.Inode && after.Mtime > before.Mtime, true)
		equal(s, "content", s.read("f")+s.stat("l").Type, "new"+protocol.TypeLink)
		after = s.ok(op{Op: protocol.OpWrite, Path: s.path("f"), Mode: new(0o600), Data: []byte("new")}).Info
		equal(s, "mode given", fmt.Sprint(after.Mode, after.UID), fmt.Sprint(0o600, before.UID))
		s.ok(op{Op: protocol.OpWrite, Path: s.path("l"), From: s.path("f")})
		equal(s, "link replaced", s.read("l")+s.stat("l").Type, "new"+protocol.TypeFile)
	})
}

func TestFailedWritesLeaveNothing(t *testing.T) {
	everywhere(t, func(s *site) {
		s.write("f.conf", "old")
		write := func(o op) op {
			o.Op, o.Path, o.Data = protocol.OpWrite, s.path("f.conf"), []byte("new")
			return o
		}
		s.fails(protocol.Conflict, write(op{IfDigest: digest("other")}))
		s.fails(protocol.Conflict, write(op{IfDigest: protocol.Absent}))
		s.fails(protocol.Failed, write(op{Owner: "no-such-user"}))
		s.fails(protocol.NotFound, write(op{Validate: []string{"no-such-program", "%s"}}))
		s.fails(protocol.NotFound, write(op{From: s.path("missing")}))
		r := s.fails(protocol.Rejected, write(op{Backup: true, Validate: []string{"sh", "-c", `cat "${1#=}"; echo bad >&2; exit 3`, "sh", "=%s"}}))
		equal(s, "validator", fmt.Sprint(r.RC, string(r.Stdout), string(r.Stderr)), "3newbad\n")
		s.fails(protocol.NotFound, op{Op: protocol.OpWrite, Path: s.path("no/f"), Data: []byte(strings.Repeat("touch "+s.path("ran")+"\n", 20000))})
		s.fails(protocol.Failed, op{Op: protocol.OpWrite, Path: s.dir})
		for _, size := range []int64{100, 1 << 20} {
			for _, rest := range []io.Reader{iotest.ErrReader(errors.New("bad sector")), strings.NewReader(""), bytes.NewReader(noise(int(size)))} {
				body := io.NopCloser(io.MultiReader(bytes.NewReader(noise(int(size/2))), rest))
				r, err := s.try(Op{Op: write(op{}), Size: size, Body: func() (io.ReadCloser, error) { return body, nil }})
				must(s, err)
				equal(s, "content of the wrong size", codeOf(r[0]), protocol.Failed)
			}
		}
		eventually(s, "the staged files are gone", func() bool { return s.sh("ls -A") == "f.conf\n" })
		equal(s, "content", s.read("f.conf"), "old")

		daemon := op{Op: protocol.OpWrite, Path: s.path("g"), Data: []byte("new"), Validate: []string{"sh", "-c", "sleep 1 &", "%s"}}
		equal(s, "size after a validator that leaves a daemon", s.ok(daemon).Info.Size, 3)
		backup := s.ok(write(op{IfDigest: digest("old"), Backup: true, Validate: []string{"grep", "-q", "new", "%s"}})).Backup
		equal(s, "name of "+backup, regexp.MustCompile(`/f\.conf\.\d+\.\d{4}-\d\d-\d\d@\d\d:\d\d:\d\d~$`).MatchString(backup), true)
		equal(s, "backup", s.read(strings.TrimPrefix(backup, s.dir))+s.read("f.conf"), "oldnew")
	})
}

func TestManyTasksEditOneFile(t *testing.T) {
	everywhere(t, func(s *site) {
		s.write("f", "")
		var wg sync.WaitGroup
		for range 12 {
			wg.Go(func() {
				for {
					read := s.ok(op{Op: protocol.OpRead, Path: s.path("f")})
					r := s.do(op{Op: protocol.OpWrite, Path: s.path("f"), Data: append(read.Data, 'x'), IfDigest: read.Digest})
					if codeOf(r[0]) != protocol.Conflict {
						return
					}
				}
			})
		}
		wg.Wait()
		equal(s, "edits", s.read("f"), strings.Repeat("x", 12))
	})
}

func TestFoldersLinksAndAttributes(t *testing.T) {
	everywhere(t, func(s *site) {
		s.fails(protocol.NotFound, op{Op: protocol.OpMkdir, Path: s.path("a/b")})
		made := s.ok(op{Op: protocol.OpMkdir, Path: s.path("a/b/c/"), Parents: true, Mode: new(0o2750)}).Info
		equal(s, "modes", fmt.Sprint(s.stat("a").Mode, made.Mode, s.stat(".").Mode), fmt.Sprint(0o2750, 0o2750, 0o700))
		changed := s.ok(op{Op: protocol.OpAttrs, Path: s.path("a"), Mode: new(0o755), Atime: new(1e9), Mtime: new(2e9)}).Info
		equal(s, "attributes", fmt.Sprint(changed.Mode, changed.Atime, changed.Mtime), fmt.Sprint(0o755, 1e9, 2e9))
		s.fails(protocol.NotFound, op{Op: protocol.OpAttrs, Path: s.path("missing"), Mtime: new(1e9)})

		s.ok(op{Op: protocol.OpLink, Path: s.path("l"), From: "a"})
		equal(s, "link replaced", s.ok(op{Op: protocol.OpLink, Path: s.path("l"), From: "a/b"}).Info.LinkTarget, "a/b")
		s.ok(op{Op: protocol.OpAttrs, Path: s.path("l"), Mode: new(0o700)})
		equal(s, "not followed", s.stat("a/b").Mode, 0o2750)
		s.fails(protocol.Failed, op{Op: protocol.OpLink, Path: s.path("a"), From: "l"})
		s.write("f", "x")
		for range 2 {
			equal(s, "hard links", s.ok(op{Op: protocol.OpLink, Path: s.path("h"), From: s.path("f"), Hard: true}).Info.Links, 2)
		}
		s.fails(protocol.Failed, op{Op: protocol.OpMkdir, Path: s.path("f")})
		s.fails(protocol.Failed, op{Op: protocol.OpRename, From: s.path("f"), Path: s.path("a")})
		s.fails(protocol.NotFound, op{Op: protocol.OpRename, From: s.path("missing"), Path: s.path("g")})
		s.ok(op{Op: protocol.OpRename, From: s.path("f"), Path: s.path("g")})

		s.fails(protocol.Failed, op{Op: protocol.OpRemove, Path: s.path("a")})
		s.ok(op{Op: protocol.OpRemove, Path: s.path("l/"), Recursive: true})
		s.ok(op{Op: protocol.OpRemove, Path: s.path("missing")})
		equal(s, "what is left", s.sh("find . | sort | xargs"), ". ./a ./a/b ./a/b/c ./g ./h\n")
	})
}

func TestBatchStopsAtFailedChange(t *testing.T) {
	everywhere(t, func(s *site) {
		var codes []string
		for _, r := range s.do(
			op{Op: protocol.OpRead, Path: s.path("missing")},
			op{Op: protocol.OpExec, Argv: []string{"no-such-program"}, Query: true},
			shOp("exit 1"),
			op{Op: protocol.OpWrite, Path: s.path("a")},
			op{Op: protocol.OpWrite, Path: s.path("no/b")},
			op{Op: protocol.OpWrite, Path: s.path("c")},
			op{Op: protocol.OpStat, Path: s.path("a")},
			op{Op: protocol.OpWrite, Path: s.path("d"), Data: noise(1 << 20)},
		) {
			codes = append(codes, codeOf(r))
		}
		equal(s, "codes", strings.Join(codes, ","), "not_found,not_found,,,not_found,skipped,skipped,skipped")
		equal(s, "files", s.sh("ls -A"), "a\n")
	})
}

func TestThousandsOfOperations(t *testing.T) {
	everywhere(t, func(s *site) {
		var ops []op
		count := 3000
		if s.endpoint.NoExecutor {
			count = 300
		}
		for i := range count {
			o := op{Op: protocol.OpStat, Path: s.path(fmt.Sprint(i % 150)), Checksum: "sha1"}
			if i < 140 {
				o = op{Op: protocol.OpWrite, Path: o.Path, Data: fmt.Append(nil, i)}
			}
			ops = append(ops, o)
		}
		for i, r := range s.do(ops...) {
			equal(s, "exists", r.Info.Exists(), i%150 < 140)
			if i >= 140 && r.Info.Exists() {
				equal(s, "checksum", r.Info.Checksum, digest(fmt.Sprint(i%150)))
			}
		}
	})
}

func TestTempFolderGoesWithTheTask(t *testing.T) {
	everywhere(t, func(s *site) {
		target := s.target()
		temp, err := target.one(s.Context(), op{Op: protocol.OpTemp, Name: "script"})
		must(s, err)
		// In the fallback, the daemon costs the shell that made the folder.
		r, err := target.Do(s.Context(), []Op{{Op: shOp("(cd " + temp.Path + " && mkdir -p a/b && touch a/b/c && chmod 0 a/b a); sleep 2 &")}, {Op: op{Op: protocol.OpStat, Path: temp.Path}}})
		must(s, err)
		equal(s, "folder", fmt.Sprint(r[1].Info.Type, r[1].Info.Mode), fmt.Sprint(protocol.TypeDir, 0o700))
		target.Close()
		equal(s, "left", s.ok(op{Op: protocol.OpStat, Path: temp.Path}).Info.Exists(), false)
	})
}
