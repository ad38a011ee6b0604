package redact

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/sdk/value"
)

func TestText(t *testing.T) {
	var s Set
	s.Add("hunter2", "sesame", "ab1", "!", `it's "x"\y`, "")
	s.AddValue(value.NewDict("port", 80, "user", "root", "env", "prod-east", "pin", 12345678, "tail", "er2-and-more",
		"key", "first line\nab\n  third line\n", "url", "https://{{ host }}/t0ken-in-path",
		"db_password", "s3cr", "passwords", value.NewList(int64(4711)), "use_token", "yes", "min_password", 8, "owner", "postgres"))
	s.AddLiterals(value.NewList("Deploy to prod-east", "prod-east", "Install sesame", "login with hunter2"))
	for text, want := range map[string]string{
		"-phunter2!":             "-p#!",
		"hunter2-and-more":       "#",
		"hunter2hunter2":         "##",
		"ab1 cab1 ab12 (ab1)":    "# cab1 ab12 (#)",
		"root on port 80":        "root on port 80",
		"pin=12345678":           "pin=#",
		"Deploy to prod-east":    "Deploy to prod-east",
		"Deployed to prod-east":  "Deployed to #",
		"prod-east":              "#",
		"Install sesame":         "Install sesame",
		"-psesame -p4711 147110": "-p# -p# 147110",
		"git clone https://me:p%40ss@git.example.com:8443/a@b": "git clone https://me:#@git.example.com:8443/a@b",
		"https://ghp_0123456789abcdefghij@example.com/a":       "https://#@example.com/a",
		"ssh://git@example.com:22/a http://example.com:80/@me": "ssh://git@example.com:22/a http://example.com:80/@me",
		"login with hunter2":             "login with #",
		"s3cr 4711 yes 8":                "# # yes 8",
		"-ppostgres /var/lib/postgresql": "-ppostgres /var/lib/postgresql",
		`'it''s "x"\y'`:                  "'#'",
		"?p=it%27s+%22x%22%5Cy":          "?p=#",
		"+third line":                    "+#",
		"first line\nab\n  third line\n": "#\n#\n#\n",
		"https://web/t0ken-in-path":      "https://web#",
		`{"a": "it's \"x\"\\y"}`:         `{"a": "#"}`,
		`['it\'s "x"\\y']`:               `['#']`,
	} {
		if got := strings.ReplaceAll(s.Text(text), Mask, "#"); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestDerive(t *testing.T) {
	var s Set
	s.Add("hunter2")
	s.Derive("admin:hunter2", "YWRtaW46aHVudGVyMg==")
	s.Derive("account hunter2", value.NewList("account", "hunter2"))
	s.Derive("  indented hunter2", "indented hunter2")
	s.Derive("no secret", "NO SECRET")
	text, want := "YWRtaW46aHVudGVyMg== account indented hunter2 NO SECRET", Mask+" account indented "+Mask+" NO SECRET"
	if got := s.Text(text); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDeriveLeavesTheRestOfATextAlone(t *testing.T) {
	var s Set
	s.AddValue(value.NewList("production1", "account:t0ken-of-it"))
	s.Derive(`{"env": "production1", "motd": "Welcome\nall"}`, value.NewDict("env", "production1", "motd", "Welcome\nall"))
	s.Derive("listen 8080\nenv production1\n", "listen 8080\nenv PRODUCTION1\n")
	s.Derive("login=account:t0ken-of-it;domain", value.NewList("login=account", "t0ken-of-it;domain"))
	s.Derive("stage is production1", "stage is production")
	const text = "Welcome, listen 8080, env PRODUCTION1, login=account, t0ken-of-it;domain, stage is production"
	if got, want := strings.ReplaceAll(s.Text(text), Mask, "#"), "Welcome, listen 8080, #, login=account, #;domain, stage is production"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDeriveFollowsAFoldedLine(t *testing.T) {
	var s Set
	s.Add("it's a long phrase")
	const document = "name: public\nkey: 'it''s a long\n    phrase'\n"
	s.Derive(value.NewDict("name", "public", "key", "it's a long phrase"), document)
	if got, want := strings.ReplaceAll(s.Text(document), Mask, "#"), "name: public\nkey: '#\n#'\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestValue(t *testing.T) {
	var s Set
	s.Add("correct horse battery", "stdout", "12345678", "1", "ab\ncd\nef")
	data := value.NewDict("cmd", []string{"echo", "correct", "horse", "battery"}, "stdout", value.Bytes("stdout"), "rc", 1, "pin", 12345678,
		"stdout_lines", []string{"x", "ab", "cd", "ef"})
	before := value.Repr(data)
	got := strings.ReplaceAll(value.Repr(s.Value(data)), Mask, "#")
	if want := "{'cmd': ['echo', '#'], 'stdout': '#', 'rc': 1, 'pin': '#', 'stdout_lines': ['x', '#', '#', '#']}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if value.Repr(data) != before {
		t.Errorf("the run's own data has become %s", value.Repr(data))
	}
}

type recorder []event.Event

func (r *recorder) Emit(e event.Event) { *r = append(*r, e) }

func TestOnlyTheScreenSeesWhatDebugPrints(t *testing.T) {
	var screen, file recorder
	sink := Sink{Secrets: &Set{}, Screen: &screen, Others: []event.Sink{&file}}
	sink.Secrets.Add("hunter2")
	task := &event.Task{Name: "show hunter2", Action: "debug"}
	sink.Emit(task)
	sink.Emit(event.Result{Task: task, Host: "hunter2", AlwaysShow: true, Label: "hunter2", Data: value.NewDict("msg", "hunter2", "item", "hunter2")})
	for want, events := range map[string]recorder{"hunter2": screen, Mask: file} {
		r, _ := events[1].(event.Result)
		if r.Data.At("msg") != want || r.Data.At("item") != Mask || r.Label != Mask || r.Host != "hunter2" {
			t.Errorf("got %s with label %v on %s, want the message %s", value.Repr(r.Data), r.Label, r.Host, want)
		}
		if events[0] != event.Event(r.Task) || r.Task.Name != "show "+Mask {
			t.Errorf("the result's task is %+v, the banner's %+v", r.Task, events[0])
		}
	}
}

func TestOutputIsMaskedWhereverItIsCut(t *testing.T) {
	const secret = "pässword-1"
	random := rand.New(rand.NewPCG(1, 2))
	for _, filler := range []string{"x", "é", "x\n", "x\r"} {
		var text strings.Builder
		for text.Len() < 8*maxLine {
			text.WriteString(strings.Repeat(filler, random.IntN(9)) + secret)
		}
		var screen recorder
		sink := Sink{Secrets: &Set{}, Screen: &screen}
		sink.Secrets.Add(secret)
		task := &event.Task{}
		for rest := text.String(); rest != ""; {
			n := min(1+random.IntN(200), len(rest))
			sink.Emit(event.Output{Task: task, Host: "a", Text: rest[:n]})
			rest = rest[n:]
			if len(sink.pending[stream{host: "a"}].Text) > 2*maxLine {
				t.Fatal("an endless line is kept whole")
			}
		}
		sink.Emit(event.Result{Task: task, Host: "a"})
		var got strings.Builder
		for _, e := range screen {
			if output, ok := e.(event.Output); ok {
				got.WriteString(output.Text)
			}
		}
		if got.String() != strings.ReplaceAll(text.String(), secret, Mask) {
			t.Errorf("with filler %q, the output is not the input with each secret masked", filler)
		}
	}
}

func BenchmarkText(b *testing.B) {
	text := strings.Repeat("Setting up libssl3 (3.0.11) with secret-of-the-day ...\n", 2000)
	for _, n := range []int{0, 10, 10000} {
		var s Set
		for i := range n {
			s.Add(fmt.Sprint("secret-", i))
		}
		b.Run(fmt.Sprint(n, " secrets"), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				s.Text(text)
			}
		})
	}
}
