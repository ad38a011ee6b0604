package resume

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/wasible/wasible/host/internal/engine"
	"github.com/wasible/wasible/host/internal/journal"
	"github.com/wasible/wasible/host/internal/parallel"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// play is the journal of one play.
type play struct {
	recorder *Recorder
	origin   *place
	places   sync.Map // task → *place

	earlierBatch map[string]string      // by host, if an earlier run had begun its batch
	hosts        map[string]*hostInPlay // of the current batch
}

// hostInPlay is what the journal needs to know of a host within a batch.
type hostInPlay struct {
	handlerRuns map[string]int // by path
	// A handler's earlier run stands only if it is newer than all that notified it. These hold the number
	// of the newest such record: by notification, by handler, and for the handler that is running.
	notifiedAt        map[string]int
	dueAt             map[*playbook.Task]int
	runningHandlerDue int
	// outerFailures is how many of the host's failures are not for the next rescue to settle.
	// There is one number for the batch, and one for each always section that the host is in.
	outerFailures []int
	// catchUp, under the free strategy, waits until every host has come to where it had stopped.
	catchUp func()
}

// BeginPlay implements engine.Journal.
func (r *Recorder) BeginPlay(playbookNumber int, plays []*playbook.Play, i int) engine.PlayJournal {
	p := &play{recorder: r, origin: playPlace(playbookNumber, plays, i)}
	p.index(p.origin)
	return p
}

// index notes the place of every task at or below at.
func (p *play) index(at *place) {
	if at.node.Action != "" {
		p.places.Store(at.node, at)
		return
	}
	for list := range 3 {
		for _, child := range at.children(list) {
			p.index(child)
		}
	}
}

func (p *play) placeOf(task *playbook.Task) *place {
	if known, ok := p.places.Load(task); ok {
		return known.(*place)
	}
	if task.Handler {
		return p.origin.handler(task)
	}
	return &place{path: p.origin.path + factsMark, node: task, parent: p.origin}
}

// remembered returns what an earlier run noted of this play, or else works it out and notes it.
func (p *play) remembered(name string, work func() (value.Value, error)) (value.Value, error) {
	r := p.recorder
	if data, ok := r.history.past.Notes[p.origin.path][name]; ok {
		return journal.Decode(data)
	}
	v, err := work()
	if err != nil {
		return nil, err
	}
	data, err := journal.Encode(v)
	if err != nil {
		return nil, err
	}
	return v, cmp.Or(r.keepSecrets(), r.file.Note(p.origin.path, name, data))
}

func (p *play) Answers(ask func() (*value.Dict, error)) (*value.Dict, error) {
	prompts := p.origin.node.Own("vars_prompt")
	if prompts == nil {
		return ask()
	}
	var given []value.Value
	for _, written := range playbook.Listed(prompts) {
		spec, _ := written.(*value.Dict)
		given = append(given, p.recorder.extraVars.Has(value.Str(spec.At("name"))))
	}
	v, err := p.remembered("answers "+journal.Digest(prompts, value.Tuple(given)), func() (value.Value, error) { return ask() })
	answers, _ := v.(*value.Dict)
	return answers, err
}

// KeepOrder puts hosts that are new since the first shuffle last.
func (p *play) KeepOrder(hosts []string) error {
	order, err := p.remembered("order", func() (value.Value, error) { return value.Strings(hosts), nil })
	ranks := map[string]int{}
	for i, name := range playbook.Texts(order) {
		ranks[name] = i + 1
	}
	rank := func(name string) int { return cmp.Or(ranks[name], len(ranks)+1) }
	slices.SortStableFunc(hosts, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	return err
}

// batchNote, with the name of its first host, names the note of a batch that has begun.
const batchNote = "batch "

// SplitBatches is needed once the hosts or the size of a batch have changed. What
// ran once for one earlier batch would otherwise stand for the hosts of another.
func (p *play) SplitBatches(batches [][]string) (apart [][]string) {
	p.earlierBatch = map[string]string{}
	for note, data := range p.recorder.history.past.Notes[p.origin.path] {
		if strings.HasPrefix(note, batchNote) {
			for _, name := range playbook.Texts(p.recorder.decode(data)) {
				p.earlierBatch[name] = note
			}
		}
	}
	for _, batch := range batches {
		parts := map[string]int{}
		for _, name := range batch {
			i, ok := parts[p.earlierBatch[name]]
			if !ok {
				i, apart = len(apart), append(apart, nil)
				parts[p.earlierBatch[name]] = i
			}
			apart[i] = append(apart[i], name)
		}
	}
	return apart
}

func (p *play) BeginBatch(names []string) {
	r := p.recorder
	p.hosts = make(map[string]*hostInPlay, len(names))
	for _, name := range names {
		p.hosts[name] = &hostInPlay{
			handlerRuns: map[string]int{}, notifiedAt: map[string]int{}, dueAt: map[*playbook.Task]int{},
			outerFailures: []int{r.countFailures(name)},
		}
	}
	if !value.Truthy(p.origin.node.Own("serial")) || p.earlierBatch[names[0]] != "" {
		return
	}
	if data, ok := r.encode(value.Strings(names)); ok {
		r.succeeds(r.file.Note(p.origin.path, batchNote+names[0], data))
	}
}

func (p *play) HasGathered(h *engine.Host) bool {
	return p.recorder.history.past.Entries[journal.Key{Host: h.Name, Path: p.origin.path + factsMark}] != nil
}

// RunFree lets no host of a resumed run start a task before all have their variables back.
func (p *play) RunFree(hosts []*engine.Host, atOnce int, run func(*engine.Host)) {
	if len(p.recorder.history.past.Entries) == 0 {
		parallel.Each(len(hosts), atOnce, func(i int) { run(hosts[i]) })
		return
	}
	var behind sync.WaitGroup
	behind.Add(len(hosts))
	atWork := make(chan struct{}, atOnce)
	parallel.Each(len(hosts), len(hosts), func(i int) {
		arrive, working := sync.OnceFunc(behind.Done), false
		p.hosts[hosts[i].Name].catchUp = sync.OnceFunc(func() {
			arrive()
			behind.Wait()
			atWork <- struct{}{}
			working = true
		})
		run(hosts[i])
		arrive()
		if working {
			<-atWork
		}
	})
}

func (p *play) IsBehind(h *engine.Host) bool {
	if p.hosts[h.Name].catchUp == nil {
		return false
	}
	later := p.recorder.history.ahead(h.Name)
	return later != nil && isBelow(later.Path, p.origin.path)
}

func (p *play) BeginHandler(h *engine.Host, handler *playbook.Task, notifications []string) {
	host := p.hosts[h.Name]
	for _, name := range notifications {
		host.dueAt[handler] = max(host.dueAt[handler], host.notifiedAt[name])
	}
	host.runningHandlerDue = host.dueAt[handler]
}

func (p *play) Rescued(h *engine.Host) {
	outer := p.hosts[h.Name].outerFailures
	p.recorder.settleFailures(h.Name, outer[len(outer)-1])
}

func (p *play) BeginAlways(h *engine.Host) {
	host := p.hosts[h.Name]
	host.outerFailures = append(host.outerFailures, p.recorder.countFailures(h.Name))
}

func (p *play) EndAlways(h *engine.Host) {
	host := p.hosts[h.Name]
	host.outerFailures = host.outerFailures[:len(host.outerFailures)-1]
}

func (p *play) ErrorsCleared(h *engine.Host) { p.recorder.settleFailures(h.Name, 0) }
