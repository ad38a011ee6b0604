// Package runtest runs playbooks in a test, in milliseconds: no WebAssembly is compiled and no process starts.
//
//   - runtest.go: a Project, which runs a playbook through the real engine and keeps its events.
//   - fleet.go: the hosts, which note each piece of work and can be told to fail at it.
//
// Playbooks have the actions, Jinja's own filters, and three modules that each do the work that
// their text names: "do: one" reports a change, "look: one" is read-only, and "bounce: one" is disruptive.
package runtest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/project"
	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Project is a folder with a site.yml, and the hosts that it runs on.
type Project struct {
	Dir   string
	Hosts string // as for -i
	Fleet Fleet
	// Options and How are as the command line would give them. Forks begins at 1, so that the work has one order.
	Options project.Options
	How     project.RunOptions

	t testing.TB
}

// New returns a project with these files, for the hosts a and b.
func New(t testing.TB, files map[string]string) *Project {
	p := &Project{Dir: t.TempDir(), Hosts: "a,b", Options: project.Options{Forks: 1}, t: t}
	for name, content := range files {
		p.Write(name, content)
	}
	return p
}

// Play returns the text of a play on all hosts that gathers no facts. Its other keywords are in flow style.
func Play(keywords string) string { return "- {hosts: all, gather_facts: false, " + keywords + "}\n" }

// Write adds or replaces a file.
func (p *Project) Write(name, content string) {
	path := filepath.Join(p.Dir, name)
	p.must(os.MkdirAll(filepath.Dir(path), 0o700))
	p.must(os.WriteFile(path, []byte(content), 0o600))
}

func (p *Project) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// Outcome is what came of a run.
type Outcome struct {
	Status int
	Err    error
	Done   string        // as Fleet.Done gives it
	Events []event.Event // masked, as a report would get them
}

// Run runs site.yml.
func (p *Project) Run() Outcome {
	p.t.Helper()
	secrets, kept := &redact.Set{}, &recorder{}
	options := p.Options
	options.Config, options.Files = cmp.Or(options.Config, config.Defaults()), &datafile.Loader{Secrets: secrets}
	options.Secrets, options.Pool = secrets, &p.Fleet
	options.Sink = &redact.Sink{Secrets: secrets, Screen: &recorder{}, Others: []event.Sink{kept}}
	plugins, err := project.OpenPlugins(options)
	p.must(err)
	for name, traits := range map[string]protocol.Traits{"do": {}, "look": {ReadOnly: true}, "bounce": {Disruptive: true}} {
		plugins.Catalog.Add(workModule(name, traits))
	}
	hosts, err := inventory.Load([]string{p.Hosts + ","}, inventory.Options{})
	p.must(err)
	opened := project.New(plugins, hosts)
	defer opened.Close()
	book, err := opened.Load(filepath.Join(p.Dir, "site.yml"))
	p.must(err)
	status, err := opened.Run(p.t.Context(), []project.Playbook{book}, p.How)
	return Outcome{Status: status, Err: err, Done: p.Fleet.Done(), Events: kept.events}
}

func workModule(name string, traits protocol.Traits) *catalog.Definition {
	entry := protocol.Entry{Open: true, FreeForm: "work", Traits: traits}
	return catalog.NewModule(name, entry, func(ctx context.Context, task catalog.Task) (*value.Dict, error) {
		work := value.Str(task.Options.At("work"))
		results, err := task.Target.Do(ctx, []target.Op{{Op: protocol.Op{Op: protocol.OpExec, Argv: []string{work}}}})
		if err != nil {
			return nil, err
		}
		return value.NewDict("changed", !traits.ReadOnly, "rc", results[0].RC, "stdout", work), nil
	})
}

// Recap gives the last recap without its zeros, such as "a ok=2 changed=2; b failed=1".
func (o Outcome) Recap() string {
	var hosts []string
	for _, e := range o.Events {
		if recap, ok := e.(event.Recap); ok {
			hosts = nil
			for _, tally := range recap.Hosts {
				hosts = append(hosts, describe(tally))
			}
		}
	}
	return strings.Join(hosts, "; ")
}

func describe(t event.Tally) string {
	text, names := t.Host, strings.Fields("ok changed unreachable failed skipped rescued ignored")
	for i, count := range []int{t.OK, t.Changed, t.Unreachable, t.Failed, t.Skipped, t.Rescued, t.Ignored} {
		if count > 0 {
			text += fmt.Sprintf(" %s=%d", names[i], count)
		}
	}
	return text
}

// Results returns the results of tasks, without those of their items.
func (o Outcome) Results() (results []event.Result) {
	for _, e := range o.Events {
		if result, ok := e.(event.Result); ok && !result.Item {
			results = append(results, result)
		}
	}
	return results
}

type recorder struct {
	mu     sync.Mutex
	events []event.Event
}

func (r *recorder) Emit(e event.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = append(r.events, e)
}
