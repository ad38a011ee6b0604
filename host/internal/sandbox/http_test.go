package sandbox

import (
	"testing"

	"github.com/wasible/wasible/host/internal/catalog"
)

func TestCheckModeLetsOnlyAPlainQuestionOut(t *testing.T) {
	s := newStage(t, "direct", Options{})
	const grant, get, held = `connect: ["api.invalid:80"], read: [/srv/a]`, `op: http, http: {method: GET, url: "http://api.invalid/`, "check mode"
	header := func(name, text string) string {
		return get + `", headers: [{name: "` + name + `", value: "` + text + `"}]}`
	}
	for op, want := range map[string]string{
		header("X-Token", "a b"):                                "",
		get + `?method=list"}`:                                  "",
		get + `"}, data: "DELETE / HTTP/1.1"`:                   held,
		get + `"}, from: /srv/a`:                                held,
		get + `"}, handle: 1`:                                   held,
		get + `?a=1&_%6dethod=Delete"}`:                         held,
		header("Content-Length", "0"):                           held,
		header("transfer_encoding", "chunked"):                  held,
		header("Upgrade", "websocket"):                          held,
		header("X-HTTP-Method-Override", "DELETE"):              held,
		header("@/a", ""):                                       "a plain name",
		header("A", `b\r\n\r\nDELETE / HTTP/1.1`):               "control characters",
		`op: stream_open, stream: 1, address: "api.invalid:80"`: held,
	} {
		host := &countingTarget{}
		wantOutcome(t, resultsOf(t, s.run(t, grant, `batches: [[{`+op+`}]]`, catalog.Task{Target: host, Check: true}))[0], want)
		if want != "" && host.trips > 0 {
			t.Errorf("%s reached the target", op)
		}
	}
	open := `batches: [[{op: stream_open, stream: 1, address: "api.invalid:80"}]]`
	for _, top := range []string{grant + `, shell: why`, `connect: ["*"]`} {
		wantOutcome(t, resultsOf(t, s.run(t, top, open, catalog.Task{Target: &countingTarget{}, Check: true}))[0], "")
	}
}
