package vars

import (
	"testing"

	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/sdk/value"
)

func written(text string) value.Value { return value.Text{S: text, Marks: value.Trusted} }

// markedScope has what an operator wrote, what a host returned, and what a vault held.
func markedScope() *Scope {
	renderer := &Renderer{Jinja: &jinja.Environment{}, Files: &datafile.Loader{}, Warn: func(string) {}}
	return renderer.NewScope([]*value.Dict{value.NewDict(
		"own", written("word"),
		"own_template", written("{{ 6 * 7 }}"),
		"result", Rendered{Value: value.NewDict("stdout", "{{ 6 * 7 }}")},
		"unmarked", "{{ 6 * 7 }}",
		"via_result", written("<{{ result.stdout }}>"),
		"nested", value.NewList(written("{{ own }}"), written("{{ via_result }}")),
		"vaulted", value.Text{S: "hush", Marks: value.Trusted | value.Secret},
		"via_vault", written("{{ vaulted }}"),
	)}, &Caller{})
}

func TestTrustAndSecrecyFollowWhatIsRead(t *testing.T) {
	const plain, trusted, secret = value.Marks(0), value.Trusted, value.Secret
	for _, c := range []struct {
		template, want string
		marks          value.Marks
	}{
		{"{{ own }}", "word", trusted},
		{"{{ own_template }}", "42", trusted},
		{"{{ result.stdout }}", "{{ 6 * 7 }}", plain},
		{"{{ unmarked }}", "{{ 6 * 7 }}", plain},
		{"{{ via_result }}", "<{{ 6 * 7 }}>", plain},
		{"{{ nested | last }}", "<{{ 6 * 7 }}>", plain},
		{"{{ own }} {{ result.stdout | length }}", "word 11", plain},
		{"{{ own if true else result.stdout }}", "word", trusted},
		{"{{ vaulted | upper }}", "HUSH", trusted | secret},
		{"{{ via_vault | length }}", "4", trusted | secret},
		{"{{ vaulted ~ unmarked }}", "hush{{ 6 * 7 }}", secret},
		{"{{ own if true else vaulted }}", "word", trusted},
	} {
		scope := markedScope()
		for _, round := range []string{"first", "remembered"} {
			got, err := scope.Render(written(c.template))
			if err != nil || value.Str(got.Value) != c.want || got.Marks != c.marks {
				t.Errorf("%s, %s: got %q with marks %d (%v), want %q with %d", c.template, round, got.Value, got.Marks, err, c.want, c.marks)
			}
		}
	}
}

func TestOneRenderingDoesNotMarkTheNext(t *testing.T) {
	scope := markedScope()
	if _, err := scope.Render(written("{{ via_vault }} {{ via_result }}")); err != nil {
		t.Fatal(err)
	}
	if got, _ := scope.Render(written("{{ own_template }}")); got.Marks != value.Trusted {
		t.Errorf("the marks are %d", got.Marks)
	}
}

func TestAResultIsNoCondition(t *testing.T) {
	scope := markedScope().With(value.NewDict("answer", Rendered{Value: "1 == 1"}))
	if holds, err := scope.Condition(written("{{ answer }}")); holds || err == nil {
		t.Errorf("a host's text was evaluated: %t, %v", holds, err)
	}
}
