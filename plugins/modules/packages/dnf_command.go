package packages

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
)

const noRepositories = "There are no enabled repositories"

// run adds the options that apply to every verb. A query declines whatever dnf offers to do.
func (j *dnfJob) run(query bool, verb string, args ...string) *program.Answer {
	if j.repoFlags == nil {
		j.repoFlags = []string{}
		j.repoFlags = j.chooseRepos()
	}
	argv := []string{j.program, "--assumeyes"}
	if query {
		argv[1] = "--assumeno"
	}
	argv = append(argv, program.Flags(j.Task, "disable_gpg_check", "--nogpgcheck", "cacheonly", "--cacheonly")...)
	if !j.Bool("sslverify") {
		argv = append(argv, "--setopt=sslverify=0")
	}
	if root := j.String("installroot"); root != "/" {
		argv = append(argv, "--installroot="+root)
	}
	for _, pair := range [][2]string{{"conf_file", "--config="}, {"releasever", "--releasever="}} {
		if text := j.String(pair[0]); text != "" {
			argv = append(argv, pair[1]+text)
		}
	}
	if scope := j.String("disable_excludes"); scope != "" && j.generation != dnf5 {
		argv = append(argv, "--disableexcludes="+scope)
	} else if scope != "" {
		argv = append(argv, "--setopt=disable_excludes="+map[bool]string{true: "*", false: scope}[scope == "all"])
	}
	for _, pair := range [][2]string{{"exclude", "--exclude="}, {"disable_plugin", "--disableplugin="}, {"enable_plugin", "--enableplugin="}} {
		for _, item := range splitCommas(j.Strings(pair[0])) {
			argv = append(argv, pair[1]+item)
		}
	}
	op := program.Change(slices.Concat(argv, j.repoFlags, []string{verb}, args)...)
	op.Query = query
	return program.Ask(j.Task, op)
}

// chooseRepos leaves out the patterns that match no repository, which dnf would refuse.
// Repositories are disabled first, so that "*" and one exception work.
func (j *dnfJob) chooseRepos() []string {
	flags := []string{}
	if len(j.Strings("disablerepo"))+len(j.Strings("enablerepo")) == 0 {
		return flags
	}
	text, err := j.run(true, "repolist", "--quiet", map[bool]string{true: "all", false: "--all"}[j.generation == yum3]).Text()
	ids := repoIDs(text)
	for _, option := range []string{"disablerepo", "enablerepo"} {
		for _, pattern := range splitCommas(j.Strings(option)) {
			// Without the list, the next command says what is wrong.
			if err != nil || slices.ContainsFunc(ids, func(id string) bool { return globMatch(pattern, id) }) {
				flags = append(flags, "--"+option+"="+pattern)
			}
		}
	}
	return flags
}

// upgradeVerb takes no more than a fix needs under dnf 4, as Ansible does.
func (j *dnfJob) upgradeVerb() string {
	switch {
	case j.generation == yum3:
		return "update"
	case j.generation == dnf4 && (j.Bool("security") || j.Bool("bugfix")):
		return "upgrade-minimal"
	}
	return "upgrade"
}

func (j *dnfJob) transactionFlags(verb string) []string {
	flags := []string{"--setopt=clean_requirements_on_remove=" + strconv.FormatBool(j.Bool("autoremove"))}
	if j.generation != dnf5 {
		flags = append(flags, "--debuglevel=2") // a quieter host would show no table
	}
	switch {
	case verb == "remove" && j.generation == dnf4: // it may install a replacement
		return append(flags, j.solverFlags()...)
	case verb == "remove", verb == "autoremove":
		return flags
	}
	flags = append(flags, program.Flags(j.Task, "download_only", "--downloadonly")...)
	if j.generation != yum3 || verb == "update" {
		flags = append(flags, program.Flags(j.Task, "security", "--security", "bugfix", "--bugfix")...)
	}
	if j.Bool("skip_broken") && verb == "upgrade" && j.generation == dnf5 { // which has no flag for it
		flags = append(flags, "--setopt=skip_broken=true")
	} else if j.Bool("skip_broken") {
		flags = append(flags, "--skip-broken")
	}
	if dir := j.String("download_dir"); dir != "" && j.Bool("download_only") {
		flags = append(flags, map[bool]string{true: "--downloaddir=", false: "--setopt=destdir="}[j.generation == yum3]+dir)
	}
	if j.generation == yum3 {
		return flags
	}
	return append(flags, j.solverFlags()...)
}

// solverFlags are those that yum lacks.
func (j *dnfJob) solverFlags() []string {
	flags := append(program.Flags(j.Task, "allowerasing", "--allowerasing"), "--setopt=install_weak_deps="+strconv.FormatBool(j.Bool("install_weak_deps")))
	if j.Has("best") || j.Has("nobest") {
		flags = append(flags, "--setopt=best="+strconv.FormatBool(j.Bool("best") || j.Has("nobest") && !j.Bool("nobest")))
	}
	if !j.Bool("disable_gpg_check") { // dnf would take an unsigned file; Ansible does not
		flags = append(flags, "--setopt=gpgcheck=true", "--setopt=localpkg_gpgcheck=true")
	}
	if len(j.plan.modules) > 0 {
		flags = append(flags, "--setopt=module_stream_switch=true")
	}
	return flags
}

func hasGroup(operands []string) bool {
	return slices.ContainsFunc(operands, func(operand string) bool { return strings.HasPrefix(operand, "@") })
}
