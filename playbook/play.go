package playbook

import (
	"slices"
	"strings"
	"sync"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/sdk/value"
)

// Play is one play of a playbook.
type Play struct {
	Dir string // of the playbook that holds it
	// Root holds the play's keywords. Its Block has the three sections, after
	// each of which handlers run: pre_tasks, roles with tasks, and post_tasks.
	Root *Task
	// Vars are the play's own, with those of the imports that led to it.
	Vars *value.Dict

	collection string
	imported   *Task // the import_playbook that led to it
	// waiting are the handlers of roles that listed roles import. They rank after the play's own.
	waiting        []*Task
	hasOwnHandlers bool

	mu       sync.Mutex // includes add roles and handlers while the play runs
	roles    []*Role
	handlers []*Task
	ranked   []*Task
	exported *Layers
}

func newPlay(dir string, root *Task) *Play {
	return &Play{Dir: dir, Root: root, Vars: root.vars}
}

// AdHoc makes a play from the keywords of one that is not in any file.
func (l *Loader) AdHoc(source *value.Dict, dir string) (*Play, error) {
	if err := l.Env.AddPlugins(dir); err != nil {
		return nil, err
	}
	return l.loadPlay(source, dir, "", &Task{})
}

func (l *Loader) loadPlay(source *value.Dict, dir, collection string, imported *Task) (*Play, error) {
	root := &Task{Pos: source.Pos()}
	if err := root.readKeywords(source, playKeywords, "Play"); err != nil {
		return nil, err
	}
	if err := checkHosts(source); err != nil {
		return nil, err
	}
	if user := source.At("user"); user != nil {
		if source.Has("remote_user") {
			return nil, diag.Parsef(root.Pos, "both 'user' and 'remote_user' are set for this play. Use only 'remote_user'.")
		}
		root.keywords.Set("remote_user", user)
	}
	root.vars.Update(imported.vars)
	root.keywords.Set("tags", value.NewList(append(imported.Gathered("tags"), Listed(root.Own("tags"))...)...))
	play := newPlay(dir, root)
	play.collection, play.imported, root.Play, root.vars = collection, imported, play, nil

	for range 3 {
		section := root.child(root.Pos)
		section.keywords = value.NewDict("when", value.NewList(imported.Gathered("when")...))
		root.Block = append(root.Block, section)
	}
	return play, l.loadSections(play, source)
}

// loadSections reads roles first, so that the names of imports can use their variables.
func (l *Loader) loadSections(play *Play, source *value.Dict) error {
	pre, main, post := play.Root.Block[0], play.Root.Block[1], play.Root.Block[2]
	entries, ok := value.AsSlice(source.At("roles"))
	if !ok && source.At("roles") != nil {
		return diag.Parsef(source.KeyPos("roles"), "A malformed role declaration was encountered. roles must be a list")
	}
	for _, entry := range entries {
		block, err := l.loadRoleEntry(entry, main, nil, source.KeyPos("roles"))
		if err != nil {
			return err
		}
		main.Block = append(main.Block, block)
	}
	handlers := play.Root.child(source.KeyPos("handlers"))
	handlers.Handler = true
	if err := l.loadSection(handlers, source, "handlers"); err != nil {
		return err
	}
	play.hasOwnHandlers = true
	for _, block := range slices.Insert(play.waiting, 0, handlers) {
		play.addHandlers(block)
	}
	if check, err := l.playArgumentCheck(source, pre); err != nil {
		return err
	} else if check != nil {
		pre.Block = append(pre.Block, check)
	}
	if err := l.loadSection(pre, source, "pre_tasks"); err != nil {
		return err
	}
	// The roles that tasks import outrank those that post_tasks import.
	if err := l.loadSection(post, source, "post_tasks"); err != nil {
		return err
	}
	return l.loadSection(main, source, "tasks")
}

func (l *Loader) loadSection(section *Task, source *value.Dict, key string) error {
	if _, ok := value.AsSlice(source.At(key)); !ok && source.At(key) != nil {
		return diag.Parsef(source.KeyPos(key), "A malformed block was encountered while loading %s: %s should be a list or None",
			key, value.Str(source.At(key)))
	}
	tasks, err := l.loadTasks(source.At(key), section, source.KeyPos(key))
	section.Block = append(section.Block, tasks...)
	return err
}

func checkHosts(source *value.Dict) error {
	hosts, given := source.Get("hosts")
	pos := source.KeyPos("hosts")
	switch {
	case !given:
		return diag.Parsef(pos, "the field 'hosts' is required but was not set")
	case !value.Truthy(hosts):
		return diag.Parsef(pos, "Hosts list cannot be empty. Please check your playbook")
	}
	for _, host := range Listed(hosts) {
		if host == nil {
			return diag.Parsef(pos, "Hosts list cannot contain values of 'None'. Please check your playbook")
		}
		if _, ok := value.AsString(host); !ok {
			return diag.Parsef(pos, "Hosts list contains an invalid host value: '%s'", value.Str(host))
		}
	}
	return nil
}

// Name is the play's name as written, or else its hosts.
func (p *Play) Name() value.Value {
	if name := p.Root.Own("name"); value.Truthy(name) {
		return name
	}
	return trusted(strings.Join(Texts(p.Root.Own("hosts")), ","))
}

// Handlers returns the play's handlers so far, in the order in which they run.
func (p *Play) Handlers() []*Task {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.handlers
}

func (p *Play) addHandlers(block *Task) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.hasOwnHandlers && !block.Role.isListed() {
		p.waiting = append(p.waiting, block)
		return
	}
	added := slices.Collect(block.Actions())
	p.handlers, p.ranked = append(without(p.handlers, added...), added...), without(p.ranked, added...)
	var group []*Task
	for _, task := range block.Block {
		if task.Own("block") != nil {
			p.ranked, group = slices.Concat(slices.Collect(task.Actions()), group, p.ranked), nil
		} else {
			group = slices.AppendSeq(group, task.Actions())
		}
	}
	p.ranked = slices.Concat(group, p.ranked)
}

// HandlersByRank returns the handlers in the order in which they claim a name:
// the last file or block first, and each from its top.
func (p *Play) HandlersByRank() []*Task {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.ranked
}

// Roles returns the roles that the play has listed, imported or included so far.
func (p *Play) Roles() []*Role {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.roles
}

func (p *Play) addRole(role *Role) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.roles = without(p.roles, role)
	at := len(p.roles)
	for role.isListed() && at > 0 && !p.roles[at-1].isListed() {
		at--
	}
	p.roles, p.exported = slices.Insert(p.roles, at, role), nil
}

// Rejoin gives an included role's variables and handlers the rank that they would have if it were included again now.
func (p *Play) Rejoin(role *Role) {
	p.addRole(role)
	role.offerHandlers(p)
}

// without leaves list as it is, since a host may be reading it.
func without[T comparable](list []T, items ...T) []T {
	if len(items) == 0 || !slices.Contains(list, items[0]) {
		return list
	}
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return slices.Contains(items, item) })
}
