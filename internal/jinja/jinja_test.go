package jinja

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/internal/jinja/syntax"
	"github.com/wasible/wasible/sdk/value"
)

// watched is a Scope or a view that notes what it is asked for.
type watched struct {
	values map[string]value.Value
	asked  *[]string
}

func (w watched) Keys() []string { return slices.Sorted(maps.Keys(w.values)) }

func (w watched) Lookup(name string) (value.Value, bool, error) {
	*w.asked = append(*w.asked, name)
	v, found := w.values[name]
	if err, ok := v.(error); ok && isDefined(v) {
		return nil, false, err
	}
	return v, found, nil
}

func (w watched) IsTemplated(name string) bool { return name == "computed" }

var errOutside = errors.New("failed outside")

func watchedScope() watched {
	asked := new([]string)
	host := func(port int64) watched {
		return watched{map[string]value.Value{"port": port, "tags": value.NewList("x")}, asked}
	}
	return watched{map[string]value.Value{
		"one": int64(1), "computed": int64(1), "method": "append", "list": value.NewList(int64(1)), "broken": errOutside,
		"hostvars": watched{map[string]value.Value{"a": host(1), "b": host(2)}, asked},
		"unset":    value.Undefined{Message: "{{ y }}: 'y' is undefined"},
		"json":     value.NewDict("text", value.Text{S: "[1]", Marks: Verbatim}),
		"fails":    Func(func(Scope, []value.Value, *value.Dict) (value.Value, error) { return nil, errOutside }),
		"lookup": Func(func(_ Scope, args []value.Value, kwargs *value.Dict) (value.Value, error) {
			return fmt.Sprintf("%T %s %s", args[0], value.Repr(args[0]), value.Repr(kwargs)), nil
		}),
	}, asked}
}

func TestOnlyWhatIsReachedIsLookedUp(t *testing.T) {
	for _, c := range []struct{ src, want, asked string }{
		{"{{ one if one else broken }}{{ one or broken }}{{ nope is defined }}{{ nope | d(2) }}", "'11False2'", "one nope"},
		{"{{ hostvars.a.port }}", "'1'", "hostvars a port"},
		{"{{ 'a' in hostvars and 'port' in hostvars['b'] }}", "True", "hostvars b"},
		{"{{ hostvars.get('b').get('nope', 5) }}", "'5'", "hostvars b nope"},
		{"{{ hostvars | map('extract', hostvars, 'port') }}", "[1, 2]", "hostvars a port b port"},
		{"{{ hostvars.values() | selectattr('port', 'eq', 2) | length }}", "'1'", "hostvars a b port port"},
		{"{{ hostvars.a }}", "{'port': 1, 'tags': ['x']}", "hostvars a port tags"},
	} {
		scope := watchedScope()
		got, err := new(Environment).Template(c.src, scope)
		if asked := strings.Join(*scope.asked, " "); err != nil || value.Repr(got) != c.want || asked != c.asked {
			t.Errorf("%s = %s, %v, asking for %q; want %s, asking for %q", c.src, value.Repr(got), err, asked, c.want, c.asked)
		}
	}
}

func TestValuesCrossingTheEdge(t *testing.T) {
	for src, want := range map[string]value.Value{
		"{{ one }}":                       int64(1),
		"{{ computed }}":                  "1",
		"{{ unset.a | default('d') }}":    "d",
		"{{ json.text }}":                 "[1]",
		"{{ '{0}' }}":                     "{0}",
		"{{ lookup(range(2), k='<'|e) }}": "*value.List [0, 1] {'k': '&lt;'}",
		"{{ lookup(hostvars.a) }}":        "*value.Dict {'port': 1, 'tags': ['x']} {}",
		"{{ lookup(nope) }}":              "value.Undefined AnsibleUndefined {}",
		"{{ 'a' | ansible.builtin.upper }}{{ 1 is ansible.builtin.odd }}": "ATrue",
		"{% if false %}{{ 1 | nope }}{% endif %}{{ 'nope' is filter }}":   false,
	} {
		if got, err := new(Environment).Template(src, watchedScope()); err != nil || got != want {
			t.Errorf("%s = %#v, %v; want %#v", src, got, err, want)
		}
	}
}

func TestOptions(t *testing.T) {
	for _, c := range []struct {
		src  string
		opts Options
		want value.Value
	}{
		{"{{ list }}", Options{NoConvert: true}, "[1]"},
		{"{{ one }}", Options{NoConvert: true}, int64(1)},
		{"{{ list | string }}", Options{KeepVerbatim: true}, value.Text{S: "[1]", Marks: Verbatim}},
		{"{{ 'a' | e }}", Options{KeepVerbatim: true}, "a"},
	} {
		if got, err := new(Environment).Expand(c.src, watchedScope(), c.opts); err != nil || got != c.want {
			t.Errorf("%s with %+v = %#v, %v; want %#v", c.src, c.opts, got, err, c.want)
		}
	}
}

func TestSharedValuesNeverChange(t *testing.T) {
	memoised := value.NewList()
	env := &Environment{Filter: func(name string) (Func, error) {
		return map[string]Func{"sort": func(Scope, []value.Value, *value.Dict) (value.Value, error) { return memoised, nil }}[name], nil
	}}
	for src, want := range map[string]string{
		"{{ list.append(2) }}{{ list }}":                                    "[1, 2]",
		"{{ list[method](2) }}{{ list }}":                                   "[1, 2]",
		"{% set tags = hostvars.a.tags %}{{ tags.append(2) }}{{ tags }}":    "['x', 2]",
		"{% set own = list | sort %}{{ own.append(2) }}{{ own }}":           "[2]",
		"{% set y %}{{ list }}{% endset %}{{ y.append(2) }}{{ [y, list] }}": "[[1, 2], [1]]",
		"{% set m = list[method] %}{{ m(2) }}":                              "a template must spell out the name of a method that changes a value: append",
	} {
		scope := watchedScope()
		if _, got := outcome(env.Template(src, scope)); got != want {
			t.Errorf("%s = %s, want %s", src, got, want)
		}
		if _, after := outcome(env.Eval("[list, hostvars.a.tags, 0 | sort]", scope)); after != "[[1], ['x'], []]" {
			t.Fatalf("%s left %s", src, after)
		}
	}
}

func TestEvalAndCondition(t *testing.T) {
	env := &Environment{}
	for expr, want := range map[string]string{
		"one + 1": "2", `'[1]\n'`: `'[1]\n'`, "range(2), none": "([0, 1], None)", "[nope]": "'nope' is undefined", "{'a': {}}": "{'a': {}}",
	} {
		if _, got := outcome(env.Eval(expr, watchedScope())); got != want {
			t.Errorf("Eval(%s) = %s, want %s", expr, got, want)
		}
	}
	for expr, want := range map[string]string{
		"'false'": "True", "list[1:]": "False", "one and\n 'a\\n' | length == 2\n": "True", "unset": "{{ y }}: 'y' is undefined",
		"one and": "unexpected 'end of statement block'", "one %}{% endif %}{% if one": "expected a single expression",
	} {
		if _, got := outcome(env.Condition(expr, watchedScope())); !strings.Contains(got, want) {
			t.Errorf("Condition(%s) = %s, want %s", expr, got, want)
		}
	}
}

func TestRender(t *testing.T) {
	env := &Environment{Native: true, Extensions: []string{"jinja2.ext.do", "jinja2.ext.loopcontrols"}}
	const block = "  {% if one %}\r\n{{ 'a\\tb' }}{{ none }}\r\n  {% endif %}\r\n"
	for _, c := range []struct {
		src  string
		file FileOptions
		want string
	}{
		{"", FileOptions{}, ""},
		{"{{ list }}\n", FileOptions{}, "[1]\n"},
		{"\ufeffno tags\r\n", FileOptions{}, "\ufeffno tags\n"},
		{block, FileOptions{}, "  a\tb\n  \n"},
		{block, FileOptions{LstripBlocks: true, NewlineSequence: "\r\n"}, "a\tb\r\n"},
		{block, FileOptions{NoTrimBlocks: true}, "  \na\tb\n  \n"},
		{"#jinja2: lstrip_blocks: True\r\n" + block, FileOptions{}, "a\tb\n"},
		{"[[ one ]]{{ one }}[% if one %][# c #]![% endif %]", FileOptions{
			VariableStart: "[[", VariableEnd: "]]", BlockStart: "[%", BlockEnd: "%]", CommentStart: "[#", CommentEnd: "#]",
		}, "1{{ one }}!"},
		{"{% for v in range(9) %}{% if v == 1 %}{% continue %}{% elif v == 3 %}{% break %}{% endif %}{% do list.append(v) %}{% endfor %}{{ list }}",
			FileOptions{}, "[1, 0, 2]"},
	} {
		if got, err := env.Render(c.src, watchedScope(), c.file); err != nil || got != c.want {
			t.Errorf("%q = %q, %v; want %q", c.src, got, err, c.want)
		}
	}
}

func TestErrorWording(t *testing.T) {
	for src, want := range map[string]string{
		"{{ nope.a }}":               "'nope' is undefined",
		"a\n{{ list[3] }}":           "list object has no element 3 (line 2 of the template)",
		"{{ nope | mandatory }}":     "Mandatory variable 'nope'  not defined.",
		"{{ unset | mandatory }}":    "Mandatory variable 'unset'  not defined.",
		"{{ undef() | mandatory }}":  "Mandatory variable  not defined.",
		"{{ 1 // 0 }}":               "integer division or modulo by zero",
		"{{ 'a' + 1 }}":              `Unexpected templating type error occurred on ({{ 'a' + 1 }}): can only concatenate str (not "int") to str`,
		"{{ 1 > 'a' }}":              "Unexpected templating type error occurred on ({{ 1 > 'a' }}): '>' not supported between instances of 'int' and 'str'",
		"{{ 1 + }}":                  "template error while templating string: unexpected 'end of print statement'. String: {{ 1 + }}",
		"{{ 1 | nope }}":             `template error while templating string: Could not load "nope": No filter named 'nope'. String: {{ 1 | nope }}`,
		"{{ ''.__class__.__mro__ }}": "'type object' has no attribute '__mro__'",
		"{{ list.Items }}":           "'list object' has no attribute 'Items'",
	} {
		if _, err := new(Environment).Template(src, watchedScope()); err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", src, err, want)
		}
	}
}

func TestErrorsNameTheFileAndKeepTheirCause(t *testing.T) {
	file := FileOptions{Name: "main.j2", Load: loadFixture}
	for src, want := range map[string]string{
		"#jinja2:trim_blocks:False\n\n{% if one %}\n{{ broken }}{% endif %}": "main.j2:4: failed outside",
		"{% macro m() %}\n{{ fails() }}{% endmacro %}\n\n{{ m() }}":          "main.j2:2: failed outside",
		"{% include 'broken.j2' %}":                                          "broken.j2:2: 'missing' is undefined",
		"{% raw %}\n\n{% endraw %}{# \n #}\n{{ ) }}":                         "main.j2:5: template error while templating string: TemplateSyntaxError: unexpected ')'",
		"#jinja2:trim_blocks:false\n":                                        "main.j2:1: bad value for the jinja2 override 'trim_blocks': false is not a suitable Python literal",
	} {
		_, err := new(Environment).Render(src, watchedScope(), file)
		if err == nil || err.Error() != want || errors.Is(err, errOutside) != strings.HasSuffix(want, "outside") {
			t.Errorf("%q: got %v, want %s", src, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	grow := func(times int, step string) string {
		return fmt.Sprintf("{%% set c = namespace(v=['x' * 9999]) %%}{%% for _ in range(%d) %%}{%% set c.v = %s %%}{%% endfor %%}", times, step)
	}
	for src, want := range map[string]string{
		"{{ " + strings.Repeat("(", 1e4):                            "nested too deeply",
		"{{ 1" + strings.Repeat(" + 1", 1e4) + " }}":                "nested too deeply",
		"{{ " + strings.Repeat("-", 1e4) + "1 }}":                   "nested too deeply",
		"{{ a" + strings.Repeat(".a | d", 1e4) + " }}":              "nested too deeply",
		strings.Repeat("{% if one %}", 1e4):                         "nested too deeply",
		strings.Repeat("x", syntax.MaxSource+1):                     "larger than 16 MiB",
		"{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}":           errRecursion.Error(),
		"{% for v in list recursive %}{{ loop(list) }}{% endfor %}": errRecursion.Error(),
		"{% include 'endless.j2' %}":                                errRecursion.Error(),
		"{% block b %}{{ self.b() }}{% endblock %}":                 errRecursion.Error(),
		"{% for v in range(10 ** 12) %}{% endfor %}":                py.ErrTooManyItems.Error(),
		"{{ list * 10 ** 12 }}":                                     py.ErrTooManyItems.Error(),
		"{{ 'x' * 10 ** 12 }}":                                      py.ErrTextTooLong.Error(),
		"{{ '%999999999999d' % 1 }}":                                py.ErrTextTooLong.Error(),
		"{{ 9 ** (9 ** 9) }}":                                       "an integer has more than",
		"{{ list.append([list]) }}":                                 "a list cannot contain itself",
		grow(99, "[c.v, c.v]") + "{{ c.v }}":                        py.ErrTextTooLong.Error(),
		grow(9999, "[c.v]") + "{{ c.v }}":                           "nested more than 1000 deep",
	} {
		_, err := new(Environment).Render(src, watchedScope(), FileOptions{Name: "t", Load: loadFixture})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %.200v, want %s", src, err, want)
		}
	}
}

func TestCheckListsFiltersAndTests(t *testing.T) {
	uses, err := new(Environment).Check("{{ a | x.y | z if a is b }}{% filter z %}{% endfilter %}", FileOptions{})
	if got := fmt.Sprint(uses.Filters, uses.Tests); err != nil || got != "[x.y z] [b]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestOneEnvironmentServesManyGoroutines(t *testing.T) {
	env, scope := &Environment{}, variables(t)
	var group sync.WaitGroup
	for n := range 8 {
		group.Go(func() {
			for i := range 50 {
				src := fmt.Sprintf("{{ l.append(%d) }}{{ l | sum }}", (n+i)%20)
				if got, err := env.Template(src, scope); err != nil || got != fmt.Sprint(6+(n+i)%20) {
					t.Errorf("%s = %v, %v", src, got, err)
				}
			}
		})
	}
	group.Wait()
}
