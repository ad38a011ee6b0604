package debugger

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/source"
	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Breakpoint is a line of a task. File is a path, or else the end of one.
type Breakpoint struct {
	File string
	Line int
}

func (b Breakpoint) String() string { return fmt.Sprintf("%s:%d", b.File, b.Line) }

type breakpoints struct {
	files   *datafile.Loader
	all     []*breakpoint
	lines   map[string][]string
	entered map[entry]bool
}

type breakpoint struct {
	Breakpoint
	exact                       os.FileInfo // if File is a path from the working folder
	matches                     map[string]bool
	fileSeen, taskSeen, reached bool
}

// entry is a host's way into a block or import that has a breakpoint.
type entry struct {
	node *playbook.Task
	host *scope.Host
}

func newBreakpoints(given []Breakpoint, files *datafile.Loader) *breakpoints {
	b := &breakpoints{files: files, lines: map[string][]string{}, entered: map[entry]bool{}}
	for _, point := range given {
		exact, _ := os.Stat(point.File)
		b.all = append(b.all, &breakpoint{Breakpoint: point, exact: exact, matches: map[string]bool{}})
	}
	return b
}

func (b *breakpoint) isIn(path string) bool {
	matches, known := b.matches[path]
	if !known {
		matches = strings.HasSuffix(path, "/"+filepath.Clean(b.File))
		if b.exact != nil {
			info, err := os.Stat(path)
			matches = err == nil && os.SameFile(info, b.exact)
		}
		b.matches[path] = matches
	}
	return matches
}

// spans reports whether a breakpoint is on one of the lines of a task or block.
func (points *breakpoints) spans(node *playbook.Task, b *breakpoint) bool {
	pos, cached := node.Pos, points.lines
	if !b.isIn(pos.File) {
		return false
	}
	b.fileSeen = true
	if cached[pos.File] == nil {
		data, _, _ := points.files.ReadFile(pos.File) // it has been read before
		cached[pos.File] = source.Lines(data)
	}
	return b.isWithin(pos, cached[pos.File])
}

// isWithin reports whether the breakpoint is on a line of the mapping at pos.
func (b *breakpoint) isWithin(pos value.Pos, lines []string) bool {
	if pos.Col == 0 { // JSON
		return b.Line == pos.Line
	}
	return pos.Line <= b.Line && b.Line <= source.End(lines, pos)
}

// named returns the task, or the block or import around it, on whose own lines a breakpoint is.
func (points *breakpoints) named(task *playbook.Task, b *breakpoint) *playbook.Task {
	for node := range task.Enclosing() {
		isWritten := node.Keywords().Pos().Line > 0 && (node.Args != nil || node.Own("block") != nil)
		if isWritten && points.spans(node, b) &&
			!slices.ContainsFunc(slices.Concat(node.Block, node.Rescue, node.Always), func(child *playbook.Task) bool { return points.spans(child, b) }) {
			b.taskSeen = true
			return node
		}
	}
	return nil
}

// hit names the breakpoint at which the hosts stop, if any. One on a block stops at its first task.
func (points *breakpoints) hit(task *playbook.Task, hosts []*scope.Host) (reason string) {
	for _, b := range points.all {
		node := points.named(task, b)
		stops := node == task
		for _, h := range hosts {
			if key := (entry{node, h}); node != nil && node != task && !points.entered[key] {
				points.entered[key], stops = true, true
			}
		}
		if stops {
			b.reached, reason = true, "Breakpoint "+b.String()
		}
	}
	return reason
}

// CheckBreakpoints refuses a breakpoint that can name no task, since the run would go on without a stop.
func (d *Debugger) CheckBreakpoints(plays []*playbook.Play) error {
	for _, b := range d.breakpoints.all {
		includes, stops := false, false
		for _, play := range plays {
			b.fileSeen = b.fileSeen || b.isIn(play.Root.Pos.File)
			for _, task := range slices.AppendSeq(slices.Clone(play.Handlers()), play.Root.Actions()) {
				includes = includes || task.IsInclude()
				stops = (d.breakpoints.named(task, b) != nil && !task.IsMeta()) || stops
			}
		}
		switch {
		case stops:
		case b.taskSeen:
			return diag.Optionsf("--break %s: a run cannot stop at a meta task", b)
		case !includes || (b.exact != nil && b.fileSeen):
			return diag.Optionsf("--break %s: %s", b, b.whyNot())
		case b.exact == nil:
			return diag.Optionsf("--break %s: %s; name a file that is included at run time by its path", b, b.whyNot())
		case !d.breakpoints.mayHoldTask(b):
			return diag.Optionsf("--break %s: that is not a line of a task", b)
		}
	}
	return nil
}

// mayHoldTask looks at a file that no play has loaded yet.
func (points *breakpoints) mayHoldTask(b *breakpoint) bool {
	data, _, _ := points.files.ReadFile(b.File) // what cannot be read has no lines
	content, _ := yaml.Load(data, b.File, 0)
	tasks, _ := value.AsSlice(content)
	lines := source.Lines(data)
	return slices.ContainsFunc(tasks, func(task value.Value) bool {
		written, _ := task.(*value.Dict)
		return b.isWithin(written.Pos(), lines)
	})
}

// ReportBreakpoints warns of those at which the run has not stopped.
func (d *Debugger) ReportBreakpoints() {
	for _, b := range d.breakpoints.all {
		if !b.reached && !d.detached.Load() {
			d.warn(fmt.Sprintf("--break %s was never reached: %s", b, b.whyNot()))
		}
	}
}

func (b *breakpoint) whyNot() string {
	switch {
	case b.taskSeen:
		return "no host came to that task"
	case b.fileSeen:
		return "no task that can run is on that line"
	}
	return "no tasks were loaded from such a file"
}
