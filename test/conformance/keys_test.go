//go:build !lab

package conformance

import (
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
)

// Each key goes through later tasks in several forms, and ends in a file NAME.secret.
const keysPlaybook = `
- hosts: all
  gather_facts: false
  tasks:
    - {openssl_privatekey: {path: file.secret, size: 1024, return_content: true}, register: file}
    - {openssl_privatekey: {path: file.secret, size: 1024, format: pkcs8, format_mismatch: convert}, check_mode: true}
    - {openssl_privatekey_pipe: {type: ECC, curve: secp384r1}, register: piped}
    - {openssl_privatekey_pipe: {type: X25519, format: raw}, register: bare}
    - {openssl_privatekey_pipe: {type: X25519, content: "{{ bare.privatekey }}", content_base64: true}}
    - openssl_privatekey_pipe: {type: ECC, curve: secp384r1, content: "{{ piped.privatekey }}", return_current_key: true}
      register: again
    - {openssl_privatekey_info: {content: "{{ file.privatekey }}", return_private_key_data: true}, register: numbers}
    - openssl_pkcs12: {path: all.p12, name: x, privatekey_path: file.secret, return_content: true}
      register: archive
    - {openssl_pkcs12: {action: parse, src: all.p12, path: unpacked.secret}}
    - {openssh_keypair: {path: ssh.secret, type: ecdsa}}
    - command: cat ssh.secret
    - {openssl_csr_pipe: {privatekey_content: "{{ again.privatekey }}", CN: usable}}
    - {openssl_csr_pipe: {privatekey_content: "{{ again.privatekey }}", digest: none}, ignore_errors: true}
    - set_fact: {carried: "{{ again.privatekey }}"}
    - copy: {dest: "{{ item.name }}.secret", content: "{{ item.text }}\n"}
      loop:
        - {name: piped, text: "{{ carried }}"}
        - {name: bare, text: "{{ bare.privatekey }}"}
        - {name: encoded, text: "{{ piped.privatekey | b64encode }}"}
        - {name: line, text: "{{ file.privatekey.splitlines()[7] }}"}
        - {name: prime, text: "p {{ numbers.private_data.p }}"}
        - {name: archive, text: "{{ archive.pkcs12 }}"}
    - command: echo {{ piped.privatekey | to_json }}
    - {fail: {msg: "{{ [file, piped, bare, numbers] }}"}, ignore_errors: true}
`

// secretLines says which long line of each file is secret. The others may be part of the public key.
var secretLines = map[string]int{"file": 6, "unpacked": 6, "ssh": 5, "piped": 0, "bare": 0, "encoded": 1, "line": 0, "prime": 0, "archive": 6}

var longLine = regexp.MustCompile(`[A-Za-z0-9+/]{40,64}`)

func testPrivateKeysStayPrivate(t *testing.T, bin string) {
	p := newProject(t, bin, map[string]string{"site.yml": keysPlaybook, "ansible.cfg": "[defaults]\nlog_path=log\ncallbacks_enabled=junit\n"})
	t.Setenv("JUNIT_OUTPUT_DIR", "junit")
	outputs := map[string]string{"screen": p.expect(runSite+" -vvvv --diff --trace --events events --report page.html --audit-log audit --journal journal", 0,
		"BEGIN CERTIFICATE REQUEST", "ignored=2")}
	for _, pattern := range []string{"log", "events", "page.html", "junit/*", "audit", "journal"} {
		outputs[pattern] = p.read(pattern)
	}
	if block, _ := pem.Decode([]byte(p.read("piped.secret"))); block == nil {
		t.Errorf("a later task got no key: %s", p.read("piped.secret"))
	}
	for file, line := range secretLines {
		lines := longLine.FindAllString(p.read(file+".secret"), -1)
		if len(lines) <= line {
			t.Fatalf("%s.secret holds no key", file)
		}
		for name, text := range outputs {
			if at := strings.Index(text, lines[line]); at >= 0 {
				t.Errorf("%s shows %s.secret: %s", name, file, text[max(at-200, 0):at+40])
			}
		}
	}
}

// A guest's default randomness would give each instance, and each run, the same keys.
func testKeysDiffer(t *testing.T, bin string) {
	p := newProject(t, bin, map[string]string{"site.yml": `
- hosts: all
  gather_facts: false
  tasks:
    - {openssl_privatekey_pipe: {type: Ed25519, format: raw}, loop: [1, 2], register: made}
    - debug: {msg: "key={{ made.results | map(attribute='privatekey') | join(' key=') }} "}
`})
	seen := map[string]bool{}
	for _, forks := range []string{"1", "3", "3"} {
		for _, found := range regexp.MustCompile(`key=(\S{44})`).FindAllStringSubmatch(p.expect("playbook -i a,b,c -c local site.yml -f "+forks, 0), -1) {
			seen[found[1]] = true
		}
	}
	if len(seen) != 18 {
		t.Errorf("18 tasks made %d different keys", len(seen))
	}
}

// relay listens, and joins each client to a server once greet has spoken with it.
func relay(t *testing.T, server string, greet func(net.Conn) bool) (port int) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if onward, err := net.Dial("tcp", server); err == nil && greet(client) {
				go func() { _, _ = io.Copy(client, onward) }()
				_, _ = io.Copy(onward, client)
				onward.Close()
			}
			client.Close()
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

func testGetCertificate(t *testing.T, bin string) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	address := server.Listener.Addr().String()
	hears := func(client net.Conn, want string) bool {
		got := make([]byte, len(want))
		_, err := io.ReadFull(client, got)
		return err == nil && string(got) == want
	}
	proxy := relay(t, address, func(client net.Conn) bool {
		defer fmt.Fprint(client, "HTTP/1.0 200 OK\r\n\r\n")
		return hears(client, "CONNECT far.invalid:443 HTTP/1.0\r\n\r\n")
	})
	mysql := relay(t, address, func(client net.Conn) bool {
		fmt.Fprint(client, "\x03\x00\x00\x00\x0a8\x00")
		return hears(client, "\x20\x00\x00\x01\x00\x8a\x00\x00\x00\x00\x00\x01\x21"+strings.Repeat("\x00", 23))
	})
	p := newProject(t, bin, map[string]string{
		"own.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})),
		"site.yml": fmt.Sprintf(`
- hosts: all
  gather_facts: false
  tasks:
    - get_certificate: "{{ item }}"
      loop:
        - {host: 127.0.0.1, port: %d, ca_cert: own.pem, get_certificate_chain: true}
        - {host: far.invalid, port: 443, proxy_host: 127.0.0.1, proxy_port: %d}
        - {host: 127.0.0.1, port: %d, starttls: mysql}
      register: got
    - assert:
        that:
          - got.results | map(attribute='cert') | unique == [lookup('file', 'own.pem') ~ '\n']
          - got.results[0].verified_chain == [got.results[0].cert]
          - "got.results[0].subject == {'O': 'Acme Co'} and not got.results[0].expired"
    - openssl_privatekey: {path: other.key, type: Ed25519}
    - x509_certificate: {path: other.pem, provider: selfsigned, privatekey_path: other.key}
    - get_certificate: {host: 127.0.0.1, port: %[1]d, ca_cert: other.pem}
`, server.Listener.Addr().(*net.TCPAddr).Port, proxy, mysql),
	})
	p.expect(runSite, 2, "All assertions passed", "certificate verify failed")
}
