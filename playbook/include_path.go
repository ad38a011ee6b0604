package playbook

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

func includedName(args *value.Dict) string {
	name := args.At("file")
	if name == nil {
		name = args.At(RawParams)
	}
	return strings.TrimSpace(value.Str(name))
}

// IncludedFile finds the file that an import's or include's rendered arguments
// name. If there is none, it returns the place beside the playbook.
func (t *Task) IncludedFile(args *value.Dict) string {
	name := includedName(args)
	last := within(t.Play.Dir, name)
	if filepath.IsAbs(name) || strings.HasPrefix(name, "~/") {
		return last
	}
	if path := firstFile(t.includePlaces(name)...); path != "" {
		return path
	}
	return last
}

// includePlaces lists where Ansible looks, in its order. The first place of each
// round is left uncleaned, as Ansible shows it so and follows links before any "..".
func (t *Task) includePlaces(name string) (places []string) {
	top, enclosing := t.Play.Dir, t.enclosingDirs()
	if t.Role == nil {
		for _, dir := range enclosing {
			places = append(places, within(top, dir)+"/"+name, filepath.Join(top, name))
		}
		return places
	}
	folder := "tasks"
	if t.Handler {
		folder = "handlers"
	}
	round := func(base string) []string {
		return []string{
			filepath.Join(base, folder) + "/" + name, filepath.Join(base, "tasks", name),
			filepath.Join(top, folder, name), filepath.Join(base, name), filepath.Join(top, name),
		}
	}
	for _, dir := range enclosing {
		base := t.Role.Path
		if dir != "." {
			base = within(filepath.Join(base, folder), dir)
		}
		places = append(places, round(base)...)
	}
	if t.IsInclude() {
		return slices.Concat(round(t.Role.Path), places)
	}
	return append(places, round(t.Role.Path)...)
}

// enclosingDirs joins the folders that the includes around t wrote, from the nearest outwards.
func (t *Task) enclosingDirs() (dirs []string) {
	joined := ""
	for node := t.parent; node != nil && node.Role == t.Role; node = node.parent {
		if node.namedDir != "" && !filepath.IsAbs(joined) {
			joined = filepath.Join(node.namedDir, joined)
			dirs = append(dirs, joined)
		}
	}
	return slices.Compact(dirs)
}
