package facts

import (
	"slices"
	"strings"
	"testing"

	"github.com/wasible/wasible/plugins/internal/fakemac"
	"github.com/wasible/wasible/sdk/go/plugintest"
	"github.com/wasible/wasible/sdk/value"
)

func init() { Register() }

func gather(t *testing.T, mac *fakemac.Mac) *value.Dict {
	t.Helper()
	result, err := plugintest.Host(mac.Answer).Module("setup", value.NewDict("gather_subset", value.NewList("all")))
	if err != nil {
		t.Fatal(err)
	}
	return result.At("ansible_facts").(*value.Dict)
}

func TestFactsOfAMac(t *testing.T) {
	facts := gather(t, fakemac.New())
	for name, want := range value.NewDict(
		"system", "Darwin", "kernel", "23.4.0", "architecture", "arm64", "hostname", "Anns-Air", "fqdn", "Anns-Air.local",
		"distribution", "MacOSX", "os_family", "Darwin", "distribution_version", "14.4.1", "distribution_major_version", "14",
		"distribution_release", "23.4.0", "pkg_mgr", "homebrew", "service_mgr", "launchd", "is_chroot", false,
		"user_id", "ann", "user_uid", 501, "user_gid", 20, "user_gecos", "Ann Lee", "user_dir", "/Users/ann", "user_shell", "/bin/zsh",
		"processor", "Apple M2", "processor_cores", "8", "processor_vcpus", "8", "model", "Mac14,2", "product_name", "Mac14,2",
		"osversion", "23E224", "memtotal_mb", 16384, "memfree_mb", 6384, "uptime_seconds", 3600,
		"loadavg", value.NewDict("1m", 1.5, "5m", 2.25, "15m", 3.0), "virtualization_type", "",
		"env", value.NewDict("LOGNAME", "ann", "HOME", "/Users/ann"),
		"bios_vendor", nil, "lvm", nil, "python", nil,
	).All() {
		if got := facts.At("ansible_" + value.Str(name)); value.Repr(got) != value.Repr(want) {
			t.Errorf("%s is %s, want %s", name, value.Repr(got), value.Repr(want))
		}
	}
	if clock, _ := facts.At("ansible_date_time").(*value.Dict); clock.At("time") != "10:46:40" || clock.At("tz") != "CEST" {
		t.Errorf("date_time is %s", value.Repr(clock))
	}
}

func TestAMacsPythonRunsOnlyWithTheDeveloperTools(t *testing.T) {
	mac := fakemac.New()
	mac.Commands["python3 -ESc "+pythonProgram] = "3 9 6 final 0\n/usr/bin/python3\ncpython\nssl"
	gather(t, mac)
	if slices.ContainsFunc(mac.Ran, func(line string) bool { return strings.HasPrefix(line, "python3") }) {
		t.Error("the placeholder was started")
	}
	mac.Commands["xcode-select --print-path"] = "/Library/Developer/CommandLineTools\n"
	if got := gather(t, mac).At("ansible_python_version"); got != "3.9.6" {
		t.Errorf("python_version is %v", got)
	}
}
