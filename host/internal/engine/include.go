package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// inclusion is a file or role, for the hosts that asked for it with the same variables.
type inclusion struct {
	key     inclusionKey
	request *outcome
	hosts   []*member
	block   *playbook.Task
}

type inclusionKey struct {
	request    string
	repetition int // a loop may name the same item twice
}

func (c *call) include(context.Context) (*outcome, error) {
	if !c.task.IsInclude() {
		return nil, actionErrorf("%s cannot be named by a variable", c.action)
	}
	result := succeeded()
	if c.locals == nil {
		result.data.Set("changed", false)
	}
	result.includeArgs = c.args
	args := c.args.Clone()
	if c.action == "include_tasks" {
		file, ok := args.Delete(playbook.RawParams)
		if !ok {
			file, _ = args.Delete("file")
		}
		if !value.Truthy(file) {
			return nil, actionError("No include file was specified to the include")
		}
		result.data.Set("include", file)
	}
	result.data.Set("include_args", args)
	return result, nil
}

// loadIncludes loads what the hosts asked for, and reports whether any of it was missing.
func (st *step) loadIncludes(hosts []*member, outcomes []*outcome) (loaded []*inclusion, failed bool) {
	for _, include := range st.inEarlierOrder(groupIncludes(hosts, outcomes)) {
		block, err := st.load(include)
		if problem, ok := errors.AsType[*diag.Error](err); ok && problem.Exit == diag.ExitParse {
			st.keepLoadFailure(include)
			st.abort(err)
			return nil, true
		}
		if err != nil {
			if st.failInclude(include, err); !st.around.rescue {
				st.keepLoadFailure(include)
			}
			failed = true
			continue
		}
		include.block, loaded = block, append(loaded, include)
		if st.reportInclude(include); st.journal != nil {
			st.indexInclusion(include)
		}
	}
	return loaded, failed
}

// sameInclusion is equal where hosts in lockstep would have taken an include together.
type sameInclusion struct {
	inclusionKey
	task    *playbook.Task
	content *value.List // of the file, which a play may rewrite
}

type loadedInclusion struct {
	block *playbook.Task
	roles []*playbook.Role // that joined the play with it
}

// load loads an inclusion. Hosts that come to it one by one share it too, or each would add its roles and handlers to the play.
func (st *step) load(include *inclusion) (*playbook.Task, error) {
	args, same := include.request.includeArgs, sameInclusion{inclusionKey: include.key, task: st.task}
	shares := !st.lockstep && !st.task.Handler
	if shares && st.task.Builtin == "include_tasks" {
		content, _ := st.files.Load(st.task.IncludedFile(args)) // the loader reports what is wrong with it
		same.content, _ = content.(*value.List)
		shares = same.content != nil
	}
	st.loading.Lock()
	defer st.loading.Unlock()
	if st.task.Builtin == "include_role" {
		defer st.magic.Store(nil)
	}
	if known, ok := st.included[same]; ok {
		for _, role := range known.roles {
			st.play.Rejoin(role)
		}
		return known.block, nil
	}
	before := len(st.play.Roles())
	block, err := st.loader.Include(st.task, args, include.request.loopVars)
	if shares && err == nil {
		st.included[same] = loadedInclusion{block, slices.Clone(st.play.Roles()[before:])}
	}
	return block, err
}

func groupIncludes(hosts []*member, outcomes []*outcome) (includes []*inclusion) {
	known := map[inclusionKey]*inclusion{}
	for i, result := range outcomes {
		seen := map[string]int{}
		for _, part := range result.parts() {
			if part.includeArgs == nil || result.status() == event.Failed {
				continue
			}
			request := value.Repr(part.data)
			k := inclusionKey{request, seen[request]}
			seen[request]++
			if known[k] == nil {
				known[k] = &inclusion{key: k, request: part}
				includes = append(includes, known[k])
			}
			known[k].hosts = append(known[k].hosts, hosts[i])
		}
	}
	return includes
}

func (st *step) reportInclude(include *inclusion) {
	args := include.request.includeArgs
	report := event.Included{Task: st.banner}
	switch {
	case st.task.Builtin == "include_tasks":
		report.Name = st.task.IncludedFile(args)
	case args.Has("name"):
		report.Name = value.Str(args.At("name"))
	default:
		report.Name = value.Str(args.At("role"))
	}
	if report.Label = include.request.label; include.request.noLog && include.request.loopVars != nil {
		report.Label = "(censored due to no_log)"
	}
	st.mu.Lock()
	defer st.mu.Unlock()
	for _, m := range include.hosts {
		if st.tally(m.host).OK++; !st.visits[m.host].isRestored() {
			report.Hosts = append(report.Hosts, m.name)
		}
	}
	if report.Hosts != nil {
		st.sink.Emit(report)
	}
}

// failInclude counts as a failure even where it is rescued, and cannot be ignored.
func (st *step) failInclude(include *inclusion, err error) {
	explanation := st.explainer().describeInclude(st.task, include.request.noLog)
	st.mu.Lock()
	defer st.mu.Unlock()
	for _, m := range include.hosts {
		st.tally(m.host).Failed++
		st.fail(m, guard{})
		result := succeeded("failed", true, "changed", false, "reason", err.Error())
		result.noLog, result.explanation = include.request.noLog, explanation
		st.sink.Emit(st.resultEvent(m.name, result))
	}
}
