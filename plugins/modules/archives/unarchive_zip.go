package archives

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

// zipMember is a line of zipinfo's listing.
type zipMember struct {
	name, permissions string
	fromUnix          bool
	size              int64
	clock             time.Time // the target's wall clock, read as UTC
}

func (u *unpacking) unzip(query bool, options []string, alsoExcluded ...string) protocol.Op {
	argv := slices.Concat([]string{"unzip"}, options, []string{u.src}, u.Strings("include"))
	if excluded := slices.Concat(u.Strings("exclude"), alsoExcluded); len(excluded) > 0 {
		argv = slices.Concat(argv, []string{"-x"}, excluded)
	}
	return program.Command(query, argv...)
}

func (u *unpacking) surveyZip() (*survey, error) {
	results, err := u.Do(u.unzip(true, []string{"-Z", "-T", "-s"}), program.Query("date", "+%z"))
	if plugin.Code(err) == protocol.NotFound {
		return nil, errors.New("Unable to find required 'unzip' binary in the path")
	}
	if err != nil {
		return nil, err
	}
	members := parseZipListing(string(results[0].Stdout))
	if len(members) == 0 {
		return nil, errors.New("Unable to list files in the archive: " + string(results[0].Stderr))
	}
	zone, err := time.Parse("-0700", strings.TrimSpace(string(results[1].Stdout)))
	if err != nil {
		return nil, err
	}
	options := append([]string{"-o"}, u.Strings("extra_opts")...)
	if u.Bool("keep_newer") {
		options = append(options, "-u")
	}
	s := &survey{extract: u.unzip(false, options)}
	s.extract.Argv = append(s.extract.Argv, "-d", u.dest)
	links := linkPatterns(members)
	if slices.Contains(options, "-j") {
		members = withoutFolders(members)
	}
	stats := make([]protocol.Op, len(members))
	for i, member := range members {
		s.members = append(s.members, member.name)
		stats[i] = protocol.Op{Op: protocol.OpStat, Path: u.place(member.name), Follow: member.isFolder()}
	}
	found, err := u.Do(stats...)
	_, offset := zone.Zone()
	for i, result := range found {
		if difference := u.zipDifference(members[i], result.Info, offset); difference != "" {
			s.differences += members[i].name + ": " + difference + "\n"
		}
	}
	if err == nil && s.differences == "" && !u.Bool("keep_newer") {
		s.differences, err = u.zipContentDifference(links, members)
	}
	return s, err
}

// zipContentDifference finds what sizes and times cannot: a reproducible build gives
// every release the same times. The files are summed on the target, all in one stream.
func (u *unpacking) zipContentDifference(links []string, members []zipMember) (string, error) {
	packed := u.unzip(true, append([]string{"-p"}, u.Strings("extra_opts")...), links...)
	packed.Argv = slices.Concat([]string{"sh", "-c", `unzip "$@" | cksum`}, packed.Argv)
	unpacked := program.Query("sh", "-c", "xargs -0 cat | cksum")
	for _, member := range members {
		if !member.isFolder() && !member.isLink() {
			unpacked.Data = append(unpacked.Data, u.place(member.name)+"\x00"...)
		}
	}
	sums, err := u.Do(packed, unpacked)
	if err != nil || sums[0].RC == 0 && bytes.Equal(sums[0].Stdout, sums[1].Stdout) {
		return "", err
	}
	return "a file differs in content\n", nil
}

// linkPatterns match the links among members, and nothing else.
func linkPatterns(members []zipMember) (patterns []string) {
	literal := strings.NewReplacer(`\`, `\\`, "[", `\[`, "*", `\*`, "?", `\?`)
	for _, member := range members {
		if member.isLink() {
			patterns = append(patterns, literal.Replace(member.name))
		}
	}
	return patterns
}

func (m zipMember) isLink() bool { return m.permissions[0] == 'l' }

func (m zipMember) isFolder() bool { return strings.HasSuffix(m.name, "/") }

func withoutFolders(members []zipMember) []zipMember {
	members = slices.DeleteFunc(members, zipMember.isFolder)
	for i := range members {
		members[i].name = fileattr.Base(members[i].name)
	}
	return members
}

func parseZipListing(listing string) []zipMember {
	re, _ := pyre.Compile(`^(\S{7,10}) +\d+\.\d+ (\S+) +(\d+) \S+ \S+ (\d{8}\.\d{6}) (.*)$`, pyre.Multiline)
	matches, _ := re.FindAll(listing, 0)
	members := make([]zipMember, len(matches))
	for i, match := range matches {
		members[i] = zipMember{name: match.Group(5), permissions: match.Group(1), fromUnix: match.Group(2) == "unx"}
		members[i].size, _ = strconv.ParseInt(match.Group(3), 10, 64)
		members[i].clock, _ = time.Parse("20060102.150405", match.Group(4))
	}
	return members
}

// ownedOtherwise counts, as Ansible does, only an owner or group that the host knows.
func (u *unpacking) ownedOtherwise(file *protocol.FileInfo) bool {
	differs := func(owner, group string) bool {
		return !fileattr.Names(owner, file.Owner, file.UID) || !fileattr.Names(group, file.Group, file.GID)
	}
	return differs(u.spec.Owner, u.spec.Group) && differs(u.knownAccounts())
}

func (u *unpacking) zipDifference(member zipMember, file *protocol.FileInfo, zoneOffset int) string {
	switch {
	case !file.Exists():
		return "is missing"
	case member.isFolder() != (file.Type == protocol.TypeDir), member.isLink() != (file.Type == protocol.TypeLink):
		return "differs in type"
	case member.isFolder():
		return ""
	case !u.Bool("keep_newer") && u.ownedOtherwise(file):
		return "differs in owner or group"
	}
	newer := file.Mtime + float64(zoneOffset) - float64(member.clock.Unix())
	// A zip keeps even seconds, and summer time may have begun or ended since.
	sameTime := member.clock.IsZero() || math.Abs(newer) <= 2 || math.Abs(math.Abs(newer)-3600) <= 2
	switch {
	case u.Bool("keep_newer") && (newer > 0 || sameTime):
		return ""
	case file.Size != member.size:
		return "differs in size"
	case file.Type == protocol.TypeLink:
		return ""
	case !sameTime:
		return "differs in time"
	case u.spec.Mode == nil && member.fromUnix && len(member.permissions) == 10 && permissionBits(member.permissions) != file.Mode&0o777:
		return "differs in permissions"
	case u.spec.Owner == "" && file.UID != u.me.UID && !slices.Contains(u.Strings("extra_opts"), "-X"):
		return "differs in owner"
	}
	return ""
}

func permissionBits(letters string) (bits int) {
	for _, letter := range letters[1:] {
		bits <<= 1
		if !strings.ContainsRune("-ST", letter) {
			bits |= 1
		}
	}
	return bits
}
