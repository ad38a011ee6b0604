package playbook

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/sdk/value"
)

// playArgumentCheck returns the task that validate_argspec asks for, or nil. The specs lie beside the playbook: site.meta.yml for site.yml.
func (l *Loader) playArgumentCheck(source *value.Dict, section *Task) (*Task, error) {
	given, pos := source.At("validate_argspec"), source.KeyPos("validate_argspec")
	if isOn, isFlag := value.AsBool(given); given == nil || isFlag && !isOn {
		return nil, nil
	} else if isFlag {
		given = source.At("name")
	}
	name, _ := value.AsString(given)
	if name == "" || strings.Contains(name, "{{") {
		return nil, diag.Parsef(pos, "validate_argspec needs the name of a spec, or true in a play of that name, written without a template")
	}
	stem := strings.TrimSuffix(pos.File, filepath.Ext(pos.File))
	path := stem + ".meta.yml"
	for _, extension := range []string{".meta.json", ".meta.yaml", ".meta.yml"} {
		if _, err := os.Stat(stem + extension); err == nil {
			path = stem + extension
		}
	}
	meta, err := l.loadDict(path)
	if err != nil {
		return nil, diag.Parsef(pos, "validate_argspec needs a file of specs: %v", err)
	}
	specs, _ := meta.At("argument_specs").(*value.Dict)
	spec, found := specs.At(name).(*value.Dict)
	if !found {
		return nil, diag.Parsef(pos, "No argument spec named '%s' found in %s", name, path)
	}
	path, _ = filepath.Abs(path) // it has just been read
	where := value.NewDict("type", "play", "name", name, "argument_spec_name", name, "path", path)
	return validation(section, "Validating arguments against arg spec "+name, spec, &value.Dict{}, where), nil
}

func validation(parent *Task, title string, spec, provided, where *value.Dict) *Task {
	options, _ := spec.At("options").(*value.Dict)
	args := value.NewDict("argument_spec", options.Clone(), "provided_arguments", provided, "validate_args_context", where)
	return parent.Implicit("ansible.builtin.validate_argument_spec", args, value.NewDict("name", title, "tags", "always"))
}
