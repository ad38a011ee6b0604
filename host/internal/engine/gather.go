package engine

import (
	"context"
	"slices"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func (p *playRun) gatherFacts(ctx context.Context, hosts []*member) {
	root := p.play.Root
	s := p.settings(root)
	gathering := p.config.String("DEFAULT_GATHERING")
	if wanted, _ := s.flagOr("gather_facts", gathering != "explicit"); !wanted {
		return
	}
	if gathering == "smart" {
		hosts = slices.DeleteFunc(slices.Clone(hosts), func(m *member) bool {
			return p.variables(m.host).facts.Has(protocol.GatheredFact) && !p.gatheredBefore(m)
		})
	}
	args, keywords := &value.Dict{}, value.NewDict("name", "Gathering Facts", "run_once", false)
	for keyword, setting := range map[string]string{
		"gather_subset": "DEFAULT_GATHER_SUBSET", "gather_timeout": "DEFAULT_GATHER_TIMEOUT", "fact_path": "DEFAULT_FACT_PATH",
	} {
		if v := root.Own(keyword); v != nil {
			args.Set(keyword, v)
		} else if v, given := p.givenSetting(setting); given {
			args.Set(keyword, v)
		}
	}
	if !value.Truthy(root.Own("tags")) {
		keywords.Set("tags", "always")
	}
	if task := root.Block[0].Implicit(catalog.GatherFacts, args, keywords); p.isSelected(task) {
		p.runStep(ctx, task, p.active(hosts), guard{})
	}
}
