package action

import (
	"context"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/host/internal/reshape"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

func addHost(_ context.Context, c *Call) (*Result, error) {
	args := c.Args.Clone()
	if raw, ok := args.Delete(playbook.RawParams); ok {
		more, isDict := raw.(*value.Dict)
		if !isDict {
			return nil, Refusef("Invalid raw parameters passed, requires a dictionary/mapping got a  %s", value.TypeName(raw))
		}
		args.Update(more)
	}
	c.Args = args
	name := c.arg("name", "hostname", "host")
	if !value.Truthy(name) {
		return nil, Refusef("name, host or hostname needs to be provided")
	}
	groups, err := groupList(c.arg("groupname", "groups", "group"))
	if err != nil {
		return nil, err
	}
	shown, defined := &value.Dict{}, &value.Dict{}
	for key, v := range args.All() {
		if !slices.Contains([]value.Value{"name", "hostname", "groupname", "groups"}, key) {
			shown.Set(key, v)
			defined.Set(key, vars.Marked(v, c.Marks[value.Str(key)]))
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
	c.Env.Secrets.AddNamed("", shown)
	result := returns("changed", false, "add_host", value.NewDict("host_name", name, "groups", groups, "host_vars", shown))
	result.Effect = Effect{AddHost, value.NewDict("name", name, "groups", groups, "vars", defined)}
	return result, nil
}

// refuseTemplates guards the names of hosts and groups, which are trusted
// wherever they are used, though a managed host may have chosen them.
func refuseTemplates(names []string) error {
	for _, name := range names {
		if strings.ContainsAny(name, "{}") {
			return Refusef("the name of a host or group cannot hold braces: %s", name)
		}
	}
	return nil
}

func groupList(v value.Value) (groups []string, err error) {
	items := playbook.Listed(v)
	if text, ok := v.(string); ok {
		items = value.Strings(strings.Split(text, ",")).Items
	} else if value.Truthy(v) && !isList(v) {
		return nil, Refusef("Groups must be specified as a list.")
	}
	for _, item := range items {
		if name := strings.TrimSpace(value.Str(item)); name != "" {
			groups = append(groups, name)
		}
	}
	return reshape.Unique(groups), nil
}

func groupBy(_ context.Context, c *Call) (*Result, error) {
	if err := c.allow("key", "parents"); err != nil {
		return nil, err
	}
	if !c.Args.Has("key") {
		return nil, Refusef("the 'key' param is required when using group_by")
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
	isMember := slices.Contains(c.Env.Scopes.Inventory().GroupNames(c.Host), group)
	result := returns("changed", !isMember, "add_group", group, "parent_groups", parents)
	result.Effect = Effect{JoinGroup, value.NewDict("group", group, "parents", parents)}
	return result, nil
}
