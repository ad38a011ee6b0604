package packages

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

type zypperRepo struct {
	Alias       string `xml:"alias,attr"`
	Name        string `xml:"name,attr"`
	Priority    string `xml:"priority,attr"`
	Enabled     string `xml:"enabled,attr"`
	Autorefresh string `xml:"autorefresh,attr"`
	GPGCheck    string `xml:"gpgcheck,attr"`
	URL         string `xml:"url"`
}

func digit(on bool) string {
	if on {
		return "1"
	}
	return "0"
}

func zypperRepository(t *plugin.Task) error {
	if t.String("repo") == "*" || t.String("name") == "*" {
		if !t.Bool("runrefresh") {
			return errors.New("repo=* can only be used with the runrefresh option.")
		}
		t.Set("runrefresh", true)
		return refreshZypper(t)
	}
	want, err := wantedZypperRepo(t)
	if err != nil {
		return err
	}
	stream, _, err := runZypper(t, true, []string{"repos"}, zypperNoRepos)
	if err != nil {
		return err
	}
	old := slices.DeleteFunc(stream.Repos, func(r zypperRepo) bool { return r.Alias != want.Alias && !sameRepoURL(r.URL, want.URL) })
	if len(old) > 1 && !t.Bool("overwrite_multiple") {
		return errors.New(`More than one repo matched "` + cmp.Or(want.Alias, want.URL) + `". Use overwrite_multiple to allow more than one repo to be overwritten`)
	}
	present := t.String("state") == "present"
	changed := len(old) > 0
	if present {
		changed = len(old) != 1 || !old[0].covers(want)
	}
	if changed && !t.Check {
		if err := replaceZypperRepos(t, old, want, present); err != nil {
			return err
		}
	}
	t.Result.Update(value.NewDict("changed", changed, "state", t.String("state"), "repodata", value.NewDict(
		"alias", want.Alias, "url", want.URL, "name", want.Name, "priority", want.Priority,
		"enabled", want.Enabled, "autorefresh", want.Autorefresh, "gpgcheck", want.GPGCheck)))
	if present && (t.Bool("runrefresh") || changed && t.Bool("auto_import_keys")) {
		return refreshZypper(t, "--repo", want.Alias)
	}
	return nil
}

func wantedZypperRepo(t *plugin.Task) (zypperRepo, error) {
	want := zypperRepo{
		t.String("name"), t.String("description"), t.String("priority"),
		digit(t.Bool("enabled")), digit(t.Bool("autorefresh")), digit(!t.Bool("disable_gpg_check")), t.String("repo"),
	}
	isFile, present := strings.HasSuffix(want.URL, ".repo"), t.String("state") == "present"
	switch {
	case present && want.URL == "":
		return want, errors.New("Module option state=present requires repo")
	case want.URL == "" && want.Alias == "":
		return want, errors.New("Alias or repo parameter required when state=absent")
	case isFile && want.Alias != "":
		return want, errors.New("Incompatible option: 'name'. Do not use name when adding .repo files")
	case !isFile && present && want.Alias == "":
		return want, errors.New("Name required when adding non-repo files.")
	case !isFile:
		return want, program.Operands(want.Alias, want.URL)
	}
	address := want.URL
	if !isURL(address) {
		address = "file://" + address
	}
	data, err := download(t, address)
	if err != nil {
		return want, err
	}
	sections := strings.Split("\n"+string(data), "\n[")
	settings := repoSettings(string(data))
	if len(sections) != 2 || settings["baseurl"] == "" {
		return want, errors.New("Invalid format, .repo file must have one repository, with a baseurl")
	}
	want.Alias, _, _ = strings.Cut(sections[1], "]")
	want.URL, want.Name = settings["baseurl"], cmp.Or(settings["name"], want.Name)
	want.Enabled, want.Autorefresh = cmp.Or(settings["enabled"], want.Enabled), cmp.Or(settings["autorefresh"], want.Autorefresh)
	want.GPGCheck = cmp.Or(settings["gpgcheck"], want.GPGCheck)
	return want, program.Operands(want.Alias, want.URL)
}

// sameRepoURL allows for zypper listing a URL with its variables filled in, and file:/// as file:/.
func sameRepoURL(listed, wanted string) bool {
	tidy := strings.NewReplacer(":///", ":/", "$releasever", "*", "${releasever}", "*", "$basearch", "*", "${basearch}", "*", "?", `\?`)
	pattern := tidy.Replace(strings.TrimRight(wanted, "/"))
	return wanted != "" && (listed == wanted || globMatch(pattern, strings.Replace(strings.TrimRight(listed, "/"), ":///", ":/", 1)))
}

// covers reports whether r has all that want sets.
func (r zypperRepo) covers(want zypperRepo) bool {
	if !sameRepoURL(r.URL, want.URL) {
		return false
	}
	want.URL, want.Name, want.Priority = r.URL, cmp.Or(want.Name, r.Name), cmp.Or(want.Priority, r.Priority)
	return r == want
}

func replaceZypperRepos(t *plugin.Task, old []zypperRepo, want zypperRepo, present bool) error {
	for _, r := range old {
		if _, _, err := runZypper(t, false, []string{"removerepo", "--", r.Alias}); err != nil {
			return err
		}
	}
	if !present {
		return nil
	}
	args := []string{"addrepo", "--check", map[string]string{"1": "--gpgcheck", "0": "--no-gpgcheck"}[digit(want.GPGCheck != "0")]}
	for _, option := range [][2]string{{"--name", want.Name}, {"--priority", want.Priority}} {
		if option[1] != "" {
			args = append(args, option[:]...)
		}
	}
	if want.Enabled == "0" {
		args = append(args, "--disable")
	}
	if want.Autorefresh == "1" {
		args = append(args, "--refresh")
	}
	_, _, err := runZypper(t, false, append(args, want.URL, want.Alias))
	return err
}

func refreshZypper(t *plugin.Task, args ...string) error {
	if t.Check {
		return nil
	}
	_, _, err := runZypper(t, false, slices.Concat(program.Flags(t, "auto_import_keys", "--gpg-auto-import-keys"), []string{"refresh", "--force"}, args))
	return err
}
