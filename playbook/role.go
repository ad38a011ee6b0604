package playbook

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/sdk/value"
)

// Role is one use of a role, with the parameters of that use.
type Role struct {
	Name       string // without its collection
	Collection string
	Path       string
	// Identity is the same for uses that count as one, and so run once in a play.
	Identity        string
	AllowDuplicates bool
	Includer        *Role // the role whose include_role or import_role brought it in
	Dependencies    []*Role

	chain       []*Role // the roles that led to this one, outermost first
	depth       int     // below the role that a play or an include named
	collections []string
	from        map[string]string // tasks_from and its like
	public      bool
	included    bool
	validate    bool
	handlers    *Task

	defaults, fileVars, vars, params *value.Dict
	parts                            map[string][]*value.Dict // the files of defaults and of vars
}

// FullName is the role's name with its collection, if it is in one.
func (r *Role) FullName() string {
	if r.Collection == "" {
		return r.Name
	}
	return r.Collection + "." + r.Name
}

// isListed reports whether the play's roles keyword alone led to the role.
func (r *Role) isListed() bool {
	return !r.included && !slices.ContainsFunc(r.chain, func(outer *Role) bool { return outer.included })
}

func (l *Loader) isPublic(static bool) bool {
	if l.PrivateRoleVars != nil {
		return !*l.PrivateRoleVars
	}
	return static
}

// loadRoleEntry reads an item of a play's roles, or of the dependencies of dependent.
func (l *Loader) loadRoleEntry(entry value.Value, parent *Task, dependent *Role, pos value.Pos) (*Task, error) {
	source, ok := entry.(*value.Dict)
	if !ok {
		if strings.Contains(value.Str(entry), ",") && !isTemplate(entry) {
			return nil, diag.Errorf(pos, "Invalid old style role requirement: %s", value.Str(entry))
		}
		source = value.NewDict("role", entry)
		source.SetPos(pos)
	}
	role := &Role{params: &value.Dict{}, public: l.isPublic(true), validate: true}
	keywords := &value.Dict{}
	for key, v := range source.All() {
		if slices.Contains(roleKeywords, value.Str(key)) {
			keywords.SetAt(key, v, source.KeyPos(key))
		} else {
			role.params.SetAt(key, v, source.KeyPos(key))
		}
	}
	block := parent.child(source.Pos())
	if err := block.readKeywords(keywords, roleKeywords, "RoleInclude"); err != nil {
		return nil, err
	}
	role.vars, block.vars = block.vars, nil
	name := source.At("role")
	if name == nil {
		name = source.At("name")
	}
	if name == nil && dependent != nil && source.Has("src") {
		name = strings.TrimSuffix(filepath.Base(value.Str(source.At("src"))), ".git")
	}
	if name == nil {
		return nil, diag.Errorf(block.Pos, "role definitions must contain a role name")
	}
	name, err := l.Env.Render(name, parent)
	if err != nil {
		return nil, diag.Errorf(block.Pos, "%w", err)
	}
	block.origin = &Origin{Kind: "role", Role: value.Str(name), Pos: block.Pos, Listed: !ok}
	if dependent != nil {
		block.origin.Kind = "dependency"
		role.chain = append(slices.Clone(dependent.chain), dependent)
		dependent.Dependencies = append(dependent.Dependencies, role)
	}
	return block, block.traced(l.loadRole(role, value.Str(name), block, dependent))
}

// loadRole fills block with the role's dependencies, then its own tasks.
func (l *Loader) loadRole(role *Role, name string, block *Task, dependent *Role) error {
	const maxDependencyDepth = 100
	if dependent != nil {
		role.depth = dependent.depth + 1
	}
	if role.depth > maxDependencyDepth || block.depth > maxDepth {
		return diag.Errorf(block.Pos, "A recursion loop was detected with the roles specified. Make sure child "+
			"roles do not have dependencies on parent roles")
	}
	if err := l.findRole(role, name, block, dependent); err != nil {
		return err
	}
	block.Role = role
	role.Identity = fmt.Sprint(role.Name, role.Path, role.from, role.included, value.Repr(value.Tuple{
		sortedByKey(role.params), sortedByKey(role.vars), block.Own("when"), block.Own("tags"),
	}))
	if role.Collection == "" {
		if err := l.Env.AddPlugins(role.Path); err != nil {
			return err
		}
	}
	var err error
	if role.defaults, err = l.loadRoleVars(role, "defaults"); err != nil {
		return err
	}
	if role.fileVars, err = l.loadRoleVars(role, "vars"); err != nil {
		return err
	}
	meta, err := l.loadMeta(role, block)
	if err != nil {
		return err
	}
	if err := l.loadRoleTasks(role, block, meta); err != nil || dependent != nil {
		return err
	}
	// Only now, so that it outranks the roles that it imports.
	block.Play.addRole(role)
	role.offerHandlers(block.Play)
	return nil
}

func (r *Role) offerHandlers(play *Play) {
	for _, dependency := range r.Dependencies {
		dependency.offerHandlers(play)
	}
	play.addHandlers(r.handlers)
}

func (l *Loader) loadRoleTasks(role *Role, block *Task, meta *value.Dict) error {
	role.handlers = block.child(block.Pos)
	role.handlers.Handler = true
	if err := l.loadRoleFile(role, "handlers", role.handlers); err != nil {
		return err
	}
	tasks := block.child(block.Pos)
	tasks.Completes = role
	block.Block = append(block.Block, tasks)
	if err := l.loadRoleFile(role, "tasks", tasks); err != nil {
		return err
	}
	check, err := l.argumentCheck(role, tasks, meta)
	if check != nil {
		tasks.Block = slices.Insert(tasks.Block, 0, check)
	}
	return err
}

func (l *Loader) findRole(role *Role, name string, at *Task, dependent *Role) error {
	candidates := []string{name}
	for _, collection := range at.Collections() {
		candidates = append(candidates, collection+"."+name)
	}
	for _, candidate := range candidates {
		collection, rest, ok := splitCollection(candidate)
		if !ok {
			continue
		}
		dir := l.CollectionDir(collection, at.Play.Dir)
		if path := filepath.Join(dir, "roles", strings.ReplaceAll(rest, ".", "/")); dir != "" && isDir(path) {
			role.Name, role.Collection, role.Path = rest, collection, path
			return nil
		}
	}
	dirs := append([]string{filepath.Join(at.Play.Dir, "roles")}, l.RolesPath...)
	if dependent != nil {
		dirs = append(dirs, filepath.Dir(dependent.Path))
	}
	dirs = append(dirs, at.Play.Dir)
	for _, dir := range dirs {
		if path := within(dir, os.ExpandEnv(name)); isDir(path) {
			role.Name = name
			role.Path = realPath(path)
			return nil
		}
	}
	if isDir(name) {
		role.Name = filepath.Base(name)
		role.Path = realPath(name)
		return nil
	}
	return diag.Errorf(at.Pos, "the role '%s' was not found in %s", name, strings.Join(dirs, ":"))
}

// partFile returns the file of a part of a role, or "" if the role has none.
func (r *Role) partFile(part, name string) string {
	stem := within(filepath.Join(r.Path, part), name)
	if name == "main" {
		return firstFile(stem+".yml", stem+".yaml", stem+".json", stem)
	}
	return firstFile(stem, stem+".yml", stem+".yaml", stem+".json")
}

func (l *Loader) loadRoleFile(role *Role, part string, block *Task) error {
	name, chosen := role.from[part]
	if !chosen {
		name = "main"
	}
	path := role.partFile(part, name)
	switch {
	case path == "" && chosen:
		return diag.Parsef(block.Pos, "Could not find specified file in role: %s/%s", part, name)
	case path == "":
		return nil
	case !strings.HasPrefix(path, role.Path+"/"):
		return diag.Parsef(block.Pos, "Failed loading '%s' for role (%s) as it is not inside the expected role path", path, role.Name)
	}
	return l.includeFile(block, path)
}

func (l *Loader) loadRoleVars(role *Role, part string) (*value.Dict, error) {
	name, chosen := role.from[part]
	if !chosen {
		name = "main"
	}
	paths := []string{role.partFile(part, name)}
	if paths[0] == "" {
		var err error
		if paths, err = l.Env.VarsFiles(filepath.Join(role.Path, part), name); err != nil {
			return nil, err
		}
	}
	if len(paths) == 0 && chosen {
		return nil, diag.Parsef(value.Pos{File: role.Path}, "Could not find specified file in role: %s/%s", part, name)
	}
	var vars *value.Dict
	for _, path := range paths {
		more, err := l.loadDict(path)
		if err != nil {
			return nil, err
		}
		if len(paths) > 1 {
			if role.parts == nil {
				role.parts = map[string][]*value.Dict{}
			}
			role.parts[part] = append(role.parts[part], more)
		}
		if vars != nil {
			more = l.Env.Combine(vars, more)
		}
		vars = more
	}
	return vars, nil
}

func (l *Loader) loadDict(path string) (*value.Dict, error) {
	if path == "" {
		return nil, nil
	}
	data, err := l.Env.LoadFile(path)
	dict, ok := data.(*value.Dict)
	if err == nil && !ok && value.Truthy(data) {
		err = diag.Parsef(value.Pos{File: path, Line: 1}, "this file must contain a dictionary, not a %s", value.TypeName(data))
	}
	return dict, err
}

func sortedByKey(d *value.Dict) *value.Dict {
	keys := d.Keys()
	slices.SortFunc(keys, func(a, b value.Value) int { return strings.Compare(value.Str(a), value.Str(b)) })
	sorted := &value.Dict{}
	for _, key := range keys {
		sorted.Set(key, d.At(key))
	}
	return sorted
}

// realPath follows links, as Ansible does for role_path. dir is known to exist.
func realPath(dir string) string {
	dir, _ = filepath.Abs(dir)
	dir, _ = filepath.EvalSymlinks(dir)
	return dir
}
