package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/audit"
	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func testForgedResults(t *testing.T, host target.Target) {
	reading := watchScene(t, host)
	forEachABI(t, Options{}, func(t *testing.T, s stage) {
		result := s.run(t, ownFile+`, facts: ["app_*", "ansible_*"]`, reading+`response: '{"value": {"note": "{{ x }}", "add_host": {}, "add_group": "g", "_ansible_no_log": false,
			"ansible_facts": {"app_port": 1, "other": 2, "ansible_host": "h", "ansible_python_interpreter": "p"}}}'`, catalog.Task{Target: host})
		warnings, _ := result.Delete("warnings")
		wantText(t, value.Repr(warnings), `refused return "add_host"`, `grant facts: ["other"]`, "cannot steer the connection")
		if want := dict(`note: "{{ x }}", ansible_facts: {app_port: 1}, changed: false`); !value.Equal(result, want) {
			t.Errorf("got %s", value.Repr(result))
		}
		if _, marks := value.Strip(result); marks&value.Trusted != 0 {
			t.Error("text in the result could be taken for a template")
		}
	})
}

func testNoStateCrossesHosts(t *testing.T, machine target.Target) {
	reading := watchScene(t, machine)
	forEachABI(t, Options{}, func(t *testing.T, s stage) {
		var seen []value.Value
		for _, host := range []string{"a", "b", "a"} {
			v := must(s.Find(protocol.KindFilter, "puppet").Call(t.Context(), catalog.Caller{Host: host}, nil, value.NewDict("remember", host)))
			seen = append(seen, v.(*value.Dict).At("remembered"), s.run(t, ownFile, reading+`remember: `+host, catalog.Task{Host: host, Target: machine}).At("remembered"))
		}
		if got := value.Repr(value.Tuple(seen)); got != "(None, None, None, None, 'a', None)" {
			t.Errorf("the filter and the module remembered %s", got)
		}
	})
}

func TestOptions(t *testing.T) {
	t.Setenv("PLACE", "/srv")
	s, task := newStage(t, "direct", Options{}), catalog.Task{Target: localTarget(t), Host: "web", Diff: true, Async: 5}
	request := s.run(t, ownFile, `path: $PLACE/x, extra: $PLACE`, task).At("request")
	want := dict(`kind: module, name: puppet, options: {path: /srv/x, editor: ed, fallback: $HOME, extra: $PLACE}, given: [path, extra], host: web, diff: true`)
	if !value.Equal(request, want) {
		t.Errorf("the request was %s", value.Repr(request))
	}
	wantText(t, s.run(t, ``, `fallback: ~`, task).At("msg"), "argument 'fallback' is of type")
	if result := must(s.Module("blind").Run(t.Context(), catalog.Task{Check: true, Options: dict(`trick: panic`)})); result.At("skipped") != true {
		t.Errorf("in check mode, a module without one gave %s", value.Repr(result))
	}
	task.Local = true
	wantText(t, value.Repr(s.run(t, `read: ["/**"]`, `batches: [[{op: stat, path: /}]]`, task)), "the target is the controller itself", "local: true")
}

func TestHandover(t *testing.T) {
	s := newStage(t, "direct", Options{})
	const options = `response: '{"handover": {"module": "blind", "options": {"a": 1}}, "warnings": ["first"]}'`
	wantText(t, s.run(t, ``, options, catalog.Task{}).At("msg"), `grant handover: ["blind"]`)
	wantText(t, value.Repr(s.run(t, `handover: [blind]`, options, catalog.Task{})), "'name': 'blind', 'options': {'a': 1}", "'warnings': ['first']")
	wantText(t, s.run(t, `handover: [blind]`, options, catalog.Task{Local: true}).At("msg"), "grant local: true")

	// The plugin, not the task, chooses this path, so no grant binds to it.
	s.Module("blind").Grant = protocol.Needs{Source: []string{"src"}, Read: []string{"{src}"}}
	result := s.run(t, `handover: [blind]`, `response: '{"handover": {"module": "blind", "options": {"src": "key",
		"batches": [[{"op": "source", "option": "src"}, {"op": "read", "path": "key"}]]}}}'`, catalog.Task{Controller: project(t.TempDir())})
	wantText(t, value.Repr(result), "the task names no file in the option src", `was refused read "key"`)
}

func TestUnreachable(t *testing.T) {
	s := newStage(t, "direct", Options{})
	lost := &target.UnreachableError{Cause: errors.New("lost")}
	task := catalog.Task{Target: &countingTarget{err: lost}, Options: dict(`batches: [[{op: identity}]]`)}
	if _, err := s.granted(protocol.KindModule, `shell: why`).Run(t.Context(), task); !errors.Is(err, lost) {
		t.Errorf("got %v", err)
	}
	result := s.run(t, `shell: why, reconnect: true`, `batches: [[{op: identity}]]`, task)
	wantText(t, resultsOf(t, result)[0].Error.Code, protocol.Unreachable)
}

func TestSecretsStayOutOfResultsAndLogs(t *testing.T) {
	var lines, logged bytes.Buffer
	s := newStage(t, "direct", Options{
		Audit: audit.New(&lines), Log: func(_, _, text string) { logged.WriteString(text) },
		Redact: strings.NewReplacer("vaulted", "********").Replace,
	})
	var learnt []string
	task := catalog.Task{Host: "web", Target: &countingTarget{}, Secrets: func(values []string) { learnt = values }}
	result := s.run(t, `exec: [{argv: [login, ...]}]`, `token: hunter2, batches: [[{op: log, name: "is hunter2"},
		{op: exec, argv: [login, hunter2, vaulted], data: stdin}, {op: http, http: {url: "http://me:pw@host.invalid/a?key=k"}}]]`, task)
	task.NoLog = true
	s.run(t, ``, `batches: [[{op: log, name: private}, {op: read, path: /private}]]`, task)

	wantText(t, lines.String(),
		`"host":"web","plugin":"puppet","kind":"module","name":"puppet","op":"exec","subject":["login","********","********"],"allowed":true}`,
		`"op":"http","subject":["GET","http://host.invalid/a"],"allowed":false,"error":"refused"}`, `"op":"read","allowed":false`)
	wantText(t, value.Repr(result), "'token': 'VALUE_SPECIFIED_IN_NO_LOG_PARAMETER'", "is ********")
	if strings.Count(lines.String(), "\n") != 5 || logged.String() != "is ********" || fmt.Sprint(learnt) != "[hunter2]" || strings.Contains(value.Repr(result), "hunter2") {
		t.Errorf("the log has %q, the task learnt %q, and the audit log is:\n%s", &logged, learnt, &lines)
	}
}

func TestARefusalHidesASecretThatQuotingWouldChange(t *testing.T) {
	result := newStage(t, "direct", Options{}).run(t, ``, `token: 'hun"ter', batches: [[{op: exec, argv: [login, 'hun"ter']}]]`, catalog.Task{})
	if warnings := value.Repr(result.At("warnings")); strings.Contains(warnings, "hun") || !strings.Contains(warnings, "grant exec:") {
		t.Errorf("got %s", warnings)
	}
}

func TestSecretsInURLsStayOutOfTheAuditLog(t *testing.T) {
	var lines bytes.Buffer
	newStage(t, "direct", Options{Audit: audit.New(&lines)}).run(t, ``, `token: "hüter", batches: [
		[{op: http, http: {url: "http://host.invalid/hüter"}}], [{op: exec, argv: [git, clone, "https://me:p@ss@host.invalid/r"]}]]`, catalog.Task{})
	wantText(t, lines.String(), `"http://host.invalid/********"`, `"https://********@host.invalid/r"`)
}

func TestProjectFiles(t *testing.T) {
	s, dir := newStage(t, "direct", Options{}), t.TempDir()
	task := catalog.Task{Host: "web", Target: localTarget(t), Controller: project(dir), Dir: dir}
	shell(t, task.Target, dir, `mkdir -p files/tree/sub templates out && echo plain > files/tree/sub/a && touch templates/t &&
		echo '$ANSIBLE_VAULT;1.1;AES256' > files/tree/vault && ln -s .. files/tree/sub/up && ln -s sub/a files/tree/link && ln -s ../files out/away`)
	results := resultsOf(t, s.run(t, `source: [src], render: [t], write: ["{path}"], vars: [x], hostvars: [z]`, `src: tree, t: t, path: `+dir+`/copy, batches: [[
		{op: source, option: src, follow: true}, {op: write, path: `+dir+`/copy, handle: 1}, {op: read, handle: 2, offset: 2},
		{op: render, option: t}, {op: read, handle: 4}, {op: var, name: x}, {op: var, name: z, host: db}, {op: read, handle: 5}]]`, task))
	var got []any
	for _, entry := range results[0].Entries {
		got = append(got, entry.Path, entry.Type, entry.Size*int64(min(entry.Handle, 1)))
	}
	got = append(got, string(results[2].Data), string(results[4].Data), results[5].Value, results[6].Value, results[7].Error)
	wantText(t, got, "[link file 6 sub directory 0 sub/a file 6 sub/up link 0 vault file 9 crypted t for <nil> x of  z of db there is no handle 5")

	save := func(from string) protocol.Result {
		return resultsOf(t, s.run(t, `save: [dest], read: ["/**"]`, `dest: out, batches: [[{op: save, option: dest, from: `+from+`, path: `+dir+`/copy}]]`, task))[0]
	}
	if first, second := save("/web/etc/a"), save("web/etc/a"); !first.Changed || second.Changed || string(must(os.ReadFile(second.Path))) != "plain\n" {
		t.Errorf("saving twice gave %+v and %+v", first, second)
	}
	if result := save("web"); result.Error == nil || result.Info.Type != protocol.TypeDir {
		t.Errorf("saving over a folder gave %+v", result)
	}
	for _, from := range []string{"../files/new", "away/new"} {
		if result := save(from); result.Error == nil || len(must(filepath.Glob(dir+"/files/*"))) != 1 {
			t.Errorf("saving to %s gave %+v", from, result)
		}
	}
}

func TestConnect(t *testing.T) {
	var methods []string
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { methods = append(methods, r.Method) }))
	other := httptest.NewServer(server.Config.Handler)
	defer other.Close()
	host := localTarget(t)
	forEachABI(t, Options{}, func(t *testing.T, s stage) {
		ops := strings.NewReplacer("OWN", server.URL, "OTHER", other.URL, "ADDRESS", server.Listener.Addr().String()).Replace(`url: "OWN/a", batches: [
			[{op: http, http: {url: "OWN/b", method: GET}}], [{op: http, http: {url: "OWN/b", method: POST}}], [{op: connect, address: "ADDRESS"}],
			[{op: http, http: {url: "OTHER"}}], [{op: http, http: {url: "OTHER\\@ADDRESS/"}}], [{op: http, http: {url: "OWN", method: "GET / HTTP/1.0"}}]]`)
		for i, result := range resultsOf(t, s.run(t, `connect: ["{url}"]`, ops, catalog.Task{Target: host, Check: true})) {
			if refused := result.Error != nil && result.Error.Code == protocol.Refused; refused != (i > 0) {
				t.Errorf("operation %d gave %v", i, result.Error)
			}
		}
	})
	server.Close()
	if got := fmt.Sprint(methods); got != "[GET GET]" {
		t.Errorf("the servers saw %s", got)
	}
}

func TestFunctions(t *testing.T) {
	s := newStage(t, "extism", Options{})
	input, undefined := dict(`b: 1.0, a: [é]`), value.Undefined{Message: "no x"}
	call := func(name string, args ...value.Value) (value.Value, error) {
		return s.Find(protocol.KindFilter, name).Call(t.Context(), catalog.Caller{}, args, nil)
	}
	wantText(t, must(call("echo_text", input)), "{'b': 1.0, 'a': ['é']}")
	if got := must(call("echo_json", input)); !value.Equal(got, input) {
		t.Errorf("echo_json gave %s", value.Repr(got))
	}
	if _, err := call("echo_text", undefined); !errors.Is(err, undefined) {
		t.Errorf("an undefined input gave %v", err)
	}
	_, err := call("echo_text", 1, 2)
	wantText(t, err, "takes one value and no arguments")
	wantText(t, value.Repr(must(s.Module("echo").Run(t.Context(), catalog.Task{Options: dict(`changed: true`)}))), "{'changed': True}")

	t.Setenv("SHOWN", "1")
	t.Setenv("SHOWN_NOT", "1")
	filter := s.granted(protocol.KindFilter, `read: ["/**"], controller: {env: [SHOWN, "SHOWN?NOT"], stat: ["`+scratch+`/*"]}`)
	results := resultsOf(t, must(filter.Call(t.Context(), catalog.Caller{}, nil, dict(`batches: [[{op: env, name: SHOWN, controller: true},
		{op: env, name: "SHOWN?NOT", controller: true}, {op: stat, path: `+scratch+`/direct.wasm, controller: true}, {op: stat, path: /}]]`))).(*value.Dict))
	wantText(t, fmt.Sprintln(value.Repr(results[0].Value), value.Repr(results[1].Value), results[2].Info.Exists(), results[3].Error), "{'SHOWN': '1'} {} true a filter has no target")
}
