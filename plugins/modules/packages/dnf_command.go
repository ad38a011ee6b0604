package packages

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// command builds a command line with the options that apply to every verb.
func (j *dnfJob) command(verb string, args ...string) protocol.Op {
	query := j.Check || verb == "repoquery" || verb == "repolist"
	argv := []string{j.program, "--assumeyes"}
	if query {
		argv[1] = "--assumeno"
	}
	argv = append(argv, program.Flags(j.Task, "disable_gpg_check", "--nogpgcheck", "cacheonly", "--cacheonly")...)
	if j.Bool("update_cache") {
		argv = append(argv, "--setopt=metadata_expire=0", "--setopt=*.metadata_expire=0")
	}
	if !j.Bool("sslverify") {
		argv = append(argv, "--setopt=sslverify=0")
	}
	if root := j.String("installroot"); root != "/" {
		argv = append(argv, "--installroot="+root)
	}
	// Repositories are disabled first, so that "*" and one exception work.
	for _, pair := range [][2]string{
		{"conf_file", "--config="}, {"releasever", "--releasever="}, {"disable_excludes", "--setopt=disable_excludes="},
		{"disablerepo", "--disablerepo="}, {"enablerepo", "--enablerepo="}, {"exclude", "--exclude="},
		{"disable_plugin", "--disableplugin="}, {"enable_plugin", "--enableplugin="},
	} {
		if value.Truthy(j.Options.At(pair[0])) {
			for _, item := range splitCommas([]string{optionText(j.Task, pair[0], "", "", ",")}) {
				argv = append(argv, pair[1]+item)
			}
		}
	}
	op := program.Change(slices.Concat(argv, []string{verb}, args)...)
	op.Query = query
	return op
}

func (j *dnfJob) transactionFlags(verb string) []string {
	if verb == "remove" || verb == "autoremove" {
		return []string{"--setopt=clean_requirements_on_remove=" + strconv.FormatBool(j.Bool("autoremove"))}
	}
	flags := program.Flags(j.Task, "allowerasing", "--allowerasing", "download_only", "--downloadonly")
	if j.Bool("skip_broken") && verb == "upgrade" { // dnf5's upgrade has no flag for it
		flags = append(flags, "--setopt=skip_broken=true", "--setopt=strict=false")
	} else if j.Bool("skip_broken") {
		flags = append(flags, "--skip-broken")
	}
	if !j.Bool("install_weak_deps") {
		flags = append(flags, "--setopt=install_weak_deps=false")
	}
	if j.Has("best") || j.Has("nobest") {
		flags = append(flags, "--setopt=best="+strconv.FormatBool(j.Bool("best") || j.Has("nobest") && !j.Bool("nobest")))
	}
	if dir := j.String("download_dir"); dir != "" && j.Bool("download_only") {
		flags = append(flags, "--setopt=destdir="+dir) // dnf5's install has no --destdir
	}
	if verb == "upgrade" {
		flags = append(flags, program.Flags(j.Task, "security", "--security", "bugfix", "--bugfix")...)
	}
	if !j.Bool("disable_gpg_check") {
		flags = append(flags, "--setopt=localpkg_gpgcheck=true") // dnf would take an unsigned file; Ansible does not
	}
	return flags
}

// parseTransaction reads the table that dnf shows before it asks.
func parseTransaction(text string) []string {
	table, _, found := strings.Cut(text, "Transaction Summary")
	if !found {
		return nil
	}
	var results, row []string
	label := ""
	for line := range strings.Lines(table) {
		if line[0] != ' ' {
			label, row = sectionLabel(strings.TrimSpace(line)), nil
			continue
		}
		// A long name pushes the rest of its row to the next line.
		if row = append(row, strings.Fields(line)...); len(row) > 0 && row[0] == "replacing" {
			row = nil
		} else if len(row) >= 5 {
			if label != "" {
				results = append(results, label+row[0]+"-"+strings.TrimPrefix(row[2], "0:")+"."+row[1])
			}
			row = nil
		}
	}
	return results
}

func sectionLabel(heading string) string {
	verb, _, _ := strings.Cut(strings.TrimSuffix(heading, ":"), " ")
	switch {
	case !strings.HasSuffix(heading, ":") || strings.Contains(heading, "Groups") || strings.Contains(heading, "profiles"):
		return ""
	case verb == "Removing":
		return "Removed: "
	case slices.Contains([]string{"Installing", "Upgrading", "Updating", "Downgrading", "Reinstalling"}, verb):
		return "Installed: "
	}
	return ""
}

func (j *dnfJob) list(what string) error {
	if err := program.Operands(what); err != nil {
		return err
	}
	results := &value.List{}
	j.Set("results", results)
	if what == "repos" || what == "repositories" {
		text, err := program.Ask(j.Task, j.command("repolist", "--quiet")).Text()
		for _, row := range rows(text, " ", 2) {
			if row[0] != "repo" { // the heading
				results.Items = append(results.Items, value.NewDict("repoid", row[0], "state", "enabled"))
			}
		}
		return err
	}
	add := func(p rpmPackage, repo, state string) {
		epoch, _, _ := strings.Cut(p.evr(), ":")
		envra := epoch + ":" + p.name + "-" + p.version + "-" + p.release + "." + p.arch
		results.Items = append(results.Items, value.NewDict("name", p.name, "arch", p.arch, "epoch", epoch, "release", p.release,
			"version", p.version, "repo", repo, "envra", envra, "nevra", envra, "yumstate", state))
	}
	selector := map[string]string{"available": "--available", "updates": "--upgrades", "upgrades": "--upgrades"}[what]
	if selector == "" {
		for _, p := range j.installed {
			if p.name != "gpg-pubkey" && (what == "installed" || p.matches(what)) {
				add(p, "@System", "installed")
			}
		}
		if selector = what; what == "installed" {
			return nil
		}
	}
	format := "%{name}\t%{epoch}\t%{version}\t%{release}\t%{arch}\t%{repoid}\n"
	text, err := program.Ask(j.Task, j.command("repoquery", "--quiet", "--queryformat", format, selector)).Text()
	for _, row := range rows(text, "\t", 6) {
		add(rpmPackage{row[0], row[1], row[2], row[3], row[4]}, row[5], "available")
	}
	return err
}
