package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/journal"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

var (
	// The other meta actions run once, and the first host decides their condition.
	metaForEachHost   = []string{"noop", "reset_connection", "end_host", "flush_handlers"}
	metaUnconditional = []string{"noop", "reset_connection", "refresh_inventory"}
	metaNotices       = map[string]string{
		"noop": "noop", "flush_handlers": "triggered running handlers for HOST", "refresh_inventory": "inventory successfully refreshed",
		"clear_facts": "facts cleared", "clear_host_errors": "cleared host errors", "reset_connection": "reset connection",
		"end_batch": "ending batch", "end_play": "ending play", "end_host": "ending play for HOST",
	}
)

func (st *step) runMeta(ctx context.Context, hosts []*member) {
	action := value.Str(st.task.Args.At(playbook.RawParams))
	hosts, _ = st.admit(hosts, st.lockstep && !slices.Contains(metaForEachHost, action))
	conditions := st.task.Gathered("when")
	if slices.Contains(metaUnconditional, action) && len(conditions) > 0 {
		st.warn(action + " task does not support when conditional")
		conditions = nil
	}
	var flushing []*member
	for _, m := range hosts {
		own := st.newStep(st.task) // each host sees which of those before it have left
		c := &call{step: own, host: m.host, settings: *own.settingsFor(m.host)}
		c.where = c.scope
		skip, err := st.skipsMeta(c, m, action, conditions)
		if err == nil && !skip {
			if err = c.meta(ctx, action, m); action == "flush_handlers" {
				flushing = append(flushing, m)
			}
		}
		if err != nil {
			st.abort(st.errorf("%w", err))
			return
		}
	}
	st.flushHandlers(ctx, flushing, st.around)
}

// skipsMeta checks a meta task's conditions and reports what comes of them. What an earlier run found stands.
func (st *step) skipsMeta(c *call, m *member, action string, conditions []value.Value) (skip bool, err error) {
	if v := st.visits[m.host]; v.isRestored() {
		return v.past.State == journal.Skipped, nil
	}
	banner := *st.banner // Ansible shows it again for each host
	st.emit(&banner)
	if _, skip, err = firstFalse(c.scope, conditions); err != nil {
		return false, err
	}
	if skip || metaNotices[action] != "" { // else it is a mistake, which is yet to be mended
		st.keepDecision(m, skip)
	}
	if !skip {
		st.emit(event.Notice{Message: "META: " + strings.ReplaceAll(metaNotices[action], "HOST", m.name), Verbosity: 2})
		return false, nil
	}
	reason := action + " conditional evaluated to False, continuing execution for " + m.name
	st.emit(event.Notice{Message: "META: " + reason, Verbosity: 2})
	data := value.NewDict("skip_reason", reason)
	if action == "end_host" {
		data.Set("msg", strings.Replace(reason, "False", "false", 1))
	}
	st.emit(event.Result{Task: &banner, Host: m.name, Status: event.Skipped, Data: data})
	return true, nil
}

func (c *call) meta(ctx context.Context, action string, m *member) error {
	switch action {
	case "noop":
	case "flush_handlers":
		if c.task.Handler {
			return actionError("flush_handlers cannot be used as a handler")
		}
	case "refresh_inventory":
		return c.refreshInventory()
	case "clear_facts":
		for _, each := range c.members {
			c.clearFacts(each.host)
		}
	case "reset_connection":
		if err := c.resolveDelegate(ctx); err != nil {
			return err
		}
		endpoint, _, err := c.connection()
		if err == nil {
			c.pool.Reset(endpoint)
		}
		return err
	case "clear_host_errors", "end_batch", "end_play", "end_host":
		c.steer(action, m)
	default:
		return actionErrorf("invalid meta action requested: %s", action)
	}
	return nil
}

func (p *playRun) steer(action string, m *member) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch action {
	case "clear_host_errors":
		// A host in an always section goes on. The others take part again from the next play on.
		for _, each := range p.members {
			each.ended = each.ended || each.failing
			each.failed, each.unreachable, each.counted = false, false, false
			each.pardons++
			p.settleFailures(each, 0)
		}
	case "end_host":
		m.ended = true
		p.remove(m)
	default:
		p.endBatch, p.endPlay = true, action == "end_play"
	}
}
