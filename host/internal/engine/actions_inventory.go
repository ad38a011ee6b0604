package engine

import (
	"context"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

func (c *call) addHost(context.Context) (*outcome, error) {
	args := c.args.Clone()
	if raw, ok := args.Delete(playbook.RawParams); ok {
		more, isDict := raw.(*value.Dict)
		if !isDict {
			return nil, actionErrorf("Invalid raw parameters passed, requires a dictionary/mapping got a  %s", value.TypeName(raw))
		}
		args.Update(more)
	}
	c.args = args
	name := c.arg("name", "hostname", "host")
	if !value.Truthy(name) {
		return nil, actionError("name, host or hostname needs to be provided")
	}
	groups, err := groupList(c.arg("groupname", "groups", "group"))
	if err != nil {
		return nil, err
	}
	shown, defined := &value.Dict{}, &value.Dict{}
	for key, v := range args.All() {
		if !slices.Contains([]value.Value{"name", "hostname", "groupname", "groups"}, key) {
			shown.Set(key, v)
			defined.Set(key, vars.Marked(v, c.argMarks[value.Str(key)]))
		}
	}
	if address, port, err := net.SplitHostPort(value.Str(name)); err == nil {
		if n, err := strconv.Atoi(port); err == nil {
			name = address
			shown.Set("ansible_ssh_port", n)
			defined.Set("ansible_ssh_port", n)
		}
	}
	if err := refuseTemplates(append([]string{value.Str(name)}, groups...)); err != nil {
		return nil, err
	}
	c.secrets.addPasswordsAmong(shown)
	result := succeeded("changed", false, "add_host", value.NewDict("host_name", name, "groups", groups, "host_vars", shown))
	return c.withEffect(result, value.NewDict("name", name, "groups", groups, "vars", defined))
}

func (p *playRun) addToInventory(added *value.Dict) (changed bool, err error) {
	name := value.Str(added.At("name"))
	defined, _ := added.At("vars").(*value.Dict)
	if changed, err = p.inventory.AddHost(name, texts(added.At("groups")), defined); err != nil {
		return false, actionError(err.Error())
	}
	if p.inventoryChanged(name); changed {
		p.mu.Lock()
		p.all = append(p.all, name) // Ansible lists it in ansible_play_hosts, though it runs no task
		p.forgetHostLists()
		p.mu.Unlock()
	}
	return changed, nil
}

// refuseTemplates guards the names of hosts and groups, which are trusted
// wherever they are used, though a managed host may have chosen them.
func refuseTemplates(names []string) error {
	for _, name := range names {
		if strings.ContainsAny(name, "{}") {
			return actionErrorf("the name of a host or group cannot hold braces: %s", name)
		}
	}
	return nil
}

func groupList(v value.Value) (groups []string, err error) {
	items := playbook.Listed(v)
	if text, ok := v.(string); ok {
		items = value.Strings(strings.Split(text, ",")).Items
	} else if value.Truthy(v) && !isListValue(v) {
		return nil, actionError("Groups must be specified as a list.")
	}
	for _, item := range items {
		if name := strings.TrimSpace(value.Str(item)); name != "" {
			groups = append(groups, name)
		}
	}
	return unique(groups), nil
}

func (c *call) groupBy(context.Context) (*outcome, error) {
	if err := c.allow("key", "parents"); err != nil {
		return nil, err
	}
	if !c.args.Has("key") {
		return nil, actionError("the 'key' param is required when using group_by")
	}
	hyphenate := func(name value.Value) string { return strings.ReplaceAll(value.Str(name), " ", "-") }
	group, parents := hyphenate(c.arg("key")), []string{}
	for _, parent := range playbook.Listed(c.arg("parents")) {
		parents = append(parents, hyphenate(parent))
	}
	if len(parents) == 0 {
		parents = []string{"all"}
	}
	if err := refuseTemplates(append([]string{group}, parents...)); err != nil {
		return nil, err
	}
	isMember := slices.Contains(c.inventory.GroupNames(c.host.name), group)
	result := succeeded("changed", !isMember, "add_group", group, "parent_groups", parents)
	return c.withEffect(result, value.NewDict("group", group, "parents", parents))
}

func (st *step) joinGroup(h *host, joined *value.Dict) {
	if _, err := st.inventory.AddToGroup(h.name, value.Str(joined.At("group")), texts(joined.At("parents"))); err != nil {
		st.abort(st.errorf("%w", err))
	}
	st.inventoryChanged(h.name)
}
