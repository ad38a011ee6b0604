package system

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const defaultFstab = "/etc/fstab"

// mountPoint is a mount task and what the host has at its path.
type mountPoint struct {
	*plugin.Task
	entry        fstabEntry
	fstab, table string

	info       *protocol.FileInfo
	mounted    bool
	sameSource bool
}

func mount(t *plugin.Task) error {
	m := newMountPoint(t)
	err := m.reachState()
	if err != nil {
		t.Result = value.NewDict("changed", false)
	} else if !t.Bool("boot") && m.hasOption("defaults") {
		t.Warn("Ignore the 'boot' due to 'opts' contains 'defaults'.")
	}
	return err
}

func (m *mountPoint) reachState() error {
	state := m.String("state")
	if slices.Contains([]string{"present", "mounted", "ephemeral"}, state) && (m.entry.src == "" || m.entry.fstype == "") {
		return errors.New("state is " + state + ", so src and fstype must not be empty")
	}
	if err := m.inspect(); err != nil {
		return err
	}
	switch state {
	case "present":
		_, err := m.editTable(m.entry.addTo)
		return err
	case "absent_from_fstab":
		_, err := m.editTable(m.entry.removeFrom)
		return err
	case "absent":
		return m.remove()
	case "unmounted":
		return m.unmount()
	case "remounted":
		if m.table == "" && m.fstab != defaultFstab && !m.Check { // mount refuses a table that is not there
			empty := fileattr.Edit{Path: m.fstab, Parents: true, CreateEmpty: true, Change: func(old string, _ bool) (string, error) { return old, nil }}
			if _, err := fileattr.New(m.Task).Edit(empty); err != nil {
				return err
			}
		}
		return m.remount()
	}
	return m.ensureMounted()
}

func newMountPoint(t *plugin.Task) *mountPoint {
	m := &mountPoint{Task: t, fstab: cmp.Or(t.String("fstab"), defaultFstab), entry: fstabEntry{
		t.String("src"), t.String("path"), t.String("fstype"),
		cmp.Or(t.String("opts"), "defaults"), cmp.Or(t.String("dump"), "0"), cmp.Or(t.String("passno"), "0"),
	}}
	boot := "yes"
	if !t.Bool("boot") {
		boot = "no"
		if !m.hasOption("defaults") && !m.hasOption("noauto") {
			m.entry.opts += ",noauto"
		}
	}
	t.Set("name", m.entry.path)
	t.Set("opts", m.entry.opts)
	t.Set("dump", m.entry.dump)
	t.Set("passno", m.entry.passno)
	t.Set("fstab", m.fstab)
	t.Set("boot", boot)
	t.Set("backup_file", "")
	for _, option := range []string{"src", "fstype"} {
		if t.Has(option) {
			t.Set(option, t.String(option))
		}
	}
	return m
}

func (m *mountPoint) hasOption(name string) bool {
	return slices.Contains(strings.Split(m.entry.opts, ","), name)
}

func (m *mountPoint) inspect() (err error) {
	var batch program.Batch
	table, mounts := batch.Add(program.Read(m.fstab)), batch.Add(program.Read("/proc/self/mountinfo"))
	real, point := batch.Add(protocol.Op{Op: protocol.OpResolve, Path: m.entry.path}), batch.Add(program.Stat(m.entry.path))
	parent := batch.Add(program.Stat(m.entry.path + "/.."))
	isBind := m.entry.src != "" && (m.hasOption("bind") || m.hasOption("rbind"))
	var origin *program.Answer
	if strings.HasPrefix(m.entry.src, "/") || isBind {
		origin = batch.Add(program.Stat(m.entry.src))
	}
	batch.Send(m.Task)
	if m.table, err = table.Content(); err != nil {
		return err
	}
	if failure := cmp.Or(mounts.Error, real.Error); failure != nil {
		return failure
	}
	var source string
	source, m.mounted = mountedSource(string(mounts.Data), real.Path)
	m.info, m.sameSource = point.Info, source == m.entry.src
	if origin != nil {
		bound := origin.Info.Exists() && m.info.Exists() && origin.Info.Device == m.info.Device && origin.Info.Inode == m.info.Inode
		m.sameSource = bound || m.sameSource && (!isBind || !origin.Info.Exists())
	}
	// A remount cannot point a bind mount somewhere else, or make another kind of mount of it.
	wasBind := m.info.Exists() && parent.Info.Exists() && m.info.Device == parent.Info.Device && m.info.Inode != parent.Info.Inode
	toMount := m.String("state") == "mounted" || m.String("state") == "ephemeral"
	bindsAnew := isBind && origin.Info.Exists() && m.String("state") == "mounted"
	m.mounted = m.mounted && (!bindsAnew && !wasBind || m.sameSource || !toMount)
	if m.String("state") == "ephemeral" && !wasBind && m.entry.path != path.Clean(m.entry.path) {
		m.sameSource = false // Ansible looks the path up as it is written
	}
	return nil
}

// editTable returns nil if the table needs no change.
func (m *mountPoint) editTable(change func(table string) string) (*fileattr.Edited, error) {
	if change(m.table) == m.table {
		return nil, nil
	}
	edited, err := fileattr.New(m.Task).Edit(fileattr.Edit{
		Path: m.fstab, Parents: true,
		Change: func(old string, _ bool) (string, error) { return change(old), nil },
	})
	if err == nil {
		m.Set("backup_file", edited.Backup)
		m.AddDiff(m.fstab, edited.Before, edited.After)
	}
	return edited, err
}

func (m *mountPoint) run(doing string, argv ...string) error {
	m.Changed()
	if m.Check {
		return nil
	}
	out, err := program.Run(m.Task, program.Change(append(argv, fileattr.Operand(m.entry.path))...))
	if err == nil && out.RC != 0 {
		err = errors.New("Error " + doing + " " + m.entry.path + ": " + out.Stdout + out.Stderr)
	}
	return err
}

func (m *mountPoint) unmount() error {
	if !m.mounted {
		return nil
	}
	return m.run("unmounting", "umount")
}

func (m *mountPoint) remove() error {
	if edited, err := m.editTable(m.entry.removeFrom); edited == nil || err != nil {
		return err
	}
	if err := m.unmount(); err != nil || !m.info.Exists() {
		return err
	}
	return m.run("rmdir", "rmdir")
}

// mountArgs tells mount what it would not find in /etc/fstab.
func (m *mountPoint) mountArgs(opts ...string) []string {
	argv := []string{"mount"}
	state := m.String("state")
	if m.entry.opts != "defaults" && (state == "ephemeral" || state == "remounted" && len(opts) > 0) {
		opts = append(opts, m.entry.opts)
	}
	if len(opts) > 0 {
		argv = append(argv, "-o", strings.Join(opts, ","))
	}
	if state == "ephemeral" {
		return append(argv, "-t", m.entry.fstype, fileattr.Operand(m.entry.src))
	}
	if m.fstab != defaultFstab {
		argv = append(argv, "-T", m.fstab)
	}
	return argv
}

func (m *mountPoint) remount() error {
	doing := "mounting"
	if m.String("state") == "remounted" {
		doing = "remounting"
	}
	err := m.run(doing, m.mountArgs("remount")...)
	if err == nil {
		return nil
	}
	if m.String("state") == "remounted" && m.entry.opts != "defaults" {
		return errors.New("Options were specified with remounted, but the remount command failed. " +
			"Failing in order to prevent an unexpected mount result. " + err.Error())
	}
	if err := m.run(doing, "umount"); err != nil {
		return err
	}
	return m.run(doing, m.mountArgs()...)
}

func (m *mountPoint) ensureMounted() error {
	var edited *fileattr.Edited
	var err error
	if m.String("state") == "mounted" {
		if edited, err = m.editTable(m.entry.addTo); err != nil || edited == nil && m.mounted {
			return err
		}
	} else if m.mounted && !m.sameSource {
		return errors.New("Ephemeral mount point is already mounted with a different source than the specified one. " +
			"Failing in order to prevent an unwanted unmount or override operation. " +
			`Try replacing this command with a "state: unmounted" followed by a "state: ephemeral", or use a different destination path.`)
	}
	if m.mounted {
		err = m.remount()
	} else {
		err = m.mountAfresh()
	}
	if err != nil && edited != nil {
		// An entry that does not mount could stop the next boot.
		_, undoErr := m.One(protocol.Op{Op: protocol.OpWrite, Path: m.fstab, Data: []byte(edited.Before), Follow: true})
		err = errors.Join(err, undoErr)
	}
	m.Set("changed", err == nil)
	return err
}

func (m *mountPoint) mountAfresh() error {
	var made []string
	if !m.info.Exists() && !m.Check {
		made, _ = fileattr.MissingFolders(m.Task, m.entry.path)
		if _, err := m.One(protocol.Op{Op: protocol.OpMkdir, Path: m.entry.path, Parents: true}); err != nil {
			return errors.New("Error making dir " + m.entry.path + ": " + err.Error())
		}
	}
	err := m.run("mounting", m.mountArgs()...)
	if err != nil && len(made) > 0 {
		// rmdir spares a folder that something else has put a file in.
		_, _ = m.One(program.Change(slices.Concat([]string{"rmdir", "--"}, made)...))
	}
	return err
}
