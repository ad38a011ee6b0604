package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// notify notes handlers for a host. It returns false if one is missing and that ends the run.
func (st *step) notify(m *member, result *outcome) bool {
	for _, name := range result.notifications() {
		if result.seq > 0 && !st.task.Handler {
			m.noticed[name] = max(m.noticed[name], result.seq)
		}
		handlers := st.handlersFor(name)
		switch {
		case len(handlers) == 0:
			err := st.errorf("The requested handler '%s' was not found in either the main handlers list nor in "+
				"the listening handlers list", name)
			if st.config.Bool("ERROR_ON_MISSING_HANDLER") {
				st.abort(err)
				return false
			}
			st.warn(err.Error())
		case st.task.Handler:
			for _, handler := range handlers {
				m.notifyHandler(handler, result.seq)
			}
		case !slices.Contains(m.notifications, name):
			// Kept by name: a role that is included later may bring a handler that wins.
			m.notifications = append(m.notifications, name)
			st.emit(event.Notice{Message: "Notification for handler " + name + " has been saved.", Verbosity: 2})
		}
	}
	return true
}

// handlersFor returns the handler that wins that name, and those that listen to it.
func (p *playRun) handlersFor(notification string) (found []*playbook.Task) {
	named := false
	var listeners []string
	for _, handler := range p.play.HandlersByRank() {
		name := p.handlerName(handler)
		answers := func(title value.Value) bool {
			text, role := value.Str(title), handler.Role
			return notification == text ||
				(role != nil && (notification == role.Name+" : "+text || notification == role.FullName()+" : "+text))
		}
		if !named && name != "" && answers(name) {
			named, found = true, append(found, handler)
		}
		listens := slices.ContainsFunc(playbook.Listed(handler.Own("listen")), answers)
		if listens && (name == "" || !slices.Contains(listeners, name)) {
			listeners, found = append(listeners, name), append(found, handler)
		}
	}
	return found
}

func (p *playRun) handlerName(handler *playbook.Task) string {
	name, ok := p.handlerNames.Load(handler)
	if !ok {
		rendered, err := p.settings(handler).scope.Render(cmp.Or(handler.Own("name"), value.Value("")))
		if err != nil {
			if handler.Own("listen") == nil {
				p.warn("Handler '" + rawName(handler) + "' is unusable because it has no listen topics and the name " +
					"could not be templated (host-specific variables are not supported in handler names). The error: " + err.Error())
			}
			return ""
		}
		name = rendered.Value
		p.handlerNames.Store(handler, name)
	}
	return value.Str(name)
}

// flushHandlers runs the notified handlers, in the order in which they were defined.
func (p *playRun) flushHandlers(ctx context.Context, hosts []*member, around guard) {
	hosts = p.active(hosts)
	resolved := map[string][]*playbook.Task{}
	pending := false
	for _, m := range hosts {
		for _, name := range m.notifications {
			if resolved[name] == nil {
				resolved[name] = p.handlersFor(name)
			}
			for _, handler := range resolved[name] {
				if !m.notified[handler] && p.options.Verbosity > 1 {
					p.emit(event.Notice{Message: "NOTIFIED HANDLER " + taskTitle(handler, p.handlerName(handler)) + " for " + m.name, Verbosity: 2})
				}
				m.notifyHandler(handler, m.noticed[name])
			}
		}
		m.notifications = nil
		pending = pending || len(m.notified) > 0
	}
	if !pending {
		return
	}
	for _, handler := range p.play.Handlers() {
		notified := slices.DeleteFunc(p.active(hosts), func(m *member) bool { return !m.notified[handler] })
		for _, m := range notified {
			delete(m.notified, handler)
			m.floor = m.notifier[handler]
		}
		p.runTasks(ctx, []*playbook.Task{handler}, notified, around)
	}
}
