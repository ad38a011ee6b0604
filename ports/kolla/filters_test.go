package main

import (
	"testing"

	"github.com/wasible/wasible/sdk/go/plugintest"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func parse(json string) value.Value {
	v, err := protocol.ParseValue([]byte(json))
	if err != nil {
		panic(err)
	}
	return v
}

func outcome(v value.Value, err error) string {
	if err != nil {
		return err.Error()
	}
	return value.Str(v)
}

func TestFilters(t *testing.T) {
	hosts := parse(`{"": {"inventory_hostname": "h4", "group_names": ["g"]},
		"h4": {"api_interface": "e-0", "api_address_family": "IPv4", "ansible_facts": {"e_0": {"ipv4": {"address": "10.0.0.1"}}}},
		"h6": {"api_interface": "e", "api_address_family": "ipv6", "enable_haproxy": "yes", "kolla_internal_vip_address": "fd::1",
			"ansible_facts": {"e": {"ipv6": [{"address": "fe80::1", "scope": "link"},
				{"address": "fd::1", "scope": "global"}, {"address": "fd::2", "scope": "global"}]}}},
		"bare": {"api_interface": "e", "api_address_family": "ipv4"}}`)
	host := plugintest.Host(func(op protocol.Op) protocol.Result {
		if v := at(hosts, op.Host, op.Name); v != nil {
			return protocol.Result{Value: v}
		}
		return protocol.Result{Error: &protocol.Error{Code: protocol.NotFound}}
	})
	const row = `"|  | 68a3 | rabbit://q | mysql://d |  False   |"`
	for _, c := range [][3]string{
		{"kolla_address", `"api"`, "10.0.0.1"},
		{"kolla_address", `"api", "h6"`, "fd::2"},
		{"kolla_address", `"api", "bare"`, "Interface 'e' not present on host 'bare'"},
		{"kolla_address", `"x"`, "Interface name undefined for network 'x' (set 'x_interface')"},
		{"put_address_in_context", `"h", "url"`, "h"},
		{"put_address_in_context", `"::1", "url"`, "[::1]"},
		{"put_address_in_context", `"::1", "memcache"`, "inet6:[::1]"},
		{"put_address_in_context", `"1.2.3.4", "rabbitmq"`, "1,2,3,4"},
		{"put_address_in_context", `"fd0a::1", "rabbitmq"`, "16#fd0a,16#0,16#0,16#0,16#0,16#0,16#0,16#1"},
		{"put_address_in_context", `"h", "x"`, "Unknown context 'x'"},
		{"service_enabled", `{"enabled": 1}`, "True"},
		{"service_enabled", `{"enabled": {"$undefined": "no x"}}`, "no x"},
		{"service_enabled", `{}`, "Service definition for '<unknown>' does not have an 'enabled' attribute"},
		{"service_mapped_to_host", `{"group": "all"}`, "True"},
		{"service_enabled_and_mapped_to_host", `{"enabled": true, "group": "g", "host_in_groups": "False"}`, "False"},
		{"select_services_enabled_and_mapped_to_host", `{"a": {"enabled": "no"}, "b": {"enabled": "Yes", "group": "g"}, "c": {"enabled": true, "group": "z"}}`,
			"{'b': {'enabled': 'Yes', 'group': 'g'}}"},
		{"customise_fluentd", `["/a/z.j2", "/a/b.conf.j2", "/a/c.conf"], ["/c/b.conf", "/c/a.conf", "/c/c.conf"]`,
			"['/c/a.conf', '/c/b.conf', '/a/c.conf', '/c/c.conf', '/a/z.j2']"},
		{"extract_cell", `{"stdout_lines": ["+--+", ` + row + `]}, ""`,
			"{'cell_name': None, 'cell_uuid': '68a3', 'cell_message_queue': 'rabbit://q', 'cell_database': 'mysql://d', 'cell_disabled': 'False'}"},
		{"extract_cell", `{"stdout_lines": [` + row + `]}, "c"`, "None"},
		{"extract_cell", `{"stdout_lines": [` + row + `, ` + row + `]}, ""`, "Cell:  has duplicates. Manual cleanup required."},
		{"namespace_haproxy_for_cell", `{"s": {"haproxy": {"a": 1}}, "t": {}}, "c"`, "{'s_c': {'haproxy': {'a_c': 1}}, 't_c': {}}"},
		{"namespace_haproxy_for_cell", `{"s": {}}, ""`, "{'s': {}}"},
	} {
		if got := outcome(host.Call("filter", c[0], items(parse("["+c[1]+"]")), nil)); got != c[2] {
			t.Errorf("%s(%s) gave %s", c[0], c[1], got)
		}
	}
}
