package scope

import (
	"slices"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// listing is what the inventory says of a host, kept until the inventory changes.
type listing struct {
	revision int
	dirs     []string
	magic    *value.Dict
	layers   []*value.Dict // the highest first
}

// listingOf also reads the group_vars and host_vars in dirs.
func (r *Run) listingOf(h *Host, dirs []string) (*listing, error) {
	hosts := r.Inventory()
	revision := hosts.Revision()
	if known := h.listed.Load(); known != nil && known.revision == revision && slices.Equal(known.dirs, dirs) {
		return known, nil
	}
	fresh := &listing{revision: revision, dirs: dirs, magic: hostMagic(h.Name, hosts.GroupNames(h.Name))}
	if _, known := hosts.Host(h.Name); !known { // a delegate outside the inventory
		layers, err := hosts.GroupLayers("all", dirs)
		fresh.layers = highestFirst(layers)
		return fresh, err
	}
	layers, err := hosts.Layers(h.Name, dirs)
	if err != nil {
		return nil, &diag.Error{Exit: diag.ExitParse, Err: err}
	}
	fresh.layers = highestFirst(layers)
	h.listed.Store(fresh)
	return fresh, nil
}

func highestFirst(layers []inventory.Layer) []*value.Dict {
	dicts := make([]*value.Dict, 0, len(layers))
	for _, layer := range slices.Backward(layers) {
		dicts = append(dicts, layer.Vars)
	}
	return dicts
}

// HostNames lists the hosts of the inventory.
func (r *Run) HostNames() []string { return playbook.Texts(r.Inventory().Groups().At("all")) }

// RefreshInventory reads the inventory's sources again.
func (r *Run) RefreshInventory() error {
	err := r.Inventory().Refresh()
	for _, entry := range r.hosts.Range {
		entry.(*Host).listed.Store(nil)
	}
	return err
}

// JoinGroup puts a host into a group, and that into its parents.
func (r *Run) JoinGroup(h *Host, group string, parents []string) error {
	_, err := r.Inventory().AddToGroup(h.Name, group, parents)
	h.listed.Store(nil)
	return err
}

// AddHost adds a host to the inventory, or groups and variables to a host that is there.
func (p *Play) AddHost(name string, groups []string, variables *value.Dict) (changed bool, err error) {
	if changed, err = p.run.Inventory().AddHost(name, groups, variables); err != nil {
		return false, err
	}
	p.run.Host(name).listed.Store(nil)
	p.run.options.Secrets.AddHosts(name)
	if changed {
		p.mu.Lock()
		p.hosts = append(p.hosts, name) // Ansible lists it in ansible_play_hosts, though it runs no task
		p.mu.Unlock()
		p.HostsChanged()
	}
	return changed, nil
}

// hostvars implements vars.Hosts. It shows each host's own variables, without those of the play.
type hostvars struct {
	run   *Run
	dirs  []string
	magic *value.Dict
}

func (v hostvars) Names() []string { return v.run.HostNames() }

func (v hostvars) Layers(name string) ([]*value.Dict, error) {
	if _, ok := v.run.Inventory().Host(name); !ok {
		return nil, nil
	}
	v.run.options.OnHostVars(name)
	stack, err := v.run.stack(v.run.Host(name), v.dirs, playLayers{playMagic: v.magic})
	return stack.Layers, err
}
