package packages

import (
	"encoding/xml"
	"errors"
	"maps"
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
	Name string `xml:"name,attr"`
}

// Statuses of zypper(8) that are not plain failures.
const (
	zypperNoRepos       = 6
	zypperRebootNeeded  = 102
	zypperRestartNeeded = 103
	zypperNotFound      = 104
	zypperReposSkipped  = 106
)

// runZypper takes the arguments from the global options on. Statuses in harmless are no error.
func runZypper(t *plugin.Task, query bool, args []string, harmless ...int) (*zypperStream, program.Output, error) {
	op := program.Change(append([]string{"zypper", "--quiet", "--non-interactive", "--xmlout"}, args...)...)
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
	state := wantedState(t)
	t.Result.Update(value.NewDict("name", names, "state", t.String("state"), "update_cache", t.Bool("update_cache"), "rc", 0))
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
	everything := slices.Equal(names, []string{"*"})
	switch {
	case state == "dist-upgrade" && !everything:
		return errors.New("Can not dist-upgrade specific packages.")
	case state == "absent" && (everything || t.String("type") == "patch"):
		return errors.New("Can not remove '*' or patches.")
	case state == "dist-upgrade":
		return zypperTransact(t, global, state, nil)
	case state == "latest" && everything && t.String("type") == "patch":
		return zypperTransact(t, global, "patch", nil)
	case state == "latest" && everything:
		return zypperTransact(t, global, "update", nil)
	}
	if names, err = zypperPending(t, global, state, names); err != nil || len(names) == 0 {
		return err
	}
	if state == "absent" {
		return zypperTransact(t, global, "remove", names)
	}
	return zypperTransact(t, global, "install", names)
}

// zypperPending leaves out the names that are as they should be. A leading - or ~ asks for a removal.
func zypperPending(t *plugin.Task, global []string, state string, specs []string) ([]string, error) {
	if len(specs) == 0 || state == "latest" {
		return specs, nil
	}
	search := slices.Concat(global, []string{"search", "--type", t.String("type"), "--match-exact", "--installed-only", "--"})
	for _, spec := range specs {
		name, _, _ := splitRelation(strings.TrimLeft(spec, "+-~"))
		search = append(search, name)
	}
	stream, _, err := runZypper(t, true, search, zypperNotFound, zypperNoRepos, zypperReposSkipped)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(specs, func(spec string) bool {
		name, operator, _ := splitRelation(strings.TrimLeft(spec, "+-~"))
		installed := slices.ContainsFunc(stream.Found, func(s zypperSolvable) bool { return globMatch(name, s.Name) })
		if state == "absent" || spec[0] == '-' || spec[0] == '~' {
			return !installed
		}
		return installed && operator == "" && !isGlob(name)
	}), nil
}

func zypperFlags(t *plugin.Task, verb string, operands []string) []string {
	var flags []string
	if t.Check {
		flags = append(flags, "--dry-run")
	}
	if verb != "patch" && verb != "dist-upgrade" {
		flags = append(flags, "--type", t.String("type"))
	}
	if verb == "remove" {
		return append(flags, program.Flags(t, "clean_deps", "--clean-deps")...)
	}
	flags = append(append(flags, "--auto-agree-with-licenses"), program.Flags(t, "disable_recommends", "--no-recommends",
		"force", "--force", "force_resolution", "--force-resolution", "replacefiles", "--replacefiles", "allow_vendor_change", "--allow-vendor-change")...)
	versioned := slices.ContainsFunc(operands, func(spec string) bool { return strings.ContainsAny(spec, "<=>") })
	if verb == "install" && (versioned || t.Bool("oldpackage")) {
		flags = append(flags, "--oldpackage")
	}
	return flags
}

func zypperTransact(t *plugin.Task, global []string, verb string, operands []string) error {
	extra, err := words(t, "extra_args")
	if err != nil {
		return err
	}
	args := slices.Concat(global, []string{verb}, zypperFlags(t, verb, operands), extra, []string{"--"}, operands)
	changes := map[string][]string{}
	// zypper stops after it has updated itself, and wants to be run once more.
	for range 2 {
		stream, out, err := runZypper(t, t.Check, args, zypperRebootNeeded, zypperRestartNeeded, zypperReposSkipped)
		if err != nil {
			return err
		}
		for _, list := range stream.Summary.Lists {
			for _, s := range list.Solvables {
				changes[list.XMLName.Local] = append(changes[list.XMLName.Local], s.Name)
			}
		}
		if t.Set("rc", out.RC); out.RC != zypperRestartNeeded || t.Check {
			break
		}
	}
	summary := ""
	for _, kind := range slices.Sorted(maps.Keys(changes)) {
		summary += strings.TrimPrefix(kind, "to-") + ": " + strings.Join(changes[kind], ", ") + "\n"
	}
	t.Set("changed", summary != "")
	if t.Diff {
		t.Set("diff", value.NewDict("prepared", summary))
	}
	return nil
}
