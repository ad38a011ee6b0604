package packages

import (
	"cmp"
	"encoding/xml"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

// zypperStream is what the modules use of zypper's --xmlout.
type zypperStream struct {
	Messages []struct {
		Type string `xml:"type,attr"`
		Text string `xml:",chardata"`
	} `xml:"message"`
	Found   []zypperSolvable `xml:"search-result>solvable-list>solvable"`
	Summary struct {
		Lists []struct {
			XMLName   xml.Name
			Solvables []zypperSolvable `xml:"solvable"`
		} `xml:",any"`
	} `xml:"install-summary"`
	Repos []zypperRepo `xml:"repo-list>repo"`
}

type zypperSolvable struct {
	Name       string `xml:"name,attr"`
	Version    string `xml:"edition,attr"`
	OldVersion string `xml:"edition-old,attr"`
}

// Statuses of zypper(8) that are not plain failures.
const (
	zypperNoRepos       = 6
	zypperRebootNeeded  = 102
	zypperRestartNeeded = 103
	zypperNotFound      = 104
	zypperReposSkipped  = 106
)

func zypperCommand(args []string) []string {
	return append([]string{"zypper", "--quiet", "--non-interactive", "--xmlout"}, args...)
}

// runZypper takes the arguments from the global options on. Statuses in harmless are no error.
func runZypper(t *plugin.Task, query bool, args []string, harmless ...int) (*zypperStream, program.Output, error) {
	op := program.Change(zypperCommand(args)...)
	op.Query = query
	out, err := program.Run(t, op)
	if err != nil {
		return nil, out, err
	}
	var stream zypperStream
	err = xml.Unmarshal([]byte(out.Stdout), &stream)
	if out.RC != 0 && !slices.Contains(harmless, out.RC) {
		message := "Zypper run command failed with return code " + strconv.Itoa(out.RC) + "."
		for _, m := range stream.Messages {
			if m.Type == "error" {
				message += " " + m.Text
			}
		}
		t.Set("cmd", op.Argv)
		return nil, out, out.Fail(t, message)
	} else if err != nil {
		err = errors.New("cannot read zypper's output: " + err.Error())
	}
	return &stream, out, err
}

func zypper(t *plugin.Task) error {
	names := slices.DeleteFunc(t.Strings("name"), func(name string) bool { return name == "" })
	if err := zypperEnsure(t, names); err != nil {
		return err
	}
	t.Result.Update(value.NewDict("name", names, "state", t.String("state"), "update_cache", t.Bool("update_cache")))
	return nil
}

func zypperEnsure(t *plugin.Task, names []string) error {
	state := wantedState(t)
	global, err := words(t, "extra_args_precommand")
	if err != nil {
		return err
	}
	global = append(global, program.Flags(t, "disable_gpg_check", "--no-gpg-checks")...)
	if t.Bool("update_cache") && !t.Check {
		if _, _, err := runZypper(t, false, slices.Concat(global, []string{"refresh"})); err != nil {
			return err
		}
	}
	switch everything := slices.Equal(names, []string{"*"}); {
	case state == "dist-upgrade" && !everything:
		return errors.New("Can not dist-upgrade specific packages.")
	case everything && (state == "latest" || state == "dist-upgrade") && t.String("type") == "patch":
		return zypperTransact(t, global, "patch", nil)
	case state == "dist-upgrade":
		return zypperTransact(t, global, state, nil)
	case state == "latest" && everything:
		return zypperTransact(t, global, "update", nil)
	case state == "absent":
		return zypperRemove(t, global, names)
	}
	return zypperInstall(t, global, names)
}

// zypperSpec is [+|-]NAME[OPERATOR VERSION]. As under Ansible, a version has only digits, dots and dashes:
// any other stays part of the name, and so neither allows a downgrade nor is ever found installed.
type zypperSpec struct{ sign, name, version string }

func parseZypperSpecs(names []string) (specs []zypperSpec, files []string) {
	for _, name := range names {
		if isURL(name) || strings.HasSuffix(name, ".rpm") {
			files = append(files, name)
			continue
		}
		spec := zypperSpec{name: name}
		if strings.Contains("+-~", name[:1]) {
			spec = zypperSpec{sign: strings.Replace(name[:1], "~", "-", 1), name: name[1:]}
		}
		head := strings.TrimRight(spec.name, "0123456789.-")
		for _, operator := range []string{"<=", ">=", "<", ">", "="} {
			if bare, found := strings.CutSuffix(head, operator); found {
				spec.name, spec.version = bare, spec.name[len(bare):]
				break
			}
		}
		specs = append(specs, spec)
	}
	return specs, files
}

// zypperInstalled returns the names of the installed packages that specs match.
func zypperInstalled(t *plugin.Task, global []string, specs []zypperSpec) (map[string]bool, error) {
	installed := map[string]bool{}
	if len(specs) == 0 {
		return installed, nil
	}
	search := slices.Concat(global, []string{"--disable-repositories", "search", "--type", t.String("type"), "--match-exact", "--installed-only", "--"})
	for _, spec := range specs {
		search = append(search, spec.name)
	}
	stream, _, err := runZypper(t, true, search, zypperNotFound, zypperNoRepos, zypperReposSkipped)
	if err != nil {
		return nil, err
	}
	for _, found := range stream.Found {
		installed[found.Name] = true
	}
	return installed, nil
}

// zypperInstall also removes the names that start with a minus.
func zypperInstall(t *plugin.Task, global, names []string) error {
	specs, operands := parseZypperSpecs(names)
	unversioned := slices.DeleteFunc(slices.Clone(specs), func(spec zypperSpec) bool { return spec.version != "" })
	var flags []string
	if len(unversioned) < len(specs) && !t.Bool("oldpackage") {
		flags = []string{"--oldpackage"}
	}
	if wantedState(t) != "latest" {
		installed, err := zypperInstalled(t, global, unversioned)
		if err != nil {
			return err
		}
		specs = slices.DeleteFunc(specs, func(spec zypperSpec) bool { return installed[spec.name] == (spec.sign != "-") })
	}
	for _, spec := range specs {
		operands = append(operands, cmp.Or(spec.sign, "+")+spec.name+spec.version)
	}
	if len(operands) == 0 {
		reportZypper(t, 0, nil)
		return nil
	}
	return zypperTransact(t, global, "install", slices.Concat(flags, []string{"--"}, operands))
}

// zypperRemove takes exact names only, so a wildcard or a capability removes nothing.
func zypperRemove(t *plugin.Task, global, names []string) error {
	specs, files := parseZypperSpecs(names)
	switch {
	case slices.ContainsFunc(specs, func(spec zypperSpec) bool { return spec.sign == "+" }):
		return errors.New("Can not combine '+' prefix with state=remove/absent.")
	case len(files) > 0:
		return errors.New("Can not remove via URL.")
	case t.String("type") == "patch":
		return errors.New("Can not remove patches.")
	}
	installed, err := zypperInstalled(t, global, specs)
	var operands []string
	for _, spec := range specs {
		if installed[spec.name] {
			operands = append(operands, spec.name+spec.version)
		}
	}
	if err != nil || len(operands) == 0 {
		reportZypper(t, 0, nil)
		return err
	}
	return zypperTransact(t, global, "remove", operands)
}

func zypperFlags(t *plugin.Task, verb string) []string {
	var flags []string
	if verb != "patch" && verb != "dist-upgrade" {
		flags = append(flags, "--type", t.String("type"))
	}
	if t.Check {
		flags = append(flags, "--dry-run")
	}
	if verb == "remove" {
		return append(flags, program.Flags(t, "clean_deps", "--clean-deps")...)
	}
	flags = append(append(flags, "--auto-agree-with-licenses"), program.Flags(t, "disable_recommends", "--no-recommends",
		"force", "--force", "force_resolution", "--force-resolution", "oldpackage", "--oldpackage", "replacefiles", "--replacefiles")...)
	if verb == "dist-upgrade" {
		flags = append(flags, program.Flags(t, "allow_vendor_change", "--allow-vendor-change")...)
	}
	return flags
}

func zypperTransact(t *plugin.Task, global []string, verb string, operands []string) error {
	extra, err := words(t, "extra_args")
	if err != nil {
		return err
	}
	args := slices.Concat(global, []string{verb}, zypperFlags(t, verb), extra, operands)
	t.Set("cmd", zypperCommand(args))
	changes := map[string][]zypperSolvable{}
	var out program.Output
	// zypper stops after it has updated itself, and wants to be run once more.
	for range 2 {
		var stream *zypperStream
		if stream, out, err = runZypper(t, t.Check, args, zypperRebootNeeded, zypperRestartNeeded, zypperReposSkipped); err != nil {
			return err
		}
		for _, list := range stream.Summary.Lists {
			if len(list.Solvables) > 0 {
				changes[list.XMLName.Local] = append(changes[list.XMLName.Local], list.Solvables...)
			}
		}
		if out.RC != zypperRestartNeeded || t.Check {
			break
		}
	}
	reportZypper(t, out.RC, changes)
	if out.RC == zypperReposSkipped {
		return out.Fail(t, "Zypper run failed.")
	}
	if len(changes) > 0 {
		out.Report(t)
		t.Changed()
	}
	return nil
}

func reportZypper(t *plugin.Task, rc int, changes map[string][]zypperSolvable) {
	t.Set("rc", rc)
	if !t.Diff {
		return
	}
	summary := ""
	for _, kind := range [][2]string{{"to-install", "installed"}, {"to-remove", "removed"}, {"to-upgrade", "upgraded"}} {
		var names []string
		for _, s := range changes[kind[0]] {
			if kind[0] == "to-upgrade" {
				s.Name += " (" + s.OldVersion + " => " + s.Version + ")"
			}
			names = append(names, s.Name)
		}
		if len(names) > 0 {
			summary += kind[1] + ": " + strings.Join(names, ", ") + "\n"
		}
	}
	t.Set("diff", value.NewDict("prepared", summary))
}
