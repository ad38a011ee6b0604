package report

import (
	"encoding/json"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/sdk/value"
)

func writeSampleEvents() string {
	var out strings.Builder
	format := NewEvents(&out, 0)
	at := time.Date(2026, 1, 2, 3, 4, 5, 6000, time.UTC)
	task := &event.Task{Name: "Build", Action: "command", Pos: value.Pos{File: "/srv/site.yml", Line: 4, Col: 7}}
	for _, e := range []event.Event{
		event.PlayStart{Name: "Web", Pos: value.Pos{File: "/srv/site.yml", Line: 1}, Hosts: []string{"a"}},
		task,
		event.Start{Task: task, Host: "a"},
		event.Trace{Task: task, Host: "a", Args: value.NewDict("cmd", "make")},
		event.Output{Task: task, Host: "a", Stderr: true, Text: "é\x1b\n"},
		event.Retry{Task: task, Host: "a", Left: 2, Data: value.NewDict("rc", 1)},
		event.Result{Task: task, Host: "a", Item: true, Label: 1, Status: event.Changed, Data: value.NewDict("ratio", math.Inf(1))},
		event.Result{Task: task, Host: "a", Delegate: "b", Status: event.Failed, Ignored: true, Explanation: "why", Data: value.NewDict("msg", "no")},
		event.Included{Task: task, Name: "/srv/more.yml", Hosts: []string{"a"}},
		event.Warning{Message: "careful"},
		event.Notice{Message: "Pausing for 1 seconds"},
		event.Notice{Message: "only with -v", Verbosity: 1},
		event.Recap{Hosts: []event.Tally{{Host: "a", OK: 1, Changed: 2, Unreachable: 3, Failed: 4, Skipped: 5, Rescued: 6, Ignored: 7}}},
		event.End{Status: 99, Error: "User interrupted execution"},
	} {
		format.Show(e, at)
	}
	return out.String()
}

// The fixture is a promise: fields may be added, but none of these may go or change.
func TestEventsKeepTheFieldsOfVersion1(t *testing.T) {
	fixture, err := os.ReadFile("testdata/events-v1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	manual, err := os.ReadFile("../../../docs/output.md")
	if err != nil {
		t.Fatal(err)
	}
	promised, written := strings.Split(strings.TrimSpace(string(fixture)), "\n"), strings.Split(strings.TrimSpace(writeSampleEvents()), "\n")
	if len(written) != len(promised) {
		t.Fatalf("%d lines, want %d:\n%s", len(written), len(promised), writeSampleEvents())
	}
	for i := range promised {
		var want, got map[string]any
		if json.Unmarshal([]byte(promised[i]), &want) != nil || json.Unmarshal([]byte(written[i]), &got) != nil {
			t.Fatalf("not JSON: %s or %s", promised[i], written[i])
		}
		for field, v := range want {
			if now, ok := got[field]; !ok || !reflect.DeepEqual(now, v) {
				t.Errorf("%s.%s is %v, want %v", want["type"], field, now, v)
			}
		}
		for field := range got {
			if !strings.Contains(string(manual), "`"+field+"`") {
				t.Errorf("docs/output.md does not describe %s.%s", got["type"], field)
			}
		}
	}
}

func TestEventsAreJSONWhateverTheData(t *testing.T) {
	var out strings.Builder
	data := value.NewDict("bytes", value.Bytes("\xff\x00"), "text", "\xfe\u009b", "nan", math.NaN(), 1, nil, "odd", value.Undefined{}, value.Tuple{1.5}, 2)
	NewEvents(&out, 0).Show(event.Result{Task: &event.Task{}, Data: data}, time.Now())
	var line struct{ Type string }
	if err := json.Unmarshal([]byte(out.String()), &line); err != nil || line.Type != "result" || Harmless(out.String()) != out.String() {
		t.Errorf("%v: %q", err, out.String())
	}
}
