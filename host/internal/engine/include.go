package engine

import (
	"slices"
	"sync"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/task"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Include is a file or role, for the hosts that asked for it with the same arguments.
type Include struct {
	Key     IncludeKey
	Request *task.Result // of the first host that asked
	Hosts   []*Host
	Block   *playbook.Task // once it has loaded
}

// IncludeKey tells the includes of one step apart.
type IncludeKey struct {
	Request    string
	Repetition int // a loop may name the same item twice
}

// loadIncludes loads what the hosts asked for, and reports whether any of it could not be loaded.
func (s *step) loadIncludes(hosts []*Host, results []*task.Result) (loaded []*Include, failed bool) {
	for _, include := range s.journal.OrderIncludes(groupIncludes(hosts, results)) {
		var err error
		include.Block, err = s.batch.play.includes.load(s.source, include, !s.batch.play.lockstep())
		switch {
		case err == nil:
			loaded = append(loaded, include)
			s.reportInclude(include)
			s.journal.KeepInclude(include)
		case diag.ExitStatus(err) == diag.ExitParse:
			s.journal.KeepIncludeFailure(include)
			s.batch.engine.parts.Abort(err)
			return nil, true
		default:
			failed = true
			s.failInclude(include, err)
			if !s.around.rescue {
				s.journal.KeepIncludeFailure(include)
			}
		}
	}
	return loaded, failed
}

func groupIncludes(hosts []*Host, results []*task.Result) (includes []*Include) {
	known := map[IncludeKey]*Include{}
	for i, result := range results {
		seen := map[string]int{}
		for _, part := range result.Parts() {
			if part.IncludeArgs == nil || result.Status() == event.Failed {
				continue
			}
			request := value.Repr(part.Data)
			key := IncludeKey{request, seen[request]}
			seen[request]++
			if known[key] == nil {
				known[key] = &Include{Key: key, Request: part}
				includes = append(includes, known[key])
			}
			known[key].Hosts = append(known[key].Hosts, hosts[i])
		}
	}
	return includes
}

func (s *step) reportInclude(include *Include) {
	e, request := s.batch.engine, include.Request
	e.mu.Lock()
	for _, h := range include.Hosts {
		h.count().OK++
	}
	e.mu.Unlock()
	report := event.Included{Task: s.task.Banner, Name: s.source.IncludedName(request.IncludeArgs), Label: request.Label}
	if request.NoLog && request.LoopVars != nil {
		report.Label = "(censored due to no_log)"
	}
	for _, h := range s.fresh(include.Hosts) {
		report.Hosts = append(report.Hosts, h.Name)
	}
	if report.Hosts != nil {
		e.emit(report)
	}
}

// failInclude cannot be ignored. A rescue lets the host finish the play, but it takes no later one.
func (s *step) failInclude(include *Include, err error) {
	e, result := s.batch.engine, s.task.LoadFailure(include.Request, err)
	for _, h := range include.Hosts {
		e.mu.Lock()
		h.count().Failed++
		s.batch.fail(h, enclosingBlocks{})
		e.failLater = append(e.failLater, h)
		e.mu.Unlock()
		s.task.Report(h.Name, result)
	}
}

// includeLoader loads the includes of a play, one at a time.
type includeLoader struct {
	vars *scope.Play

	mu     sync.Mutex
	shared map[sharedInclude]loadedInclude
}

// sharedInclude is equal where hosts in lockstep would have taken an include together.
type sharedInclude struct {
	key     IncludeKey
	source  *playbook.Task
	content *value.List // of the file, which a play may rewrite
}

type loadedInclude struct {
	block *playbook.Task
	roles []*playbook.Role // that joined the play with it
}

// load loads an include. Hosts that come to it one by one share it, or each would add its roles and handlers to the play.
func (l *includeLoader) load(source *playbook.Task, include *Include, oneByOne bool) (*playbook.Task, error) {
	play, loader, args := l.vars.Source(), l.vars.Run().Loader(), include.Request.IncludeArgs
	key, shares := sharedInclude{key: include.Key, source: source}, oneByOne && !source.Handler
	if shares && !source.IncludesRole() {
		content, _ := loader.Env.LoadFile(source.IncludedFile(args)) // the loader reports what is wrong with it
		key.content, _ = content.(*value.List)
		shares = key.content != nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if source.IncludesRole() {
		defer l.vars.RolesChanged()
	}
	if known, ok := l.shared[key]; ok {
		for _, role := range known.roles {
			play.Rejoin(role)
		}
		return known.block, nil
	}
	before := len(play.Roles())
	block, err := loader.Include(source, args, include.Request.LoopVars)
	if shares && err == nil {
		l.shared[key] = loadedInclude{block, slices.Clone(play.Roles()[before:])}
	}
	return block, err
}
