package inventory

import (
	"slices"
	"sync"

	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/value"
)

// HostGroupVars is the one vars plugin that is built in. It reads group_vars and host_vars.
const HostGroupVars = "host_group_vars"

// Stage is when a vars plugin is asked, which decides the precedence of its answer.
type Stage string

const (
	// InventoryStage is only for the folders of the sources. Its variables count as if those had set them.
	InventoryStage Stage = "inventory"
	// TaskStage ranks with group_vars and host_vars.
	TaskStage Stage = "task"
)

// VarsPlugin gives variables to hosts and groups. It must be comparable.
type VarsPlugin interface {
	// Vars is called once for each question, with no lock held. It returns nil at a stage that is not the plugin's.
	Vars(of Entity, dir string, stage Stage, inventory *View) (*value.Dict, error)
}

// VarsPlugins are those that are not built in, around HostGroupVars. The later one wins.
type VarsPlugins struct{ Before, After []VarsPlugin }

func (o *Options) readsVarsFolders() bool {
	return slices.ContainsFunc(o.VarsEnabled, func(name string) bool { return fqcn.Short(name) == HostGroupVars })
}

// SetVarsPlugins replaces those of the options, as when a role brings another. It has no effect at InventoryStage, which is over.
func (inv *Inventory) SetVarsPlugins(plugins VarsPlugins) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	if now := inv.varsPlugins; !slices.Equal(now.Before, plugins.Before) || !slices.Equal(now.After, plugins.After) {
		inv.varsPlugins = plugins
		inv.revision++
	}
}

// A question stands in a layer until the lock has been released.
type question struct {
	plugin VarsPlugin
	of     Entity
	dir    string
	stage  Stage
}

func (s *stack) ask(plugins []VarsPlugin, level, dir string, stage Stage, entities ...Entity) {
	for _, plugin := range plugins {
		for _, of := range entities {
			layer := layerOf(level, of, nil)
			layer.question = &question{plugin, of, dir, stage}
			s.layers = append(s.layers, layer)
		}
	}
}

func (s *stack) askAtInventoryStage(level string, of Entity) {
	for _, dir := range s.files.sourceDirs {
		s.ask(s.VarsPlugins.Before, level, dir, InventoryStage, of)
		s.ask(s.VarsPlugins.After, level, dir, InventoryStage, of)
	}
}

// answered puts the questions to their plugins, and returns the layers that have variables.
func (s *stack) answered() ([]Layer, error) {
	for i := 0; i < len(s.layers) && s.err == nil; i++ {
		q := s.layers[i].question
		if q == nil {
			continue
		}
		answer, known := s.answers.Load(*q)
		if !known {
			answer, _ = s.answers.LoadOrStore(*q, sync.OnceValues(func() (*value.Dict, error) {
				return q.plugin.Vars(q.of, q.dir, q.stage, &View{s.graph})
			}))
		}
		s.layers[i].Vars, s.err = answer.(func() (*value.Dict, error))()
	}
	return slices.DeleteFunc(s.layers, func(layer Layer) bool { return layer.Vars.Len() == 0 }), s.err
}
