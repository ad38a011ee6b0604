package engine

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// settle defines variables whose values are final and trusted.
func settle(pairs ...value.Value) *value.Dict {
	d := value.NewDict(pairs...)
	for _, key := range d.Keys() {
		if _, isLazy := d.At(key).(vars.Lazy); !isLazy {
			d.Set(key, vars.Trusted(d.At(key)))
		}
	}
	return d
}

func (e *Engine) newRunMagic(hosts *inventory.Inventory) *value.Dict {
	var configFile value.Value
	if e.config.File != "" {
		configFile = e.config.File
	}
	magic := settle(
		"omit", value.Omit,
		"groups", vars.Lazy(func(*vars.Evaluation) value.Value { return hosts.Groups() }),
		"vars", vars.Lazy(vars.Raw),
		"ansible_version", versionVariable(e.options.AnsibleVersion),
		"ansible_check_mode", e.options.Check,
		"ansible_diff_mode", e.options.Diff,
		"ansible_verbosity", e.options.Verbosity,
		"ansible_forks", cmp.Or(e.options.Forks, e.config.Int("DEFAULT_FORKS")),
		"ansible_inventory_sources", hosts.Sources(),
		"ansible_run_tags", e.options.Tags,
		"ansible_skip_tags", e.options.SkipTags,
		"ansible_config_file", configFile,
		"ansible_playbook_python", "/usr/bin/python3",
	)
	if e.options.Limit != "" {
		magic.Set("ansible_limit", vars.Trusted(e.options.Limit))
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
func (p *playRun) playMagic() *value.Dict {
	if known := p.magic.Load(); known != nil {
		return known
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	magic := settle("playbook_dir", p.play.Dir)
	magic.Set("hostvars", vars.HostVars(hostvars{p.Engine, p.play, magic}))
	magic = magic.Clone()

	var roles, dependencies []string
	for _, role := range p.play.Roles() {
		roles = append(roles, role.FullName())
		dependencies = appendDependencies(dependencies, role)
	}
	magic.Update(settle(
		"ansible_play_name", p.name, "role_names", roles, "ansible_play_role_names", roles,
		"ansible_dependent_role_names", unique(dependencies), "ansible_role_names", unique(slices.Concat(dependencies, roles)),
	))
	p.magic.Store(magic)
	return magic
}

// hostLists gives the variables that list a play's hosts, worked out on first use.
type hostLists func() *value.Dict

// forgetHostLists is for when a host has left the play, or a batch has begun.
func (p *playRun) forgetHostLists() {
	p.lists.Store(new(hostLists(sync.OnceValue(func() *value.Dict {
		p.mu.Lock()
		defer p.mu.Unlock()
		removed, batch := map[string]bool{}, []string{}
		for _, m := range p.members {
			if removed[m.name] = m.removed; !m.removed {
				batch = append(batch, m.name)
			}
		}
		all := unique(p.all)
		left := slices.DeleteFunc(slices.Clone(all), func(name string) bool {
			h := p.host(name)
			return removed[name] || h.failed || h.unreachable
		})
		return value.NewDict("ansible_play_hosts_all", all, "ansible_play_hosts", left, "ansible_play_batch", batch, "play_hosts", batch)
	}))))
}

func (st *step) defineHostLists() {
	if st.hostLists == nil { // the play has not begun
		return
	}
	for _, name := range []string{"ansible_play_hosts_all", "ansible_play_hosts", "ansible_play_batch", "play_hosts"} {
		st.taskMagic.Set(name, vars.Lazy(func(*vars.Evaluation) value.Value { return (*st.hostLists)().At(name) }))
	}
}

func appendDependencies(names []string, role *playbook.Role) []string {
	for _, dependency := range role.Dependencies {
		names = append(appendDependencies(names, dependency), dependency.FullName())
	}
	return names
}

func unique(names []string) (out []string) {
	seen := map[string]bool{}
	for _, name := range names {
		if !seen[name] {
			out, seen[name] = append(out, name), true
		}
	}
	return out
}

func (p *playRun) newTaskMagic(task *playbook.Task) *value.Dict {
	magic := settle(
		"ansible_search_path", vars.Lazy(func(*vars.Evaluation) value.Value {
			return value.Strings(unique(append(task.SearchPath(), task.Play.Dir)))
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
	magic.Update(settle(
		"role_name", role.Name, "ansible_role_name", role.FullName(), "role_path", role.Path, "ansible_collection_name", collection,
	))
	var names, paths []string
	for outer := role.Includer; outer != nil; outer = outer.Includer {
		names, paths = append(names, outer.FullName()), append(paths, outer.Path)
	}
	if names != nil {
		magic.Update(settle("ansible_parent_role_names", names, "ansible_parent_role_paths", paths))
	}
	return magic
}
