package playbook

import (
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/sdk/value"
)

const (
	everywhere = `name vars tags collections connection port remote_user module_defaults environment no_log
		run_once ignore_errors ignore_unreachable check_mode diff any_errors_fatal throttle timeout debugger
		become become_method become_user become_flags become_exe `
	belowPlays = everywhere + `when delegate_to delegate_facts `
)

var (
	playKeywords = strings.Fields(everywhere + `hosts user gather_facts gather_subset gather_timeout fact_path
		vars_files vars_prompt roles handlers pre_tasks post_tasks tasks force_handlers max_fail_percentage
		serial strategy order validate_argspec`)
	roleKeywords  = strings.Fields(belowPlays + `role`)
	blockKeywords = strings.Fields(belowPlays + `block rescue always notify`)
	taskKeywords  = strings.Fields(belowPlays + `action local_action args async async_val poll changed_when
		failed_when until retries delay loop loop_control notify register listen static`)
	includeKeywords = strings.Fields(`action args collections debugger ignore_errors loop loop_control name
		no_log register run_once tags timeout vars when listen`)
	loopControlKeywords = strings.Fields(`loop_var index_var label pause extended extended_allitems break_when`)
)

// readKeywords checks the keys of source, and takes them as t's keywords and variables.
func (t *Task) readKeywords(source *value.Dict, allowed []string, kind string) error {
	t.keywords = source.Clone()
	for _, key := range source.Keys() {
		if !slices.Contains(allowed, value.Str(key)) {
			err := diag.Parsef(source.KeyPos(key), "'%s' is not a valid attribute for a %s", value.Str(key), kind)
			return &UnknownKeyword{err, value.Str(key), allowed}
		}
	}
	if tags, ok := value.AsString(source.At("tags")); ok && !isTemplate(tags) {
		list := value.NewList()
		for tag := range strings.SplitSeq(tags, ",") {
			list.Items = append(list.Items, strings.TrimSpace(tag))
		}
		t.keywords.Set("tags", list)
	} else if _, isDict := source.At("tags").(*value.Dict); isDict {
		return diag.Parsef(source.KeyPos("tags"), "tags must be specified as a list")
	}
	for _, defaults := range Listed(source.At("module_defaults")) {
		if _, ok := defaults.(*value.Dict); !ok {
			return diag.Parsef(source.KeyPos("module_defaults"), `The field "module_defaults" is supposed to be a `+
				`dictionary or list of dictionaries, the keys of which must be static action, module, or group names`)
		}
	}
	var err error
	t.vars, err = readVars(source, kind)
	return err
}

// readVars takes a dict, or the older list of dicts.
func readVars(source *value.Dict, kind string) (*value.Dict, error) {
	vars := &value.Dict{}
	for _, item := range Listed(source.At("vars")) {
		part, ok := item.(*value.Dict)
		if !ok {
			return nil, diag.Parsef(source.KeyPos("vars"), "Vars in a %s must be specified as a dictionary", kind)
		}
		for _, name := range part.Keys() {
			if !IsVariableName(value.Str(name)) {
				return nil, diag.Parsef(part.KeyPos(name), "Invalid variable name in vars specified for %s: "+
					"'%s' is not a valid variable name", kind, value.Str(name))
			}
		}
		vars.Update(part)
	}
	return vars, nil
}

var (
	identifier     = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	pythonKeywords = strings.Fields(`False None True and as assert async await break class continue def del elif else
		except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield`)
)

var templateGlobals = strings.Fields(`range dict lipsum cycler joiner namespace lookup query q now undef`)

// IsReserved reports whether a variable of this name deserves a warning.
func IsReserved(name string) bool {
	isKeyword := slices.Contains(playKeywords, name) || slices.Contains(blockKeywords, name) || slices.Contains(taskKeywords, name)
	return slices.Contains(templateGlobals, name) || (isKeyword && !slices.Contains([]string{"vars", "user", "listen", "static"}, name))
}

// IsVariableName reports whether a playbook may give a variable this name.
func IsVariableName(name string) bool {
	return identifier.MatchString(name) && !slices.Contains(pythonKeywords, name)
}
