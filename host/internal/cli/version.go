package cli

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/wasible/wasible/sdk/value"
)

// jinjaVersion is the Jinja2 whose language our templates have. Some roles refuse to run if they cannot read it.
const jinjaVersion = "3.1.6"

// pseudoVersion ends the version that Go gives to a commit without a tag.
var pseudoVersion = regexp.MustCompile(`[-.](\d{14})-([0-9a-f]{12})$`)

// provenance is what Go recorded about the source.
type provenance struct{ version, commit, date string }

func describeBuild(info *debug.BuildInfo) provenance {
	b := provenance{"(devel)", "unknown", "unknown"}
	if info == nil {
		return b
	}
	b.version = cmp.Or(info.Main.Version, b.version)
	// `go install` of a module's version sees no repository.
	if parts := pseudoVersion.FindStringSubmatch(b.version); parts != nil {
		if date, err := time.Parse("20060102150405", parts[1]); err == nil {
			b.commit, b.date = parts[2], date.Format(time.RFC3339)
		}
	}
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	b.commit, b.date = cmp.Or(settings["vcs.revision"], b.commit), cmp.Or(settings["vcs.time"], b.date)
	if settings["vcs.modified"] == "true" {
		b.commit += " (modified)"
	}
	return b
}

// printVersion keeps Ansible's layout, which scripts parse.
func (a *app) printVersion(program string) {
	executable, _ := os.Executable()
	info, _ := debug.ReadBuildInfo()
	b := describeBuild(info)
	fmt.Fprintf(a.stdout, "%s [core %s]\n", program, a.generation.Version)
	for _, line := range [][2]string{
		{"config file", cmp.Or(a.config.File, "None")},
		{"configured module search path", value.Repr(value.Strings(a.config.List("DEFAULT_MODULE_PATH")))},
		{"executable location", executable},
		{"jinja version", jinjaVersion},
		{"wasible version", b.version},
		{"wasible behaves as", a.generation.String()},
		{"go version", runtime.Version()},
		{"wasible commit", b.commit},
		{"wasible commit date", b.date},
		{"platform", runtime.GOOS + "/" + runtime.GOARCH},
	} {
		fmt.Fprintf(a.stdout, "  %s = %s\n", line[0], line[1])
	}
}

// noteConfigFile says, if asked to be verbose, which settings are in use.
func (a *app) noteConfigFile() {
	switch {
	case a.verbosity == 0:
	case a.config.File == "":
		fmt.Fprintln(a.stdout, "No config file found; using defaults")
	default:
		fmt.Fprintf(a.stdout, "Using %s as config file\n", a.config.File)
	}
}
