package edit

import (
	"errors"
	"slices"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

func iniFile(t *plugin.Task) error {
	e, err := iniEditFromTask(t)
	if err != nil {
		return err
	}
	spec := fileattr.Deferred(t)
	if t.Check {
		spec = fileattr.New(t) // Ansible predicts only the content
	}
	var message string
	edited, err := edit(t, spec, fileattr.Edit{Parents: true, ReplaceLink: !t.Bool("follow"), Change: func(old string, exists bool) (string, error) {
		if !exists && !t.Bool("create") {
			return "", missing(t, "Destination", "!")
		}
		return belowMark(old, func(text string) (string, error) {
			text, message = e.apply(text)
			return text, nil
		})
	}})
	if err != nil {
		return err
	}
	t.Set("diff", contentDiff(t, t.String("path")+" (content)", edited))
	t.Set("msg", message)
	t.Set("path", t.String("path"))
	if t.Bool("backup") && edited.Written && !t.Check {
		t.Set("backup_file", edited.Backup)
	}
	edited.Describe(t)
	return nil
}

func iniEditFromTask(t *plugin.Task) (*iniEdit, error) {
	e := &iniEdit{
		section: t.String("section"), option: t.String("option"), separator: " = ",
		present: t.String("state") == "present", exclusive: t.Bool("exclusive"), allowBare: t.Bool("allow_no_value"),
		ignoreSpaces: t.Bool("ignore_spaces"), reviveComments: t.Bool("modify_inactive_option"),
		values: givenValues(t.Options),
	}
	if t.Bool("no_extra_spaces") {
		e.separator = "="
	}
	if e.present && !e.allowBare && len(e.values) == 0 {
		return nil, errors.New("Parameter 'value(s)' must be defined if state=present and allow_no_value=False.")
	}
	conditions, _ := value.AsSlice(t.Options.At("section_has_values"))
	for _, item := range conditions {
		condition, _ := item.(*value.Dict)
		e.conditions = append(e.conditions, iniCondition{value.Str(condition.At("option")), givenValues(condition)})
	}
	return e, nil
}

// givenValues returns value or values, without repeats.
func givenValues(options *value.Dict) []string {
	if one := options.At("value"); one != nil {
		return []string{value.Str(one)}
	}
	var values []string
	items, _ := value.AsSlice(options.At("values"))
	for _, item := range items {
		if item != nil && !slices.Contains(values, value.Str(item)) {
			values = append(values, value.Str(item))
		}
	}
	return values
}
