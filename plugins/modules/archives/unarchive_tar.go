package archives

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/protocol"
)

// tar runs GNU tar, which tells the compression by itself.
func (u *unpacking) tar(query bool, action ...string) protocol.Op {
	argv := slices.Concat([]string{u.program, action[0], "-C", u.dest}, action[1:], u.Strings("extra_opts"))
	for _, pattern := range u.Strings("exclude") {
		argv = append(argv, "--exclude="+strings.TrimSuffix(pattern, "/"))
	}
	return program.Command(query, slices.Concat(argv, []string{"-f", u.src, "--"}, u.Strings("include"))...)
}

func (u *unpacking) surveyTar() (*survey, error) {
	var options []string
	if u.Bool("keep_newer") {
		options = []string{"--keep-newer-files"}
	}
	results, err := u.Do(u.tar(true, "--list", "--show-transformed-names"), u.tar(true, append([]string{"--diff"}, options...)...))
	if err != nil {
		return nil, err
	}
	if listing := results[0]; listing.RC != 0 {
		return nil, errors.New("Unable to list files in the archive: " + string(listing.Stderr) + "GNU tar is required.")
	}
	s := &survey{extract: u.tar(false, append([]string{"--extract"}, options...)...)}
	for line := range strings.Lines(string(results[0].Stdout)) {
		// A folder that --strip-components has used up is "", and stands for dest.
		name := strings.TrimPrefix(unescapeName(strings.TrimSuffix(line, "\n")), "/")
		if !slices.ContainsFunc(u.Strings("exclude"), func(pattern string) bool { return pyre.Fnmatch(name, pattern) }) {
			s.members = append(s.members, name)
		}
	}
	if len(s.members) == 0 {
		return nil, errors.New("tar found no files in the archive")
	}
	for line := range strings.Lines(string(results[1].Stdout) + string(results[1].Stderr)) {
		if u.matters(strings.TrimSuffix(line, "\n")) {
			s.differences += line
		}
	}
	return s, nil
}

// matters reports whether a line of tar --diff is a reason to extract. What the
// task sets itself is put right afterwards, and only root can keep an owner.
func (u *unpacking) matters(line string) bool {
	const missing = "Cannot stat: No such file or directory"
	switch what := line[strings.LastIndex(line, ": ")+1:]; {
	case strings.HasSuffix(line, missing):
		return !strings.HasSuffix(line, ": : Warning: "+missing) // a name that --strip-components has used up
	case what == " Uid differs":
		return u.me.UID == 0 && u.spec.Owner == ""
	case what == " Gid differs":
		return u.me.UID == 0 && u.spec.Group == ""
	case what == " Mode differs":
		return u.spec.Mode == nil
	default:
		return strings.HasSuffix(what, " differs") || what == " Contents differ" || strings.Contains(line, ": Not linked to ") ||
			strings.HasSuffix(line, "No such file or directory") && strings.Contains(line, "Cannot readlink")
	}
}

// unescapeName undoes the backslash escapes in a name that tar has listed.
func unescapeName(name string) string {
	if !strings.Contains(name, `\`) {
		return name
	}
	plain, err := strconv.Unquote(`"` + strings.ReplaceAll(name, `"`, `\"`) + `"`)
	if err != nil {
		return name
	}
	return plain
}
