package callbacks

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/python"
	"github.com/wasible/wasible/host/internal/report"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Parts are what callbacks work with.
type Parts struct {
	Config      *config.Config
	Screen      report.Options
	Mask        func(text string) string // for what a callback has learnt by itself
	Controller  func() catalog.Controller
	ProjectDirs []string
	CommandLine *value.Dict // for context.CLIARGS
	// Abort ends the run, for a callback that calls sys.exit.
	Abort func(error)
}

// Running is an event.Format. All its methods but Close are for the goroutine that has the screen.
// It must never emit an event itself, since the queue that it is called from may be full.
type Running struct {
	parts     Parts
	callbacks []*callback
	screen    *report.Callbacks
	calls     translator
	waiting   []func() // lines that are yet to be printed

	mu       sync.Mutex
	failures error
	finished bool
}

type callback struct {
	definition *catalog.Definition
	hasScreen  bool
	paths      []string
	hears      map[string]bool // the methods that it has
	isOver     bool
}

// Start makes an instance of each callback, and fails if one cannot run. What they display waits for Flush.
func Start(chosen Chosen, parts Parts) (*Running, error) {
	r := &Running{parts: parts, screen: report.NewCallbacks(parts.Screen), calls: translator{tasks: map[*event.Task]string{}}}
	for _, plugin := range chosen.All() {
		if err := r.start(plugin, plugin == chosen.Stdout); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *Running) start(plugin *python.Plugin, hasScreen bool) error {
	c := &callback{definition: plugin.Definition, hasScreen: hasScreen, hears: map[string]bool{}}
	if err := c.definition.Load(context.Background()); err != nil {
		return err
	}
	description, _ := plugin.Describe() // Load has
	var notes string
	c.paths, notes = writablePaths(description.Documentation, c.definition.Grant.Controller, r.parts.Config, r.parts.ProjectDirs)
	screen := r.parts.Screen
	answer, err := r.call(c, value.NewDict("start", value.NewDict(
		"verbosity", screen.Verbosity, "columns", max(screen.Width, 79), "color", hasScreen && screen.Out.Palette != nil,
		"command_line", r.parts.CommandLine)))
	if err != nil {
		return fmt.Errorf("%s cannot start: %w%s%s", c.definition, err, notes, displayed(answer))
	}
	if notes != "" {
		r.warn(c.definition.String() + " is held to its grant" + notes)
	}
	for _, method := range playbook.Texts(answer.At("hears")) {
		c.hears[method] = true
	}
	r.callbacks = append(r.callbacks, c)
	return nil
}

func displayed(answer *value.Dict) (text string) {
	for _, line := range playbook.Listed(answer.At("lines")) {
		fields, _ := line.(*value.Dict)
		text += "\n" + value.Str(fields.At("text"))
	}
	return text
}

var errExit = errors.New("it has called sys.exit")

// call's other side is wasible/kinds/callback.py.
func (r *Running) call(c *callback, request *value.Dict) (*value.Dict, error) {
	caller := catalog.Caller{Controller: r.parts.Controller(), Settings: c.paths, Warn: r.warn}
	v, err := c.definition.Call(context.Background(), caller, nil, request)
	answer, _ := v.(*value.Dict)
	for _, line := range playbook.Listed(answer.At("lines")) {
		fields, _ := line.(*value.Dict)
		switch text, to := value.Str(fields.At("text")), fields.At("to"); {
		case to == "warning":
			r.warn(text)
		case c.definition.Grant.Controller.Show:
			r.waiting = append(r.waiting, func() { r.screen.Print(r.parts.Mask(text), to == "stderr", c.hasScreen) })
		default:
			r.warn(c.definition.String() + " has lines to display, but its grant lacks controller: {show: true}")
		}
	}
	if status, exits := answer.Get("exit"); exits {
		err = fmt.Errorf("%w(%s)", errExit, value.Repr(status))
	}
	return answer, err
}

func (r *Running) warn(message string) {
	r.waiting = append(r.waiting, func() { r.screen.Warn(r.parts.Mask(message)) })
}

// Flush prints what the callbacks have displayed.
func (r *Running) Flush() {
	for _, show := range r.waiting {
		show()
	}
	r.waiting = nil
}

// HasScreen reports whether one of them stands in for the built-in output. That comes back if the callback crashes.
func (r *Running) HasScreen() bool { return r.callbacks[0].hasScreen && !r.callbacks[0].isOver }

// Show implements event.Format.
func (r *Running) Show(e event.Event, _ time.Time) {
	for _, request := range r.calls.of(e) {
		for _, c := range r.callbacks {
			if c.hears[value.Str(request.At("method"))] {
				r.send(c, request)
			}
		}
	}
}

func (r *Running) send(c *callback, request *value.Dict) {
	if c.isOver {
		return
	}
	defer r.Flush()
	_, err := r.call(c, request)
	if err == nil {
		return
	}
	c.isOver, err = true, fmt.Errorf("%s has stopped: %w", c.definition, err)
	if errors.Is(err, errExit) {
		r.parts.Abort(err)
	} else {
		r.warn(err.Error())
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failures = errors.Join(r.failures, err)
}

// Finish lets each callback do what it has left for the end of its process. It gets no events after that.
func (r *Running) Finish() {
	for _, c := range r.callbacks {
		r.send(c, value.NewDict("finish", true))
		c.hears = nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.finished = true
}

// Close says which callbacks have not had all events.
func (r *Running) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.finished {
		return errors.Join(r.failures, errors.New("the run has ended before it could finish"))
	}
	return r.failures
}
