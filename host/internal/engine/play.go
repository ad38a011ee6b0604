package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// playRun is a play being run, or looked at.
type playRun struct {
	*Engine
	play *playbook.Play
	name string

	origin       *place
	places       sync.Map          // task → *place, if there is a journal
	earlierBatch map[string]string // by host, if a resumed run had begun its batch

	all         []string // every host of the play, in the order of the inventory; add_host appends under Engine.mu
	members     []*member
	prompted    *value.Dict
	magic       atomic.Pointer[value.Dict]
	lists       atomic.Pointer[hostLists]
	sharedFiles atomic.Pointer[[]*value.Dict] // vars_files, if they are the same for every host

	lockstep      bool
	pinned        bool
	forceHandlers bool
	maxFailed     *float64 // percent
	slots         chan struct{}
	throttles     sync.Map // task → chan struct{}, when hosts are not in lockstep
	handlerNames  sync.Map
	included      map[sameInclusion]loadedInclusion // guarded by Engine.loading

	// These are guarded by Engine.mu.
	endBatch, endPlay, giveUp bool
}

// member is a host's progress through one batch of a play. It is guarded by Engine.mu.
type member struct {
	*host
	failing bool // it is on its way to the next rescue or always
	ended   bool
	counted bool // towards max_fail_percentage: it failed with no always section to come
	// pastRescue is a block in which a run_once task failed on another host. Only that host is rescued there.
	pastRescue *playbook.Task
	pardons    int  // how often clear_host_errors has run
	removed    bool // from ansible_play_hosts

	notifications []string
	notified      map[*playbook.Task]bool
	roles         map[string]roleProgress
	repeats       map[*playbook.Role]bool

	trail
}

type roleProgress int

const (
	roleStarted roleProgress = iota + 1
	roleCompleted
)

// runPlay reports whether the playbook may go on.
func (e *Engine) runPlay(ctx context.Context, origin *place) (goOn bool, err error) {
	play := origin.node.Play
	p := &playRun{Engine: e, play: play, origin: origin, included: map[sameInclusion]loadedInclusion{}}
	if e.journal != nil {
		p.index(origin)
	}
	if err := p.promptOnce(); err != nil {
		return false, err
	}
	batches, err := p.prepare()
	if err != nil {
		return false, err
	}
	p.warnOfReservedNames()
	check, _ := p.settings(play.Root).flagOr("check_mode", e.options.Check)
	start := event.PlayStart{Name: p.name, Pos: play.Root.Pos, AllHosts: slices.Concat(batches...), Check: check, Lockstep: p.lockstep}
	if len(batches) == 0 {
		e.emit(start)
		e.emit(event.NoHostsMatched{})
	}
	for i, batch := range batches {
		start.Hosts, start.Batch = batch, i
		e.emit(start)
		before := len(e.lost(batch))
		p.keepBatch(batch)
		p.runBatch(ctx, batch)
		if err := context.Cause(ctx); err != nil {
			return false, err
		}
		lost := e.lost(batch)
		e.emit(event.BatchEnd{Lost: lost})
		if p.giveUp || len(lost)-before == len(batch) {
			return false, nil
		}
		if p.endPlay {
			break
		}
	}
	return true, nil
}

func (p *playRun) warnOfReservedNames() {
	roles := p.play.Layers()
	for _, layer := range slices.Concat([]*value.Dict{p.options.ExtraVars, p.prompted, p.play.Vars}, roles.Vars, roles.Defaults) {
		for name := range layer.All() {
			if playbook.IsReserved(value.Str(name)) {
				p.warn("Found variable using reserved name: " + value.Str(name))
			}
		}
	}
}

func (e *Engine) lost(names []string) (lost []string) {
	for _, name := range names {
		if h := e.host(name); h.failed || h.unreachable {
			lost = append(lost, name)
		}
	}
	return lost
}

// prepare reads the play's keywords and splits its hosts into batches.
func (p *playRun) prepare() (batches [][]string, err error) {
	root := p.play.Root
	s := p.settings(root)
	p.name = p.describe(p.play.Name(), s.scope)
	patterns := s.own("hosts")
	order, serial := s.text("order"), s.own("serial")
	p.forceHandlers, _ = s.flagOr("force_handlers", p.options.ForceHandlers)
	if s.own("max_fail_percentage") != nil {
		percent := s.number("max_fail_percentage", 0)
		p.maxFailed = &percent
	}
	strategy := s.textOr("strategy", p.config.String("DEFAULT_STRATEGY"))
	if s.err != nil {
		return nil, diag.Parsef(root.Pos, "%w", s.err)
	}
	switch fqcn.Short(strategy) {
	case "linear", "mitogen_linear", "debug": // the debugger looks for the last
		p.lockstep = true
	case "free", "mitogen_free":
	case "host_pinned", "mitogen_host_pinned":
		p.pinned = true
	default:
		return nil, diag.Errorf(root.Pos, "Invalid play strategy specified: %s", strategy)
	}
	if p.all, err = p.selectHosts(patterns); err != nil {
		return nil, diag.Errorf(root.Pos, "%w", err)
	}
	ordered := slices.Clone(p.all)
	if err := inventory.Order(ordered, cmp.Or(order, "inventory")); err != nil {
		return nil, diag.Errorf(root.Pos, "%w", err)
	}
	if order == "shuffle" {
		if err := p.keepShuffle(ordered); err != nil {
			return nil, err
		}
	}
	p.warnOfSlicedPlay(value.Truthy(serial))
	if batches, err = splitBatches(ordered, playbook.Listed(serial)); err != nil {
		return nil, diag.Errorf(root.Pos, "%w", err)
	}
	return p.keptApart(batches), nil
}

// splitBatches applies serial, whose last size repeats.
func splitBatches(hosts []string, sizes []value.Value) (batches [][]string, err error) {
	for i, rest := 0, hosts; len(rest) > 0; i++ {
		size := 0
		if len(sizes) > 0 {
			text, isPercent := strings.CutSuffix(value.Str(sizes[min(i, len(sizes)-1)]), "%")
			n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
			if err != nil {
				return nil, fmt.Errorf("serial must be a number or a percentage, not '%s'", text)
			}
			if size = int(n); isPercent {
				size = max(int(n/100*float64(len(hosts))), 1)
			}
		}
		if size <= 0 || size > len(rest) {
			size = len(rest)
		}
		batches, rest = append(batches, rest[:size]), rest[size:]
	}
	return batches, nil
}

func (p *playRun) runBatch(ctx context.Context, names []string) {
	p.members, p.endBatch = nil, false
	for _, name := range names {
		h := p.host(name)
		lost := h.failed || h.unreachable
		p.members = append(p.members, &member{
			host: h, ended: lost, removed: lost, notified: map[*playbook.Task]bool{},
			roles: map[string]roleProgress{}, repeats: map[*playbook.Role]bool{}, trail: p.newTrail(h),
		})
	}
	p.magic.Store(nil) // it may date from before the play had its name
	p.forgetHostLists()
	if p.startAt != "" && !p.holdsStartTask(p.play.Root) {
		return
	}
	if p.lockstep {
		p.runSections(ctx, p.members)
		return
	}
	if p.maxFailed != nil {
		p.warn("Using max_fail_percentage with the free strategy is not supported, as tasks are executed independently on each host")
	}
	workers := len(p.members)
	if p.slots = make(chan struct{}, p.forks); p.pinned {
		workers = p.forks
	}
	if p.journal != nil && len(p.journal.past.Entries) > 0 {
		p.resumeFree(ctx)
		return
	}
	inParallel(len(p.members), workers, func(i int) { p.runSections(ctx, p.members[i:i+1]) })
}

func (p *playRun) runSections(ctx context.Context, hosts []*member) {
	p.gatherFacts(ctx, hosts)
	for _, section := range p.play.Root.Block {
		flush := func(hosts []*member) { p.flushHandlers(ctx, hosts, guard{}) }
		if !p.forceHandlers {
			p.runTasks(ctx, section.Block, hosts, guard{})
			flush(hosts)
			continue
		}
		entered := p.active(hosts)
		p.runTasks(ctx, section.Block, entered, guard{always: true})
		p.evenIfFailing(entered, flush)
	}
}

// inParallel calls work for 0 to n-1, starting them in order, at most workers at a time.
func inParallel(n, workers int, work func(i int)) {
	var next atomic.Int64
	drain := func() {
		for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
			work(int(i))
		}
	}
	var group sync.WaitGroup
	for range min(n, workers) - 1 {
		group.Go(func() {
			growStack(0)
			drain()
		})
	}
	drain()
	group.Wait()
}

// growStack makes room for a task while the stack is still cheap to move.
//
//go:noinline
func growStack(i int) byte {
	var room [24 << 10]byte
	return room[i]
}
