package admin

import (
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

func debconf(t *plugin.Task) error {
	pkg, question, kind := t.String("name"), t.String("question"), t.String("vtype")
	shown, err := program.Must(t, program.Query("debconf-show", pkg))
	if err != nil {
		return err
	}
	previous := value.NewDict()
	for _, line := range splitLines(shown) {
		name, answer, _ := strings.Cut(line, ":")
		previous.Set(strings.Trim(name, "* "), strings.TrimSpace(answer))
	}
	t.Set("current", previous)
	t.Set("msg", "")
	if !t.Has("question") {
		return nil
	}
	answer, same, err := compareAnswer(t, previous)
	if err != nil || same {
		return err
	}
	if !t.Check {
		argv := program.Args{"debconf-set-selections"}
		argv.When(t.Bool("unseen"), "-u")
		if _, err := program.Must(t, program.WithInput(program.Change(argv...), pkg+" "+question+" "+kind+" "+answer+"\n")); err != nil {
			return err
		}
	}
	if kind == "password" {
		answer = "(password omitted)"
	}
	if !previous.Has(question) {
		previous.Set(question, "")
	}
	t.Result.Update(value.NewDict("changed", true, "current", value.NewDict(question, answer), "previous", previous, "diff", value.NewDict()))
	if t.Diff {
		after := previous.Clone()
		after.Set(question, answer)
		t.Set("diff", value.NewDict("before", previous, "after", after))
	}
	return nil
}

func compareAnswer(t *plugin.Task, previous *value.Dict) (answer string, same bool, err error) {
	if !t.Has("vtype") || !t.Has("value") {
		return "", false, errors.New("when supplying a question you must supply a valid vtype and value")
	}
	answer = t.String("value")
	existing, known := previous.At(t.String("question")).(string)
	switch _, isList := value.AsSlice(t.Options.At("value")); {
	case t.String("vtype") == "boolean":
		answer, existing = strings.ToLower(answer), strings.ToLower(existing)
	case t.String("vtype") == "multiselect" && isList:
		choices, chosen := t.Strings("value"), strings.Split(existing, ", ")
		slices.Sort(chosen)
		return strings.Join(choices, ", "), known && strings.Join(slices.Sorted(slices.Values(choices)), ", ") == strings.Join(chosen, ", "), nil
	case t.String("vtype") == "password" && known:
		existing, err = storedPassword(t)
	}
	return answer, known && answer == existing, err
}

func storedPassword(t *plugin.Task) (string, error) {
	// Not Must: a failure must not put the passwords in the result.
	all, err := program.Run(t, program.Query("debconf-get-selections"))
	for _, line := range splitLines(all.Stdout) {
		if fields := strings.SplitN(line, "\t", 4); len(fields) == 4 && fields[1] == t.String("question") {
			return fields[3], nil
		}
	}
	return "", err
}
