package catalog

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/protocol"
)

// foreignModules lists, between newlines, the short names that Ansible resolves
// to a module of its own or of some collection. They are the names in ansible-core's
// modules folder, and those that its ansible_builtin_runtime.yml redirects.
//
//go:embed foreign_modules.txt
var foreignModules string

// foreignFilters are the short names that Ansible passes on to a collection, and that wasible lacks.
var foreignFilters = strings.Fields(`gcp_kms_encrypt gcp_kms_decrypt k8s_config_resource_name parse_cli parse_cli_textfsm
	parse_xml type5_pw hash_salt comp_type5 vlan_parser`)

// ModuleCouldExist reports whether a name that Module does not find is an action's, or may
// still be a module's and no mistake. A task with such a module loads, and fails only if it is reached.
func (c *Catalog) ModuleCouldExist(name string, at Site) bool {
	name = fqcn.Short(name)
	if collection, short := fqcn.Split(name); collection != "" {
		return c.options.CollectionDir(collection, at.PlayDir) == "" || c.collectionOffers(collection, short, at)
	}
	return c.options.Native(protocol.KindModule, name) || IsForeign(protocol.KindModule, name) ||
		slices.ContainsFunc(at.Collections, func(collection string) bool { return c.collectionOffers(collection, name, at) })
}

// FunctionCouldExist reports whether Ansible might have a filter or test that wasible lacks.
func (c *Catalog) FunctionCouldExist(name string) bool {
	return strings.Contains(fqcn.Short(name), ".") || IsForeign(protocol.KindFilter, name) || c.options.Python.HasFunctions()
}

// IsForeign reports whether ansible-core may pass a short name on to a collection.
func IsForeign(kind, name string) bool {
	switch kind {
	case protocol.KindModule:
		return strings.Contains(foreignModules, "\n"+name+"\n")
	case protocol.KindFilter, protocol.KindTest:
		return slices.Contains(foreignFilters, name)
	}
	return !strings.Contains(name, ".")
}
