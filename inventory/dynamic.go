package inventory

import (
	"fmt"

	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/sdk/value"
)

func (g *graph) addDynamicHost(name string, groupNames []string, vars *value.Dict) (changed bool, err error) {
	changed = g.hosts[name] == nil
	h, err := g.addHost(name, 0)
	if err != nil {
		return false, err
	}
	if changed {
		g.all.addHost(h)
	}
	if combined := datafile.Combine(h.vars, vars, g.MergeHashes); !value.Equal(h.vars, combined) {
		h.vars, changed = combined, true
	}
	groups := make([]*group, len(groupNames))
	for i, groupName := range groupNames {
		if groups[i], err = g.addGroup(groupName); err != nil {
			return changed, err
		}
		changed = groups[i].addHost(h) || changed
	}
	return changed, g.reconcile(groups, []*host{h})
}

func (g *graph) addDynamicGroup(hostName, groupName string, parentNames []string) (changed bool, err error) {
	h := g.lookup(hostName)
	if h == nil {
		return false, fmt.Errorf("%s cannot be matched in inventory", hostName)
	}
	target, err := g.addGroup(groupName)
	if err != nil {
		return false, err
	}
	touched := []*group{target}
	for _, name := range parentNames {
		parent, err := g.addGroup(name)
		if err != nil {
			return changed, err
		}
		added, err := parent.addChild(target)
		if err != nil {
			return changed, err
		}
		touched, changed = append(touched, parent), changed || added
	}
	changed = target.addHost(h) || changed
	return changed, g.reconcile(touched, []*host{h})
}
