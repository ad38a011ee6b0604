package needs

import (
	"path"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

const amountsToRoot = "amounts to root: "

var programRisks = []struct{ names, risk string }{
	{"sh bash dash ash zsh ksh csh tcsh fish busybox", "a shell"},
	{"apt apt-get aptitude dpkg yum dnf microdnf tdnf rpm rpm-ostree zypper apk pacman emerge snap flatpak brew pkg " +
		"pip pipx npm yarn gem cargo", "a package manager"},
	{"python perl ruby node php lua awk gawk mawk sed env xargs find git make tar rsync ssh sudo su doas runuser chroot nsenter " +
		"unshare nohup setsid nice timeout flock systemctl systemd-run service crontab at docker podman nerdctl ctr crictl kubectl " +
		"modprobe insmod sysctl", "a program that can run others"},
	{"cp mv dd tee install ln chmod chown mount curl wget useradd usermod gpasswd passwd chpasswd", "a program that can take over files or accounts"},
}

// trustedPlaces hold what a system later runs or believes.
var trustedPlaces = strings.Fields(`/bin/ /sbin/ /lib /usr/bin/ /usr/sbin/ /usr/lib /usr/local/bin/ /usr/local/sbin/ /usr/local/lib
	/boot/ /dev/ /proc/ /sys/ /root/. /run/systemd/ /var/spool/cron /var/lib/dpkg/ ~/. ~root/.
	/etc/passwd /etc/shadow /etc/group /etc/sudoers /etc/doas /etc/pam.d/ /etc/ssh/ /etc/cron /etc/systemd/ /etc/init.d/ /etc/rc
	/etc/profile /etc/bash /etc/environment /etc/ld.so /etc/apt/ /etc/yum /etc/dnf/ /etc/udev/ /etc/modprobe /etc/sysctl /etc/logrotate
	/etc/update-motd.d/ /etc/docker/ /etc/kubernetes/`)

// Risk says why an item gives a plugin all that its user has, or is empty.
// It knows the common cases, and cannot know all.
func (i Item) Risk() string {
	scope := value.Str(i.scope)
	switch i.Need {
	case "shell":
		return amountsToRoot + "a shell"
	case "setuid":
		return amountsToRoot + "a setuid program"
	case "handover":
		return "may amount to root: it gets that module's needs"
	case "controller.exec":
		return "amounts to your own account"
	case "exec":
		command, _ := i.command()
		return programRisk(path.Base(command.Argv[0]))
	case "write":
		return writeRisk(scope)
	case "read", "controller.read":
		if reaches(scope, "/etc/shadow") || reaches(scope, "/root/.ssh/") || reaches(scope, "~/.ssh/") {
			return "may amount to root: it can read keys and passwords"
		}
	case "connect", "controller.connect":
		if reachesContainerEngine(scope) {
			return amountsToRoot + "the Docker socket, or one like it"
		}
	}
	return ""
}

func programRisk(program string) string {
	if strings.ContainsAny(program, "*{") {
		return amountsToRoot + "it does not name the program"
	}
	for _, class := range programRisks {
		if slices.Contains(strings.Fields(class.names), strings.TrimRight(program, "0123456789.")) {
			return amountsToRoot + class.risk
		}
	}
	return ""
}

func writeRisk(pattern string) string {
	switch {
	case strings.HasPrefix(strings.TrimLeft(path.Clean(pattern), "/"), "*"):
		return amountsToRoot + "writing anywhere"
	case slices.Contains(strings.Split(pattern, "/"), ".."):
		return "may amount to root: the path leads upwards"
	case strings.Contains(pattern, "/.ssh") || reaches(pattern, "/home/*/.") ||
		slices.ContainsFunc(trustedPlaces, func(place string) bool { return reaches(pattern, place) }):
		return amountsToRoot + "the system runs or trusts what is there"
	}
	return ""
}

// reaches reports whether a pattern may match a path that starts with place.
func reaches(pattern, place string) bool {
	fixed, _, isGlob := strings.Cut(path.Clean(pattern), "*")
	return strings.HasPrefix(fixed, place) || isGlob && strings.HasPrefix(place, fixed)
}

func reachesContainerEngine(pattern string) bool {
	isSocket := strings.HasPrefix(strings.TrimPrefix(pattern, "unix://"), "/")
	return isSocket && strings.Contains(pattern, "*") || strings.HasSuffix(pattern, ":2375") || strings.HasSuffix(pattern, ":2376") ||
		slices.ContainsFunc([]string{"docker", "containerd", "podman", "crio", "lxd", "libvirt"}, func(engine string) bool {
			return (isSocket || strings.HasPrefix(pattern, "{")) && strings.Contains(pattern, engine)
		})
}
