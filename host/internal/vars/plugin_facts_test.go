package vars

import (
	"testing"

	"github.com/wasible/wasible/sdk/value"
)

func TestAPluginsFactIsKnownUnderEachOfItsNames(t *testing.T) {
	r := markedScope().renderer
	r.NotePluginFacts(value.NewDict("ansible_app", 1))
	scope := r.NewScope([]*value.Dict{value.NewDict("ansible_app", r.Fact("ansible_app", 1), "ansible_facts", r.Facts(value.NewDict("app", "a")))}, &Caller{})
	for _, template := range []string{"{{ ansible_facts.app }}", "{{ ansible_facts.keys() }}"} {
		if got, err := scope.Render(written(template)); err != nil || got.CheckMaySteer() == nil {
			t.Errorf("%s may steer (%v)", template, err)
		}
	}
	e := scope.Evaluation()
	if names := Raw(e).(value.Mapping).Keys(); e.CheckMaySteer() == nil {
		t.Errorf("the names %q may steer", names)
	}
}
