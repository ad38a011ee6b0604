package report

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/sdk/value"
)

func TestHarmless(t *testing.T) {
	for text, want := range map[string]string{
		"plain\té 日本\r\n":              "plain\té 日本\r\n",
		"\x1b]0;title\a\b\x00":         `\x1b]0;title\x07\x08\x00`,
		"over\rwrite":                  `over\rwrite`,
		"\x7f\u009b2J\x9b":             `\u007f\u009b2J\x9b`,
		"a\u202eb\u2066c\u200f\ufffd.": `a\u202eb\u2066c\u200f` + "\ufffd.",
	} {
		if got := Harmless(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestFitted(t *testing.T) {
	for text, want := range map[string]string{
		"abcdefg": "abcde", "日本語": "日本", "e\u0301bcdef": "e\u0301bcde", "a\nb": "a b", "\x1b[2J": `\x1b[`, "🚀🚀🚀": "🚀🚀",
	} {
		if got := fitted(text, 5); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestColorCode(t *testing.T) {
	for name, want := range map[string]string{"bright red": "1;31", "color7": "38;5;7", "rgb500": "38;5;196", "gray1": "38;5;233", "rgb600": "", "pink": ""} {
		if got := colorCode(name); got != want {
			t.Errorf("%s gives %q, want %q", name, got, want)
		}
	}
}

func TestTheSameFailureIsShownOnceOnATerminal(t *testing.T) {
	failOn100Hosts := func(terminal bool, format func(Options) event.Format) (stdout, stderr string) {
		var out, errs strings.Builder
		sink := format(Options{Out: Stream{Writer: &out, Terminal: terminal}, Err: Stream{Writer: &errs}})
		task := &event.Task{Name: "t", Pos: value.Pos{File: "site.yml", Line: 3}}
		sink.Show(event.PlayStart{Lockstep: true}, time.Time{})
		sink.Show(task, time.Time{})
		for i := range 100 {
			host := fmt.Sprint("web", i)
			data := value.NewDict("msg", "disk full on "+host, "delta", i)
			if i == 50 {
				data.Set("msg", "another cause")
			}
			sink.Show(event.Result{Task: task, Host: host, Status: event.Failed, Data: data, Explanation: "the source"}, time.Time{})
		}
		sink.Show(event.Recap{}, time.Time{})
		return out.String(), errs.String()
	}
	for name, format := range map[string]func(Options) event.Format{"playbook": Playbook, "adhoc": func(o Options) event.Format { return AdHoc(o, false) }} {
		out, errs := failOn100Hosts(true, format)
		if strings.Count(out, "disk full") != 1 || !strings.Contains(out, "another cause") || errs != "the source\n" ||
			!strings.Contains(out, "the same as on web0, on 98 more hosts: web1, web2, ") || !strings.Contains(out, "web10 and 88 others") {
			t.Errorf("%s on a terminal:\n%s%s", name, out, errs)
		}
		out, errs = failOn100Hosts(false, format)
		if strings.Count(out, "disk full") != 99 || errs != "the source\n" {
			t.Errorf("%s through a pipe:\n%s%s", name, out, errs)
		}
	}
}
