package survey

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/check"
	"github.com/wasible/wasible/host/internal/python/packages"
	"github.com/wasible/wasible/host/internal/python/services"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func isYAML(path string) bool { return filepath.Ext(path) == ".yml" || filepath.Ext(path) == ".yaml" }

var playLine = regexp.MustCompile(`(?m)^[- ]+(hosts|[\w.]*import_playbook):`)

func (f *Found) usualPlaybooks() (playbooks []string) {
	for _, path := range slices.Concat(packages.Children("."), packages.Children("playbooks")) {
		if !isYAML(path) || filepath.Base(path)[0] == '.' {
			continue
		}
		content, err := f.parts.Files.Load(path)
		entries, _ := value.AsSlice(content)
		if text, _ := os.ReadFile(path); slices.ContainsFunc(entries, isPlay) || err != nil && playLine.Match(text) {
			playbooks = append(playbooks, path)
		}
	}
	return playbooks
}

func isPlay(entry value.Value) bool {
	keywords, _ := entry.(*value.Dict)
	for key := range keywords.All() {
		if name := fqcn.Short(value.Str(key)); name == "hosts" || name == "import_playbook" {
			return true
		}
	}
	return false
}

var usualInventory = regexp.MustCompile(`^(hosts|inventor(y|ies)|environments?|envs?|production|staging)\b|\.ini$|[._-](hosts|inventory)(\.|$)`)

func (f *Found) orUsual(inventories []string) []string {
	if len(inventories) > 0 {
		return inventories
	}
	all := slices.Clone(f.parts.Config.List("DEFAULT_HOST_LIST"))
	for _, path := range packages.Children(".") {
		_, notEnvironment := os.Stat(filepath.Join(path, "pyvenv.cfg"))
		if usualInventory.MatchString(path) && notEnvironment != nil || isYAML(path) && pluginOf(f.load(path)) != "" {
			all = append(all, path)
		}
	}
	return all
}

// load returns nil for what is no dict in YAML. An inventory has other forms too.
func (f *Found) load(path string) *value.Dict {
	content, _ := f.parts.Files.Load(path)
	dict, _ := content.(*value.Dict)
	return dict
}

func pluginOf(settings *value.Dict) string {
	name, _ := value.AsString(settings.At("plugin"))
	return name
}

// sources is what the files of inventories use. They are read as text, since to load one could run it.
type sources struct {
	*Found
	more check.More
}

func (s *sources) add(path string) {
	info, err := os.Stat(path)
	switch {
	case err != nil: // a list of hosts, or the default
	case info.IsDir():
		s.addFolder(path, 0)
	default:
		s.addBeside(filepath.Dir(path))
		s.addFile(path)
	}
}

func (s *sources) addBeside(dir string) {
	s.more.Folders = append(s.more.Folders, filepath.Join(dir, "group_vars"), filepath.Join(dir, "host_vars"))
	s.addFolders([]catalog.Folder{{Kind: protocol.KindVars, Dir: filepath.Join(dir, catalog.FolderFor(protocol.KindVars))}})
}

func (s *sources) addFolder(dir string, depth int) {
	const deepest = 4 // links can lead in a circle
	s.addBeside(dir)
	for _, path := range packages.Children(dir) {
		info, err := os.Stat(path)
		switch name := filepath.Base(path); {
		case err != nil || name[0] == '.' || strings.HasSuffix(name, "_vars") || catalog.IsFolderName(name):
		case info.Mode().IsRegular():
			s.addFile(path)
		case info.IsDir() && depth < deepest:
			s.addFolder(path, depth+1)
		}
	}
}

func (s *sources) addFile(path string) {
	extension := filepath.Ext(path)
	if isYAML(path) || extension == "" || extension == ".json" {
		if settings := s.load(path); settings != nil {
			s.addSettings(settings)
			return
		}
	}
	if text, _ := os.ReadFile(path); slices.Contains([]string{"", ".ini", ".toml"}, extension) && !bytes.HasPrefix(text, []byte("#!")) {
		s.more.Templates = append(s.more.Templates, path)
		for _, match := range assignment.FindAllSubmatch(text, -1) {
			s.Seen.Variables = append(s.Seen.Variables, value.NewDict(string(match[1]), strings.Trim(string(match[2]), `'"`)))
		}
	}
}

var assignment = regexp.MustCompile(`(\w+)[ \t]*=[ \t]*("[^"\n]*"|'[^'\n]*'|\S+)`)

func (s *sources) addSettings(settings *value.Dict) {
	s.more.Variables = append(s.more.Variables, settings)
	if pluginOf(settings) == "" {
		return
	}
	reader, _ := s.find(protocol.KindInventory, pluginOf(settings), catalog.Site{}) // Unnamed reports the error
	s.noteCalls(reader, services.Call{Settings: settings})
	for _, key := range []string{"compose", "groups"} {
		expressions, _ := settings.At(key).(*value.Dict)
		for _, expression := range expressions.All() {
			s.more.Expressions = append(s.more.Expressions, expression)
		}
	}
	keyed, _ := value.AsSlice(settings.At("keyed_groups"))
	for _, entry := range keyed {
		group, _ := entry.(*value.Dict)
		s.more.Expressions = append(s.more.Expressions, group.At("key"))
	}
}
