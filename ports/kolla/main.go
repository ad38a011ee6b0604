// Kolla holds the counterparts of kolla-ansible's Python modules and filters.
package main

import (
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

func init() {
	plugin.Module("kolla_docker", kollaDocker)
	plugin.Module("kolla_container_facts", containerFacts)
	plugin.Module("kolla_toolbox", toolbox)
	plugin.Module("merge_configs", mergeConfigs)
	plugin.Module("merge_yaml", mergeYAML)

	plugin.Filter("kolla_address", kollaAddress)
	plugin.Filter("put_address_in_context", putAddressInContext)
	plugin.Filter("service_enabled", serviceFilter(isEnabled))
	plugin.Filter("service_mapped_to_host", serviceFilter(isMapped))
	plugin.Filter("service_enabled_and_mapped_to_host", serviceFilter(isEnabledAndMapped))
	plugin.Filter("select_services_enabled_and_mapped_to_host", selectServices)
	plugin.Filter("customise_fluentd", customiseFluentd)
	plugin.Filter("extract_cell", extractCell)
	plugin.Filter("namespace_haproxy_for_cell", namespaceForCell)
}

func main() {}

// at follows keys through nested dicts. It gives nil where one is missing.
func at(v value.Value, keys ...string) value.Value {
	for _, key := range keys {
		v = asDict(v).At(key)
	}
	return v
}

func asDict(v value.Value) *value.Dict {
	if d, ok := v.(*value.Dict); ok {
		return d
	}
	return &value.Dict{}
}

func items(v value.Value) []value.Value {
	all, _ := value.AsSlice(v)
	return all
}

// text is value.Str, except that None is empty.
func text(v value.Value) string {
	if v == nil {
		return ""
	}
	return value.Str(v)
}

func texts(v value.Value) []string {
	var all []string
	for _, item := range items(v) {
		all = append(all, text(item))
	}
	return all
}

// bind takes a filter's arguments, all of them required.
func bind(c *plugin.Call, names ...string) ([]value.Value, error) {
	params := make([]plugin.Param, len(names))
	for i, name := range names {
		params[i] = plugin.Param{Name: name, Required: true}
	}
	return c.Bind(params...)
}
