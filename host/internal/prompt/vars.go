package prompt

import (
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// AskVars asks for a play's vars_prompt. No prompt sees the answer to another.
func (o *Operator) AskVars(play *scope.Play) (*value.Dict, error) {
	root, answers := play.Source().Root, &value.Dict{}
	for _, written := range playbook.Listed(root.Own("vars_prompt")) {
		variables := play.Keywords(root).Scope
		rendered, err := variables.Render(written)
		if err != nil {
			return nil, diag.Errorf(root.Pos, "vars_prompt: %w", err)
		}
		spec, _ := rendered.Value.(*value.Dict)
		if !spec.Has("name") {
			return nil, diag.Parsef(root.Pos, "Invalid vars_prompt data structure, missing 'name' key")
		}
		if play.Run().ExtraVars().Has(spec.At("name")) {
			continue
		}
		answer, err := o.answer(spec, variables)
		if err != nil {
			return nil, diag.Errorf(root.Pos, "vars_prompt: %w", err)
		}
		answers.Set(spec.At("name"), answer)
	}
	return answers, nil
}

func (o *Operator) answer(spec *value.Dict, variables *vars.Scope) (value.Value, error) {
	question := "input for " + value.Str(spec.At("name"))
	if spec.At("prompt") != nil {
		question = value.Str(spec.At("prompt"))
	}
	if spec.At("default") != nil {
		question += " [" + value.Str(spec.At("default")) + "]"
	}
	flag := func(name string) bool { b, _ := value.AsBool(spec.At(name)); return b }
	text, err := o.askConfirmed(question+": ", !spec.Has("private") || flag("private"), flag("confirm"))
	var answer value.Value = text
	if text == "" && (spec.At("default") != nil || !o.HasTerminal()) {
		answer = value.Str(spec.At("default"))
	}
	if scheme := spec.At("encrypt"); value.Truthy(scheme) && err == nil {
		answer, err = variables.ApplyFilter("password_hash", []value.Value{answer, scheme},
			value.NewDict("salt", spec.At("salt"), "salt_size", spec.At("salt_size")))
	}
	if flag("unsafe") {
		return answer, err
	}
	return value.Mark(answer, value.Trusted), err
}

// askConfirmed asks until it gets the same answer twice, if confirm is set.
func (o *Operator) askConfirmed(question string, secret, confirm bool) (string, error) {
	for {
		text, err := o.Ask(question, secret)
		if err != nil || !confirm {
			return text, err
		}
		again, err := o.Ask("confirm "+question, secret)
		if err != nil || again == text {
			return text, err
		}
		o.Sink.Emit(event.Notice{Message: "***** VALUES ENTERED DO NOT MATCH ****"})
	}
}
