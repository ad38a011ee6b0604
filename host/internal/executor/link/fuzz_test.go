package link

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/wasible/wasible/host/internal/executor"
	"github.com/wasible/wasible/host/internal/executor/wire"
	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

const everyCall = 1<<16 - 1

// someCalls returns a batch, with a call for each bit of which.
func someCalls(which uint16, url string) (calls []*operation.Call) {
	for i, op := range []protocol.Op{
		{Op: protocol.OpWrite, Path: "file", Backup: true},
		{Op: protocol.OpStat, Path: "file", Checksum: "sha1"},
		{Op: protocol.OpRead, Path: "file"},
		{Op: protocol.OpRead, Path: "missing"},
		{Op: protocol.OpList, Path: "."},
		{Op: protocol.OpGlob, Path: "f*"},
		{Op: protocol.OpIdentity},
		{Op: protocol.OpExec, Argv: []string{"/bin/sh", "-c", "echo out; echo err >&2; exit 3"}},
		{Op: protocol.OpHTTP, HTTP: &protocol.HTTPRequest{URL: url, NoProxy: true}},
		{Op: protocol.OpTemp},
		{Op: protocol.OpMkdir, Path: "missing/folder"},
		{Op: protocol.OpResolve, Path: "file"},
	} {
		if which>>i&1 == 0 {
			continue
		}
		c := &operation.Call{Op: op, Out: io.Discard, Err: io.Discard}
		if op.Op == protocol.OpWrite {
			c.Size, c.Open = 4, func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("text")), nil }
		}
		calls = append(calls, c)
	}
	return calls
}

func encode(kind byte, body string) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{kind}, uint32(len(body))), body...)
}

func decode(calls []*operation.Call, up io.Reader) error {
	return (&batch{lane: &lane{in: newReader(up, maxUp)}, calls: calls}).receive()
}

// seeds gives what a real executor answers to each call and to all of them, and some answers that none would give.
func seeds(f *testing.F, add func(which uint16, up []byte)) {
	web := httptest.NewServer(http.NotFoundHandler())
	defer web.Close()
	host := &executor.Host{Dir: f.TempDir()}
	batches := []uint16{everyCall}
	for i := range someCalls(everyCall, "") {
		batches = append(batches, 1<<i)
	}
	for _, which := range batches {
		var down, up bytes.Buffer
		(&batch{lane: &lane{out: &writer{w: &down}}, calls: someCalls(which, web.URL)}).send()
		(&server{host: host, login: executor.WatchLogin(nil), in: newReader(&down, maxDown), out: &writer{w: &up}}).serve(f.Context())
		if err := decode(someCalls(which, ""), bytes.NewReader(up.Bytes())); err != nil {
			f.Fatalf("a real answer is refused: %v\n%q", err, &up)
		}
		add(which, up.Bytes())
	}
	for _, up := range [][]byte{
		encode(kindStale, ""),
		encode(kindEnded, ""),
		encode(kindResult, "\x00{}"),
		encode(kindResult, "\x00"+`{"handle":1,"info":{"handle":1}}`),
		encode(kindResult, "\x08"+`{"handle":1,"data":"x","value":[{}],"entries":[{"path":"/"}],"paths":["/"],"info":{}}`),
		encode(kindResult, "\x00"+`{"error":{"code":"unreachable"}}`),
		encode(kindEntry, `{"path":"../file"}`),
		{kindOut, 0x7f, 0xff, 0xff, 0xff},
	} {
		add(1<<1, up)
		add(1<<4, up)
	}
}

// checkResults holds the calls to what their readers count on.
func checkResults(t *testing.T, calls []*operation.Call, err error) {
	isOver := false
	for _, c := range calls {
		r := &c.Result
		switch {
		case c.Done && isOver, !c.Done && !isOver && err == nil:
			t.Errorf("%s: done is %v, in a batch that ended with %v", c.Kind(), c.Done, err)
		case r.Handle != 0, r.Info != nil && r.Info.Handle != 0, r.Value != nil, len(r.Data)+len(r.Stdout)+len(r.Stderr) > 0,
			r.Entries != nil && c.Kind() != protocol.OpList, r.Paths != nil && c.Kind() != protocol.OpGlob:
			t.Errorf("%s has a field in which the host has no say: %+v", c.Kind(), r)
		case r.Error != nil && slices.Contains([]string{protocol.Refused, protocol.Unreachable, protocol.Skipped}, r.Error.Code):
			t.Errorf("%s: the host has said %q", c.Kind(), r.Error.Code)
		case !c.Done || r.Error != nil:
		case c.Describes() && r.Info == nil, c.Kind() == protocol.OpHTTP && r.HTTP == nil, c.Kind() == protocol.OpIdentity && r.Identity == nil:
			t.Errorf("%s has succeeded without its answer: %+v", c.Kind(), r)
		}
		for _, entry := range r.Entries {
			if entry.Handle != 0 || !strings.HasPrefix(path.Join("/listed", entry.Path), "/listed/") || path.IsAbs(entry.Path) {
				t.Errorf("an entry leads out of its folder: %+v", entry)
			}
		}
		isOver = isOver || !c.Done || c.StopsBatch()
	}
}

func allocatedBy(run func()) int {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	before := sample[0].Value.Uint64()
	run()
	metrics.Read(sample)
	return int(sample[0].Value.Uint64() - before)
}

func FuzzAnswers(f *testing.F) {
	seeds(f, func(which uint16, up []byte) { f.Add(which, up) })
	f.Fuzz(func(t *testing.T, which uint16, up []byte) {
		// The slack is for one record that is announced and never comes, and for the runtime's delay in counting.
		// Three bytes of JSON can be a whole entry, in a list that is copied as it grows.
		const slack, perByte = maxUp + 2<<20, 512
		calls := someCalls(which, "")
		var err error
		if n := allocatedBy(func() { err = decode(calls, bytes.NewReader(up)) }); n > slack+perByte*len(up) {
			t.Errorf("%d bytes made it allocate %d", len(up), n)
		}
		checkResults(t, calls, err)
	})
}

// FuzzClient runs tasks against an executor that says the same on every lane, and then hangs up or falls silent.
// The bubble fails the test if a goroutine is left waiting, and lets the timeouts pass at once.
func FuzzClient(f *testing.F) {
	seeds(f, func(which uint16, up []byte) {
		f.Add(which, up, true)
		f.Add(which, up, false)
	})
	key := wire.NewKey()
	f.Fuzz(func(t *testing.T, which uint16, up []byte, hangsUp bool) {
		synctest.Test(t, func(t *testing.T) {
			fromExecutor, executorOut := io.Pipe()
			executorIn, toExecutor := io.Pipe()
			defer func() {
				_, _ = toExecutor.Close(), executorOut.Close()
				time.Sleep(2 * stopPatience)
			}()
			go func() {
				mux, _ := wire.Accept(key.Public(), executorIn, executorOut)
				mux.Receive(func(l *wire.Lane) {
					go func() {
						if _, _ = l.Write(up); hangsUp {
							_ = executorOut.Close()
						}
					}()
				})
				_ = executorIn.Close()
			}()
			client, err := Dial(key, fromExecutor, toExecutor)
			if err != nil {
				t.Fatal(err)
			}
			for range 2 { // the second may get the lane of the first, with what is left on it
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				task, calls := client.NewTask(nil, true), someCalls(which, "")
				err := task.Run(ctx, calls)
				task.Close()
				cancel()
				checkResults(t, calls, err)
				if errors.Is(err, wire.ErrGarbled) && client.Err() == nil {
					t.Error("an executor that makes no sense is kept")
				}
				isLost := errors.Is(err, wire.ErrGarbled) || errors.Is(err, io.ErrUnexpectedEOF)
				if isLost && slices.ContainsFunc(calls, func(c *operation.Call) bool { return !c.Done && !c.InDoubt }) {
					t.Errorf("after %v, a call without an answer is not in doubt", err)
				}
			}
		})
	})
}

func TestAnOversizedRecordIsRefusedUnread(t *testing.T) {
	errRead := errors.New("the record's body was read")
	for size, want := range map[uint32]error{maxUp: errRead, maxUp + 1: wire.ErrGarbled, 1<<32 - 1: wire.ErrGarbled} {
		head := bytes.NewReader(binary.BigEndian.AppendUint32([]byte{kindOut}, size))
		if err := decode(someCalls(everyCall, ""), io.MultiReader(head, iotest.ErrReader(errRead))); !errors.Is(err, want) {
			t.Errorf("a record of %d bytes: %v, want %v", size, err, want)
		}
	}
}
