package packages

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/plugins/internal/webclient"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const keyringsDir = "/etc/apt/keyrings/"

func deb822Repository(t *plugin.Task) error {
	slug := regexp.MustCompile(`[_\s]+`).ReplaceAllString(strings.ToLower(t.String("name")), "-")
	slug = regexp.MustCompile(`[^a-z0-9-]+`).ReplaceAllString(slug, "")
	dest := sourcesDir + slug + ".sources"
	apply := writeDeb822
	if t.String("state") == "absent" {
		apply = removeDeb822
	}
	if err := apply(t, dest, slug); err != nil {
		return err
	}
	t.Set("dest", dest)
	fileattr.DescribePath(t, dest)
	return nil
}

func writeDeb822(t *plugin.Task, dest, slug string) error {
	var stanza strings.Builder
	for _, option := range sortedOptions(t, "install_python_debian", "mode", "state") {
		text := optionText(t, option, "yes", "no", " ")
		if option == "signed_by" {
			var err error
			if text, err = signedBy(t, slug); err != nil {
				return err
			}
		} else if strings.Contains(text, "\n") {
			return errors.New(option + " must be one line")
		}
		if text != "" && text[0] != '\n' {
			text = " " + text
		}
		stanza.WriteString(deb822Field(option) + ":" + text + "\n")
	}
	t.Result.Update(value.NewDict("repo", stanza.String(), "key_filename", t.Result.At("key_filename")))
	spec, err := fileattr.FromTask(t)
	if err != nil {
		return err
	}
	return putFile(spec, dest, stanza.String())
}

func putFile(spec *fileattr.Spec, path, text string) error {
	_, err := spec.Edit(fileattr.Edit{Path: path, Parents: true, Change: func(string, bool) (string, error) { return text, nil }})
	return err
}

// sortedOptions lists the options that have a value, but for some.
func sortedOptions(t *plugin.Task, except ...string) []string {
	var names []string
	for key, v := range t.Options.All() {
		if name := value.Str(key); v != nil && !slices.Contains(except, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// optionText writes an option's value for a repository file.
func optionText(t *plugin.Task, option, yes, no, separator string) string {
	switch v := t.Options.At(option); v {
	case true:
		return yes
	case false:
		return no
	default:
		if _, isList := value.AsSlice(v); isList {
			return strings.Join(t.Strings(option), separator)
		}
		return value.Str(v)
	}
}

func deb822Field(option string) string {
	switch option {
	case "name":
		return "X-Repolib-Name"
	case "uris":
		return "URIs"
	}
	parts := strings.Split(option, "_")
	for i, part := range parts {
		parts[i] = strings.ToUpper(part[:1]) + part[1:]
	}
	return strings.Join(parts, "-")
}

// signedBy saves a key that a URL names, and folds one that the task holds.
func signedBy(t *plugin.Task, slug string) (string, error) {
	text := strings.TrimSpace(t.String("signed_by"))
	if !isURL(text) {
		if !strings.Contains(text, "\n") {
			return text, nil
		}
		var folded strings.Builder
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			if line == "" {
				line = "."
			}
			folded.WriteString("\n    " + line)
		}
		return folded.String(), nil
	}
	key, err := webclient.Fetch(t, text, "")
	if err != nil {
		return "", errors.New("Could not fetch signed_by key: " + err.Error())
	}
	path := keyringsDir + slug + ".gpg"
	if strings.Contains(string(key), armorBegin) {
		path = keyringsDir + slug + ".asc"
	}
	t.Set("key_filename", path)
	return path, putFile(fileattr.New(t).WithMode(fileattr.Exact(0o644)), path, string(key))
}

func removeDeb822(t *plugin.Task, dest, slug string) error {
	paths := []string{dest, keyringsDir + slug + ".asc", keyringsDir + slug + ".gpg"}
	// Ansible names the .gpg file, whichever key there was.
	t.Result.Update(value.NewDict("repo", nil, "key_filename", paths[2]))
	var batch program.Batch
	found := make([]*program.Answer, len(paths))
	for i, path := range paths {
		found[i] = batch.Add(protocol.Op{Op: protocol.OpStat, Path: path})
	}
	batch.Send(t)
	for i, path := range paths {
		if !found[i].Info.Exists() {
			continue
		}
		t.Changed()
		if !t.Check {
			if _, err := t.One(protocol.Op{Op: protocol.OpRemove, Path: path}); err != nil {
				return err
			}
		}
	}
	return nil
}
