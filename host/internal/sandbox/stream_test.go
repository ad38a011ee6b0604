package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/audit"
	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/sandbox/grant"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const (
	toDatabases = `connect: ["*.test:5432", /run/db/*.sock]`
	open1       = `{op: stream_open, stream: 1, address: "db.test:5432"}`
	openDown    = `{op: stream_open, stream: 1, address: "down.test:5432"}`
	send1       = `{op: stream_send, stream: 1, data: s3cret}`
	receive1    = `{op: stream_receive, stream: 1}`
	close1      = `{op: stream_close, stream: 1}`
)

// A peer is a target whose streams lead nowhere: down.test does not answer, and any other fills each receive.
// It leaves other operations to its Target.
type peer struct {
	target.Target
	got   []target.Op
	trips int
}

func (p *peer) Do(ctx context.Context, ops []target.Op) ([]protocol.Result, error) {
	if !grant.IsStream(&ops[0].Op) {
		return p.Target.Do(ctx, ops)
	}
	p.trips++
	results := slices.Repeat([]protocol.Result{failed(protocol.Skipped, "skipped")}, len(ops))
	for i, op := range ops {
		p.got = append(p.got, op)
		if strings.HasPrefix(op.Address, "down.test") {
			results[i] = failed(protocol.Failed, "no answer")
			break
		}
		results[i] = protocol.Result{Data: bytes.Repeat([]byte("x"), int(op.Limit))}
	}
	return results, nil
}

// steps lists what has reached the peer, as in "open1 close1".
func (p *peer) steps() string {
	var steps []string
	for _, op := range p.got {
		steps = append(steps, fmt.Sprint(strings.TrimPrefix(op.Kind(), "stream_"), op.Stream))
	}
	return strings.Join(steps, " ")
}

// batches gives the puppet's option for batches, each of which is operations with commas between.
func batches(each ...string) string { return "batches: [[" + strings.Join(each, "], [") + "]]" }

func together(ops ...string) string { return strings.Join(ops, ", ") }

func onController(op string) string { return strings.Replace(op, "{", "{controller: true, ", 1) }

// codesOf lists the error code of each operation, or "ok".
func codesOf(t *testing.T, result *value.Dict) string {
	t.Helper()
	var codes []string
	for _, r := range resultsOf(t, result) {
		if r.Error == nil {
			codes = append(codes, "ok")
		} else {
			codes = append(codes, r.Error.Code)
		}
	}
	return strings.Join(codes, " ")
}

func TestStreamRules(t *testing.T) {
	const fromController = `controller: {connect: ["db.test:5432"]}`
	machine, local := &peer{}, localTarget(t)
	s := newStage(t, "direct", Options{Machine: machine})
	dir := setScene(t, local)
	startTLS := func(fields string) string {
		return batches(together(open1, `{op: stream_tls, stream: 1, tls: {`+fields+`}}`))
	}
	const readsApp = toDatabases + `, read: ["@/app/**"]`
	for name, c := range map[string]struct {
		grant, options               string
		check                        bool
		codes, reason                string
		reachTarget, reachController string
	}{
		"a conversation": {
			grant: toDatabases, options: batches(together(open1, send1), together(receive1, close1)),
			codes: "ok ok ok ok", reachTarget: "open1 send1 receive1 close1",
		},
		"a socket, left open": {
			grant: toDatabases, options: batches(`{op: stream_open, stream: 7, address: /run/db/a.sock}`), codes: "ok", reachTarget: "open7 close7",
		},
		"the task's address": {grant: `connect: ["{to}"]`, options: `to: "db.test:5432", ` + batches(open1), codes: "ok", reachTarget: "open1 close1"},
		"another port": {
			grant: `connect: ["db.test:80"]`, options: batches(together(open1, send1), send1),
			codes: "refused skipped refused", reason: `grant connect: ["db.test:5432"]`,
		},
		"another socket": {
			grant: toDatabases, options: batches(`{op: stream_open, stream: 1, address: /run/db/../a.sock}`), codes: "refused", reason: "outside its grant",
		},
		"check mode": {grant: `connect: ["db.test:5432"]`, options: batches(open1), check: true, codes: "refused", reason: "check mode"},
		"no number":  {grant: toDatabases, options: batches(`{op: stream_open, address: "db.test:5432"}`), codes: "refused", reason: "needs a number"},
		"never opened": {
			grant: toDatabases, options: batches(send1, receive1, `{op: stream_tls, stream: 1}`, close1),
			codes: "refused refused refused refused", reason: "has not opened stream 1",
		},
		"failed to open": {
			grant: toDatabases, options: batches(together(openDown, send1), send1, close1, open1),
			codes: "failed skipped refused ok ok", reason: "stream 1 is not open", reachTarget: "open1 close1 open1 close1",
		},
		"closed": {
			grant: toDatabases, options: batches(together(open1, close1), send1, close1),
			codes: "ok ok refused ok", reason: "stream 1 is not open", reachTarget: "open1 close1 close1",
		},
		"a number in use": {
			grant: toDatabases, options: batches(open1, open1, send1),
			codes: "ok refused ok", reason: "open already", reachTarget: "open1 send1 close1",
		},
		"a number used again": {
			grant: toDatabases, options: batches(together(open1, close1, open1, send1)),
			codes: "ok ok ok ok", reachTarget: "open1 close1 open1 send1 close1",
		},
		"a close that failed": {
			grant: toDatabases, options: batches(open1, `{op: stream_close, stream: 1, handle: 9}`), codes: "ok invalid", reachTarget: "open1 close1",
		},
		"a close that was skipped": {
			grant: toDatabases, options: batches(open1, together(strings.Replace(openDown, "1", "2", 1), close1), send1),
			codes: "ok failed skipped ok", reachTarget: "open1 open2 send1 close1",
		},

		"on the controller": {
			grant: fromController, options: batches(together(onController(open1), onController(send1))), codes: "ok ok", reachController: "open1 send1 close1",
		},
		"the target's grant on the controller": {grant: toDatabases, options: batches(onController(open1)), codes: "refused", reason: "controller: connect:"},
		"the controller's grant on the target": {grant: fromController, options: batches(open1), codes: "refused", reason: "grant connect:"},
		"the controller in check mode":         {grant: fromController, options: batches(onController(open1)), check: true, codes: "refused", reason: "check mode"},
		"the target's number on the controller": {
			grant: toDatabases + ", " + fromController, options: batches(together(open1, onController(send1))),
			codes: "ok refused", reason: "has not opened stream 1", reachTarget: "open1 close1",
		},

		"files for TLS": {
			grant: readsApp, options: startTLS(`ca_file: "@/app/conf", client_cert: "@/app/conf-link", client_key: "@/app/sub/file"`),
			codes: "ok ok", reachTarget: "open1 tls1 close1",
		},
		"a CA outside":          {grant: readsApp, options: startTLS(`ca_file: "@/private/key"`), codes: "ok refused", reason: "grant read:", reachTarget: "open1 close1"},
		"a certificate outside": {grant: readsApp, options: startTLS(`client_cert: "@/private/key"`), codes: "ok refused", reason: "grant read:", reachTarget: "open1 close1"},
	} {
		t.Run(name, func(t *testing.T) {
			host, in := &peer{Target: local}, strings.NewReplacer("@", dir).Replace
			machine.got = nil
			result := s.run(t, in(c.grant), in(c.options), catalog.Task{Target: host, Check: c.check})
			got, want := []string{codesOf(t, result), host.steps(), machine.steps()}, []string{c.codes, c.reachTarget, c.reachController}
			if !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
			wantText(t, value.Repr(result.At("warnings")), c.reason)
		})
	}
}

func TestAStreamIsOpenedAndUsedInOneTrip(t *testing.T) {
	host := &peer{}
	newStage(t, "direct", Options{}).run(t, toDatabases, batches(together(open1, send1, receive1, close1)), catalog.Task{Target: host})
	if host.trips != 1 || len(host.got) != 4 {
		t.Errorf("%s took %d trips", host.steps(), host.trips)
	}
}

func TestAStreamSendsAHandle(t *testing.T) {
	host, dir := &peer{}, t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "files"), os.DirFS("testdata/puppet")); err != nil {
		t.Fatal(err)
	}
	options := "src: main.go, " + batches(together(`{op: source, option: src, name: files}`, open1,
		`{op: stream_send, stream: 1, handle: 1}`, `{op: stream_send, stream: 1, handle: 2}`))
	result := newStage(t, "direct", Options{}).run(t, toDatabases+", source: [src]", options, catalog.Task{Target: host, Controller: project(dir)})
	if codes := codesOf(t, result); codes != "ok ok ok invalid" {
		t.Fatal(codes)
	}
	sent, want := host.got[1], must(os.ReadFile("testdata/puppet/main.go"))
	body := must(sent.Body())
	defer func() { _ = body.Close() }()
	if got := must(io.ReadAll(body)); !bytes.Equal(got, want) || sent.Size != int64(len(want)) || sent.Handle != 0 {
		t.Errorf("it sent %d bytes as %d, with handle %d", len(got), sent.Size, sent.Handle)
	}
}

func TestStreamLimits(t *testing.T) {
	const output = 1 << 20
	s := newStage(t, "direct", Options{Limits: Limits{Output: output}})
	receive := func(limit int) string { return fmt.Sprintf(`{op: stream_receive, stream: 1, limit: %d}`, limit) }
	for ops, asked := range map[string]int64{receive(4 * output): output + 1, together(receive(0), receive(output/2+1), receive(output/2)): 0} {
		host := &peer{}
		wantText(t, s.run(t, toDatabases, batches(open1, ops), catalog.Task{Target: host}).At("msg"), "past its output limit of 1 MiB")
		if host.got[1].Limit != asked {
			t.Errorf("%s asked the target for %d bytes", ops, host.got[1].Limit)
		}
	}
	var opens []string
	for number := 1; number <= 65; number++ {
		opens = append(opens, fmt.Sprintf(`{op: stream_open, stream: %d, address: "db.test:5432"}`, number))
	}
	result := s.run(t, toDatabases, batches(together(opens...), together(close1, opens[64])), catalog.Task{Target: &peer{}})
	if codes := codesOf(t, result); codes != strings.Repeat("ok ", 64)+"refused ok ok" {
		t.Error(codes)
	}
}

func TestTheAuditLogNamesAStreamsAddress(t *testing.T) {
	var log bytes.Buffer
	ops := together(open1, `{op: stream_send, stream: 1, data: s3cret, address: "other.test:5432"}`, `{op: stream_receive, stream: 1, limit: 9}`, close1,
		`{op: stream_open, stream: 1, address: /run/db/a.sock}`, send1, `{op: stream_send, stream: 2, address: "other.test:5432"}`)
	newStage(t, "direct", Options{Audit: audit.New(&log)}).run(t, toDatabases, batches(ops), catalog.Task{Target: &peer{}})
	var got []string
	for text := range bytes.Lines(log.Bytes()) {
		var line audit.Line
		if err := json.Unmarshal(text, &line); err != nil {
			t.Fatal(err)
		}
		got = append(got, fmt.Sprint(line.Op, line.Subject, line.Allowed))
	}
	want := []string{
		"stream_open[db.test:5432] true", "stream_send[db.test:5432] true", "stream_receive[db.test:5432] true", "stream_close[db.test:5432] true",
		"stream_open[/run/db/a.sock] true", "stream_send[/run/db/a.sock] true", "stream_send[] false",
	}
	if !slices.Equal(got, want) || strings.Contains(log.String(), "s3cret") || strings.Contains(log.String(), "xxx") {
		t.Errorf("the log is:\n%s", &log)
	}
}

func TestStreamsReplayAsTheyWereRecorded(t *testing.T) {
	s := newStage(t, "direct", Options{})
	options := batches(together(openDown, send1), together(open1, send1), `{op: stream_receive, stream: 1, limit: 3}`)
	var recorded []protocol.Result
	live := s.run(t, toDatabases, options, catalog.Task{Target: &peer{}, Observe: func(_ protocol.Op, r protocol.Result) { recorded = append(recorded, r) }})
	host := &peer{}
	replayed := s.run(t, toDatabases, options, catalog.Task{Target: host, Replay: func(protocol.Op) (next protocol.Result, _ error) {
		next, recorded = recorded[0], recorded[1:]
		return next, nil
	}})
	if codesOf(t, live) != "failed skipped ok ok ok" || !value.Equal(live, replayed) || host.trips > 0 {
		t.Errorf("after %d trips:\n    live %s\nreplayed %s", host.trips, value.Repr(live), value.Repr(replayed))
	}
}
