package packages

import (
	"cmp"
	"errors"
	"maps"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func yumRepository(t *plugin.Task) error {
	id, dir, present := t.String("name"), t.String("reposdir"), t.String("state") == "present"
	switch {
	case present && !t.Has("baseurl") && !t.Has("metalink") && !t.Has("mirrorlist"):
		return errors.New("Parameter 'baseurl', 'metalink' or 'mirrorlist' is required.")
	case present && !t.Has("description"):
		return errors.New("Parameter 'description' is required.")
	case strings.ContainsAny(id, "\r\n"):
		return errors.New("name must be one line")
	}
	spec, err := fileattr.FromTask(t)
	if err != nil {
		return err
	}
	path := fileattr.Join(dir, cmp.Or(t.String("file"), id)+".repo")
	found := spec.Inspect(path, program.Stat(dir), program.Read(path))
	if found[0].Info == nil || found[0].Info.Type != protocol.TypeDir {
		return errors.New("Repo directory '" + dir + "' does not exist.")
	}
	file := &program.Answer{Result: found[1]}
	before, err := file.Content()
	if err != nil {
		return err
	}
	section := ""
	if present {
		section = repoSection(t, id)
	}
	after := replaceSection(before, id, section)
	t.Result.Update(value.NewDict("repo", id, "state", t.String("state"), "changed", after != before,
		"diff", value.NewDict("before_header", path, "after_header", path, "before", before, "after", after)))
	switch {
	case after == before && !file.Missing():
		change, err := spec.Apply(path, file.Info)
		t.Set("changed", err == nil && change.Changed())
		return err
	case after == before || t.Check:
		return nil
	case !strings.Contains("\n"+after, "\n["):
		_, err = t.One(protocol.Op{Op: protocol.OpRemove, Path: path})
	default:
		_, err = spec.Edit(fileattr.Edit{Path: path, Change: func(old string, _ bool) (string, error) { return replaceSection(old, id, section), nil }})
	}
	return err
}

func repoSection(t *plugin.Task, id string) string {
	options := &plugin.Task{Options: t.Options.Clone()}
	options.Options.Set("name", t.String("description"))
	section := "[" + id + "]\n"
	for _, key := range sortedOptions(options, "description", "file", "reposdir", "state",
		"mode", "owner", "group", "attributes", "seuser", "serole", "setype", "selevel", "unsafe_writes") {
		separator := " "
		if key == "baseurl" || key == "gpgkey" {
			separator = "\n"
		}
		section += key + " = " + strings.ReplaceAll(optionText(options, key, "1", "0", separator), "\n", "\n\t") + "\n"
	}
	return section + "\n"
}

// replaceSection moves a repository to the end of the file as section, unless it has those settings already.
func replaceSection(text, id, section string) string {
	var own, others strings.Builder
	into := &others
	for line := range strings.Lines(text) {
		if header, _, closed := strings.Cut(strings.TrimPrefix(line, "\ufeff"), "]"); closed && strings.HasPrefix(header, "[") {
			into = &others
			if header[1:] == id {
				into = &own
			}
		}
		into.WriteString(line)
	}
	if (own.Len() == 0) == (section == "") && maps.Equal(repoSettings(own.String()), repoSettings(section)) {
		return text
	}
	if others.Len() > 0 && !strings.HasSuffix(others.String(), "\n") {
		others.WriteByte('\n')
	}
	return others.String() + section
}

func repoSettings(section string) map[string]string {
	settings := map[string]string{}
	key := ""
	for line := range strings.Lines(section) {
		trimmed := strings.TrimSpace(line)
		switch at := strings.IndexAny(trimmed, "=:"); {
		case trimmed == "" || strings.Contains("#;[", trimmed[:1]):
		case key != "" && (line[0] == ' ' || line[0] == '\t'):
			settings[key] += "\n" + trimmed
		case at > 0:
			key = strings.ToLower(strings.TrimSpace(trimmed[:at]))
			settings[key] = strings.TrimSpace(trimmed[at+1:])
		}
	}
	return settings
}
