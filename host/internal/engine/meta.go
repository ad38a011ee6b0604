package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// metaAction is one thing that a meta task can ask for.
type metaAction struct {
	notice string // for -vv, with HOST for the host's name
	// eachHost says that every host takes it. Otherwise it runs once, and the first host decides its condition.
	eachHost      bool
	unconditional bool
	flushes       bool
	run           func(ctx context.Context, s *step, h *Host) error
}

var metaActions = map[string]metaAction{
	"noop":              {notice: "noop", eachHost: true, unconditional: true},
	"flush_handlers":    {notice: "triggered running handlers for HOST", eachHost: true, flushes: true, run: refuseInHandler},
	"reset_connection":  {notice: "reset connection", eachHost: true, unconditional: true, run: resetConnection},
	"refresh_inventory": {notice: "inventory successfully refreshed", unconditional: true, run: refreshInventory},
	"clear_facts":       {notice: "facts cleared", run: clearFacts},
	"clear_host_errors": {notice: "cleared host errors", run: clearHostErrors},
	"end_host":          {notice: "ending play for HOST", eachHost: true, run: endHost},
	"end_role":          {notice: "ending role for HOST", eachHost: true, run: endRole},
	"end_batch":         {notice: "ending batch", run: endWith(batchEnded)},
	"end_play":          {notice: "ending play", run: endWith(playEnded)},
}

func (s *step) runMeta(ctx context.Context, hosts []*Host) {
	e, name := s.batch.engine, value.Str(s.source.Args.At(playbook.RawParams))
	action := metaActions[name]
	hosts = s.admit(hosts, s.batch.play.lockstep() && !action.eachHost)
	conditions := s.source.Gathered("when")
	if action.unconditional && len(conditions) > 0 {
		e.warn(name + " task does not support when conditional")
		conditions = nil
	}
	var flushing []*Host
	for _, h := range hosts {
		runs, err := s.decideMeta(h, name, conditions)
		if runs && action.run != nil {
			err = action.run(ctx, s, h)
		}
		if err != nil {
			e.parts.Abort(diag.Errorf(s.source.Pos, "%w", err))
			return
		}
		if runs && action.flushes {
			flushing = append(flushing, h)
		}
	}
	s.batch.flushHandlers(ctx, flushing, s.around)
}

// decideMeta checks a meta task's conditions and reports the outcome. What an earlier run decided stands.
func (s *step) decideMeta(h *Host, name string, conditions []value.Value) (runs bool, err error) {
	e, visit := s.batch.engine, s.journal.Visit(h)
	if past := visit.Past(); past != NotRun {
		return past != Skipped, nil
	}
	banner := *s.task.Banner // Ansible shows it again for each host
	e.emit(&banner)
	// The scope is made afresh, so that each host sees which of those before it have left.
	_, skips, err := s.batch.play.vars.Task(s.source).Keywords(h.vars).Scope.FirstFalse(conditions)
	action, known := metaActions[name]
	switch {
	case err != nil:
		return false, err
	case !skips && !known:
		return false, fmt.Errorf("invalid meta action requested: %s", name)
	case !skips:
		visit.KeepDecision(Ran)
		e.emit(event.Notice{Message: "META: " + strings.ReplaceAll(action.notice, "HOST", h.Name), Verbosity: 2})
		return true, nil
	}
	visit.KeepDecision(Skipped)
	reason := name + " conditional evaluated to False, continuing execution for " + h.Name
	e.emit(event.Notice{Message: "META: " + reason, Verbosity: 2})
	data := value.NewDict("skip_reason", reason)
	if name == "end_host" {
		data.Set("msg", strings.Replace(reason, "False", "false", 1))
	}
	e.emit(event.Result{Task: &banner, Host: h.Name, Status: event.Skipped, Data: data})
	return false, nil
}

func refuseInHandler(_ context.Context, s *step, _ *Host) error {
	if s.source.Handler {
		return errors.New("flush_handlers cannot be used as a handler")
	}
	return nil
}

func resetConnection(ctx context.Context, s *step, h *Host) error {
	return s.task.ResetConnection(ctx, h.vars)
}

func refreshInventory(_ context.Context, s *step, _ *Host) error {
	return s.batch.engine.parts.Scopes.RefreshInventory()
}

func clearFacts(_ context.Context, s *step, _ *Host) error {
	for _, h := range s.batch.hosts {
		s.batch.engine.parts.Scopes.ClearFacts(h.vars)
	}
	return nil
}

func clearHostErrors(_ context.Context, s *step, _ *Host) error {
	s.batch.engine.mu.Lock()
	defer s.batch.engine.mu.Unlock()
	s.batch.engine.failLater = nil
	for _, h := range s.batch.hosts {
		h.progress.clearErrors()
		s.batch.play.journal.ErrorsCleared(h)
	}
	return nil
}

func endHost(_ context.Context, s *step, h *Host) error {
	s.batch.engine.mu.Lock()
	defer s.batch.engine.mu.Unlock()
	h.progress.endHost()
	s.batch.play.vars.HostsChanged()
	return nil
}

func endRole(_ context.Context, s *step, h *Host) error {
	if s.source.Handler {
		return errors.New("Cannot execute 'end_role' from a handler")
	} else if s.source.Role == nil {
		return errors.New("Cannot execute 'end_role' from outside of a role")
	}
	h.leaving = s.source.Role
	return nil
}

func endWith(ending ending) func(context.Context, *step, *Host) error {
	return func(_ context.Context, s *step, _ *Host) error {
		s.batch.engine.mu.Lock()
		defer s.batch.engine.mu.Unlock()
		s.batch.ending = ending
		return nil
	}
}
