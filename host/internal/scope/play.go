package scope

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/wasible/wasible/host/internal/keyword"
	"github.com/wasible/wasible/host/internal/reshape"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Play holds the variables that all tasks of a play share.
type Play struct {
	run     *Run
	source  *playbook.Play
	name    string
	answers *value.Dict

	magic       atomic.Pointer[value.Dict]
	lists       atomic.Pointer[hostLists]     // nil before the first batch
	sharedFiles atomic.Pointer[[]*value.Dict] // vars_files, if they are the same for every host
	searched    sync.Map                      // hosts whose passwords have been learned

	mu       sync.Mutex
	hosts    []string // of all batches, in the order of the inventory
	batch    []string
	standing func(host string) Standing
}

// Standing is what has become of a host.
type Standing struct {
	LeftBatch bool // counts only for a host of the current batch
	Lost      bool
}

// NewPlay returns the variables of a play that has not begun.
func (r *Run) NewPlay(source *playbook.Play) *Play { return &Play{run: r, source: source} }

// Run returns the run that the play is part of.
func (p *Play) Run() *Run { return p.run }

// Source returns the play as it was loaded.
func (p *Play) Source() *playbook.Play { return p.source }

// Keywords reads those of the play's Root or of a task, with no host.
func (p *Play) Keywords(task *playbook.Task) *keyword.Reader { return p.Task(task).Keywords(nil) }

// SetAnswers defines the variables of vars_prompt.
func (p *Play) SetAnswers(answers *value.Dict) { p.answers = answers }

// RenderName gives the play its name, which may use the answers.
func (p *Play) RenderName() {
	p.name = p.Keywords(p.source.Root).Display(p.source.Name())
	p.magic.Store(nil)
}

// Name is "" before RenderName.
func (p *Play) Name() string { return p.name }

// RolesChanged is for when a role has joined the play.
func (p *Play) RolesChanged() { p.magic.Store(nil) }

// WarnOfReservedNames warns of variables that are named like keywords.
func (p *Play) WarnOfReservedNames() {
	roles := p.source.Layers()
	for _, layer := range slices.Concat([]*value.Dict{p.run.ExtraVars(), p.answers, p.source.Vars}, roles.Vars, roles.Defaults) {
		for name := range layer.All() {
			if playbook.IsReserved(value.Str(name)) {
				p.run.options.Warn("Found variable using reserved name: " + value.Str(name))
			}
		}
	}
}

// SetHosts names the hosts of all batches.
func (p *Play) SetHosts(hosts []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hosts = slices.Clip(hosts)
}

// BeginBatch defines ansible_play_hosts and its kin. standing is asked whenever they are worked out.
func (p *Play) BeginBatch(hosts []string, standing func(host string) Standing) {
	p.mu.Lock()
	p.batch, p.standing = hosts, standing
	p.mu.Unlock()
	p.HostsChanged()
}

// hostLists gives the variables that list a play's hosts. It works them out on its first call.
type hostLists func() *value.Dict

var hostListNames = []string{"ansible_play_hosts_all", "ansible_play_hosts", "ansible_play_batch", "play_hosts"}

// HostsChanged is for when the standing of a host has changed. Tasks that have begun keep the lists that they have.
func (p *Play) HostsChanged() { p.lists.Store(new(hostLists(sync.OnceValue(p.listHosts)))) }

func (p *Play) listHosts() *value.Dict {
	p.mu.Lock()
	all, begun, standing := reshape.Unique(p.hosts), p.batch, p.standing
	p.mu.Unlock()
	left, batch := map[string]bool{}, []string{}
	for _, name := range begun {
		left[name] = standing(name).LeftBatch
		if !left[name] {
			batch = append(batch, name)
		}
	}
	inPlay := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return left[name] || standing(name).Lost })
	return value.NewDict("ansible_play_hosts_all", all, "ansible_play_hosts", inPlay, "ansible_play_batch", batch, "play_hosts", batch)
}
