package inventory

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/wasible/wasible/sdk/value"
)

// Content is all the hosts and groups of an inventory, in their order.
type Content struct{ Hosts, Groups []Member }

// Member is a host or a group.
type Member struct {
	Entity
	Group // what a group holds
	// IsNew says that it owes nothing to an earlier one of its name.
	IsNew bool
	// Set and Unset are changes to the variables that it had.
	Set   *value.Dict
	Unset []string
}

// Entity names a host or a group.
type Entity struct {
	Name    string
	IsGroup bool
}

// View shows an inventory to a plugin, while it is being read or afterwards.
type View struct{ graph *graph }

// View shows the inventory as it is until the next Refresh.
func (inv *Inventory) View() *View {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return &View{inv.graph}
}

// Version differs between two views whose content may differ.
type Version struct {
	graph   *graph
	changes int
}

// Version is for keeping what has been worked out from a view.
func (v *View) Version() Version {
	v.graph.mu.Lock()
	defer v.graph.mu.Unlock()
	return Version{v.graph, v.graph.changes}
}

// Content has no variables.
func (v *View) Content() *Content {
	g := v.graph
	g.mu.Lock()
	defer g.mu.Unlock()
	content := &Content{}
	for _, h := range g.hostOrder {
		content.Hosts = append(content.Hosts, Member{Entity: Entity{Name: h.name}})
	}
	for _, of := range g.groupOrder {
		content.Groups = append(content.Groups, Member{Entity: Entity{of.name, true}, Group: of.describe()})
	}
	return content
}

// Vars returns those that the sources have set on a host or group, as they are written, or nil if there is none such.
func (v *View) Vars(of Entity) *value.Dict {
	g := v.graph
	g.mu.Lock()
	defer g.mu.Unlock()
	if of.IsGroup && g.groups[of.Name] != nil {
		return g.groups[of.Name].vars
	} else if h := g.lookup(of.Name); h != nil && !of.IsGroup {
		all := h.source.Clone()
		all.Update(h.vars)
		return all
	}
	return nil
}

// AllVars yields the variables of every group and host. The loop must not use the inventory.
func (v *View) AllVars() iter.Seq[*value.Dict] {
	return func(yield func(*value.Dict) bool) {
		g := v.graph
		g.mu.Lock()
		defer g.mu.Unlock()
		if !slices.ContainsFunc(g.groupOrder, func(of *group) bool { return !yield(of.vars) }) {
			_ = slices.ContainsFunc(g.hostOrder, func(h *host) bool { return !yield(h.vars) })
		}
	}
}

// become gives a graph that is being read the content that a plugin has left. What that lacks has been removed.
func (g *graph) become(content *Content) error {
	hosts, groups := g.hosts, g.groups
	g.hosts, g.hostOrder, g.localhost = map[string]*host{}, nil, nil
	g.groups, g.groupOrder = map[string]*group{}, nil
	for _, member := range content.Hosts {
		h, err := g.addHost(member.Name, 0)
		if err != nil {
			return err
		}
		if before := hosts[h.name]; before != nil && !member.IsNew {
			h.source, h.vars = before.source, before.vars
		}
		g.changeVars(h.vars, member)
	}
	for _, member := range content.Groups {
		if member.Name == "" || g.groups[member.Name] != nil {
			return fmt.Errorf("the group name '%s' is empty or comes twice", member.Name)
		}
		added := newGroup(member.Name)
		if before := groups[added.name]; before != nil && !member.IsNew {
			added.vars = before.vars
		} else {
			g.groupName(added.name) // for its warning: the plugin's side has applied the setting
		}
		added.priority, g.groups[added.name], g.groupOrder = member.Priority, added, append(g.groupOrder, added)
		g.changeVars(added.vars, member)
	}
	if g.all, g.ungrouped = g.groups["all"], g.groups["ungrouped"]; g.all == nil || g.ungrouped == nil {
		return errors.New("the groups all and ungrouped cannot be removed")
	}
	for _, member := range content.Groups {
		if err := g.fill(g.groups[member.Name], member.Group); err != nil {
			return err
		}
	}
	return nil
}

// changeVars does not merge dicts, since the plugin's side has.
func (g *graph) changeVars(vars *value.Dict, member Member) {
	for _, name := range member.Unset {
		vars.Delete(name)
	}
	for name, v := range member.Set.All() {
		g.noteReplaced(vars, name)
		vars.SetAt(name, v, member.Set.KeyPos(name))
	}
}

func (g *graph) fill(target *group, with Group) error {
	for _, name := range with.Hosts {
		if g.hosts[name] == nil {
			return fmt.Errorf("the group %s holds the host %s, which is not in the inventory", target.name, name)
		}
		target.addHost(g.hosts[name])
	}
	for _, name := range with.Children {
		if g.groups[name] == nil {
			return fmt.Errorf("the group %s holds the group %s, which is not in the inventory", target.name, name)
		}
		if _, err := target.addChild(g.groups[name]); err != nil {
			return err
		}
	}
	return nil
}
