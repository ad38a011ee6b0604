package operation

import (
	"crypto/rand"
	mathrand "math/rand/v2"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/sdk/protocol"
)

// Grace is how long a command has between TERM and KILL.
const Grace = 5 * time.Second

// PackageManagers are left to finish: one that is stopped leaves its database in need of repair.
// The kernel keeps 15 bytes of a program's name.
var PackageManagers = []string{
	"dpkg", "apt", "apt-get", "aptitude", "unattended-upgr", "rpm", "yum", "dnf", "dnf-3", "dnf5", "microdnf", "tdnf",
	"zypper", "pacman", "apk", "opkg", "xbps-install", "xbps-remove", "emerge",
}

// NamesPackageManager reports whether a command line may run one, for where its processes cannot be seen.
func NamesPackageManager(line string) bool {
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()'\"", r) })
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(PackageManagers, path.Base(word)) })
}

// ScratchFolders are tried in order for a task's temporary files.
func ScratchFolders(tmpdir, home string) []string {
	return []string{tmpdir, "/var/tmp", "/tmp", home, "/dev/shm"}
}

// RemoveTemps is a script that removes its arguments, even if the task has shut a folder in them to its own user.
const RemoveTemps = `find "$@" -type d ! -perm -700 -exec chmod u+rwx {} \; 2>/dev/null; rm -rf "$@"`

// NoScratch is the failure when none of them will do.
func NoScratch() error {
	return Failf(protocol.Failed, "no temporary folder has room and lets programs run: tried $TMPDIR, /var/tmp, /tmp, $HOME and /dev/shm")
}

// RandomName is a part of a file's name that no one can guess.
func RandomName() string { return strings.ToLower(rand.Text()[:12]) }

// NewName ends the name of the file or folder that a call makes for itself.
func (c *Call) NewName() string {
	suffix := "-" + c.Name
	if len(c.Validate) > 0 {
		suffix = path.Ext(c.Path) // some validators go by the extension
	}
	odd := func(r rune) bool { return !isWordRune(r) && !strings.ContainsRune(".@-", r) }
	if len(suffix) < 2 || len(suffix) > 40 || strings.ContainsFunc(suffix, odd) {
		suffix = ""
	}
	return RandomName() + suffix
}

// BackupNumber stands where Ansible has its process id. The executor's would repeat within one second.
func BackupNumber() string { return strconv.Itoa(1000 + mathrand.IntN(4_000_000)) }

// IsBelow reports whether the name of a listed entry stays inside its folder.
func IsBelow(name string) bool { return name != "" && name == path.Clean("/" + name)[1:] }

// Unslashed drops the slashes at a path's end, which would lead through a link.
func Unslashed(name string) string {
	if trimmed := strings.TrimRight(name, "/"); trimmed != "" {
		return trimmed
	}
	return name
}

// SystemFolders end the search path of which, since a login's PATH may lack them.
const SystemFolders = ":/sbin:/usr/sbin:/usr/local/sbin"

// The type bits of a file's mode are the same on every Unix.
var fileTypes = map[int64]string{
	0o10: protocol.TypeFile, 0o04: protocol.TypeDir, 0o12: protocol.TypeLink, 0o02: protocol.TypeChar,
	0o06: protocol.TypeBlock, 0o01: protocol.TypeFifo, 0o14: protocol.TypeSocket,
}

// FileType names the type in a file's mode.
func FileType(mode int64) string { return fileTypes[mode>>12&0o17] }

// ParseVariables reads NAME=TEXT entries that are each ended by a NUL.
func ParseVariables(list string) map[string]string {
	all := map[string]string{}
	for entry := range strings.SplitSeq(list, "\x00") {
		if name, content, found := strings.Cut(entry, "="); found {
			all[name] = content
		}
	}
	return all
}

// AppendVariables writes what ParseVariables reads. It leaves out those that no environment can hold.
func AppendVariables(list []byte, all map[string]string) []byte {
	for name, content := range all {
		if !strings.ContainsAny(name, "=\x00") && !strings.Contains(content, "\x00") {
			list = append(list, name+"="+content+"\x00"...)
		}
	}
	return list
}
