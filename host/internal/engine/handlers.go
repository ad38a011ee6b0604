package engine

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/task"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// notify notes the handlers that a result asks for. It returns false if one is missing and that ends the run.
func (s *step) notify(h *Host, result *task.Result) bool {
	e := s.batch.engine
	for _, name := range result.Notifications() {
		handlers := s.batch.play.handlers.find(name)
		switch {
		case len(handlers) == 0:
			err := diag.Errorf(s.source.Pos, "The requested handler '%s' was not found in either the main handlers list nor in "+
				"the listening handlers list", name)
			if e.options.ErrorOnMissingHandler {
				e.parts.Abort(err)
				return false
			}
			e.warn(err.Error())
		case s.source.Handler:
			for _, handler := range handlers {
				h.due[handler] = append(h.due[handler], name)
			}
		case !slices.Contains(h.notifications, name):
			// Kept by name: a role that is included later may bring a handler that wins.
			h.notifications = append(h.notifications, name)
			e.emit(event.Notice{Message: "Notification for handler " + name + " has been saved.", Verbosity: 2})
		}
	}
	return true
}

// flushHandlers runs the notified handlers, in the order in which they were defined.
func (b *batch) flushHandlers(ctx context.Context, hosts []*Host, around enclosingBlocks) {
	hosts = b.active(hosts)
	b.resolveNotifications(hosts)
	if !slices.ContainsFunc(hosts, func(h *Host) bool { return len(h.due) > 0 }) {
		return
	}
	for _, handler := range b.play.source.Handlers() {
		notified := where(b.active(hosts), func(h *Host) bool { return h.due[handler] != nil })
		for _, h := range notified {
			b.play.journal.BeginHandler(h, handler, h.due[handler])
			delete(h.due, handler)
		}
		b.runTasks(ctx, []*playbook.Task{handler}, notified, around)
	}
}

// resolveNotifications makes the handlers due that answer to the hosts' notifications now.
func (b *batch) resolveNotifications(hosts []*Host) {
	finder, found := &b.play.handlers, map[string][]*playbook.Task{}
	for _, h := range hosts {
		for _, name := range h.notifications {
			if found[name] == nil {
				found[name] = finder.find(name)
			}
			for _, handler := range found[name] {
				if h.due[handler] == nil {
					b.engine.parts.Tasks.ReportNotified(handler, finder.name, h.Name)
				}
				if h.due[handler] == nil && b.engine.options.Verbosity > 1 {
					b.engine.emit(event.Notice{Message: "NOTIFIED HANDLER " + handler.Title(finder.name(handler)) + " for " + h.Name, Verbosity: 2})
				}
				h.due[handler] = append(h.due[handler], name)
			}
		}
		h.notifications = nil
	}
}

// handlerFinder matches notifications to the handlers of a play.
type handlerFinder struct {
	vars  *scope.Play
	warn  func(string)
	names sync.Map // handler → its name, rendered
}

// find returns the handler that wins that name, and those that listen to it.
func (f *handlerFinder) find(notification string) (found []*playbook.Task) {
	named := false
	var listeners []string
	for _, handler := range f.vars.Source().HandlersByRank() {
		name := f.name(handler)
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

// name is "" for a handler without one, or whose name cannot be rendered yet.
func (f *handlerFinder) name(handler *playbook.Task) string {
	if known, ok := f.names.Load(handler); ok {
		return value.Str(known)
	}
	rendered, err := f.vars.Keywords(handler).Scope.Render(cmp.Or(handler.Own("name"), value.Value("")))
	if err != nil {
		if handler.Own("listen") == nil {
			f.warn("Handler '" + handler.RawName() + "' is unusable because it has no listen topics and the name " +
				"could not be templated (host-specific variables are not supported in handler names). The error: " + err.Error())
		}
		return ""
	}
	f.names.Store(handler, rendered.Value)
	return value.Str(rendered.Value)
}
