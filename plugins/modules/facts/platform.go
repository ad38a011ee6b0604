package facts

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/plugins/internal/hostinfo"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/value"
)

type kernel struct{ system, node, release, version, machine string }

func (h *host) uname() kernel {
	words := strings.SplitN(h.Output("uname", "-snrvm"), " ", 4)
	if len(words) < 4 {
		return kernel{}
	}
	last := strings.LastIndexByte(words[3], ' ')
	return kernel{words[0], words[1], words[2], words[3][:max(last, 0)], words[3][last+1:]}
}

func platform(h *host, facts *value.Dict) {
	k := h.uname()
	short, _, _ := strings.Cut(k.node, ".")
	facts.Update(value.NewDict("system", k.system, "kernel", k.release, "kernel_version", k.version,
		"machine", k.machine, "hostname", short, "nodename", k.node))
	if h.wants("fqdn", "domain") {
		fqdn := hostinfo.FQDN(h.Survey, k.node, h.timeout)
		_, domain, _ := strings.Cut(fqdn, ".")
		facts.Update(value.NewDict("fqdn", fqdn, "domain", domain))
	}
	// A 64-bit kernel may run a 32-bit system, which then has no 64-bit loader.
	bits := "32"
	if h.Exists("/lib*/ld*64*.so*") || k.system != "Linux" || k.machine == "s390x" {
		bits = "64"
	}
	facts.Set("userspace_bits", bits)
	facts.Set("architecture", k.machine)
	if is386, _ := path.Match("i[3-6]86", k.machine); is386 || k.machine == "x86_64" {
		facts.Set("userspace_architecture", map[string]string{"32": "i386", "64": "x86_64"}[bits])
		if is386 {
			facts.Set("architecture", "i386")
		}
	}
	setIf(facts, "machine_id", field(cmp.Or(h.File("/var/lib/dbus/machine-id"), h.File("/etc/machine-id")), 0))
	if h.wants("python_version") {
		if version := strings.Fields(h.pythonReport()[0]); len(version) > 3 {
			facts.Set("python_version", strings.Join(version[:3], "."))
		}
	}
}

func user(h *host, facts *value.Dict) {
	me, passwd := h.identity(), h.File("/etc/passwd")
	name := cmp.Or(h.getenv("LOGNAME"), h.getenv("USER"), me.User)
	entry := passwdEntry(passwd, name)
	if h.isMac() {
		entry = hostinfo.MacEntry("passwd", h.Output(hostinfo.MacLookUp("passwd", name)...))
	} else if entry == nil && !h.Waiting() {
		entry = passwdEntry(h.Output("getent", "passwd", "--", name), name)
	}
	if entry == nil {
		entry = []string{name, "", strconv.Itoa(me.UID), strconv.Itoa(me.GID), "", me.Home, h.getenv("SHELL")}
	}
	facts.Update(value.NewDict("user_id", name, "user_uid", number(entry[2]), "user_gid", number(entry[3]),
		"user_gecos", entry[4], "user_dir", entry[5], "user_shell", entry[6],
		"real_user_id", me.UID, "effective_user_id", me.UID, "real_group_id", me.GID, "effective_group_id", me.GID))
}

func passwdEntry(passwd, name string) []string {
	for line := range strings.SplitSeq(passwd, "\n") {
		if strings.HasPrefix(line, name+":") && strings.Count(line, ":") == 6 {
			return strings.Split(line, ":")
		}
	}
	return nil
}

func kernelArguments(h *host, facts *value.Dict) {
	words, err := shlex.Split(h.File("/proc/cmdline"))
	if err != nil || len(words) == 0 {
		return
	}
	last, all := value.NewDict(), value.NewDict()
	for _, word := range words {
		name, text, hasValue := strings.Cut(word, "=")
		var v value.Value = true
		if hasValue {
			v = text
		}
		last.Set(name, v)
		addRepeated(all, name, v)
	}
	facts.Update(value.NewDict("cmdline", last, "proc_cmdline", all))
}

// addRepeated sets a key, whose value becomes a list when it comes again.
func addRepeated(d *value.Dict, name string, v value.Value) {
	switch old := d.At(name).(type) {
	case nil:
		d.Set(name, v)
	case *value.List:
		old.Items = append(old.Items, v)
	default:
		d.Set(name, value.NewList(old, v))
	}
}

func loadAverage(h *host, facts *value.Dict) { setLoadAverage(facts, h.File("/proc/loadavg")) }

func setLoadAverage(facts *value.Dict, averages string) {
	if words := strings.Fields(averages); len(words) >= 3 {
		load := value.NewDict()
		for i, span := range []string{"1m", "5m", "15m"} {
			average, _ := strconv.ParseFloat(words[i], 64)
			load.Set(span, average)
		}
		facts.Set("loadavg", load)
	}
}

func chroot(h *host, facts *value.Dict) {
	if !h.wants("is_chroot") {
		return
	}
	roots := h.Ask(program.Query("stat", "-Lc", "%d %i", "/", "/proc/1/root/."))
	mine, first, _ := strings.Cut(strings.TrimSpace(string(roots.Stdout)), "\n")
	inside := mine != first
	if first == "" { // only root may look; otherwise go by the inode that a file system's root has
		rootInode := "2"
		for _, m := range parseMounts(h.File("/proc/mounts")) {
			if m.point == "/" {
				rootInode = cmp.Or(map[string]string{"btrfs": "256", "xfs": "128"}[m.fstype], "2")
			}
		}
		inside = mine != "" && field(mine, 1) != rootInode
	}
	facts.Set("is_chroot", inside || h.getenv("debian_chroot") != "")
}

func facter(h *host, facts *value.Dict) {
	program := cmp.Or(h.Which("facter"), strings.Join(h.Glob("/opt/puppetlabs/bin/facter"), ""))
	if program == "" {
		return
	}
	output := h.Output(program, "--puppet", "--json")
	if output == "" && !h.Waiting() {
		output = h.Output(program, "--json")
	}
	addObject(facts, output)
}

func ohai(h *host, facts *value.Dict) { addObject(facts, h.Tool("ohai")) }

func addObject(facts *value.Dict, text string) {
	parsed, _ := pyjson.Loads(text)
	if object, ok := parsed.(*value.Dict); ok {
		facts.Update(object)
	}
}
