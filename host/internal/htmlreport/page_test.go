package htmlreport

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/sdk/value"
)

// layout writes each row as its task's name and its hosts, with a bar between plays.
func layout(r *recording) string {
	var plays []string
	for _, play := range r.plays {
		var rows []string
		for row := play.head.next; row != nil; row = row.next {
			text := row.name + ":"
			for _, c := range row.cells {
				text += r.hosts[c.host].name
			}
			rows = append(rows, text)
		}
		plays = append(plays, strings.Join(rows, " "))
	}
	return strings.Join(plays, " | ")
}

func TestRows(t *testing.T) {
	// Each step is play:HOSTS, free:HOSTS, batch:HOSTS or TASK:HOSTS, with a letter for each host.
	for name, test := range map[string]struct{ steps, want string }{
		"a task that runs twice": {"play:ab x:a x:b", "x:a x:b"},
		"serial batches":         {"play:ab x:ab z:ab batch:c x:c y:c z:c", "x:abc y:c z:abc"},
		"a play that runs twice": {"play:ab x:ab play:ab x:ab", "x:ab | x:ab"},
		"free":                   {"free:ab x:a y:a x:a x:b w:b y:b x:b", "x:ab w:b y:ab x:ab"},
		"free in batches":        {"free:a x:a batch:b x:b", "x:ab"},
	} {
		r, start := record(), event.PlayStart{}
		for step := range strings.FieldsSeq(test.steps) {
			name, letters, _ := strings.Cut(step, ":")
			hosts, task := strings.Split(letters, ""), newTask(name, 1)
			switch name {
			case "play", "free":
				start = event.PlayStart{Hosts: hosts, Lockstep: name == "play"}
				r.Emit(start)
			case "batch":
				start.Hosts, start.Batch = hosts, start.Batch+1
				r.Emit(start)
			default:
				for _, host := range hosts {
					r.run(task, host, result(event.OK))
				}
			}
		}
		if got := layout(r); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestCutKeepsBothEndsAndSaysSo(t *testing.T) {
	text := "first" + strings.Repeat("語", 1000) + "last"
	got := cut(text, shortText)
	parts := strings.Split(got, "\n")
	note := fmt.Sprintf("[… %d bytes cut from this report …]", len(text)-len(parts[0])-len(parts[2]))
	if len(got) > shortText || !utf8.ValidString(got) || parts[1] != note || !strings.HasPrefix(got, "first") || !strings.HasSuffix(got, "last") {
		t.Error(got)
	}
}

func TestRoutineOutputLeavesRoomForFailuresAndDiffs(t *testing.T) {
	r := record()
	for i := range 10000 {
		size := 2 * shortText
		if i < 500 {
			size = 2 * longText
		}
		r.run(newTask("chatter", i), "a", result(event.OK, "stdout", fmt.Sprint(i)+strings.Repeat("x", size)))
	}
	edit := result(event.Changed)
	edit.Diff = value.NewDict("prepared", "the diff")
	r.run(newTask("edit", 1), "a", edit)
	r.run(newTask("fail", 1), "a", result(event.Failed, "msg", "the failure"))
	texts := r.store.texts.values
	if size := len(strings.Join(texts, "")); size > budgetBytes+longText {
		t.Errorf("%d bytes are kept", size)
	}
	if last := texts[len(texts)-2:]; !slices.Equal(last, []string{"the diff", "the failure"}) {
		t.Errorf("the last texts are %.100q", last)
	}
}

func TestALongLoopKeepsItsFailures(t *testing.T) {
	r := record()
	items := slices.Repeat([]event.Result{result(event.OK)}, 600)
	r.run(newTask("loop", 1), "a", append(items, result(event.Failed), result(event.Failed))...)
	if c := r.hosts[0].cell; c.itemsLost != 100 || r.store.details.values[c.items[len(c.items)-1]].State != failed {
		t.Errorf("%d items are kept and %d lost", len(c.items), c.itemsLost)
	}
}

func TestFactsArgumentsAndUnaskedDiffsStayOut(t *testing.T) {
	r := record()
	r.run(newTask("task", 1), "a", result(event.Changed, "ansible_facts", "PRIVATE", "invocation", "PRIVATE", "diff", "PRIVATE", "path", "PUBLIC"))
	r.run(&event.Task{Action: "debug"}, "a", result(event.OK, "ansible_facts", "ASKED FOR"))
	if html := string(r.finish(t)); strings.Contains(html, "PRIVATE") || !strings.Contains(html, "PUBLIC") || !strings.Contains(html, "ASKED FOR") {
		t.Errorf("the page holds %q", r.store.texts.values)
	}
}

func TestCloseReportsAFailedWrite(t *testing.T) {
	file, err := os.Create(t.TempDir() + "/closed")
	must(t, err)
	must(t, file.Close())
	if New(file).Close() == nil {
		t.Error("no error")
	}
}
