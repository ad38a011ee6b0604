// Package report prints a run's events as Ansible's own callbacks do.
package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/sdk/value"
)

// Options are the settings that every format shares.
type Options struct {
	Out, Err    io.Writer
	Verbosity   int
	Color       bool
	Width       int // of banners
	DiffContext int
	Log         *Log

	HideSkipped, HideOK bool
	FailedToStderr      bool
	CheckMarkers        bool
	CustomStats         bool
}

type color string

const (
	plain     color = ""
	red       color = "0;31"
	green     color = "0;32"
	yellow    color = "0;33"
	blue      color = "0;34"
	cyan      color = "0;36"
	grey      color = "1;30"
	brightRed color = "1;31"
	purple    color = "1;35"
)

var statusColors = map[event.Status]color{
	event.OK: green, event.Changed: yellow, event.Skipped: cyan, event.Failed: red, event.Unreachable: brightRed,
}

type printer struct {
	Options
	warned map[string]bool
}

func newPrinter(options Options) printer { return printer{options, map[string]bool{}} }

func (p *printer) paint(c color, text string) string {
	if !p.Color || c == plain {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// A run must not stop half way because its output was closed, so write errors are dropped.
func (p *printer) lineTo(w io.Writer, c color, text string) {
	_, _ = io.WriteString(w, p.paint(c, strings.TrimSuffix(text, "\n"))+"\n")
	p.Log.Print(strings.Trim(text, "\n"))
}

func (p *printer) line(c color, format string, args ...any) {
	p.lineTo(p.Out, c, fmt.Sprintf(format, args...))
}

// aside prints the events that look the same in every format.
func (p *printer) aside(e event.Event) {
	switch e := e.(type) {
	case event.Warning:
		if !p.warned[e.Message] {
			p.warned[e.Message] = true
			p.lineTo(p.Err, purple, "[WARNING]: "+e.Message)
		}
	case event.Notice:
		if e.Verbosity == 0 {
			p.line(plain, "%s", e.Message)
		} else if p.Verbosity >= e.Verbosity {
			p.line(blue, "%s", e.Message)
		}
	}
}

// dump prints a result's data without what the status line has said already.
func (p *printer) dump(data *value.Dict, action string, indent bool) string {
	data = data.Clone()
	hidden := []string{"failed", "skipped", "exception", "warnings", "deprecations"}
	if p.Verbosity < 3 {
		hidden = append(hidden, "invocation", "diff")
	}
	if action == "debug" {
		hidden = append(hidden, "changed", "skip_reason")
		if msg, ok := data.Get("msg"); ok {
			data = value.NewDict("msg", msg)
		}
	}
	for _, key := range hidden {
		data.Delete(key)
	}
	return toJSON(withoutInternalKeys(data), indent || p.Verbosity > 2)
}

func withoutInternalKeys(v value.Value) value.Value {
	if d, ok := v.(*value.Dict); ok {
		out := &value.Dict{}
		for key, item := range d.All() {
			if name, _ := key.(string); !strings.HasPrefix(name, "_ansible_") {
				out.Set(key, withoutInternalKeys(item))
			}
		}
		return out
	}
	items, ok := value.AsSlice(v)
	if !ok {
		return v
	}
	out := make([]value.Value, len(items))
	for i, item := range items {
		out[i] = withoutInternalKeys(item)
	}
	return value.NewList(out...)
}

func toJSON(v value.Value, indent bool) string {
	if indent {
		return indentedJSON(v, "    ")
	}
	return indentedJSON(v, "")
}

func indentedJSON(v value.Value, indent string) string {
	options := pyjson.Options{SortKeys: true, Unicode: true, Indent: indent}
	text, err := pyjson.Dumps(v, options)
	if err != nil { // keys of mixed types have no order
		options.SortKeys = false
		text, err = pyjson.Dumps(v, options)
	}
	if err != nil {
		return value.Repr(v)
	}
	return text
}
