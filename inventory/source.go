package inventory

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/value"
)

// defaultSource need not exist.
const defaultSource = "/etc/ansible/hosts"

// errNotMine is a plugin's answer to a source of another kind.
var errNotMine = errors.New("the source is not for this plugin")

// refusal is a source that Ansible could read. To go on without its hosts would be silently wrong.
type refusal struct{ error }

func absoluteSources(sources []string) []string {
	var absolute []string
	for _, source := range sources {
		if source == "" {
			continue
		}
		if path, err := filepath.Abs(source); err == nil && !strings.Contains(source, ",") {
			source = path
		}
		absolute = append(absolute, source)
	}
	return absolute
}

func readSources(sources []string, options *Options, mu *sync.Mutex) (*graph, error) {
	g := newGraph(options)
	g.mu, g.files.folders = mu, map[[2]string]*varsFolder{}
	anyParsed := false
	for _, source := range sources {
		parsed, err := g.readSource(source)
		if err != nil {
			return nil, err
		}
		g.files.addSourceDir(source)
		anyParsed = anyParsed || parsed
	}
	g.source = value.NewDict("inventory_file", nil, "inventory_dir", nil)
	switch {
	case anyParsed:
		return g, g.reconcile(g.groupOrder, g.hostOrder)
	case options.UnparsedIsFailed:
		return nil, errors.New("No inventory was parsed, please check your configuration and options.")
	case !options.NoUnparsedWarning:
		options.Warn("No inventory was parsed, only implicit localhost is available")
	}
	return g, nil
}

func (g *graph) readSource(source string) (parsed bool, err error) {
	info, statErr := os.Stat(source)
	if statErr == nil && info.IsDir() {
		parsed, err = g.readFolder(source)
	} else {
		if statErr == nil && g.CheckTrusted != nil {
			if err := g.CheckTrusted(source); err != nil {
				return false, err
			}
		}
		parsed, err = g.tryPlugins(source, info)
	}
	switch {
	case parsed || err != nil || statErr != nil && source == defaultSource:
		return parsed, err
	case g.AnyUnparsedIsFailed:
		return false, fmt.Errorf("Completely failed to parse inventory source %s", source)
	case statErr != nil:
		g.warnf("Unable to parse %s as an inventory source: %v", source, errors.Unwrap(statErr))
	default:
		g.warnf("Unable to parse %s as an inventory source", source)
	}
	return false, nil
}

func (g *graph) readFolder(dir string) (anyParsed bool, err error) {
	sources, err := g.sourcesIn(dir)
	if err != nil {
		return false, err
	}
	for _, source := range sources {
		parsed, err := g.readSource(source)
		if err != nil {
			return false, err
		}
		anyParsed = anyParsed || parsed
	}
	return anyParsed, nil
}

func (o *Options) sourcesIn(dir string) (sources []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	ignored, err := regexp.Compile(strings.Join(append([]string{`^\.|^(host_vars|group_vars|vars_plugins)$`}, o.IgnorePatterns...), "|"))
	if err != nil {
		return nil, diag.Optionsf("ignore_patterns: %w", err)
	}
	for _, entry := range entries {
		name := entry.Name()
		if !ignored.MatchString(name) && !slices.ContainsFunc(o.IgnoreExtensions, func(end string) bool { return strings.HasSuffix(name, end) }) {
			sources = append(sources, filepath.Join(dir, name))
		}
	}
	return sources, nil
}

// tryPlugins gives a source to each plugin until one reads it. As in Ansible,
// what a plugin added before it failed stays. info is nil if there is no such file.
func (g *graph) tryPlugins(source string, info os.FileInfo) (parsed bool, err error) {
	g.source = value.NewDict("inventory_file", trusted(source), "inventory_dir", nil)
	if path, err := filepath.Abs(source); err == nil && info != nil {
		g.source.Set("inventory_dir", trusted(filepath.Dir(path)))
	}
	g.changes++
	var failures []string
	for _, plugin := range g.Plugins {
		switch err := g.runPlugin(fqcn.Short(plugin), source, info); {
		case err == nil:
			return true, nil
		case errors.As(err, new(refusal)):
			return false, err
		case !errors.Is(err, errNotMine):
			failures = append(failures, fmt.Sprintf(" * Failed to parse %s with %s plugin: %v", source, plugin, err))
		}
	}
	for _, failure := range failures {
		g.Warn(failure)
	}
	return false, nil
}

func (g *graph) runPlugin(plugin, source string, info os.FileInfo) error {
	extension := strings.ToLower(filepath.Ext(source))
	isYAML := extension == "" || slices.Contains(g.VarsExtensions, extension)
	switch {
	case info == nil && strings.Contains(source, ",") && (plugin == "host_list" || plugin == "advanced_host_list"):
		return g.readHostList(source, plugin == "advanced_host_list")
	case !slices.Contains(builtinReaders, plugin) && (info != nil || strings.Contains(source, ",")):
		return g.readByEnabled(plugin, source, info != nil && isYAML)
	case info == nil:
	case plugin == "script" && info.Mode()&0o111 != 0:
		return g.readListing(script{source, g.Warn})
	case plugin == "yaml" && isYAML:
		return g.readYAML(source)
	case plugin == "ini" && extension != ".toml":
		return g.readINI(source)
	case plugin == "toml" && extension == ".toml":
		return g.readTOML(source)
	case plugin == "constructed" && (isYAML || extension == ".config"):
		return g.readPluginFile(source, plugin)
	case plugin == "auto" && mayNamePlugin(source):
		return g.readPluginFile(source, plugin)
	}
	return errNotMine
}

func mayNamePlugin(path string) bool {
	return slices.Contains([]string{".yml", ".yaml"}, strings.ToLower(filepath.Ext(path)))
}

func (g *graph) readHostList(list string, allowRanges bool) error {
	for _, item := range withoutBlanks(strings.Split(list, ",")) {
		address, port, _ := parseAddress(item, false)
		names := []string{address}
		if allowRanges {
			if expanded, commonPort, err := expandHosts(item); err == nil {
				names, port = expanded, commonPort
			} else if errors.Is(err, errRangeKind) || errors.Is(err, errTooManyHosts) {
				return err
			} else {
				g.warnf("Unable to parse address from hostname, leaving unchanged: %v", err)
			}
		}
		names = slices.DeleteFunc(names, func(name string) bool { return g.hosts[name] != nil })
		if err := g.addHosts(g.ungrouped, names, port, nil); err != nil {
			return err
		}
	}
	return nil
}

func (g *graph) addHosts(to *group, names []string, port int, vars *value.Dict) error {
	for _, name := range names {
		h, err := g.addHost(name, port)
		if err != nil {
			return err
		}
		to.addHost(h)
		if err := g.setHostVars(h, vars); err != nil {
			return err
		}
	}
	return nil
}

func splitLines(data []byte) []string {
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	return strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n")
}

// at gives a place to an error that has none.
func at(pos value.Pos, err error) error {
	if _, placed := errors.AsType[*diag.Error](err); placed || err == nil {
		return err
	}
	return diag.Parsef(pos, "%w", err)
}
