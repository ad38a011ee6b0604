// Package fakemac is a host for the tests of modules. It answers as the manuals of macOS say, and has none of Linux's programs.
package fakemac

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Mac is the host. A test may change its fields.
type Mac struct {
	Files map[string]string
	// Commands has what each command line prints, without the program's folder. A known program fails on any other line.
	Commands map[string]string
	// Ran lists the command lines that were started.
	Ran []string
}

const ann = "name: ann\npassword: ********\nuid: 501\ngid: 20\ndir: /Users/ann\nshell: /bin/zsh\ngecos: Ann Lee\n\n"

var kernel = map[string]string{
	"hw.model": "Mac14,2", "hw.memsize": "17179869184", "hw.physicalcpu": "8", "hw.logicalcpu": "8",
	"kern.osversion": "23E224", "kern.osrevision": "199506", "kern.boottime": "{ sec = 1719820000, usec = 7 } Mon Jul  1 09:46:40 2024",
	"machdep.cpu.brand_string": "Apple M2", "vm.loadavg": "{ 1.50 2.25 3.00 }",
}

// New returns a Mac with Homebrew and without the developer tools, on which ann is logged in.
func New() *Mac {
	return &Mac{
		Files: map[string]string{
			"/etc/passwd":      "##\n# User Database\n##\nnobody:*:-2:-2:Unprivileged User:/var/empty:/usr/bin/false\n",
			"/etc/group":       "wheel:*:0:root\n",
			"/etc/hosts":       "127.0.0.1\tlocalhost\n",
			"/usr/bin/python3": "", "/opt/homebrew/bin/brew": "",
		},
		Commands: map[string]string{
			"uname -snrvm":            "Darwin Anns-Air.local 23.4.0 Darwin Kernel Version 23.4.0: Fri Mar 15 00:19:22 PDT 2024; root:xnu-10063.101.17~1/RELEASE_ARM64_T8112 arm64\n",
			"sw_vers -productVersion": "14.4.1\n",
			"date +%s":                "1719823600\n",
			"date +%z":                "+0200\n",
			"date +%s.%N":             "1719823600.N\n",
			"date +%s %z %Z %N":       "1719823600 +0200 CEST N\n",
			"vm_stat": "Mach Virtual Memory Statistics: (page size of 16384 bytes)\nPages free:      9000.\n" +
				"Pages active:  320000.\nPages inactive:  256000.\nPages speculative:  100.\nPages wired down:  64000.\n",
			"dscacheutil -q user -a name ann":    ann + ann,
			"dscacheutil -q user -a uid 501":     ann,
			"dscacheutil -q user -a name nobody": "name: nobody\npassword: *\nuid: -2\ngid: -2\ndir: /var/empty\nshell: /usr/bin/false\ngecos: Unprivileged User\n\n",
			"dscacheutil -q group -a name staff": "name: staff\npassword: *\ngid: 20\nusers: root ann \n\n",
		},
	}
}

// Answer is a plugintest.Host. Operations that change files fail.
func (m *Mac) Answer(op protocol.Op) protocol.Result {
	switch text, exists := m.Files[op.Path]; op.Op {
	case protocol.OpExec:
		return m.run(path.Base(op.Argv[0]), op.Argv[1:])
	case protocol.OpIdentity:
		return protocol.Result{Identity: &protocol.Identity{User: "ann", UID: 501, GID: 20, Home: "/Users/ann", Dir: "/Users/ann", Umask: 0o22}}
	case protocol.OpEnv:
		return protocol.Result{Value: value.NewDict("LOGNAME", "ann", "HOME", "/Users/ann")}
	case protocol.OpGlob:
		return protocol.Result{Paths: m.glob(op.Path)}
	case protocol.OpWhich:
		return protocol.Result{Path: strings.Join(m.glob("/usr/bin/"+op.Name), "")}
	case protocol.OpStat:
		if !exists {
			return protocol.Result{Info: &protocol.FileInfo{}}
		}
		return protocol.Result{Info: &protocol.FileInfo{Type: protocol.TypeFile, Mode: 0o644, Links: 1, Owner: "root", Group: "wheel"}}
	case protocol.OpRead:
		if exists {
			return protocol.Result{Data: []byte(text)}
		}
	}
	return notFound()
}

func notFound() protocol.Result {
	return protocol.Result{Error: &protocol.Error{Code: protocol.NotFound, Message: "not on this Mac"}}
}

func (m *Mac) glob(pattern string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.Files)), func(name string) bool {
		matches, _ := path.Match(pattern, name)
		return !matches
	})
}

func (m *Mac) run(program string, args []string) (result protocol.Result) {
	line := strings.Join(append([]string{program}, args...), " ")
	printed, known := m.Commands[line]
	switch {
	case known || program == "dscacheutil": // it prints nothing of an account that it lacks
	case program == "sysctl":
		for _, name := range args {
			printed += name + ": " + kernel[name] + "\n"
		}
	case program == "grep" && args[0] == "-saH":
		for _, name := range args[2:] {
			for text := range strings.Lines(m.Files[name]) {
				printed += name + ":" + text
			}
		}
	case slices.Contains([]string{"date", "file", "ls", "python3", "stat", "sw_vers", "uname", "xcode-select"}, program):
		result.RC = 1
	default:
		return notFound()
	}
	m.Ran = append(m.Ran, line)
	result.Stdout = []byte(printed)
	return result
}
