package remote

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/transport/ssh/sshtest"
	"github.com/wasible/wasible/sdk/protocol"
)

func everyRoute(t *testing.T, test func(*site)) {
	t.Parallel()
	for name, open := range map[string]func(testing.TB) *site{
		"local": sites["local"], "arm": sites["arm"], "fallback": sites["fallback"],
		"no tunnels": func(t testing.TB) *site {
			return newSite(t, endpointOf(sshtest.Start(t, "DisableForwarding yes")), Become{})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t)
			s.env = map[string]string{"no_proxy": "*"}
			test(s)
		})
	}
}

func echoServer(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/moved":
		http.Redirect(w, r, "/", http.StatusFound)
	case "/large":
		_, _ = w.Write(noise(1 << 20))
	case "/cut":
		w.Header().Set("Content-Length", "100")
	case "/who":
		user, password, _ := r.BasicAuth()
		_, _ = fmt.Fprint(w, user, ":", password)
	case "/slow":
		<-r.Context().Done()
	default:
		body, _ := io.ReadAll(r.Body)
		_, _ = fmt.Fprintf(w, "%s %s %s %s", r.Method, r.Host, r.Header.Get("X-Note"), body)
	}
}

func request(url string) op { return op{Op: protocol.OpHTTP, HTTP: &protocol.HTTPRequest{URL: url}} }

func TestHTTP(t *testing.T) {
	everyRoute(t, func(s *site) {
		server := httptest.NewServer(http.HandlerFunc(echoServer))
		defer server.Close()
		s.write("body", "from a\x00file")
		post := request(server.URL)
		post.HTTP.Method, post.From = "PUT", s.path("body")
		post.HTTP.Headers = []protocol.Header{{Name: "X-Note", Value: `"hi\`}, {Name: "Host", Value: "site.example"}}
		equal(s, "echo", string(s.ok(post).Data), "PUT site.example \"hi\\ from a\x00file")

		download := request(server.URL + "/moved")
		download.Path = s.path("saved")
		head := s.ok(download).HTTP
		equal(s, "redirect", fmt.Sprint(head.Status, head.Reason, slices.Contains(head.Headers, protocol.Header{Name: "Location", Value: "/"})), "302Foundtrue")
		equal(s, "a redirect was saved", s.stat("saved").Exists(), false)
		download.HTTP.URL = server.URL + "/large"
		s.ok(download)
		equal(s, "download", digest(s.read("saved")), digest(string(noise(1<<20))))

		download.HTTP.URL = strings.Replace(server.URL, "//", "//ann:a%40b@", 1) + "/who"
		s.ok(download)
		equal(s, "the URL's login", s.read("saved"), "ann:a@b")

		slow := request(server.URL + "/slow")
		slow.Timeout = 0.5
		s.fails(protocol.Timeout, slow)
		post.HTTP.Headers[0].Value = "a\r\nInjected: b"
		s.fails(protocol.Invalid, post)
		s.fails(protocol.Invalid, request("file:///etc/passwd"))
		server.CloseClientConnections()
		server.Close()
		s.fails(protocol.Failed, request(server.URL))
	})
}

func TestHTTPSUsesTheTargetsTrust(t *testing.T) {
	everyRoute(t, func(s *site) {
		server := httptest.NewUnstartedServer(http.HandlerFunc(echoServer))
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.StartTLS()
		defer server.Close()
		s.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
		s.fails(protocol.Failed, request(server.URL))
		for _, r := range []protocol.HTTPRequest{{URL: server.URL, Insecure: true}, {URL: server.URL, CAFile: s.path("ca.pem")}} {
			equal(s, "status", s.ok(op{Op: protocol.OpHTTP, HTTP: &r}).HTTP.Status, 200)
		}
		s.env["SSL_CERT_DIR"] = s.dir
		s.fails(protocol.Failed, request(server.URL)) // its name is no hash
		s.sh("ln -s ca.pem 0123abcd.0")
		equal(s, "status", s.ok(request(server.URL)).HTTP.Status, 200)
		s.env["SSL_CERT_FILE"], s.env["SSL_CERT_DIR"] = s.path("ca.pem"), "/nonexistent"
		equal(s, "status", s.ok(request(server.URL)).HTTP.Status, 200)
	})
}

func TestClientCertificates(t *testing.T) {
	everyRoute(t, func(s *site) {
		server := httptest.NewUnstartedServer(http.HandlerFunc(echoServer))
		server.Config.ErrorLog, server.TLS = log.New(io.Discard, "", 0), &tls.Config{ClientAuth: tls.RequireAnyClientCert}
		server.StartTLS()
		defer server.Close()
		der, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
		must(s, err)
		cert := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
		key := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
		for name, content := range map[string]string{"a:cert": cert, "key": key, "both": cert + key} {
			s.write(name, content)
		}
		get := request(server.URL)
		get.HTTP.Insecure = true
		s.fails(protocol.Failed, get)
		for _, files := range [][2]string{{s.path("a:cert"), s.path("key")}, {s.path("both"), ""}} {
			get.HTTP.ClientCert, get.HTTP.ClientKey = files[0], files[1]
			if s.endpoint.NoExecutor {
				equal(s, "without the executor", strings.Contains(s.fails(protocol.Failed, get).Error.Message, "leave the host"), true)
			} else {
				equal(s, "status", s.ok(get).HTTP.Status, 200)
			}
		}
	})
}

func TestHTTPUsesTheTargetsProxy(t *testing.T) {
	everyRoute(t, func(s *site) {
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) }))
		defer proxy.Close()
		server := httptest.NewServer(http.HandlerFunc(echoServer))
		defer server.Close()
		s.env["http_proxy"], s.env["no_proxy"] = proxy.URL, "other.example"
		get := request(server.URL)
		equal(s, "through the proxy", s.ok(get).HTTP.Status, http.StatusTeapot)
		get.HTTP.NoProxy = true
		equal(s, "told not to", s.ok(get).HTTP.Status, 200)
		s.env["no_proxy"] = "other.example, 127.0.0.1"
		equal(s, "no_proxy", s.ok(request(server.URL)).HTTP.Status, 200)
	})
}

func TestConnect(t *testing.T) {
	everyRoute(t, func(s *site) {
		for network, address := range map[string]string{"tcp": "127.0.0.1:0", "unix": s.path("socket")} {
			listener, err := net.Listen(network, address)
			must(s, err)
			go func() { _ = http.Serve(listener, http.HandlerFunc(echoServer)) }()
			probe := op{Op: protocol.OpConnect, Address: listener.Addr().String()}
			s.ok(probe)
			talk := op{Op: protocol.OpConnect, Address: probe.Address, Data: []byte("GET / HTTP/1.0\r\n\r\n"), Limit: 12}
			equal(s, "answer", string(s.ok(talk).Data), "HTTP/1.0 200")
			if network == "unix" {
				get := request("http://docker/")
				get.HTTP.Socket = address
				equal(s, "answer", string(s.ok(get).Data), "GET docker  ")
			}
			must(s, listener.Close())
			s.fails(protocol.Failed, probe)
		}
	})
}

func TestStreams(t *testing.T) {
	everyRoute(t, func(s *site) {
		server := httptest.NewUnstartedServer(http.HandlerFunc(echoServer))
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.StartTLS()
		defer server.Close()
		s.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
		on := func(kind string) op { return op{Op: kind, Stream: 1} }
		open, send, start, wait := on(protocol.OpStreamOpen), on(protocol.OpStreamSend), on(protocol.OpStreamTLS), on(protocol.OpStreamReceive)
		open.Address, send.Data, wait.Timeout = server.Listener.Addr().String(), []byte("HEAD / HTTP/1.0\r\n\r\n"), 0.1
		for check, want := range map[protocol.TLS]string{
			{}: protocol.Failed, {Insecure: true}: "", {CAFile: s.path("ca.pem")}: "", {AnyName: true}: protocol.Failed,
			{CAFile: s.path("ca.pem"), ServerName: "other.test"}: protocol.Failed, {CAFile: s.path("ca.pem"), ServerName: "other.test", AnyName: true}: "",
		} {
			target := s.target()
			do := func(o op) protocol.Result {
				results, err := target.Do(s.Context(), []Op{{Op: o}})
				must(s, err)
				return results[0]
			}
			equal(s, "opening, twice", codeOf(do(open))+codeOf(do(open)), protocol.Invalid)
			equal(s, "waiting for nothing", codeOf(do(wait)), protocol.Timeout)
			start.TLS = &check
			secured := do(start)
			if equal(s, fmt.Sprint(check), codeOf(secured), want); want != "" {
				equal(s, "sending in the clear", codeOf(do(send)), protocol.Invalid)
			} else {
				equal(s, "certificate", string(secured.Data), string(server.Certificate().Raw))
				equal(s, "sending", codeOf(do(send)), "")
				equal(s, "answer", string(do(op{Op: protocol.OpStreamReceive, Stream: 1, Limit: 12}).Data), "HTTP/1.0 200")
				do(on(protocol.OpStreamReceive))
				end := do(on(protocol.OpStreamReceive))
				equal(s, "the end", codeOf(end)+string(end.Data), "")
			}
			target.Close()
			s.fails(protocol.Invalid, send)
		}
	})
}

func TestTheFallbackSaysWhatItCannotReach(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(echoServer))
	defer server.Close()
	s := newSite(t, withoutExecutor(sshtest.Start(t, "DisableForwarding yes")), Become{})
	s.env = map[string]string{"no_proxy": "*"}
	equal(t, "a tunnel", strings.HasSuffix(s.fails(protocol.Failed, request(server.URL)).Error.Message, "sshd forbids tunnels"), true)
	s.become = Become{User: "someone"}
	refusal := s.fails(protocol.Failed, op{Op: protocol.OpConnect, Address: s.path("socket")}).Error.Message
	equal(t, refusal, strings.Contains(refusal, "rights of the login user"), true)
	s.become = Become{}
}
