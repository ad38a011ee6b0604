package playbook

import (
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/value"
)

var (
	// commandActions take a command line, in which most key=value words stay text.
	commandActions = strings.Fields(`command shell raw script win_command win_shell
		ansible.windows.win_command ansible.windows.win_shell`)
	// bareTextActions take words that are not key=value.
	bareTextActions = strings.Fields(`include include_tasks import_tasks include_role import_role include_vars
		add_host group_by set_fact meta`)
)

// readAction finds the module among the keys that are not keywords, or under
// action or local_action, and reads its arguments.
func (l *Loader) readAction(task *Task, candidates *value.Dict) error {
	given := task.Own("action")
	task.actionPos = task.keywords.KeyPos("action")
	if local := task.Own("local_action"); local != nil {
		if given != nil {
			return diag.Parsef(task.Pos, "action and local_action are mutually exclusive")
		}
		given, task.actionPos = local, task.keywords.KeyPos("local_action")
		task.keywords.Set("delegate_to", trusted("localhost"))
	}
	var arguments []value.Value // later ones win
	if given != nil {
		task.Action, arguments = splitAction(given)
	}
	for key, v := range candidates.All() {
		if task.Action != "" {
			err := diag.Parsef(candidates.KeyPos(key), "conflicting action statements: %s, %s", task.Action, value.Str(key))
			return &UnknownKeyword{err, value.Str(key), taskKeywords}
		}
		task.Action, task.actionPos, arguments = value.Str(key), candidates.KeyPos(key), []value.Value{v}
	}
	if task.Action == "" {
		return diag.Parsef(task.Pos, "no module/action detected in task.")
	}
	task.ShortAction = fqcn.Short(task.Action)
	known, freeForm := l.Env.Module(task.Action, task)
	if !known && given == nil && !slices.Contains(bareTextActions, task.ShortAction) {
		return diag.Parsef(candidates.KeyPos(task.Action), "couldn't resolve module/action '%s'. This often "+
			"indicates a misspelling, missing collection, or incorrect module path.", task.Action)
	}
	return task.readArguments(arguments, freeForm || slices.Contains(commandActions, task.ShortAction))
}

// splitAction reads "copy src=a" or {module: copy, src: a}.
func splitAction(given value.Value) (name string, arguments []value.Value) {
	if options, ok := given.(*value.Dict); ok {
		options = options.Clone()
		given, _ = options.Delete("module")
		nested, _ := options.Delete("args")
		arguments = []value.Value{options, nested}
	}
	text, ok := value.AsString(given)
	if !ok {
		return "", nil
	}
	text = strings.TrimSpace(text)
	end, _ := wordEnd(text)
	_, marks := value.Strip(given)
	return text[:end], append(arguments, value.Mark(strings.TrimSpace(text[end:]), marks))
}

func (t *Task) readArguments(sources []value.Value, isCommand bool) error {
	t.Args = &value.Dict{}
	switch extra := t.Own("args").(type) {
	case nil:
	case *value.Dict:
		t.Args.Update(extra)
	default:
		if !isTemplate(extra) {
			return diag.Parsef(t.Pos, "Complex args containing variables cannot use bare variables (without Jinja2 "+
				"delimiters), and must use the full variable style ('{{var_name}}')")
		}
		t.ArgsTemplate = extra
	}
	for _, source := range sources {
		options, err := parseArguments(source, isCommand)
		if err != nil {
			return diag.Parsef(t.Pos, "%w", err)
		}
		t.Args.Update(options)
	}
	for _, key := range t.Args.Keys() {
		if name := value.Str(key); strings.HasPrefix(name, "_ansible_") {
			return diag.Errorf(t.Pos, "Invalid parameter '%s' for action '%s'. The prefix '_ansible_' is reserved for internal use only.", name, t.Action)
		}
	}
	raw := t.Args.At(RawParams)
	if raw == nil || isCommand || slices.Contains(bareTextActions, t.ShortAction) || isTemplate(t.Action) {
		return nil
	}
	if !isTemplate(raw) {
		return diag.Parsef(t.Pos, "this task '%s' has extra params, which is only allowed in the following modules: %s",
			t.Action, strings.Join(slices.Concat(commandActions[:4], bareTextActions), ", "))
	}
	t.ArgsTemplate, _ = t.Args.Delete(RawParams)
	return nil
}

// parseArguments splits key=value text before anything is rendered, so that
// no variable can add an argument.
func parseArguments(source value.Value, isCommand bool) (*value.Dict, error) {
	if options, ok := source.(*value.Dict); ok || source == nil {
		return options, nil
	}
	text, ok := value.AsString(source)
	if !ok {
		return nil, diag.Parsef(value.Pos{}, "unexpected parameter type in action: %s", value.TypeName(source))
	}
	options, err := parseKV(text, isCommand)
	if err != nil {
		return nil, err
	}
	_, marks := value.Strip(source)
	options, _ = value.Mark(options, marks).(*value.Dict)
	return options, nil
}
