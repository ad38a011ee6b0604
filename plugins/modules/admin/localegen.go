package admin

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

const localeList = "/etc/locale.gen"

func localeGen(t *plugin.Task) error {
	names, present := t.Strings("name"), t.String("state") == "present"
	results, _ := t.Do(protocol.Op{Op: protocol.OpRead, Path: localeList}, protocol.Op{Op: protocol.OpRead, Path: "/usr/share/i18n/SUPPORTED"},
		program.Query("locale", "-a"))
	if err := results[0].Error; err != nil && err.Code == protocol.NotFound {
		return errors.New(localeList + ` is missing. Is the package "locales" installed?`)
	} else if err := cmp.Or(err, results[2].Error); err != nil {
		return err
	}
	offered := splitLines(string(results[0].Data) + "\n" + string(results[1].Data))
	built := strings.Fields(localeKey(string(results[2].Stdout)))
	var entries []string
	for _, name := range names {
		i := slices.IndexFunc(offered, func(line string) bool { return localeEntry(line, name) != "" })
		isBuilt := slices.Contains(built, localeKey(name))
		if i < 0 && (!isBuilt || !present) {
			return errors.New("The locale you've entered is not available on your system.")
		}
		if isBuilt != present {
			entries = append(entries, localeEntry(offered[i], name))
		}
	}
	t.Set("name", names)
	if len(names) == 1 {
		t.Set("name", names[0])
	}
	t.Set("msg", "OK")
	if len(entries) == 0 {
		return nil
	}
	if err := editFile(t, localeList, func(text string) string {
		for _, entry := range entries {
			text = switchLocale(text, entry, present)
		}
		return text
	}); err != nil {
		return err
	}
	return program.Apply(t, "locale-gen")
}

// localeKey spells a name as glibc does, with a character set such as utf8 or iso88591.
func localeKey(name string) string { return strings.ToLower(strings.ReplaceAll(name, "-", "")) }

// localeEntry gives "NAME CHARSET" if line is name's, commented out or not.
func localeEntry(line, name string) string {
	if words := strings.Fields(strings.TrimLeft(line, "#")); len(words) == 2 && words[0] == name {
		return name + " " + words[1]
	}
	return ""
}

func switchLocale(text, entry string, on bool) string {
	name, _, _ := strings.Cut(entry, " ")
	lines, found := strings.Split(text, "\n"), false
	for i, line := range lines {
		// An indented comment is an example in the file's heading.
		if listed := localeEntry(line, name); listed != "" && !strings.HasPrefix(line, "#  ") {
			lines[i], found = listed, true
			if !on {
				lines[i] = "# " + listed
			}
		}
	}
	text = strings.Join(lines, "\n")
	if on && !found {
		return appendLine(text, entry)
	}
	return text
}
