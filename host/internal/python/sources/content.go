package sources

import (
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// The Python side of these is wasible/inventory.py.

func encodeContent(content *inventory.Content) *value.Dict {
	hosts, groups := value.NewList(), value.NewList()
	for _, host := range content.Hosts {
		hosts.Items = append(hosts.Items, host.Name)
	}
	for _, g := range content.Groups {
		groups.Items = append(groups.Items, value.NewDict("name", g.Name, "hosts", g.Hosts, "children", g.Children, "priority", g.Priority))
	}
	return value.NewDict("hosts", hosts, "groups", groups)
}

func (r *runner) decodeMembers(list value.Value, areGroups bool, at value.Pos) (members []inventory.Member) {
	items, _ := value.AsSlice(list)
	for _, item := range items {
		fields, _ := item.(*value.Dict)
		name, _ := fields.At("name").(string)
		priority, _ := fields.At("priority").(int64)
		set, _ := fields.At("set").(*value.Dict)
		members = append(members, inventory.Member{
			Entity: inventory.Entity{Name: name, IsGroup: areGroups},
			Group:  inventory.Group{Hosts: playbook.Texts(fields.At("hosts")), Children: playbook.Texts(fields.At("children")), Priority: int(priority)},
			IsNew:  fields.At("is_new") == true, Set: r.restore(set, at), Unset: playbook.Texts(fields.At("unset")),
		})
	}
	return members
}
