package scope

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/host/internal/reshape"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

func runMagic(options Options) *value.Dict {
	hosts := options.Inventory
	var configFile value.Value
	if options.Config.File != "" {
		configFile = options.Config.File
	}
	magic := vars.TrustedDict(
		"omit", value.Omit,
		"groups", vars.Lazy(func(*vars.Evaluation) value.Value { return hosts.Groups() }),
		"vars", vars.Lazy(vars.Raw),
		"ansible_version", versionVariable(options.AnsibleVersion),
		"ansible_check_mode", options.Check,
		"ansible_diff_mode", options.Diff,
		"ansible_verbosity", options.Verbosity,
		"ansible_forks", cmp.Or(options.Forks, options.Config.Int("DEFAULT_FORKS")),
		"ansible_inventory_sources", hosts.Sources(),
		"ansible_run_tags", options.Tags,
		"ansible_skip_tags", options.SkipTags,
		"ansible_config_file", configFile,
		"ansible_playbook_python", hosts.Python(),
	)
	if options.Limit != "" {
		magic.Set("ansible_limit", vars.Trusted(options.Limit))
	}
	return magic
}

func versionVariable(version string) *value.Dict {
	d := value.NewDict("string", version, "full", version)
	parts := append(strings.Split(version, "."), "0", "0")
	for i, key := range []string{"major", "minor", "revision"} {
		n, _ := strconv.Atoi(parts[i])
		d.Set(key, n)
	}
	return d
}

// playMagic is worked out again after a role has joined the play.
func (p *Play) playMagic() *value.Dict {
	if known := p.magic.Load(); known != nil {
		return known
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	magic := vars.TrustedDict("playbook_dir", p.source.Dir)
	magic.Set("hostvars", vars.HostVars(hostvars{p.run, []string{p.source.Dir}, magic}))
	magic = magic.Clone()

	var roles, dependencies []string
	for _, role := range p.source.Roles() {
		roles = append(roles, role.FullName())
		dependencies = appendDependencies(dependencies, role)
	}
	magic.Update(vars.TrustedDict(
		"ansible_play_name", p.name, "role_names", roles, "ansible_play_role_names", roles,
		"ansible_dependent_role_names", reshape.Unique(dependencies), "ansible_role_names", reshape.Unique(slices.Concat(dependencies, roles)),
	))
	p.magic.Store(magic)
	return magic
}

func appendDependencies(names []string, role *playbook.Role) []string {
	for _, dependency := range role.Dependencies {
		names = append(appendDependencies(names, dependency), dependency.FullName())
	}
	return names
}

func taskMagic(task *playbook.Task) *value.Dict {
	magic := vars.TrustedDict(
		"ansible_search_path", vars.Lazy(func(*vars.Evaluation) value.Value {
			return value.Strings(reshape.Unique(append(task.SearchPath(), task.Play.Dir)))
		}),
		"environment", vars.Lazy(func(*vars.Evaluation) value.Value {
			plain, _ := value.Strip(value.NewList(task.Gathered("environment")...))
			return plain
		}),
	)
	role := task.Role
	if role == nil {
		return magic
	}
	var collection value.Value
	if role.Collection != "" {
		collection = role.Collection
	}
	magic.Update(vars.TrustedDict(
		"role_name", role.Name, "ansible_role_name", role.FullName(), "role_path", role.Path, "ansible_collection_name", collection,
	))
	var names, paths []string
	for outer := role.Includer; outer != nil; outer = outer.Includer {
		names, paths = append(names, outer.FullName()), append(paths, outer.Path)
	}
	if names != nil {
		magic.Update(vars.TrustedDict("ansible_parent_role_names", names, "ansible_parent_role_paths", paths))
	}
	return magic
}

func hostMagic(name string, groups []string) *value.Dict {
	short, _, _ := strings.Cut(name, ".")
	if _, err := netip.ParseAddr(name); err == nil {
		short = name
	}
	return vars.TrustedDict("inventory_hostname", name, "inventory_hostname_short", short, "group_names", value.Strings(groups))
}
