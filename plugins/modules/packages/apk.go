package packages

import (
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

func apk(t *plugin.Task) error {
	names, err := packageNames(t)
	if err != nil {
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

// runApk runs a command, or in check mode has apk simulate it, and reports whether any package changed.
func runApk(t *plugin.Task, failure string, args ...string) (bool, error) {
	argv := []string{"apk"}
	if t.Check {
		argv = append(argv, "--simulate")
	}
	argv = append(argv, program.Flags(t, "no_cache", "--no-cache")...)
	for _, repository := range t.Strings("repository") {
		argv = append(argv, "--repository", repository, "--repositories-file", "/dev/null")
	}
	op := program.Change(append(argv, args...)...)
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
	if out.Report(t); len(packages) > 0 {
		t.Changed()
	}
	return len(packages) > 0, nil
}

// apkState sorts names by whether they are installed, and returns the world file's entries.
func apkState(t *plugin.Task, names []string) (installed map[string]bool, world []string, err error) {
	var batch program.Batch
	file := batch.Add(program.Read(t.String("world")))
	answers := make([]*program.Answer, len(names))
	for i, name := range names {
		answers[i] = batch.Add(program.Query("apk", "info", "--installed", name))
	}
	batch.Send(t)
	installed = map[string]bool{}
	for i, name := range names {
		out, err := answers[i].Output()
		if err != nil {
			return nil, nil, err
		}
		installed[name] = out.RC == 0
	}
	text, err := file.Content()
	return installed, strings.Fields(text), err
}

func apkAdd(t *plugin.Task, names []string) error {
	installed, world, err := apkState(t, names)
	if err != nil {
		return err
	}
	// A package that only came as a dependency must join the world file, or it would leave with its dependant.
	missing := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return installed[name] && slices.ContainsFunc(world, func(entry string) bool {
			rest, named := strings.CutPrefix(entry, name)
			return named && (rest == "" || strings.Contains("@=<>~", rest[:1]))
		})
	})
	args := append([]string{"add"}, missing...)
	if wantedState(t) == "latest" {
		args = append([]string{"add", "--upgrade"}, names...)
	} else if len(missing) == 0 {
		names = nil
	}
	changed := false
	if len(names) > 0 {
		if changed, err = runApk(t, "failed to install "+strings.Join(names, " "), args...); err != nil {
			return err
		}
	}
	t.Set("msg", "package(s) already installed")
	if changed || len(missing) > 0 {
		t.Changed()
		t.Set("msg", "installed "+strings.Join(names, " ")+" package(s)")
	}
	return nil
}

func apkRemove(t *plugin.Task, names []string) error {
	installed, _, err := apkState(t, names)
	if names = slices.DeleteFunc(names, func(name string) bool { return !installed[name] }); err != nil || len(names) == 0 {
		t.Set("msg", "package(s) already removed")
		return err
	}
	failure := "failed to remove " + strings.Join(names, " ") + " package(s)"
	if _, err := runApk(t, failure, append([]string{"del", "--purge"}, names...)...); err != nil {
		return err
	}
	// apk keeps a package that another needs, and still exits with 0.
	if strings.Contains(value.Str(t.Result.At("stdout")), "are not removed due to") {
		return errors.New(failure)
	}
	t.Set("msg", "removed "+strings.Join(names, " ")+" package(s)")
	return nil
}
