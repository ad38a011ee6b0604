package packages

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

func apk(t *plugin.Task) error {
	names, err := packageNames(t)
	if err = cmp.Or(err, program.Operands(strings.Fields(strings.Join(names, " "))...)); err != nil {
		return err
	}
	if t.Bool("update_cache") {
		if !t.Check {
			if _, err := runApk(t, "could not update package db", "update"); err != nil {
				return err
			}
		}
		if len(names) == 0 && !t.Bool("upgrade") {
			t.Changed()
			t.Set("msg", "updated repository indexes")
			return nil
		}
	}
	if t.Bool("upgrade") {
		changed, err := runApk(t, "failed to upgrade packages", append([]string{"upgrade"}, program.Flags(t, "available", "--available")...)...)
		t.Set("msg", map[bool]string{true: "upgraded packages", false: "packages already upgraded"}[changed])
		return err
	}
	if wantedState(t) == "absent" {
		return apkRemove(t, names)
	}
	return apkAdd(t, names)
}

func apkFlags(t *plugin.Task) []string {
	flags := program.Flags(t, "no_cache", "--no-cache")
	for _, repository := range t.Strings("repository") {
		flags = append(flags, "--repository", repository, "--repositories-file", "/dev/null")
	}
	return flags
}

// runApk runs a command, or in check mode has apk simulate it, and reports whether any package changed.
func runApk(t *plugin.Task, failure string, args ...string) (bool, error) {
	argv := []string{"apk"}
	if t.Check {
		argv = append(argv, "--simulate")
	}
	op := program.Change(slices.Concat(argv, apkFlags(t), args)...)
	op.Query = t.Check
	out, err := program.Run(t, op)
	if err != nil {
		return false, err
	}
	var packages []string
	for _, row := range rows(strings.ReplaceAll(out.Stdout, "( ", "("), " ", 3) { // (1/2) Installing NAME (VERSION)
		if strings.HasPrefix(row[0], "(") {
			packages = append(packages, row[2])
		}
	}
	t.Set("packages", packages)
	if out.RC != 0 {
		return false, out.Fail(t, failure)
	}
	out.Report(t)
	if len(packages) > 0 {
		t.Changed()
	}
	return len(packages) > 0, nil
}

func apkQuery(t *plugin.Task, args ...string) protocol.Op {
	return program.Query(slices.Concat([]string{"apk"}, args[:1], apkFlags(t), args[1:])...)
}

// askApk runs a query for each name.
func askApk(t *plugin.Task, names []string, args ...string) ([]program.Output, error) {
	var batch program.Batch
	answers := make([]*program.Answer, len(names))
	for i, name := range names {
		answers[i] = batch.Add(apkQuery(t, slices.Concat(args, strings.Fields(name))...))
	}
	batch.Send(t)
	outputs := make([]program.Output, len(names))
	for i, answer := range answers {
		var err error
		if outputs[i], err = answer.Output(); err != nil {
			return nil, err
		}
	}
	return outputs, nil
}

// apkWanted sorts names into those that the world file lacks, and those that latest keeps up to date.
// A package that only came as a dependency must join that file, or it would leave with its dependant.
func apkWanted(t *plugin.Task, names []string) (missing, kept []string, err error) {
	world, err := program.Ask(t, program.Read(t.String("world"))).Content()
	if err != nil {
		return nil, nil, err
	}
	descriptions, err := askApk(t, names, "info", "-v", "--description")
	if err != nil {
		return nil, nil, err
	}
	for i, name := range names {
		inWorld := slices.ContainsFunc(strings.Fields(world), func(entry string) bool {
			rest, named := strings.CutPrefix(entry, name)
			return named && (rest == "" || strings.Contains("@=<>~", rest[:1]))
		})
		switch {
		case strings.HasPrefix(descriptions[i].Stdout, name+": virtual meta package"):
			members, err := program.Ask(t, apkQuery(t, "info", "-v", "--depends", name)).Text()
			if err != nil {
				return nil, nil, err
			}
			kept = append(kept, strings.Fields(strings.TrimPrefix(members, name+":"))...)
		case inWorld:
			kept = append(kept, name)
		default:
			missing = append(missing, name)
		}
	}
	return missing, kept, nil
}

// apkOutdated reads lines of NAME-VERSION < NEWER.
func apkOutdated(t *plugin.Task, names []string) (outdated []string, err error) {
	versions, err := askApk(t, names, "version")
	for i, out := range versions {
		for line := range strings.Lines(out.Stdout) {
			if fields := strings.Fields(line); len(fields) > 2 && strings.HasPrefix(fields[0], names[i]+"-") && fields[1] == "<" {
				outdated = append(outdated, names[i])
			}
		}
	}
	return outdated, err
}

func apkAdd(t *plugin.Task, names []string) error {
	missing, kept, err := apkWanted(t, names)
	var outdated []string
	if err == nil && wantedState(t) == "latest" {
		outdated, err = apkOutdated(t, kept)
	}
	if err != nil || len(missing)+len(outdated) == 0 {
		t.Set("msg", "package(s) already installed")
		return err
	}
	args, packages := []string{"add"}, strings.Join(append(missing, outdated...), " ")
	if len(outdated) > 0 { // it upgrades their dependencies too
		args = append(args, "--upgrade")
	}
	if _, err := runApk(t, "failed to install "+packages, append(args, strings.Fields(packages)...)...); err != nil {
		return err
	}
	t.Changed()
	t.Set("msg", "installed "+packages+" package(s)")
	return nil
}

func apkInstalled(t *plugin.Task, names []string) (installed []string, err error) {
	states, err := askApk(t, names, "info", "-v", "--installed")
	for i, state := range states {
		if state.RC == 0 {
			installed = append(installed, strings.Fields(names[i])...)
		}
	}
	return installed, err
}

func apkRemove(t *plugin.Task, names []string) error {
	installed, err := apkInstalled(t, names)
	if err != nil || len(installed) == 0 {
		t.Set("msg", "package(s) already removed")
		return err
	}
	packages := strings.Join(installed, " ") + " package(s)"
	if _, err := runApk(t, "failed to remove "+packages, append([]string{"del", "--purge"}, installed...)...); err != nil {
		return err
	}
	// apk keeps a package that another needs, and still exits with 0.
	if !t.Check {
		if left, err := apkInstalled(t, installed); err != nil || len(left) > 0 {
			t.Set("changed", false)
			return cmp.Or(err, errors.New("failed to remove "+packages))
		}
	}
	t.Changed()
	t.Set("msg", "removed "+packages)
	return nil
}
