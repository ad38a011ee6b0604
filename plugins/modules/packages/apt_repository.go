package packages

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/hostinfo"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const sourcesDir = "/etc/apt/sources.list.d/"

// sourceList is a file of one-line sources, before and after the task.
type sourceList struct {
	path, digest  string
	before, after string
}

// parseSourceLine gives "" for a line that is not a source, whether or not it is commented out.
func parseSourceLine(line string) (source, comment string, enabled bool) {
	line, disabled := strings.CutPrefix(strings.TrimSpace(line), "#")
	line, comment, _ = strings.Cut(line, "#")
	if fields := strings.Fields(line); len(fields) > 0 && (fields[0] == "deb" || fields[0] == "deb-src") {
		source = strings.Join(fields, " ")
	}
	return source, strings.TrimSpace(comment), !disabled
}

// set enables or removes the lines of a source, and reports whether there are any.
func (l *sourceList) set(source string, present bool) (found bool) {
	var out strings.Builder
	for line := range strings.Lines(l.before) {
		if have, comment, enabled := parseSourceLine(line); have == source {
			found = true
			if enabled && !present {
				continue
			} else if !enabled && present {
				line = strings.TrimSuffix(source+" # "+comment, " # ") + "\n"
			}
		}
		out.WriteString(line)
	}
	l.after = out.String()
	return found
}

func readSourceLists(t *plugin.Task) ([]*sourceList, error) {
	parts, err := t.One(protocol.Op{Op: protocol.OpGlob, Path: sourcesDir + "*.list"})
	if err != nil {
		return nil, err
	}
	paths := append([]string{"/etc/apt/sources.list"}, parts.Paths...)
	var batch program.Batch
	files := make([]*program.Answer, len(paths))
	for i, path := range paths {
		files[i] = batch.Add(program.Read(path))
	}
	batch.Send(t)
	lists := make([]*sourceList, len(paths))
	for i, path := range paths {
		text, err := files[i].Content()
		if err != nil {
			return nil, err
		}
		lists[i] = &sourceList{path, cmp.Or(files[i].Digest, protocol.Absent), text, text}
	}
	return lists, nil
}

func aptRepository(t *plugin.Task) error {
	source, stem, err := wantedSource(t)
	if err != nil {
		return err
	}
	lists, err := readSourceLists(t)
	if err != nil {
		return err
	}
	present, found := t.String("state") == "present", false
	for _, list := range lists {
		found = list.set(source, present) || found
	}
	if present && !found {
		lists = appendSource(lists, sourcePath(cmp.Or(t.String("filename"), stem)), source)
	}
	lists = slices.DeleteFunc(lists, func(list *sourceList) bool { return list.after == list.before })
	if len(lists) > 0 && !t.Check {
		if strings.HasPrefix(t.String("repo"), "ppa:") && present {
			err = trustPPA(t, stem)
		}
		if err == nil {
			err = saveSourceLists(t, lists)
		}
		if err != nil {
			return err
		}
	}
	var added, removed []string
	diffs := value.NewList()
	for _, list := range lists {
		before, after := list.path, list.path
		if list.before == "" {
			added, before = append(added, list.path), "/dev/null"
		} else if list.after == "" {
			removed, after = append(removed, list.path), "/dev/null"
		}
		if t.Diff {
			diff := value.NewDict("before", list.before, "after", list.after, "before_header", before, "after_header", after)
			diffs.Items = append(diffs.Items, diff)
		}
	}
	t.Result.Update(value.NewDict("changed", len(lists) > 0, "repo", t.String("repo"), "state", t.String("state"),
		"sources_added", added, "sources_removed", removed, "diff", diffs))
	return nil
}

func appendSource(lists []*sourceList, path, source string) []*sourceList {
	i := slices.IndexFunc(lists, func(list *sourceList) bool { return list.path == path })
	if i < 0 {
		i, lists = len(lists), append(lists, &sourceList{path: path, digest: protocol.Absent})
	}
	if text := lists[i].after; text != "" && !strings.HasSuffix(text, "\n") {
		lists[i].after += "\n"
	}
	lists[i].after += source + "\n"
	return lists
}

// saveSourceLists takes its changes back if apt cannot use them, since one bad source stops every update.
func saveSourceLists(t *plugin.Task, lists []*sourceList) error {
	mode, err := fileattr.ParseMode(t.Options.At("mode"))
	if err != nil {
		return err
	}
	write := func(path, text, digest string) protocol.Op {
		if text == "" {
			return protocol.Op{Op: protocol.OpRemove, Path: path}
		}
		return protocol.Op{Op: protocol.OpWrite, Path: path, Data: []byte(text), IfDigest: digest, Follow: true}
	}
	changes := []protocol.Op{{Op: protocol.OpMkdir, Path: sourcesDir, Parents: true}}
	var undo []protocol.Op
	for _, list := range lists {
		change := write(list.path, list.after, list.digest)
		if list.after != "" && (mode != nil || list.digest == protocol.Absent) {
			change.Mode = new(cmp.Or(mode, fileattr.Exact(0o644)).Bits(0o644, false, 0o022))
		}
		changes, undo = append(changes, change), append(undo, write(list.path, list.before, ""))
	}
	if _, err := t.Do(changes...); err != nil || !t.Bool("update_cache") {
		return err
	}
	if err := updateAptCache(t); err != nil {
		_, undoErr := t.Do(undo...)
		return errors.Join(err, undoErr)
	}
	return nil
}

// wantedSource returns the source line, and a name for a file that holds it.
func wantedSource(t *plugin.Task) (source, stem string, err error) {
	repo := t.String("repo")
	if strings.HasPrefix(repo, "ppa:") {
		codename := t.String("codename")
		if codename == "" {
			release, err := t.ReadFile(osReleasePath)
			if err != nil {
				return "", "", err
			}
			system := hostinfo.Assignments(string(release))
			codename = cmp.Or(system["UBUNTU_CODENAME"], system["VERSION_CODENAME"])
		}
		owner, name := splitPPA(repo)
		return "deb https://ppa.launchpadcontent.net/" + owner + "/" + name + "/ubuntu " + codename + " main", fileStem(repo + "_" + codename), nil
	}
	source, _, enabled := parseSourceLine(repo)
	place := strings.Fields(regexp.MustCompile(`\[[^\]]+\]|\w+://`).ReplaceAllString(source, ""))
	if len(place) < 2 || !enabled || strings.Contains(strings.TrimSpace(repo), "\n") {
		return "", "", errors.New("Invalid repository string: " + repo)
	}
	_, afterPassword, _ := strings.Cut(place[1], "@")
	return source, fileStem(cmp.Or(afterPassword, place[1])), nil
}

func fileStem(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r > 0x7f || !isLetter(byte(r)) && !isDigit(byte(r)) }), "_")
}

func splitPPA(repo string) (owner, name string) {
	owner, name, _ = strings.Cut(strings.TrimPrefix(repo, "ppa:"), "/")
	return owner, cmp.Or(name, "ppa")
}

// trustPPA imports the key that Launchpad names for an archive.
func trustPPA(t *plugin.Task, stem string) error {
	owner, name := splitPPA(t.String("repo"))
	data, err := download(t, "https://api.launchpad.net/1.0/~"+owner+"/+archive/"+name)
	if err != nil {
		return errors.New("failed to fetch PPA information, error was: " + err.Error())
	}
	info, _ := pyjson.Loads(string(data)) // anything but the expected JSON has no fingerprint
	archive, _ := info.(*value.Dict)
	fingerprint, ok := normalKeyID(value.Str(archive.At("signing_key_fingerprint")))
	if !ok {
		return errors.New("Launchpad names no signing key for " + t.String("repo"))
	}
	keys, err := askKeyserver(t, "hkps://keyserver.ubuntu.com", fingerprint)
	if err == nil {
		_, err = t.One(protocol.Op{Op: protocol.OpWrite, Path: mainKeyring + ".d/" + stem + ".gpg", Data: keys[0].packets, Mode: new(0o644)})
	}
	return err
}

func sourcePath(stem string) string {
	if strings.HasPrefix(stem, "/") {
		return stem + ".list"
	}
	return sourcesDir + stem + ".list"
}
