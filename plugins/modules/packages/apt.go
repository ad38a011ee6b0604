package packages

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const nothingToDo = "\n0 upgraded, 0 newly installed, 0 to remove"

func apt(t *plugin.Task) error {
	names, err := packageNames(t)
	if err != nil {
		return err
	}
	state, upgrade := t.String("state"), strings.TrimSuffix(t.String("upgrade"), "no")
	if state == "latest" && slices.Contains(names, "*") {
		if len(names) > 1 {
			return errors.New("unable to install additional packages when upgrading all installed packages")
		}
		names, upgrade = nil, "yes"
	}
	onlyCache := len(names) == 0 && upgrade == "" && t.String("deb") == ""
	if t.Bool("clean") {
		if err := aptClean(t, onlyCache); err != nil || onlyCache {
			return err
		}
	}
	job := &aptJob{Task: t}
	if err := job.inspect(names); err != nil {
		return err
	}
	if err := job.refreshCache(names); err != nil {
		return err
	}
	switch {
	case onlyCache && job.wantsFreshCache():
		job.reportCache()
		t.Set("changed", job.cacheUpdated)
		return nil
	case upgrade != "":
		return aptUpgrade(t, upgrade)
	case t.String("deb") != "":
		return installDebs(t)
	case onlyCache && t.Bool("autoclean"):
		return aptTidy(t, "autoclean", "Del ")
	case onlyCache && t.Bool("autoremove"):
		return aptTidy(t, "autoremove", "The following packages will be REMOVED")
	case state == "absent":
		return job.remove()
	}
	job.reportCache()
	if state == "build-dep" && len(names) > 0 {
		out, err := aptInstall(t, "build-dep", names)
		t.Set("changed", err == nil && !strings.Contains(out.Stdout, nothingToDo))
		return err
	}
	return job.install()
}

// aptCommand sets the environment that maintainer scripts inherit, which decides,
// for one, the encoding of a new database.
func aptCommand(argv ...string) protocol.Op {
	op := program.Change(argv...)
	op.Env = map[string]string{"DEBIAN_FRONTEND": "noninteractive", "DEBIAN_PRIORITY": "critical"}
	for _, name := range []string{"LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LC_CTYPE"} {
		op.Env[name] = "C.UTF-8"
	}
	return op
}

// aptGet runs apt-get, or in check mode has it simulate, and reports its output.
func aptGet(t *plugin.Task, args ...string) (program.Output, error) {
	argv := []string{"apt-get"}
	if t.Check {
		argv = append(argv, "--simulate")
	}
	argv = append(argv, "-y", "-o", "DPkg::Lock::Timeout="+t.String("lock_timeout"))
	for option := range strings.SplitSeq(t.String("dpkg_options"), ",") {
		if option = strings.TrimSpace(option); option != "" {
			argv = append(argv, "-o", "Dpkg::Options::=--"+option)
		}
	}
	op := aptCommand(slices.Concat(argv, program.Flags(t, "force", "--force-yes"), args)...)
	op.Query = t.Check
	restore, err := overridePolicy(t)
	if err != nil {
		return program.Output{}, err
	}
	out, err := program.Run(t, op)
	if err = errors.Join(err, restore()); err != nil {
		return out, err
	}
	if out.RC != 0 {
		return out, out.Fail(t, "'apt-get "+strings.Join(args, " ")+"' failed: "+out.Stderr)
	}
	out.Report(t)
	t.Set("diff", aptDiff(t, out.Stdout))
	return out, nil
}

// aptDiff is the part of apt-get's output that says what it will do.
func aptDiff(t *plugin.Task, stdout string) *value.Dict {
	if !t.Diff {
		return &value.Dict{}
	}
	lines := strings.Split(strings.TrimSuffix(stdout, "\n"), "\n")
	lines = lines[slices.Index(lines, "Reading state information...")+1:]
	if end := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, " upgraded, ") }); end >= 0 {
		lines = lines[:end+1]
	}
	return value.NewDict("prepared", strings.Join(lines, "\n"))
}

// overridePolicy puts a policy-rc.d in place that exits with the task's status.
func overridePolicy(t *plugin.Task) (restore func() error, err error) {
	const policy, saved = "/usr/sbin/policy-rc.d", "/usr/sbin/policy-rc.d.wasible-saved"
	const marker = "# written by wasible for one task\n"
	if !t.Has("policy_rc_d") || t.Check {
		return func() error { return nil }, nil
	}
	var batch program.Batch
	current, leftOver := batch.Add(program.Read(policy)), batch.Add(protocol.Op{Op: protocol.OpStat, Path: saved})
	batch.Send(t)
	text, err := current.Content()
	if err != nil {
		return nil, err
	}
	ops := []protocol.Op{{Op: protocol.OpWrite, Path: policy, Mode: new(0o755),
		Data: []byte("#!/bin/sh\n" + marker + "exit " + strconv.Itoa(t.Int("policy_rc_d")) + "\n")}}
	// After an interrupted run the file in place is ours, and the host's is already saved.
	isHosts := !current.Missing() && !strings.Contains(text, marker)
	if isHosts {
		ops = slices.Insert(ops, 0, protocol.Op{Op: protocol.OpRename, From: policy, Path: saved})
	}
	undo := protocol.Op{Op: protocol.OpRemove, Path: policy}
	if isHosts || leftOver.Info.Exists() {
		undo = protocol.Op{Op: protocol.OpRename, From: saved, Path: policy}
	}
	_, err = t.Do(ops...)
	return func() error {
		_, err := t.One(undo)
		return err
	}, err
}

// resolverFlags are the options that installs and upgrades share.
func resolverFlags(t *plugin.Task) []string {
	flags := program.Flags(t, "fail_on_autoremove", "--no-remove", "allow_unauthenticated", "--allow-unauthenticated",
		"allow_downgrade", "--allow-downgrades", "allow_change_held_packages", "--allow-change-held-packages")
	if t.Bool("autoremove") && t.String("state") != "build-dep" {
		flags = append(flags, "--auto-remove")
	}
	if release := t.String("default_release"); release != "" {
		flags = append(flags, "-t", release)
	}
	return flags
}

func aptInstall(t *plugin.Task, verb string, operands []string, flags ...string) (program.Output, error) {
	flags = slices.Concat(flags, resolverFlags(t), program.Flags(t, "only_upgrade", "--only-upgrade"))
	if t.String("state") == "fixed" {
		flags = append(flags, "--fix-broken")
	}
	if t.Has("install_recommends") {
		flags = append(flags, "-o", "APT::Install-Recommends="+strconv.FormatBool(t.Bool("install_recommends")))
	}
	return aptGet(t, slices.Concat([]string{verb}, flags, operands)...)
}

func aptUpgrade(t *plugin.Task, mode string) error {
	args := []string{"upgrade", "--with-new-pkgs"}
	if mode == "dist" || mode == "full" {
		args = []string{"dist-upgrade"}
	}
	out, err := aptGet(t, append(args, resolverFlags(t)...)...)
	if err != nil {
		return err
	}
	t.Set("msg", out.Stdout)
	if strings.Contains(out.Stdout, nothingToDo) {
		t.Result.Delete("diff")
	} else {
		t.Changed()
	}
	return nil
}

func aptTidy(t *plugin.Task, verb, signOfChange string) error {
	out, err := aptGet(t, append([]string{verb}, program.Flags(t, "purge", "--purge")...)...)
	t.Set("changed", err == nil && strings.Contains(out.Stdout, signOfChange))
	return err
}

func aptClean(t *plugin.Task, report bool) error {
	var out program.Output
	if !t.Check {
		var err error
		if out, err = program.Run(t, aptCommand("apt-get", "clean")); err != nil {
			return err
		} else if out.RC != 0 {
			return out.Fail(t, "apt-get clean failed: "+out.Stderr)
		}
	}
	if report {
		out.Report(t)
		t.Set("msg", out.Stdout)
		t.Changed()
	}
	return nil
}
