package scope

import (
	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// gathering is what the settings say about gathering facts.
type gathering struct {
	policy  string // implicit, explicit or smart
	options *value.Dict
}

// gatherOptions are the keywords of a play that go to the module, each with its setting.
var gatherOptions = [][2]string{
	{"gather_subset", "DEFAULT_GATHER_SUBSET"}, {"gather_timeout", "DEFAULT_GATHER_TIMEOUT"}, {"fact_path", "DEFAULT_FACT_PATH"},
}

func readGathering(c *config.Config) gathering {
	g := gathering{policy: c.String("DEFAULT_GATHERING"), options: &value.Dict{}}
	for _, option := range gatherOptions {
		if v, _ := c.Lookup(option[1]); c.Given(option[1]) {
			g.options.Set(option[0], v)
		}
	}
	return g
}

// GatherTask returns the task with which the play begins, or nil if it gathers no facts.
func (p *Play) GatherTask() *playbook.Task {
	root, settings := p.source.Root, p.run.gathering
	if !p.Keywords(root).FlagOr("gather_facts", settings.policy != "explicit") {
		return nil
	}
	args, keywords := settings.options.Clone(), value.NewDict("name", "Gathering Facts", "run_once", false)
	for _, option := range gatherOptions {
		if v := root.Own(option[0]); v != nil {
			args.Set(option[0], v)
		}
	}
	if !value.Truthy(root.Own("tags")) {
		keywords.Set("tags", "always")
	}
	return root.Block[0].Implicit(catalog.GatherFacts, args, keywords)
}

// NeedsFacts is false for a host that smart gathering spares that task.
func (r *Run) NeedsFacts(h *Host) bool { return r.gathering.policy != "smart" || !r.hasGathered(h) }

func (r *Run) hasGathered(h *Host) bool { return r.learnedOf(h).facts.Has(protocol.GatheredFact) }
