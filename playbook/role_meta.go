package playbook

import (
	"cmp"
	"strings"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/sdk/value"
)

var metaKeywords = strings.Fields(everywhere + `allow_duplicates dependencies galaxy_info argument_specs`)

// loadMeta reads meta/main.yml, and puts the role's dependencies into block.
func (l *Loader) loadMeta(role *Role, block *Task) (*value.Dict, error) {
	meta, err := l.loadDict(role.partFile("meta", "main"))
	if err != nil {
		return nil, err
	}
	if err := new(Task).readKeywords(meta, metaKeywords, "RoleMetadata"); err != nil {
		return nil, err
	}
	role.AllowDuplicates, _ = value.AsBool(meta.At("allow_duplicates"))
	role.collections = Texts(meta.At("collections"))
	pos := meta.KeyPos("dependencies")
	entries, ok := value.AsSlice(meta.At("dependencies"))
	if !ok && value.Truthy(meta.At("dependencies")) {
		return nil, diag.Parsef(pos, "Expected role dependencies to be a list.")
	}
	for _, entry := range entries {
		dependency, err := l.loadRoleEntry(entry, block, role, pos)
		if err != nil {
			return nil, err
		}
		block.Block = append(block.Block, dependency)
	}
	return meta, nil
}

// argumentCheck returns the task that validates the role's arguments, if its
// entry point has a spec.
func (l *Loader) argumentCheck(role *Role, tasks *Task, meta *value.Dict) (*Task, error) {
	if path := role.partFile("meta", "argument_specs"); path != "" {
		var err error
		if meta, err = l.loadDict(path); err != nil {
			return nil, err
		}
	}
	entry := cmp.Or(role.from["tasks"], "main")
	specs, _ := meta.At("argument_specs").(*value.Dict)
	spec, _ := specs.At(entry).(*value.Dict)
	if spec.Len() == 0 || !role.validate {
		return nil, nil
	}
	name := "Validating arguments against arg spec '" + entry + "'"
	if summary := spec.At("short_description"); summary != nil {
		name += " - " + value.Str(summary)
	}
	where := value.NewDict("type", "role", "name", role.Name, "argument_spec_name", entry, "path", role.Path)
	return validation(tasks, name, spec, role.params.Clone(), where), nil
}
