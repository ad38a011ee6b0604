package sources

import (
	"fmt"
	"path/filepath"

	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/sdk/value"
)

type varsPlugin struct{ *runner }

// Vars implements inventory.VarsPlugin.
func (p varsPlugin) Vars(of inventory.Entity, dir string, stage inventory.Stage, view *inventory.View) (*value.Dict, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if runs, err := p.runsAtStage(stage, view); !runs {
		return nil, err
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	answer, err := p.call(value.NewDict("name", of.Name, "is_group", of.IsGroup, "path", dir), view, false)
	if err != nil {
		return nil, err
	}
	given, isDict := answer.(*value.Dict)
	if !isDict {
		return nil, fmt.Errorf("%s gave %s %s, not a dict of variables", p.definition, of.Name, value.TypeName(answer))
	}
	restored := p.restore(given, value.Pos{File: p.definition.File})
	if p.definition.GivesSecrets {
		if secrets := p.parts.Files.Secrets; secrets != nil {
			secrets.AddValue(given)
		}
		for name, v := range restored.All() {
			restored.SetAt(name, vars.MarkedSecret(v), restored.KeyPos(name))
		}
	}
	return restored, nil
}

// runsAtStage follows the plugin's option stage, or else run_vars_plugins.
func (p varsPlugin) runsAtStage(stage inventory.Stage, view *inventory.View) (bool, error) {
	if p.runsAt == nil {
		own, err := p.call(value.NewDict("asks_stage", true), view, false)
		if err != nil {
			return false, err
		}
		if own == nil && p.parts.Config.String("RUN_VARS_PLUGINS") == "start" {
			own = string(inventory.InventoryStage)
		}
		isEarly := own == string(inventory.InventoryStage)
		p.runsAt = map[inventory.Stage]bool{inventory.InventoryStage: isEarly || own == "all", inventory.TaskStage: !isEarly}
	}
	return p.runsAt[stage], nil
}
