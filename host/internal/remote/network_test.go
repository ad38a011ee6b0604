package remote

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wasible/wasible/host/internal/transport/ssh/sshtest"
	"github.com/wasible/wasible/sdk/protocol"
)

// restrictedSite is a host that has no programs for the network but those named.
func restrictedSite(t *testing.T, forwarding string, programs ...string) *site {
	bin := t.TempDir()
	for _, program := range programs {
		path, err := exec.LookPath(map[bool]string{true: "busybox", false: program}[program == "nc"])
		if err != nil {
			t.Skip(program, "is not installed")
		}
		must(t, os.Symlink(path, filepath.Join(bin, program)))
	}
	s := newSite(t, endpointOf(sshtest.Start(t, "AllowTcpForwarding "+forwarding, "AllowStreamLocalForwarding "+forwarding)), Become{})
	for _, program := range []string{"sh", "cat"} {
		must(t, os.Symlink("/bin/"+program, filepath.Join(bin, program)))
	}
	s.env = map[string]string{"PATH": bin, "no_proxy": "*"}
	return s
}

func everyRoute(t *testing.T, test func(*site)) {
	t.Parallel()
	t.Run("local", func(t *testing.T) {
		s := newSite(t, Endpoint{Local: true}, Become{})
		s.env = map[string]string{"no_proxy": "*"}
		test(s)
	})
	t.Run("tunnel", func(t *testing.T) { test(restrictedSite(t, "yes")) })
	for _, program := range []string{"bash", "socat", "nc", "curl"} {
		t.Run(program, func(t *testing.T) { test(restrictedSite(t, "no", program)) })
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

func TestHTTPWithoutATimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &call{Op: &Op{Op: request("http://site.example/")}, result: new(protocol.Result)}
		get, err := newRequest(c.HTTP)
		must(t, err)
		slowServer := func(context.Context, string) (net.Conn, error) {
			client, server := net.Pipe()
			go func() {
				defer server.Close()
				_, _ = http.ReadRequest(bufio.NewReader(server))
				time.Sleep(24 * time.Hour)
				_, _ = io.WriteString(server, "HTTP/1.0 200 OK\r\n\r\nat last")
			}()
			return client, nil
		}
		must(t, new(Target).exchangeOver(t.Context(), c, get, overOneSocket(&http.Transport{}, ""), slowServer))
		equal(t, "answer", string(c.result.Data), "at last")
	})
}

func TestDownloadWithWget(t *testing.T) {
	t.Parallel()
	s := restrictedSite(t, "no", "wget") // there is no other way to the server
	server := httptest.NewServer(http.HandlerFunc(echoServer))
	defer server.Close()
	get := request(server.URL + "/moved")
	get.Path, get.HTTP.Headers = s.path("saved"), []protocol.Header{{Name: "X-Note", Value: `"a" # \b`}}
	head := s.ok(get).HTTP
	equal(t, "redirect", fmt.Sprint(head.Status, slices.Contains(head.Headers, protocol.Header{Name: "Location", Value: "/"}), s.stat("saved").Exists()), "302 true false")
	get.HTTP.URL = server.URL + "/large"
	s.ok(get)
	equal(t, "download", digest(s.read("saved")), digest(string(noise(1<<20))))
	get.HTTP.URL, s.env["HTTP_PROXY"], s.env["http_proxy"], s.env["no_proxy"] = "http://site.example/", server.URL, "", "other.example"
	s.ok(get)
	equal(t, "through a proxy", s.read("saved"), `GET site.example "a" # \b `)
	get.HTTP.URL = server.URL + "/cut"
	equal(t, "a download that is cut short fails", s.do(get)[0].Error != nil, true)
	equal(t, "afterwards", s.read("saved"), `GET site.example "a" # \b `)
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
		s.env["SSL_CERT_FILE"] = s.path("ca.pem")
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
			equal(s, "status", s.ok(get).HTTP.Status, 200)
		}
	})
}

// An unprivileged become user never has a tunnel to a unix socket.
func TestUnixSocketAsAnotherUser(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"socat", "curl"} {
		t.Run(program, func(t *testing.T) {
			s := restrictedSite(t, "yes", program)
			s.become = Become{User: "someone", Password: "open sesame", Exe: ttySudo(t)}
			get := request("http://docker/")
			get.HTTP.Socket = s.path("a socket,with:odd!!name")
			listener, err := net.Listen("unix", get.HTTP.Socket)
			must(t, err)
			go func() { _ = http.Serve(listener, http.HandlerFunc(echoServer)) }()
			get.HTTP.Method, get.Data = "POST", noise(4096)
			equal(t, "answer", string(s.ok(get).Data), "POST docker  "+string(get.Data))
			must(t, listener.Close())
			s.fails(protocol.Failed, get)
		})
	}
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
			route := filepath.Base(s.Name())
			if route == "curl" || network == "unix" && (route == "bash" || route == "nc") {
				equal(s, "without a program", s.do(probe)[0].Error != nil, true)
				must(s, listener.Close())
				continue
			}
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
