package facts

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

// packageManagers are tried in order on a system whose family does not settle the matter.
var packageManagers = [][2]string{
	{"/usr/sbin/sorcery", "sorcery"}, {"/usr/bin/swupd", "swupd"}, {"/usr/local/sbin/pkg", "pkgng"}, {"/usr/bin/xbps-install", "xbps"},
	{"/usr/bin/emerge", "portage"}, {"/sbin/apk", "apk"}, {"/opt/homebrew/bin/brew", "homebrew"}, {"/usr/local/bin/brew", "homebrew"},
	{"/opt/local/bin/port", "macports"}, {"/usr/sbin/pkg", "pkgng"}, {"/bin/opkg", "opkg"}, {"/usr/bin/pacman", "pacman"},
	{"/usr/sbin/urpmi", "urpmi"}, {"/usr/bin/zypper", "zypper"}, {"/usr/bin/apt-get", "apt"}, {"/usr/bin/dnf5", "dnf5"},
	{"/usr/bin/dnf-3", "dnf"}, {"/usr/bin/yum", "dnf"},
}

func packageManager(h *host, facts *value.Dict) {
	family, atomic := h.release().family(), h.Exists("/run/ostree-booted")
	dnf := h.Glob("/usr/bin/*dnf")
	name := "unknown"
	switch {
	case h.Waiting():
		return
	case family == "Debian":
		name = "apt"
	case family == "RedHat" && atomic:
		name = "atomic_container"
	case family == "RedHat" && len(dnf) > 0:
		name = "dnf"
		if path.Base(h.Link(dnf[0])) == "dnf5" {
			name = "dnf5"
		}
	case family == "RedHat" && h.Exists("/usr/bin/yum"):
		name = "yum"
	default:
		for _, manager := range slices.Backward(packageManagers) {
			if h.Exists(manager[0]) {
				name = manager[1]
			}
		}
	}
	facts.Set("pkg_mgr", name)
}

func serviceManager(h *host, facts *value.Dict) {
	first, system := h.File("/proc/1/comm"), h.uname().system
	if h.Waiting() {
		return
	}
	name := first
	switch {
	case first == "procd":
		name = "openwrt_init"
	case first == "runit-init":
		name = "runit"
	case first == "svscan":
		name = "svc"
	case first == "openrc-init":
		name = "openrc"
	case first != "" && first != "init" && !strings.HasSuffix(first, "sh"):
	case system == "Darwin":
		name = "launchd"
	case strings.Contains(system, "BSD"):
		name = "bsdinit"
	default:
		name = initByItsFiles(h)
	}
	facts.Set("service_mgr", name)
}

// systemdVersion describes systemd on a host that it has started.
func systemdVersion(h *host, facts *value.Dict) {
	if !h.wants("systemd") {
		return
	}
	systemctl, booted := h.Which("systemctl"), h.Exists("/run/systemd/system") // both in one round trip
	if systemctl == "" || !booted {
		return
	}
	title, rest, _ := strings.Cut(h.Output(systemctl, "--version"), "\n")
	features, _, _ := strings.Cut(rest, "\n")
	var version int64
	if _, err := fmt.Sscanf(title, "systemd %d", &version); err == nil {
		facts.Set("systemd", value.NewDict("features", features, "version", version))
	}
}

// initByItsFiles is for hosts whose first process has a name that says nothing.
func initByItsFiles(h *host) string {
	hasSystemctl, booted := h.Which("systemctl") != "", h.Exists("/run/systemd/system")
	hasInitctl, hasJobs := h.Which("initctl") != "", h.Exists("/etc/init")
	openRC, scripts, init := h.Exists("/sbin/openrc"), h.Exists("/etc/init.d"), h.Link("/sbin/init")
	switch {
	case hasSystemctl && booted:
		return "systemd"
	case hasInitctl && hasJobs:
		return "upstart"
	case openRC:
		return "openrc"
	case hasSystemctl && path.Base(init) == "systemd":
		return "systemd"
	case scripts:
		return "sysvinit"
	}
	return "service"
}
