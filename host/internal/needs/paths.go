package needs

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// The places that are known. Any other may hold a key, or something that the system runs or believes.
var (
	// dataFolders give each application an entry of its own.
	dataFolders = strings.Fields("/srv /data /tmp /var/tmp /var/log")
	// systemEntries start the names in those folders that hold sockets to sessions, or the system's own records.
	systemEntries = strings.Fields("tmux- ssh- systemd- krb5cc ansible journal audit")
	// systemLogs start the names of further records in /var/log.
	systemLogs = strings.Fields(`wtmp btmp utmp lastlog faillog tallylog auth.log secure sudo syslog messages kern.log daemon.log user.log debug dmesg boot
		cron mail dpkg.log alternatives.log apt dnf yum zypp pacman.log unattended-upgrades installer anaconda private sssd`)
	// inertFiles are only ever shown to people.
	inertFiles = strings.Fields("/etc/motd /etc/motd.d /etc/issue /etc/issue.d /etc/issue.net")
	// publicPlaces can be read by every user of a stock system, and lead nowhere else.
	publicPlaces = strings.Fields(`/bin /sbin /lib /lib64 /usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/libexec /usr/share /usr/include
		/usr/local/bin /usr/local/sbin /usr/local/lib /usr/local/share
		/etc/os-release /etc/lsb-release /etc/debian_version /etc/redhat-release /etc/alpine-release /etc/hostname /etc/hosts
		/etc/resolv.conf /etc/nsswitch.conf /etc/passwd /etc/group /etc/shells /etc/services /etc/protocols /etc/timezone
		/etc/localtime /etc/ssl/certs
		/proc/cpuinfo /proc/meminfo /proc/loadavg /proc/uptime /proc/version /proc/stat /proc/swaps /proc/partitions /proc/diskstats
		/proc/filesystems /proc/modules /proc/mounts /sys/block /sys/class/net /sys/devices/system`)
)

func readRisk(pattern string) string {
	// "/" is the root folder alone, in which many commands are started.
	if pattern == "/" || writeRisk(pattern) == "" || !leadsUp(pattern) && isWithin(pattern, publicPlaces) {
		return ""
	}
	return mayBeRoot + "keys and passwords may be there"
}

func writeRisk(pattern string) string {
	clean := path.Clean(pattern)
	switch {
	case strings.HasPrefix(strings.TrimLeft(clean, "/"), "*"):
		return isRoot + "writing anywhere"
	case leadsUp(pattern):
		return mayBeRoot + "the path leads upwards"
	case strings.Contains(clean, "/."):
		return mayBeRoot + "programs run or trust what is in hidden files"
	case isWasiblesOwn(clean):
		return mayBeRoot + "wasible keeps its executor and other tasks' files there"
	case isTasksOwn(clean) || isWithin(clean, inertFiles) || isApplicationData(clean):
		return ""
	}
	return mayBeRoot + "the system may run or trust what is there"
}

// isWasiblesOwn also counts a name that an option completes, as in /tmp/wasible{suffix}.
func isWasiblesOwn(pattern string) bool {
	const prefix = "wasible-"
	return slices.ContainsFunc([]string{"/tmp/", "/var/tmp/"}, func(folder string) bool {
		rest, within := strings.CutPrefix(strings.ToLower(pattern), folder)
		fixed, _, hasOption := strings.Cut(rest, "{")
		return within && (strings.HasPrefix(rest, prefix) || hasOption && fixed != "" && strings.HasPrefix(prefix, fixed))
	})
}

func leadsUp(pattern string) bool { return slices.Contains(strings.Split(pattern, "/"), "..") }

func isWithin(pattern string, places []string) bool {
	return slices.ContainsFunc(places, func(place string) bool { return strings.HasPrefix(path.Clean(pattern)+"/", place+"/") })
}

// isTasksOwn reports whether a pattern stays at or below what the task names, or beside it as {path}.bak does.
func isTasksOwn(pattern string) bool {
	first, _, _ := strings.Cut(pattern, "/")
	at := anyOption.FindStringIndex(first)
	if at == nil || at[0] != 0 {
		return false
	}
	// After a value that ends in a slash, "{dir}*" would be all of the folder and "{dir}.*" its hidden files.
	return !strings.Contains(first, "*") && strings.Trim(first[at[1]:], ".") != "" || at[1] == len(first)
}

// isApplicationData reports whether a pattern stays within one named entry of a data folder.
func isApplicationData(pattern string) bool {
	return slices.ContainsFunc(dataFolders, func(folder string) bool {
		rest, within := strings.CutPrefix(pattern, folder+"/")
		entry, _, _ := strings.Cut(rest, "/")
		starts := func(start string) bool { return strings.HasPrefix(entry, start) }
		isSystems := slices.ContainsFunc(systemEntries, starts) || folder == "/var/log" && slices.ContainsFunc(systemLogs, starts)
		return within && !strings.Contains(entry, "*") && !isSystems
	})
}

// Anchor returns the start of a narrow pattern on which its level rests: what the task names, or a known place.
// For a name beside the task's, as in {path}.bak, it reports that only the folder is the task's.
func Anchor(pattern string) (anchor string, isBeside bool) {
	if anchor = leadingOptions.FindString(pattern); anchor != "" {
		return anchor, len(pattern) > len(anchor) && pattern[len(anchor)] != '/'
	}
	pattern = path.Clean(pattern)
	for _, folder := range dataFolders {
		if rest, within := strings.CutPrefix(pattern, folder+"/"); within {
			entry, _, _ := strings.Cut(rest, "/")
			return folder + "/" + entry, false
		}
	}
	for _, place := range slices.Concat(inertFiles, publicPlaces) {
		if isWithin(pattern, []string{place}) {
			return place, false
		}
	}
	return "/", false
}

var leadingOptions = regexp.MustCompile(`^\{\w+\}(/\{\w+\})*`)

// WritableAnchors are patterns for the known places with which a narrow grant to write may start.
func WritableAnchors() (patterns []string) {
	for _, folder := range dataFolders {
		patterns = append(patterns, folder+"/*")
	}
	return append(patterns, inertFiles...)
}
