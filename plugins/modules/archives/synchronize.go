package archives

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const changeMark = "<<CHANGED>>"

// mirroring is one run of synchronize. rsync runs on the controller or, if the
// task is delegated, on the delegate, and connects from there to the task's host.
type mirroring struct {
	*plugin.Task
	onController bool
	host, login  string // host is "" if both ends are where rsync runs
	remoteRsync  string
}

func synchronize(t *plugin.Task) error {
	m := &mirroring{Task: t, onController: t.Delegate == "", remoteRsync: t.String("rsync_path")}
	if err := m.findHost(); err != nil {
		return err
	}
	src, dest := m.near(t.String("src")), m.far(t.String("dest"))
	if t.String("mode") == "pull" {
		src, dest = m.far(t.String("src")), m.near(t.String("dest"))
	}
	if strings.HasPrefix(src, "rsync://") && strings.HasPrefix(dest, "rsync://") {
		return errors.New("either src or dest must be a localhost")
	}
	// Ansible joins these into a command line, so quotes and spaces count, and an empty one is no argument.
	extra, err := shlex.Split(strings.Join(t.Strings("rsync_opts"), " "))
	if err != nil {
		return errors.New("rsync_opts: " + err.Error())
	}
	argv := slices.Concat([]string{cmp.Or(m.variable("ansible_rsync_path"), "rsync")}, m.flags(), m.shell(src, dest), extra,
		[]string{"--out-format=" + changeMark + "%i %n%L", fileattr.Operand(src), fileattr.Operand(dest)})
	rsync := program.Verbatim(argv...)
	rsync.Controller, rsync.Query = m.onController, t.Check
	result, err := t.One(rsync)
	if err != nil {
		return err
	}
	t.Set("rc", result.RC)
	t.Set("cmd", shlex.Join(argv))
	if result.RC != 0 {
		return errors.New(string(result.Stderr))
	}
	m.report(string(result.Stdout))
	return nil
}

func (m *mirroring) report(output string) {
	for line := range strings.Lines(output) {
		// With link_dest, rsync also lists what it leaves alone, after a dot.
		if item, marked := strings.CutPrefix(line, changeMark); marked && (!m.Has("link_dest") || !strings.HasPrefix(item, ".")) {
			m.Changed()
		}
	}
	output = strings.ReplaceAll(output, changeMark, "")
	m.Set("msg", output)
	m.Set("stdout_lines", strings.FieldsFunc(output, func(r rune) bool { return r == '\n' }))
	if m.Diff {
		m.Set("diff", value.NewDict("prepared", output))
	}
}

// variable returns the first of these variables that is set.
func (m *mirroring) variable(names ...string) string {
	for _, name := range names {
		if v, err := m.Var(name); err == nil && v != nil {
			return value.Str(v)
		}
	}
	return ""
}

func (m *mirroring) findHost() error {
	host := cmp.Or(m.variable("ansible_ssh_host", "ansible_host"), m.Hostname)
	if m.Delegate == m.Hostname || m.onController && strings.HasSuffix(m.variable("ansible_connection"), "local") {
		m.onController = false // the target is that machine, and it honours become
		return nil
	}
	if kind := fqcn.Base(m.variable("ansible_connection")); kind == "chroot" || kind == "docker" || kind == "podman" {
		return errors.New("synchronize reaches a host only over SSH, not by the " + kind + " connection: use copy")
	}
	m.host = host
	if strings.Contains(host, ":") {
		m.host = "[" + host + "]"
	}
	m.login = m.variable("ansible_ssh_user", "ansible_user")
	if !m.onController {
		return nil
	}
	results, err := m.Do(protocol.Op{Op: protocol.OpIdentity}, protocol.Op{Op: protocol.OpEnv, Name: "SUDO_USER"})
	if err != nil {
		return err
	}
	environment, _ := results[1].Value.(*value.Dict)
	sudoer, _ := environment.At("SUDO_USER").(string)
	me := results[0].Identity.User
	m.login = cmp.Or(sudoer, m.login, me)
	if m.login != me && m.remoteRsync == "" {
		m.remoteRsync = "sudo -u " + shlex.Quote(me) + " rsync"
	}
	return nil
}

// near finds a relative path in the role or beside the playbook.
func (m *mirroring) near(path string) string {
	if strings.HasPrefix(path, "/") || strings.Contains(path, ":") {
		return path
	}
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		if me, err := m.One(protocol.Op{Op: protocol.OpIdentity, Controller: m.onController}); err == nil {
			return fileattr.Join(me.Identity.Home, rest)
		}
	}
	var candidates []protocol.Op
	for _, dir := range []string{m.variable("role_path"), m.variable("playbook_dir")} {
		for _, below := range []string{"/files/", "/"} {
			if dir != "" {
				candidates = append(candidates, protocol.Op{Op: protocol.OpStat, Path: dir + below + path, Follow: true, Controller: true})
			}
		}
	}
	found, _ := m.Do(candidates...)
	for i, result := range found {
		if result.Info.Exists() || i == len(found)-1 {
			return candidates[i].Path
		}
	}
	return path
}

func (m *mirroring) far(path string) string {
	switch {
	case m.host == "":
		return m.near(path)
	case strings.HasPrefix(path, "rsync://"):
		return path
	case m.login == "" || !m.Bool("set_remote_user"):
		return m.host + ":" + path
	}
	return m.login + "@" + m.host + ":" + path
}

func (m *mirroring) flags() []string {
	var flags []string
	for _, pair := range [][2]string{
		{"delay_updates", "--delay-updates -F"}, {"compress", "--compress"}, {"delete", "--delete-after"}, {"existing_only", "--existing"},
		{"checksum", "--checksum"}, {"copy_links", "--copy-links"}, {"archive", "--archive"}, {"dirs", "--dirs"}, {"partial", "--partial"},
	} {
		if m.Bool(pair[0]) {
			flags = append(flags, strings.Fields(pair[1])...)
		}
	}
	for _, option := range []string{"recursive", "links", "perms", "times", "owner", "group"} {
		if m.Has(option) && m.Bool(option) != m.Bool("archive") {
			flags = append(flags, map[bool]string{true: "--", false: "--no-"}[m.Bool(option)]+option)
		}
	}
	if m.Int("rsync_timeout") > 0 {
		flags = append(flags, "--timeout="+m.String("rsync_timeout"))
	}
	if m.remoteRsync != "" {
		flags = append(flags, "--rsync-path="+m.remoteRsync)
	}
	for _, dir := range m.Strings("link_dest") {
		flags = append(flags, "-H", "--link-dest="+dir)
	}
	if m.Check {
		flags = append(flags, "--dry-run")
	}
	return flags
}

// shell returns the option that tells rsync how to log in, if it needs to.
func (m *mirroring) shell(src, dest string) []string {
	logsIn := func(path string) bool { return strings.Contains(path, ":") && !strings.HasPrefix(path, "rsync://") }
	chosen := slices.ContainsFunc(m.Strings("rsync_opts"), func(option string) bool { return strings.HasPrefix(option, "--rsh") })
	if chosen || !logsIn(src) && !logsIn(dest) {
		return nil
	}
	ssh := []string{"ssh"}
	if !m.Bool("ssh_connection_multiplexing") {
		ssh = append(ssh, "-S", "none")
	}
	if key := cmp.Or(m.String("private_key"), m.variable("ansible_ssh_private_key_file", "ansible_private_key_file")); key != "" {
		ssh = append(ssh, "-i", key)
	}
	if port := cmp.Or(m.String("dest_port"), m.variable("ansible_ssh_port", "ansible_port")); port != "" {
		ssh = append(ssh, "-o", "Port="+port)
	}
	if !m.Bool("verify_host") {
		ssh = append(ssh, "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null")
	}
	command := shlex.Join(ssh)
	for _, name := range []string{"ansible_ssh_args", "ansible_ssh_common_args", "ansible_ssh_extra_args"} {
		if m.Bool("use_ssh_args") {
			command = strings.TrimSpace(command + " " + m.variable(name))
		}
	}
	return []string{"--rsh=" + command}
}
