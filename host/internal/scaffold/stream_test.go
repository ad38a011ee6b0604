package scaffold

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha1"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/plugintest"
	"github.com/wasible/wasible/host/internal/remote"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// streamCases are for the probe that was built in dir.
func streamCases(dir string) []suiteCase {
	return []suiteCase{
		{"every operation and field of streams", func(t *testing.T, s *stage) { wantOperations(t, s, "stream_ops", everyStreamOperation) }},
		{"a stream over TCP", testStreamOverTCP},
		{"a stream over a unix socket", testStreamOverUnixSocket},
		{"a stream starts TLS", testStreamStartsTLS},
		{"a stream that cannot open", testStreamCannotOpen},
		{"a stream on the controller", testStreamOnController},
		{"a stream is recorded and replayed", func(t *testing.T, _ *stage) { testStreamRecording(t, dir) }},
	}
}

const everyStreamOperation = `{"ops": [
	{"op": "stream_open", "stream": 1, "address": "a"},
	{"op": "stream_send", "stream": 2, "handle": 4},
	{"op": "stream_receive", "stream": 3, "limit": 5},
	{"op": "stream_tls", "stream": 4, "tls": {"server_name": "n", "insecure": true, "any_name": true,
		"ca_file": "ca", "client_cert": "cert", "client_key": "key"}},
	{"op": "stream_close", "stream": 5}]}`

var shortData = value.Bytes("\xff\x00binary")

func answerTo(data []byte) string { return fmt.Sprintf("%x", sha1.Sum(data)) }

// serve greets each caller with "+", starts TLS if it has a certificate, reads as much as data has, answers and closes.
func serve(t *testing.T, network, address string, data []byte, certificates ...tls.Certificate) net.Listener {
	listener := must(new(net.ListenConfig).Listen(t.Context(), network, address))
	t.Cleanup(func() { _ = listener.Close() })
	talk := func(conn net.Conn) {
		_, _ = conn.Write([]byte("+")) // the caller's test fails if any of this does
		if len(certificates) > 0 {
			conn = tls.Server(conn, &tls.Config{Certificates: certificates})
		}
		heard, _ := io.ReadAll(io.LimitReader(conn, int64(len(data))))
		_, _ = io.WriteString(conn, answerTo(heard))
		_ = conn.Close()
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go talk(conn)
		}
	}()
	return listener
}

func serveTCP(t *testing.T, data []byte, certificates ...tls.Certificate) string {
	return serve(t, "tcp", "127.0.0.1:0", data, certificates...).Addr().String()
}

func wantHeard(t *testing.T, result *value.Dict, certificate, data value.Bytes) {
	t.Helper()
	if result.Has("failed") {
		t.Fatal(result.At("msg"))
	}
	wantValue(t, result.At("heard"), value.NewList("+", certificate, answerTo(data)))
}

func testStreamOverTCP(t *testing.T, s *stage) {
	data := value.Bytes(bytes.Repeat(shortData, 1<<17+1)) // just more than an SDK sends at once
	var sizes []int
	result := s.run(t, "talk", catalog.Task{
		Options: value.NewDict("address", serveTCP(t, data), "data", data, "other", serveTCP(t, nil)),
		Observe: func(op protocol.Op, _ protocol.Result) {
			if op.Op == protocol.OpStreamSend {
				sizes = append(sizes, len(op.Data))
			}
		},
	})
	wantHeard(t, result, nil, data)
	wantValue(t, result.At("other"), protocol.Refused)
	if !slices.Equal(sizes, []int{1 << 20, len(shortData)}) {
		t.Errorf("it sent pieces of %v bytes", sizes)
	}
}

func testStreamOverUnixSocket(t *testing.T, s *stage) {
	dir := must(os.MkdirTemp("", "stream")) // a test's own folder can be too long for a socket's path
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	address := serve(t, "unix", filepath.Join(dir, "socket"), shortData).Addr().String()
	wantHeard(t, s.run(t, "talk", catalog.Task{Options: value.NewDict("address", address, "data", shortData)}), nil, shortData)
}

func testStreamStartsTLS(t *testing.T, s *stage) {
	certificate, caFile := selfSigned(t)
	talk := func(caFile string) *value.Dict {
		return s.run(t, "talk", catalog.Task{Options: value.NewDict("address", serveTCP(t, shortData, certificate), "data", shortData, "ca_file", caFile)})
	}
	wantHeard(t, talk(caFile), certificate.Certificate[0], shortData)
	_, otherCA := selfSigned(t)
	if result := talk(otherCA); !result.Has("failed") || result.Has("heard") {
		t.Errorf("it talked to a peer that another CA has signed: %s", value.Repr(result))
	}
}

// selfSigned returns a certificate for 127.0.0.1, and a file that has it.
func selfSigned(t *testing.T) (tls.Certificate, string) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(24 * time.Hour)}
	der := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	file := filepath.Join(t.TempDir(), "ca.pem")
	check(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o644))
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, file
}

func testStreamCannotOpen(t *testing.T, s *stage) {
	var failures []*protocol.Error
	result := s.run(t, "talk", catalog.Task{
		Options: value.NewDict("address", filepath.Join(t.TempDir(), "none"), "data", shortData),
		Observe: func(_ protocol.Op, result protocol.Result) { failures = append(failures, result.Error) },
	})
	if len(failures) != 1 || failures[0] == nil || result.At("msg") != failures[0].Message || result.Has("warnings") {
		t.Errorf("want the error of the opening, and no more operations; got %v and %s", failures, value.Repr(result))
	}
}

// testStreamOnController calls twice, since an instance that is used again must number as a new one does, or recordings would differ.
func testStreamOnController(t *testing.T, s *stage) {
	address := serveTCP(t, nil)
	for range 2 {
		var steps []string
		caller := catalog.Caller{Observe: func(op protocol.Op, _ protocol.Result) {
			steps = append(steps, fmt.Sprint(strings.TrimPrefix(op.Op, "stream_"), op.Stream, op.Timeout))
		}}
		heard, err := s.Find(protocol.KindLookup, "greetings").Call(t.Context(), caller, []value.Value{address, address}, nil)
		check(t, err)
		wantValue(t, heard, wire(`["+", "+"]`))
		wantValue(t, strings.Join(steps, ", "), "open1 600, receive1 600, close1 600, open2 600, receive2 600, close2 600")
	}
}

func testStreamRecording(t *testing.T, dir string) {
	listener := serve(t, "tcp", "127.0.0.1:0", shortData)
	cases := fmt.Sprintf(`{version: 1, cases: [
  {name: talks, module: talk, options: {address: %q, data: !!binary /wBiaW5hcnk=}},
  {name: greets, lookup: greetings, args: [%[1]q], expect: ["+"]}]}`, listener.Addr())
	check(t, os.WriteFile(filepath.Join(dir, "tests", "cases.yml"), []byte(cases), 0o644))
	pool := remote.NewPool(remote.Options{})
	defer pool.Close()
	var passed []string
	options := plugintest.Options{
		Record: func(context.Context, string, *value.Dict) (catalog.Task, func(), error) {
			host := pool.Open(target.Localhost(), target.Become{}, nil)
			return catalog.Task{Host: "localhost", Target: host, Local: true}, host.Close, nil
		},
		Report: func(_, name string, failure error) { check(t, failure); passed = append(passed, name) },
	}
	check(t, plugintest.Run(t.Context(), dir, options))
	check(t, listener.Close())
	options.Record = nil
	check(t, plugintest.Run(t.Context(), dir, options))
	wantValue(t, strings.Join(passed, " "), "talks greets talks greets")
}
