package report

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
	"unicode"

	"golang.org/x/text/width"

	"github.com/wasible/wasible/host/internal/event"
)

const tick = 100 * time.Millisecond

// The cursor is left at the start of the progress line, and erasing clears all below it too:
// a window that was made narrower may have wrapped the line.
const (
	eraseLine         = "\r\x1b[J"
	noWrap, wrapAgain = "\x1b[?7l", "\x1b[?7h"
)

// Progress keeps a line at the foot of a terminal that says what is running. A nil Progress does nothing.
type Progress struct {
	terminal io.Writer
	columns  func() int

	mu        sync.Mutex
	drawn     string
	suspended int
	stop      func() // ends the clock, if it is going

	play    event.PlayStart
	tasks   map[string]*taskProgress // by ID
	running map[string]hostProgress
}

type taskProgress struct {
	task         *event.Task
	began        time.Time
	done, failed int
}

type hostProgress struct {
	*taskProgress
	since time.Time
}

// NewProgress returns a progress line. columns gives the terminal's width of the moment.
func NewProgress(terminal io.Writer, columns func() int) *Progress {
	return &Progress{terminal: terminal, columns: columns, tasks: map[string]*taskProgress{}, running: map[string]hostProgress{}}
}

// Show implements event.Format.
func (p *Progress) Show(e event.Event, at time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e := e.(type) {
	case event.PlayStart:
		p.play = e
		clear(p.tasks)
		if p.stop == nil {
			p.startClock()
		}
	case *event.Task:
		if p.play.Lockstep {
			clear(p.tasks)
		}
	case event.Start:
		id := e.Task.ID()
		if p.tasks[id] == nil {
			p.tasks[id] = &taskProgress{task: e.Task, began: at}
		}
		p.running[e.Host] = hostProgress{p.tasks[id], at}
	case event.Result:
		if host, ok := p.running[e.Host]; ok && !e.Item {
			delete(p.running, e.Host)
			host.done++
			if isFailure(e) && !e.Ignored {
				host.failed++
			}
		}
	case event.Recap, event.End:
		clear(p.running)
		p.erase()
		if p.stop != nil {
			p.stop()
			p.stop = nil
		}
	}
}

// startClock also watches for an interrupt, after which the program may end at any moment.
func (p *Progress) startClock() {
	interrupted, stopped := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(interrupted, os.Interrupt, syscall.SIGTERM)
	p.stop = func() { close(stopped) }
	go func() {
		clock := time.NewTicker(tick)
		defer clock.Stop()
		defer signal.Stop(interrupted)
		for {
			select {
			case <-clock.C:
				p.draw()
			case <-interrupted:
				p.Suspend()
				return
			case <-stopped:
				return
			}
		}
	}()
}

func (p *Progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.suspended > 0 || len(p.running) == 0 {
		p.erase()
		return
	}
	// The last column stays free: some terminals wrap as soon as it is filled.
	if line := fitted(p.describe(time.Now()), p.columns()-1); line != p.drawn {
		p.drawn = line
		_, _ = io.WriteString(p.terminal, eraseLine+noWrap+line+wrapAgain+"\r")
	}
}

func (p *Progress) erase() {
	if p.drawn != "" {
		p.drawn = ""
		_, _ = io.WriteString(p.terminal, eraseLine)
	}
}

// describe words the line for the task that has been running longest. The counts come first, as a narrow window cuts the end.
func (p *Progress) describe(now time.Time) string {
	hosts := make([]string, 0, len(p.running))
	for name := range p.running {
		hosts = append(hosts, name)
	}
	slices.SortFunc(hosts, func(a, b string) int {
		return cmp.Or(p.running[a].since.Compare(p.running[b].since), strings.Compare(a, b))
	})
	oldest := p.running[hosts[0]]
	hosts = slices.DeleteFunc(hosts, func(name string) bool { return p.running[name].taskProgress != oldest.taskProgress })
	total, since := oldest.task.Hosts, oldest.began
	if !p.play.Lockstep {
		total, since = len(p.play.Hosts), oldest.since
	}
	line := fmt.Sprintf("[%d/%d done", min(oldest.done, total-len(hosts)), total)
	if oldest.failed > 0 {
		line += fmt.Sprintf(", %d failed", oldest.failed)
	}
	const named = 3
	line += fmt.Sprintf("] %s %s: %s", now.Sub(since).Truncate(time.Second), oldest.task.Name, strings.Join(hosts[:min(len(hosts), named)], ", "))
	if len(hosts) > named {
		line += fmt.Sprintf(" +%d", len(hosts)-named)
	}
	if elsewhere := len(p.running) - len(hosts); elsewhere > 0 {
		line += fmt.Sprintf(" (%d on other tasks)", elsewhere)
	}
	return line
}

// fitted makes text one harmless line of at most so many columns.
func fitted(text string, columns int) string {
	text = Harmless(strings.Join(strings.Fields(text), " "))
	for i, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case r == '\ufe0f': // it makes the symbol before it a wide one
			columns--
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			columns -= 2
		default:
			columns--
		}
		if columns < 0 {
			return text[:i]
		}
	}
	return text
}

// Suspend erases the line and keeps it away until resume is called.
func (p *Progress) Suspend() (resume func()) {
	if p == nil {
		return func() {}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.suspended++
	p.erase()
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.suspended--
	}
}

// Above returns a writer of whole lines that erases the progress line before it writes to w.
func (p *Progress) Above(w io.Writer) io.Writer {
	if p == nil {
		return w
	}
	return aboveProgress{p, w}
}

type aboveProgress struct {
	progress *Progress
	w        io.Writer
}

func (a aboveProgress) Write(data []byte) (int, error) {
	defer a.progress.Suspend()()
	return a.w.Write(data)
}
