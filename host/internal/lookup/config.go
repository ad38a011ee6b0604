package lookup

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/value"
)

// pluginOption says where an option of a connection, shell or become plugin comes from.
type pluginOption struct {
	vars    []string // the strongest first
	setting string
	integer bool
}

var pluginOptions = map[string]map[string]pluginOption{
	"connection ssh": {
		"host":              {vars: slices.Concat(connvars.Spellings("ansible_host"), []string{"inventory_hostname"})},
		"remote_user":       {vars: connvars.Spellings("ansible_ssh_user"), setting: "DEFAULT_REMOTE_USER"},
		"port":              {vars: connvars.Spellings("ansible_ssh_port"), setting: "DEFAULT_REMOTE_PORT", integer: true},
		"private_key_file":  {vars: connvars.Spellings("ansible_ssh_private_key_file"), setting: "DEFAULT_PRIVATE_KEY_FILE"},
		"timeout":           {vars: connvars.Spellings("ansible_ssh_timeout"), setting: "SSH_TIMEOUT", integer: true},
		"host_key_checking": {vars: connvars.Spellings("ansible_ssh_host_key_checking"), setting: "SSH_HOST_KEY_CHECKING"},
		"ssh_args":          {vars: connvars.Spellings("ansible_ssh_args"), setting: "SSH_ARGS"},
		"ssh_common_args":   {vars: connvars.Spellings("ansible_ssh_common_args"), setting: "SSH_COMMON_ARGS"},
		"ssh_extra_args":    {vars: connvars.Spellings("ansible_ssh_extra_args"), setting: "SSH_EXTRA_ARGS"},
		"pipelining":        {vars: connvars.Spellings("ansible_ssh_pipelining"), setting: "SSH_PIPELINING"},
	},
	"shell sh": {
		"remote_tmp": {vars: connvars.Spellings("ansible_remote_tmp"), setting: "SHELL_REMOTE_TMP"},
		"async_dir":  {vars: connvars.Spellings("ansible_async_dir"), setting: "SHELL_ASYNC_DIR"},
	},
	"become sudo": {
		"become_user": {vars: connvars.Spellings("ansible_sudo_user"), setting: "SUDO_USER"},
	},
}

func config(c Context, terms []value.Value, given *value.Dict) ([]value.Value, error) {
	o := readOptions("config", given)
	onMissing := o.text("on_missing", "error")
	if !slices.Contains([]string{"error", "skip", "warn"}, onMissing) {
		return nil, fmt.Errorf(`Invalid value "%s" for configuration option "on_missing", valid values are: error, skip, warn`, onMissing)
	}
	if o.has("plugin_type") != o.has("plugin_name") {
		return nil, errors.New("Both plugin_type and plugin_name are required, cannot use one without the other")
	}
	return eachText(terms, func(name string) ([]value.Value, error) {
		v, origin, found := c.Setting(name)
		if o.has("plugin_type") {
			var err error
			if v, origin, err = pluginSetting(c, o.text("plugin_type", "")+" "+fqcn.Short(o.text("plugin_name", "")), name); err != nil {
				return nil, err
			}
			found = true
		}
		switch {
		case found && o.flag("show_origin", false):
			return []value.Value{value.NewList(v, origin)}, nil
		case found:
			return []value.Value{v}, nil
		case onMissing == "error":
			return nil, fmt.Errorf("Unable to find setting %s. Invalid setting identifier or no such setting", name)
		case onMissing == "warn":
			c.Warn("Skipping, did not find setting " + name)
		}
		return nil, nil
	})
}

func pluginSetting(c Context, plugin, name string) (v value.Value, origin string, err error) {
	option, ok := pluginOptions[plugin][name]
	if !ok {
		return nil, "", fmt.Errorf("the config lookup does not support the option %s of the %s plugin", name, plugin)
	}
	for _, variable := range option.vars {
		v, found, err := c.Var(variable)
		if err != nil {
			return nil, "", err
		} else if !found {
			continue
		}
		if n, err := strconv.ParseInt(value.Str(v), 10, 64); err == nil && option.integer {
			v = n
		}
		return v, "var: " + variable, nil
	}
	v, origin, _ = c.Setting(option.setting)
	return v, origin, nil
}
