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

func apt(t *plugin.Task) error {
	// A bare star is no wildcard: with latest it upgrades the host, and otherwise it means nothing.
	var names []string
	everything := false
	for _, name := range t.Strings("package") {
		name = strings.TrimSpace(name)
		if name == "*" {
			everything = true
		} else {
			names = append(names, name)
		}
	}
	if err := program.Operands(names...); err != nil {
		return err
	}
	state, upgrade := t.String("state"), t.String("upgrade")
	if upgrade == "no" {
		upgrade = ""
	}
	if state == "latest" && everything {
		if len(names) > 0 {
			return errors.New("unable to install additional packages when upgrading all installed packages")
		}
		upgrade = "yes"
	}
	onlyCache := len(names) == 0 && !everything && upgrade == "" && t.String("deb") == ""
	if t.Bool("clean") {
		if err := aptClean(t, onlyCache); err != nil || onlyCache {
			return err
		}
	}
	job, err := newAptJob(t, names)
	if err != nil {
		return err
	}
	if err := job.refreshCache(upgrade != ""); err != nil {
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
	case len(names) == 0 && t.Bool("autoclean"):
		return aptTidy(t, "autoclean", "Del ")
	case len(names) == 0 && t.Bool("autoremove"):
		return aptTidy(t, "autoremove", "The following packages will be REMOVED")
	}
	if odd := slices.IndexFunc(job.specs, lacksArchitecture); odd >= 0 && state != "absent" {
		return errors.New("No package matching '" + job.specs[odd].name + "' is available")
	}
	job.specs = slices.DeleteFunc(job.specs, lacksArchitecture)
	if err := job.expandWildcards(); err != nil {
		return err
	}
	switch state {
	case "absent":
		return job.remove()
	case "build-dep":
		return job.installBuildDeps()
	}
	return job.installNamed()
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

// dpkgOptions returns the task's options for dpkg, each after a prefix.
func dpkgOptions(t *plugin.Task, prefix string) []string {
	var options []string
	for _, option := range splitCommas([]string{t.String("dpkg_options")}) {
		options = append(options, prefix+"--"+option)
	}
	return options
}

// changePackages runs apt-get, aptitude or dpkg, or in check mode has it simulate.
func changePackages(t *plugin.Task, name string, args []string) (program.Output, error) {
	argv := []string{name}
	if t.Check {
		argv = append(argv, "--simulate")
	}
	op := aptCommand(append(argv, args...)...)
	op.Query = t.Check
	restore, err := overridePolicy(t)
	if err != nil {
		return program.Output{}, err
	}
	out, err := runUnlocked(t, op)
	return out, errors.Join(err, restore())
}

// runUnlocked runs a command again, for up to lock_timeout, while another program holds a lock that it needs.
func runUnlocked(t *plugin.Task, op protocol.Op) (program.Output, error) {
	for waited := 0; ; waited++ {
		out, err := program.Run(t, op)
		if err != nil || !lockedOut(out) || waited >= t.Int("lock_timeout") {
			return out, err
		}
		if _, err := t.One(protocol.Op{Op: protocol.OpSleep, Timeout: 1}); err != nil {
			return out, err
		}
	}
}

func lockedOut(out program.Output) bool {
	return out.RC != 0 && (strings.Contains(out.Stderr, "E: Could not get lock ") ||
		strings.HasPrefix(out.Stderr, "dpkg: error: ") && strings.Contains(out.Stderr, " locked by "))
}

// runApt runs apt-get or aptitude, and reports its output.
func runApt(t *plugin.Task, name string, args ...string) (program.Output, error) {
	out, err := changePackages(t, name, slices.Concat([]string{"-y"}, dpkgOptions(t, "-oDpkg::Options::="), args))
	if err != nil {
		return out, err
	}
	if out.RC != 0 {
		return out, out.Fail(t, "'"+name+" "+strings.Join(args, " ")+"' failed: "+out.Stderr)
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
	lines = lines[max(slices.Index(lines, "Reading state information..."), slices.Index(lines, "Resolving dependencies..."))+1:]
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

// resolverFlags are the options that apt-get's installs and upgrades share.
func resolverFlags(t *plugin.Task) []string {
	return program.Flags(t, "fail_on_autoremove", "--no-remove", "allow_unauthenticated", "--allow-unauthenticated",
		"allow_downgrade", "--allow-downgrades")
}

func releaseFlags(release string) []string {
	if release == "" {
		return nil
	}
	return []string{"-t", release}
}

func aptInstall(t *plugin.Task, verb string, flags, operands []string) (program.Output, error) {
	flags = slices.Concat(flags, resolverFlags(t), program.Flags(t, "allow_change_held_packages", "--allow-change-held-packages"))
	if t.Has("install_recommends") {
		flags = append(flags, "-o", "APT::Install-Recommends="+strconv.FormatBool(t.Bool("install_recommends")))
	}
	return runApt(t, "apt-get", slices.Concat([]string{verb}, flags, operands)...)
}

// upgradeCommand prefers aptitude, which has its own record of versions to keep back.
func upgradeCommand(t *plugin.Task, mode string) (name string, args []string) {
	if mode == "dist" || t.Bool("force_apt_get") || program.Ask(t, program.Which("aptitude")).Path == "" {
		args = []string{"upgrade", "--with-new-pkgs"}
		if mode == "dist" || mode == "full" {
			args = []string{"dist-upgrade"}
		}
		return "apt-get", slices.Concat(args, resolverFlags(t), program.Flags(t, "force", "--force-yes", "autoremove", "--auto-remove"))
	}
	for _, option := range []string{"fail_on_autoremove", "allow_downgrade"} {
		if t.Bool(option) {
			t.Warn(option + " has no effect on aptitude; set force_apt_get to upgrade with apt-get")
		}
	}
	args = []string{"safe-upgrade"}
	if mode == "full" {
		args = []string{"full-upgrade"}
	}
	return "aptitude", append(args, program.Flags(t, "force", "--allow-untrusted", "allow_unauthenticated", "--allow-untrusted")...)
}

func aptUpgrade(t *plugin.Task, mode string) error {
	name, args := upgradeCommand(t, mode)
	out, err := runApt(t, name, append(args, releaseFlags(t.String("default_release"))...)...)
	if err != nil {
		return err
	}
	t.Set("msg", out.Stdout)
	if didNothing(out) {
		t.Result.Delete("diff")
	} else {
		t.Changed()
	}
	return nil
}

func didNothing(out program.Output) bool {
	const rest = "upgraded, 0 newly installed, 0 to remove"
	return strings.Contains(out.Stdout, "\n0 "+rest) || strings.Contains(out.Stdout, "\n0 packages "+rest)
}

func aptTidy(t *plugin.Task, verb, signOfChange string) error {
	out, err := runApt(t, "apt-get", append([]string{verb}, program.Flags(t, "purge", "--purge", "force", "--force-yes")...)...)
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
		t.Set("diff", aptDiff(t, out.Stdout))
		t.Changed()
	}
	return nil
}
