package htmlreport

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/report"
	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/sdk/value"
)

const (
	longText    = 32 << 10
	shortText   = 1 << 10
	budgetBytes = 12 << 20
	// What keeping a text or a detail costs beside its content.
	overhead    = 48
	diffContext = 3
)

// detail is what a result says. Each int32 is the number of a text, and 0 is the empty one.
type detail struct {
	State       state `json:"state"`
	Label       int32 `json:"label,omitempty"`
	Delegate    int32 `json:"delegate,omitempty"`
	Message     int32 `json:"message,omitempty"`
	Status      int32 `json:"status,omitempty"` // of a command that failed
	Cause       int32 `json:"cause,omitempty"`
	Explanation int32 `json:"explanation,omitempty"`
	Stdout      int32 `json:"stdout,omitempty"`
	Stderr      int32 `json:"stderr,omitempty"`
	Diff        int32 `json:"diff,omitempty"`
	Data        int32 `json:"data,omitempty"`
	Lost        bool  `json:"lost,omitempty"`    // some text was left out
	Changed     bool  `json:"changed,omitempty"` // which a failure can be too
	Check       bool  `json:"check,omitempty"`
	Restored    bool  `json:"restored,omitempty"`
}

// budget counts the bytes that are kept for one kind of result.
type budget struct{ used int }

func (b *budget) isSpent() bool { return b.used >= budgetBytes }

// textLimit falls once half is spent, so that a few long outputs leave room for many short ones.
func (b *budget) textLimit() int {
	if b.used > budgetBytes/2 {
		return shortText
	}
	return longText
}

// table numbers values, and holds each only once.
type table[T comparable] struct {
	values  []T
	numbers map[T]int32
}

// newTable returns a table in which the zero value is number 0.
func newTable[T comparable]() table[T] {
	var zero T
	return table[T]{[]T{zero}, map[T]int32{zero: 0}}
}

func (t *table[T]) add(v T) (number int32, isNew bool) {
	number, known := t.numbers[v]
	if !known {
		number = int32(len(t.values))
		t.values, t.numbers[v] = append(t.values, v), number
	}
	return number, !known
}

// store keeps what results say. Each kind has its own budget, so that routine output never crowds out a failure or a diff.
type store struct {
	texts                    table[string]
	details                  table[detail]
	failures, diffs, routine budget
	incomplete               bool // something was cut or left out
}

func newStore() *store { return &store{texts: newTable[string](), details: newTable[detail]()} }

func (s *store) budgetFor(st state) *budget {
	if st.isFailure() {
		return &s.failures
	}
	return &s.routine
}

func (s *store) text(b *budget, text string) int32 {
	s.incomplete = s.incomplete || len(text) > b.textLimit()
	text = cut(text, b.textLimit())
	number, isNew := s.texts.add(text)
	if isNew {
		b.used += len(text) + overhead
	}
	return number
}

func (s *store) detail(b *budget, d detail) int32 {
	s.incomplete = s.incomplete || d.Lost
	number, isNew := s.details.add(d)
	if isNew {
		b.used += overhead
	}
	return number
}

func (s *store) included(e event.Included) int32 {
	d := detail{State: ok, Message: s.text(&s.routine, "included "+e.Name)}
	if e.Label != nil {
		d.Label = s.text(&s.routine, value.Str(e.Label))
	}
	return s.detail(&s.routine, d)
}

func (s *store) result(r event.Result, restored bool) int32 {
	d := detail{State: stateOf(r), Check: r.Check, Restored: restored}
	d.Changed = r.Status == event.Changed || (d.State >= ignored && value.Truthy(r.Data.At("changed")))
	b := s.budgetFor(d.State)
	if r.Diff != nil {
		d.Lost = s.diffs.isSpent()
		if !d.Lost {
			d.Diff = s.text(&s.diffs, report.DiffText(r.Diff, diffContext))
		}
	}
	if b.isSpent() {
		d.Lost = true
		return s.detail(b, d)
	}
	if r.Item && r.Label != nil {
		d.Label = s.text(b, cut(value.Str(r.Label), shortText))
	}
	data := worthKeeping(r)
	d.Delegate, d.Explanation = s.text(b, r.Delegate), s.text(b, r.Explanation)
	d.Message = s.text(b, takeFirst(data, "msg", "reason", "censored", "skip_reason"))
	d.Stdout, d.Stderr = s.text(b, takeFirst(data, "stdout")), s.text(b, takeFirst(data, "stderr"))
	if d.State >= ignored {
		d.Status, d.Cause = s.text(b, takeFirst(data, "rc")), s.text(b, takeCause(data))
	}
	if data.Len() > 0 {
		d.Data = s.text(b, asText(data))
	}
	return s.detail(b, d)
}

// worthKeeping copies a result's data without facts, arguments and what the page shows in another way.
func worthKeeping(r event.Result) *value.Dict {
	data := &value.Dict{}
	for key, v := range r.Data.All() {
		name, _ := value.AsString(key)
		switch {
		case r.Task.Action == "debug" && !r.Summary && name != "changed" && name != "failed": // it may show a variable of any name
		case name == "results" && r.Summary,
			name == "stdout_lines" && r.Data.Has("stdout"), name == "stderr_lines" && r.Data.Has("stderr"),
			name == "changed", name == "failed", name == "skipped", name == "unreachable",
			name == "ansible_facts", name == "invocation", name == "diff":
			continue
		}
		if !strings.HasPrefix(name, "_ansible_") {
			data.Set(key, v)
		}
	}
	return data
}

// takeFirst removes the first of the keys that data has, and returns its value.
func takeFirst(data *value.Dict, keys ...string) string {
	for _, key := range keys {
		if data.Has(key) {
			v, _ := data.Delete(key)
			return asText(v)
		}
	}
	return ""
}

// takeCause removes and returns what explains a failure whose message is the same for every cause, as "Assertion failed" is.
func takeCause(data *value.Dict) string {
	var lines []string
	for _, key := range []string{"assertion", "failed_when_result", "failures", "module_stderr", "module_stdout", "exception"} {
		if value.Truthy(data.At(key)) {
			lines = append(lines, key+": "+takeFirst(data, key))
		}
	}
	return strings.Join(lines, "\n")
}

func asText(v value.Value) string {
	if text, isText := value.AsString(v); isText {
		return text
	}
	text, err := pyjson.Dumps(v, pyjson.Options{Unicode: true, Indent: "  "})
	if err != nil {
		return value.Repr(v)
	}
	return text
}

// cut keeps both ends of a long text, as a command's last lines matter most. It returns a copy, so that the long text can be freed.
func cut(text string, limit int) string {
	if len(text) <= limit {
		return strings.Clone(text)
	}
	const noteBytes = 64
	keep := (limit - noteBytes) / 2
	head, tail := runeStart(text, keep), runeStart(text, len(text)-keep)
	return fmt.Sprintf("%s\n[… %d bytes cut from this report …]\n%s", text[:head], tail-head, text[tail:])
}

func runeStart(text string, at int) int {
	for n := 1; n < utf8.UTFMax && !utf8.RuneStart(text[at]); n++ {
		at--
	}
	return at
}
