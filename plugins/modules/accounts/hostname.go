package accounts

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/hostinfo"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/plugins/internal/survey"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// nameFile is where a system keeps its name: the whole file, or the line that starts with key.
type nameFile struct{ path, key, quote string }

var nameFiles = map[string]nameFile{
	"file": {path: "/etc/hostname"}, "alpine": {path: "/etc/hostname"}, "systemd": {path: "/etc/hostname"},
	"sles":   {path: "/etc/HOSTNAME"},
	"redhat": {path: "/etc/sysconfig/network", key: "HOSTNAME"},
	"openrc": {path: "/etc/conf.d/hostname", key: "hostname", quote: `"`},
}

const resolverTimeout = 30

type names struct{ strategy, running, stored, fqdn string }

func readNames(t *plugin.Task) (names, error) {
	var n names
	s := survey.New(&t.Host)
	err := s.Run(func() {
		n.strategy = hostnameStrategy(s, t.String("use"))
		s.File("/etc/hostname") // most strategies' file, asked for before the strategy is known
		n.running = s.File("/proc/sys/kernel/hostname")
		n.fqdn = hostinfo.FQDN(s, n.running, resolverTimeout)
		if file, known := nameFiles[n.strategy]; known && !s.Waiting() {
			n.stored = file.nameIn(s.File(file.path))
		}
	})
	return n, err
}

func hostnameStrategy(s *survey.Survey, use string) string {
	if use != "" {
		return strings.Replace(use, "debian", "systemd", 1)
	}
	release, systemd := hostinfo.Assignments(s.File("/etc/os-release")), s.Exists("/run/systemd/system")
	kin := strings.Fields(release["ID"] + " " + release["ID_LIKE"])
	switch {
	case systemd:
		return "systemd"
	case len(kin) == 0:
		return "an unknown system"
	case slices.Contains(kin, "alpine"):
		return "alpine"
	case slices.Contains(kin, "gentoo"):
		return "openrc"
	case slices.Contains(kin, "rhel") || slices.Contains(kin, "fedora"):
		return "redhat"
	}
	return "file"
}

func (f nameFile) nameIn(text string) string {
	if f.key != "" {
		return hostinfo.Assignments(text)[f.key]
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			return line
		}
	}
	return ""
}

func (f nameFile) withName(text, name string) string {
	if f.key == "" {
		return name + "\n"
	}
	assignment, lines := f.key+"="+f.quote+name+f.quote+"\n", slices.Collect(strings.Lines(text))
	found := false
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), f.key+"=") {
			lines[i], found = assignment, true
		}
	}
	text = strings.Join(lines, "")
	if found {
		return text
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text + assignment
}

func hostname(t *plugin.Task) error {
	name := t.String("name")
	n, err := readNames(t)
	if err != nil {
		return err
	}
	file, known := nameFiles[n.strategy]
	switch {
	case !known:
		return errors.New("hostname module cannot be used on " + n.strategy)
	case n.strategy == "redhat" && n.stored == "":
		return errors.New("Unable to locate HOSTNAME entry in " + file.path)
	}
	before := n.stored
	if n.strategy == "systemd" && n.running != name {
		before = n.running
	}
	if before != name {
		if !t.Check {
			if err := setName(t, n, file); err != nil {
				return err
			}
			if n, err = readNames(t); err != nil {
				return err
			}
		}
		t.Changed()
		t.Set("diff", value.NewDict("before", "hostname = "+before+"\n", "after", "hostname = "+name+"\n"))
	}
	short, _, _ := strings.Cut(name, ".")
	_, domain, _ := strings.Cut(n.fqdn, ".")
	t.Set("name", name)
	t.Set("ansible_facts", value.NewDict("ansible_hostname", short, "ansible_nodename", name, "ansible_fqdn", n.fqdn, "ansible_domain", domain))
	return nil
}

func setName(t *plugin.Task, n names, file nameFile) error {
	name := t.String("name")
	if n.strategy == "systemd" {
		if len(name) > 64 {
			return errors.New("name cannot be longer than 64 characters on systemd servers, try a shorter name")
		}
		if n.stored != name {
			if err := runNameTool(t, "hostnamectl", "--pretty", "--static", "set-hostname", "--", name); err != nil {
				return err
			}
		}
		return runNameTool(t, "hostnamectl", "--transient", "set-hostname", "--", name)
	}
	old, err := t.One(protocol.Op{Op: protocol.OpRead, Path: file.path})
	if err == nil || plugin.Code(err) == protocol.NotFound {
		// In a container the file is often a mount point, which cannot be replaced.
		_, err = t.One(protocol.Op{Op: protocol.OpWrite, Path: file.path, Data: []byte(file.withName(string(old.Data), name)),
			IfDigest: cmp.Or(old.Digest, protocol.Absent), Follow: true, InPlace: true})
	}
	if err != nil {
		return errors.New("failed to update hostname: " + err.Error())
	}
	if n.strategy == "alpine" {
		return runNameTool(t, "hostname", "-F", file.path)
	}
	return nil
}

func runNameTool(t *plugin.Task, argv ...string) error {
	done, err := program.Run(t, program.Change(argv...))
	if err == nil && done.RC != 0 {
		err = errors.New("Command failed rc=" + strconv.Itoa(done.RC) + ", out=" + done.Stdout + ", err=" + done.Stderr)
	}
	return err
}
