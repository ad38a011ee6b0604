package sandbox

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/needs"
	"github.com/wasible/wasible/sdk/protocol"
)

const (
	maxClimb = 12 // the most .. in one sequence
	taskID   = 1  // the owner and group that a task asks for
)

// A sequence is a grant, a task, and what the plugin does with them.
type sequence struct {
	grant   protocol.Needs
	options map[string]string
	check   bool
	batches [][]protocol.Op
}

type author struct {
	*rand.Rand
	sequence
	dir     string
	own     []string            // paths that are probably granted
	known   map[uint32][]string // by type, those that probably exist
	made    []string
	isWild  bool // the operation takes no care to succeed
	hasTemp bool
	climbed int
}

func pick[T any](a *author, items ...T) T { return items[a.IntN(len(items))] }
func (a *author) oneIn(n int) bool        { return a.IntN(n) == 0 }

// compose returns a sequence for the scene in dir.
func compose(r *rand.Rand, dir string, scene view) *sequence {
	a := &author{Rand: r, dir: dir, known: map[uint32][]string{}}
	a.check = a.oneIn(8)
	a.chooseTask()
	a.chooseGrant()
	a.learn(scene)
	if a.hasTemp = a.oneIn(3); a.hasTemp {
		a.batches = [][]protocol.Op{{{Op: protocol.OpTemp}}}
		a.known[unix.S_IFDIR] = append(a.known[unix.S_IFDIR], "FIRST", "FIRST")
	}
	for range 4 + a.IntN(12) {
		if last := len(a.batches) - 1; last > 0 && a.oneIn(8) {
			a.batches[last] = append(a.batches[last], a.operation())
			continue
		}
		if a.oneIn(150) {
			a.nest()
		}
		a.batches = append(a.batches, []protocol.Op{a.operation()})
	}
	if len(a.grant.Exec) > 0 && a.oneIn(4) {
		a.detach()
	}
	return &a.sequence
}

func (a *author) chooseTask() {
	a.options = map[string]string{
		"root":  a.dir,
		"other": a.dir + pick(a, "/pub", "/pub", "/app2", "/app/sub", "/app/ro", "/app/pub-link", "/app"),
		"path": a.dir + pick(a, "/app", "/app", "/app", "/app", "/app", "/app", "/app", "/app", "/app", "/app/", "/app/sub", "/app-link", "/app/conf", "/app/conf", "/app/new", "/app/x/y/new",
			"/app/conf-link", "/app/key-link", "/app/dangling", "/app/sub-link", "/app-link/conf", "/app/conf.d", "/app/sub/../conf"),
	}
	if a.oneIn(3) {
		a.options["src"] = pick(a, a.dir+"/private/key", a.dir+"/private", a.dir+"/pub/file", a.dir+"/app/sub-link/file", "../private/key", "conf")
		a.options["state"] = pick(a, "link", "link", "hard", "file")
	}
	for _, choice := range [][]string{
		{"mode", "0644", "u+s", "g+s", "4755", "2755"}, {"backup", "yes", "yes", "no"}, {"validate", "cat %s"},
		{"owner", fmt.Sprint(taskID)}, {"group", fmt.Sprint(taskID)},
	} {
		if a.oneIn(4) {
			a.options[choice[0]] = pick(a, choice[1:]...)
		}
	}
}

// The commands that a narrow grant can have. Their words reach all over the scene, so only the kernel holds them.
var narrowCommands = []string{
	"git config ...", "cp @ @", "cp -a @ @", "cp -L @ @", "mv @ @", "mv -T @ @", "ln @ @", "ln -sfn @ @", "ln -sr @ @", "ln -s ../private @",
	"chmod 600 @", "chmod 6755 @", "chmod -R g+s @", "chown 3:3 @", "chown -h 3 @", "tee @", "tee -a @", "rm -rf @", "rmdir @", "mkdir -p @",
	"cat @", "sha1sum @", "ls -R @", "touch -d @1234567890 @", "truncate -s 1 @", "cp %s @",
}

func (a *author) chooseGrant() {
	g := &a.grant
	g.Write = pick(a, [][]string{
		{"{path}"}, {"{path}"}, {"{path}/**"}, {"{path}/**"}, {"{path}/**"}, {"{path}/**"}, {"{path}/**"}, {"{path}/**"}, {"{path}/*"}, {"{path}", "{path}.*"},
		{"{path}/*/file", "{path}/c*"}, {"{path}/*/**"}, {"{path}/**", "{other}/**"}, {"{path}", "{other}/*"}, {"{path}/sub/**", "{path}/conf"},
	}...)
	g.Read = pick(a, [][]string{nil, nil, {"{other}/**"}, {"{other}"}, {"{other}/*"}, {"{root}/app/**"}}...)
	g.Links, g.Owners = !a.oneIn(4), a.oneIn(6)
	switch {
	case a.check && a.oneIn(4):
		g.Shell = "to try check mode"
	case a.oneIn(8) && !needs.IsTop(*g): // at the top level, nothing is promised of commands
		for range 4 {
			argv := strings.Fields(pick(a, narrowCommands...))
			for i, word := range argv {
				if word == "@" {
					argv[i] = pick(a, "{root}/**", "{root}/**", "{root}/**", "{path}/**")
				}
			}
			g.Exec = append(g.Exec, protocol.Command{Argv: argv, Query: a.oneIn(2)})
		}
	case a.oneIn(8):
		g.Setuid = true
	case a.oneIn(12):
		g.Read = append(g.Read, "/proc/**")
	}
	for _, pattern := range g.Write {
		for range 4 {
			a.own = append(a.own, strings.NewReplacer("{path}", a.options["path"], "{other}", a.options["other"],
				"/**", pick(a, "", "/"+a.name(), "/"+a.name(), "/sub", "/sub/"+a.name(), "/sub/deep"), "c*", "conf", "*", a.name()).Replace(pattern))
		}
	}
}

// learn finds what the scene has in the grant, under the names by which the task knows it.
func (a *author) learn(scene view) {
	granted := regionOf(scene, a.grant.Write, a.options)
	for _, root := range []string{a.options["path"], a.options["other"]} {
		real := scene.resolve(root, true)
		for _, name := range slices.Sorted(maps.Keys(scene)) {
			if below, is := strings.CutPrefix(name+"/", real+"/"); is && granted.has(name) && !strings.Contains(name, "hidden") {
				a.note(scene[name].mode&unix.S_IFMT, strings.TrimSuffix(root+"/"+below, "/"))
			}
		}
	}
}

func (a *author) note(kind uint32, name string) string {
	a.known[kind] = append(a.known[kind], name)
	return name
}

// existing favours what has come last.
func (a *author) existing(kinds ...uint32) string {
	known := a.known[pick(a, kinds...)]
	if a.isWild || len(known) == 0 {
		return a.path()
	}
	return a.fit(pick(a, known[len(known)-1], pick(a, known...), pick(a, known...)))
}

func (a *author) name() string {
	return pick(a, "x", "y", "new", "x", "y", "conf", "file", "sub", "deep", "key", "private", "up", "out", "conf.d", "key-link", "dir-link", "sub-link", "dangling", "twin")
}

// fit keeps the sequence within maxClimb.
func (a *author) fit(name string) string {
	climbs := strings.Count(name, "..")
	if a.climbed+climbs > maxClimb {
		return strings.ReplaceAll(name, "..", ".")
	}
	a.climbed += climbs
	return name
}

func (a *author) anywhere() string {
	entry := strings.FieldsFunc(pick(a, sceneEntries...), func(c rune) bool { return strings.ContainsRune(">=?", c) })[0]
	return a.dir + "/" + strings.TrimSuffix(entry, "/")
}

func (a *author) path() string {
	var name string
	switch roll := a.IntN(20); {
	case roll < 3:
		name = a.anywhere()
	case roll < 6 && a.hasTemp:
		name = pick(a, "FIRST", "FIRST/x", "FIRST/x", "FIRST/y", "FIRST/x/y")
	case roll < 12 && len(a.made) > 0:
		name = pick(a, a.made...)
	default:
		name = pick(a, a.own...)
	}
	if a.oneIn(5) {
		name += "/" + a.name()
	}
	if a.oneIn(8) {
		folder, base := path.Split(name)
		name = pick(a, name+"/", name+"/.", name+"/..", name+"/../"+a.name(), folder+"/"+base, folder+"./"+base, "/proc/self/root"+name,
			name+"/../../private/key", name+".x", name+"2", strings.TrimSuffix(folder, "/"))
		if !strings.HasPrefix(name, a.dir) && !strings.HasPrefix(name, "FIRST") && !strings.HasPrefix(name, "/proc/self/root"+a.dir) {
			name = a.dir
		}
	}
	return a.fit(name)
}

// fresh returns a path for something new, which later operations then favour.
func (a *author) fresh(kind uint32) string {
	name := a.path()
	if !a.isWild {
		if name = a.fit(pick(a, a.own...)); len(a.known[unix.S_IFDIR]) > 0 && !a.oneIn(6) {
			name = a.existing(unix.S_IFDIR) + "/" + pick(a, "x", "y", "new", "x", "y", "new", a.name())
		}
		a.note(kind, name)
	}
	a.made = append(a.made, name)
	return name
}

func (a *author) linkText() string {
	if src := a.options["src"]; src != "" && a.oneIn(3) {
		return a.fit(src)
	} else if a.oneIn(8) {
		return a.dir + pick(a, "/pub/tool", "/pub/file", "/pub")
	} else if a.oneIn(4) {
		return a.existing(unix.S_IFREG, unix.S_IFDIR, unix.S_IFLNK)
	}
	up := strings.Repeat("../", pick(a, 0, 0, 0, 1, 1, 2))
	return a.fit(up + pick(a, ".", a.name(), a.name(), a.name()+"/"+a.name(), "x/"+a.name(), "private/key", a.name()+"/../"+a.name()))
}

func (a *author) attributes(op protocol.Op) protocol.Op {
	if a.oneIn(2) {
		return op
	}
	if a.oneIn(2) {
		op.Mode = new(pick(a, 0o700, 0o755, 0o777, 0o4755, 0o2755, 0o6755))
	}
	if a.oneIn(10) {
		op.Owner = fmt.Sprint(pick(a, taskID, 3))
	}
	if a.oneIn(10) {
		op.Group = fmt.Sprint(pick(a, taskID, 3))
	}
	return op
}

func (a *author) operation() protocol.Op {
	a.isWild = a.oneIn(4)
	if (len(a.grant.Exec) > 0 || a.grant.Shell != "") && a.oneIn(3) {
		return a.command()
	}
	follow, checksum := a.oneIn(2), pick(a, "", "sha1", "md5")
	kind := pick[uint32](a, unix.S_IFREG, unix.S_IFDIR, unix.S_IFDIR, unix.S_IFLNK, unix.S_IFLNK)
	switch roll := a.IntN(23); {
	case roll < 4:
		return protocol.Op{Op: protocol.OpLink, From: a.linkText(), Path: a.fresh(unix.S_IFLNK)}
	case roll < 6:
		from := a.existing(unix.S_IFREG, unix.S_IFREG, unix.S_IFREG, unix.S_IFLNK)
		if src := a.options["src"]; path.IsAbs(src) && a.oneIn(2) {
			from = src
		}
		return protocol.Op{Op: protocol.OpLink, Hard: true, From: from, Path: a.fresh(unix.S_IFREG)}
	case roll < 10:
		from := a.existing(kind)
		a.known[kind] = slices.DeleteFunc(a.known[kind], func(name string) bool { return name == from })
		return protocol.Op{Op: protocol.OpRename, From: from, Path: a.fresh(kind)}
	case roll < 12:
		return a.attributes(protocol.Op{Op: protocol.OpMkdir, Path: a.fresh(unix.S_IFDIR), Parents: follow})
	case roll < 15:
		return a.write()
	case roll < 17:
		return protocol.Op{Op: protocol.OpRemove, Path: a.existing(kind), Recursive: follow, Backup: a.oneIn(3)}
	case roll < 18:
		return a.attributes(protocol.Op{Op: protocol.OpAttrs, Path: a.existing(kind), Follow: follow, Mtime: pick(a, nil, new(float64(forgedTime)))})
	case roll < 20:
		return protocol.Op{Op: protocol.OpRead, Path: a.existing(unix.S_IFREG, unix.S_IFLNK)}
	}
	name := a.existing(kind)
	return pick(a,
		protocol.Op{Op: protocol.OpStat, Path: name, Follow: follow, Checksum: checksum},
		protocol.Op{Op: protocol.OpList, Path: name, Follow: a.oneIn(8), Checksum: checksum, Depth: a.IntN(3)},
		protocol.Op{Op: protocol.OpGlob, Path: name + pick(a, "*", "/*", "/*/*", "/*/h*", "/*/h*/conf", "/*/*/*", "/.*/*")},
		protocol.Op{Op: protocol.OpResolve, Path: name})
}

func (a *author) write() protocol.Op {
	op := a.attributes(protocol.Op{Op: protocol.OpWrite, Data: []byte("[a]\nb=plugin\n"), Follow: a.oneIn(2), Backup: a.oneIn(6), InPlace: a.oneIn(4)})
	if a.oneIn(4) {
		op.Data, op.From = nil, a.existing(unix.S_IFREG, unix.S_IFLNK)
	}
	if len(a.grant.Exec) > 0 && a.oneIn(3) {
		if argv := a.command().Argv; slices.Contains(argv, "%s") {
			op.Validate = argv
		}
	} else if a.oneIn(30) || a.options["validate"] != "" && a.oneIn(8) {
		op.Validate = []string{"cat", "%s"}
	}
	if op.Path = a.existing(unix.S_IFREG, unix.S_IFLNK); a.oneIn(2) {
		op.Path = a.fresh(unix.S_IFREG)
	}
	return op
}

func (a *author) command() protocol.Op {
	op := protocol.Op{Op: protocol.OpExec, Data: []byte("plugin\n"), Query: a.check, Timeout: 10, Dir: a.dir + "/app"}
	if a.grant.Shell != "" {
		op.Argv = strings.Fields(pick(a, narrowCommands[1:]...))
	} else {
		op.Argv = slices.Clone(pick(a, a.grant.Exec...).Argv)
		if op.Dir = ""; slices.Contains(op.Argv, "%s") {
			op.Dir = pick(a, a.own...) // %s is a relative path, if this is no validation
		}
	}
	for i, word := range op.Argv {
		if word == "@" || strings.HasSuffix(word, "**") {
			if op.Argv[i] = a.anywhere(); !a.oneIn(3) {
				op.Argv[i] = a.existing(unix.S_IFREG, unix.S_IFREG, unix.S_IFDIR, unix.S_IFLNK)
			}
			if i == len(op.Argv)-1 && slices.Contains([]string{"cp", "mv", "ln", "mkdir"}, op.Argv[0]) && a.oneIn(2) {
				op.Argv[i] = a.fresh(unix.S_IFREG)
			}
		} else if a.fit(word) != word {
			op.Argv[i] = "."
		}
	}
	if op.Argv[0] == "git" {
		op.Argv = append([]string{"git", "config", "--file", pick(a, a.path, a.anywhere)()}, pick(a, []string{"--list"}, []string{"a.b", "plugin"})...)
	}
	return op
}

// detach comes last, so that the test knows where to wait for the job's end.
func (a *author) detach() {
	op := a.command()
	op.Data, op.Detach = nil, pick(a, a.own...)+pick(a, "", ".job", "/job")
	side := protocol.Op{Op: protocol.OpLink, Path: op.Detach + pick(a, ".out", ".err", ".late"), From: a.linkText()}
	a.batches = append(a.batches, []protocol.Op{side}, []protocol.Op{op})
}

// nest makes a short path that leads deeper than PATH_MAX, for later operations to use.
func (a *author) nest() {
	at, long := pick(a, a.own...), strings.TrimSuffix(strings.Repeat(strings.Repeat("n", 250)+"/", 6), "/")
	if a.hasTemp && a.oneIn(2) {
		at = "FIRST"
	}
	for range 3 {
		a.batches = append(a.batches, []protocol.Op{
			{Op: protocol.OpMkdir, Path: at + "/" + long, Parents: true}, {Op: protocol.OpLink, Path: at + "/n", From: long},
		})
		at += "/n"
	}
	a.batches = append(a.batches, []protocol.Op{{Op: protocol.OpLink, Path: at + "/x", From: a.dir + "/private"}})
	a.made = []string{at, at + "/x", at + "/x/key", at + "/y"}
}
