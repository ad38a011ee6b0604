package lookup

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wasible/wasible/host/internal/httpclient/origintest"
	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/internal/generation"
	"github.com/wasible/wasible/internal/searchpath"
	"github.com/wasible/wasible/sdk/value"
)

// The results that Ansible gives are in test/conformance/lookups. These tests
// are for what a recorded case cannot show.

// unused stands for the methods that these lookups do not call.
type unused = Context

// folder is a task in a playbook's folder, with no variables.
type folder struct {
	unused
	ctx context.Context
	dir string
}

func (f folder) Context() context.Context            { return f.ctx }
func (f folder) SearchPath() searchpath.Path         { return searchpath.Path{Base: f.dir} }
func (folder) ReadFile(path string) ([]byte, error)  { return os.ReadFile(path) }
func (folder) Var(string) (value.Value, bool, error) { return nil, false, nil }
func (folder) Stderr() io.WriteCloser                { return new(redact.Set).Writer(io.Discard) }
func (folder) Rules() *generation.Rules              { return &generation.Rules{} }
func (folder) Secret(string)                         {}

func (folder) Setting(string) (value.Value, string, bool) { return nil, "", false }

func newFolder(t *testing.T) folder { return folder{ctx: t.Context(), dir: t.TempDir()} }

// call gives the result's repr, or the error.
func (f folder) call(name string, term value.Value, options ...value.Value) string {
	run, _ := Find(name)
	items, err := run(f, spread(term), value.NewDict(options...))
	if err != nil {
		return "error: " + err.Error()
	}
	return value.Repr(value.NewList(items...))
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, test := range []struct{ lookup, content, encoding, want string }{
		{"ini", "\ufeff[global]\r\nKEY = é\r\n", "utf-8", "['é']"},
		{"ini", "[global]\nkey=\xe9", "latin-1", "['é']"},
		{"ini", "[global]\nkey=\xe9", "utf-8", "is not UTF-8"},
		{"ini", "[global]\nkey=1\nword\n", "utf8", "table:3: Source contains parsing errors"},
		{"ini", "[global]\nkey=%(key)s%(key)s", "ascii", "never ends"},
		{"csvfile", "\ufeffkey\tv\r\n", "utf-8-sig", "['v']"},
		{"csvfile", "\xff\xfek\x00e\x00y\x00\t\x00v\x00", "utf_16", "['v']"},
		{"csvfile", "key\t\x80", "cp1252", "['€']"},
		{"csvfile", "key\tv", "nonsense", "unknown encoding: nonsense"},
	} {
		f := newFolder(t)
		if err := os.WriteFile(filepath.Join(f.dir, "table"), []byte(test.content), 0o600); err != nil {
			t.Fatal(err)
		}
		wantText(t, f.call(test.lookup, "key", "file", "table", "encoding", test.encoding), test.want)
	}
}

func TestLimits(t *testing.T) {
	f := newFolder(t)
	column := value.NewList(make([]value.Value, 1001)...)
	wantText(t, f.call("nested", value.NewList(column, column)), "more than 1000000 items")
	wantText(t, f.call("sequence", "end=1000001"), "more than 1000000 items")
	wantText(t, f.call("sequence", "count=9223372036854775807 stride=2"), "too large")
	wantText(t, f.call("password", "/dev/null length=9999999999"), "cannot be longer")
	wantText(t, f.call("password", "/dev/null chars="), "cannot be None")
}

func TestHostsThatAskAtOnceGetOnePassword(t *testing.T) {
	f := newFolder(t)
	got := make([]string, 20)
	var hosts sync.WaitGroup
	for i := range got {
		hosts.Go(func() { got[i] = f.call("password", "new/db") })
	}
	hosts.Wait()
	path := filepath.Join(f.dir, "new/db")
	stored, err := os.ReadFile(path)
	if info, _ := os.Stat(path); err != nil || len(stored) != 21 || info.Mode() != 0o600 {
		t.Fatalf("the file holds %q: %v, %v", stored, info, err)
	}
	for _, password := range got {
		wantText(t, password, "['"+string(stored[:20])+"']")
	}
}

func TestPipeEndsWithItsTask(t *testing.T) {
	f := newFolder(t)
	var cancel func()
	f.ctx, cancel = context.WithTimeout(f.ctx, 50*time.Millisecond)
	defer cancel()
	// The child outlives its shell, until its output is closed.
	wantText(t, f.call("pipe", "(while echo .; do sleep 0.1; done) 2>/dev/null; true"), "deadline exceeded")
}

func TestURL(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, secret, signedIn := r.BasicAuth()
		switch {
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/", http.StatusFound)
		case r.URL.Path == "/private" && !signedIn:
			w.WriteHeader(http.StatusUnauthorized)
		default:
			_, _ = fmt.Fprintf(w, "%s:%s\r\n%s\n", user, secret, r.Header.Get("X-Note"))
		}
	}))
	defer server.Close()
	f := newFolder(t)
	t.Setenv("NETRC", filepath.Join(f.dir, "netrc"))
	get := func(path string, options ...value.Value) string {
		return f.call("url", server.URL+path, append(options, "validate_certs", false, "use_proxy", false)...)
	}
	note := value.NewDict("X-Note", "hi")

	wantText(t, f.call("url", server.URL, "use_proxy", false), "Error validating the server's certificate")
	wantText(t, get("/moved", "headers", note), "[':', 'hi']")
	wantText(t, get("/moved", "headers", note, "unredirected_headers", "x-note"), "[':', '']")
	wantText(t, get("/moved", "follow_redirects", "none"), "HTTP Error 302: Found")
	wantText(t, get("/", "split_lines", false), `[':\r\n\n']`)
	wantText(t, get("/", "username", "u", "password", "p"), "[':', '']")
	wantText(t, get("/private", "username", "u", "password", "p"), "['u:p', '']")
	wantText(t, get("/", "username", "u", "force_basic_auth", true), "['u:', '']")
	wantText(t, get("/", "ciphers", "x"), "ciphers option is not supported")

	accounts := "machine other login no password no\nmachine 127.0.0.1 login n password \"a b\"\ndefault login d password d"
	if err := os.WriteFile(os.Getenv("NETRC"), []byte(accounts), 0o600); err != nil {
		t.Fatal(err)
	}
	wantText(t, get("/"), "['n:a b', '']")
	wantText(t, get("/", "use_netrc", false), "[':', '']")
}

func TestURLKeepsSecretsWithTheirOrigin(t *testing.T) {
	for _, options := range [][]value.Value{
		{"username", "ann", "password", "sesame"},
		{"username", "ann", "password", "sesame", "force_basic_auth", true},
		{"headers", value.NewDict("Authorization", "Bearer sesame", "Private-Token", "sesame", "Cookie", "own=sesame")},
	} {
		address := origintest.Redirect(t, []byte("page"))
		wantText(t, newFolder(t).call("url", address, append(options, "use_proxy", false)...), "['page']")
	}
}

// The texts are those of community.general 12.4, which is newer than the recorded cases.
func TestSeededRandomStrings(t *testing.T) {
	for want, options := range map[string][]value.Value{
		"6[~(2q5O":             {"seed", int64(12345)},
		"48ctTV,'*x|A":         {"seed", "a", "min_upper", "2", "min_lower", "2", "min_numeric", "2", "min_special", "2", "length", "12"},
		"m*I[@`.Y?N;4Apk?rHF8": {"seed", "a", "ignore_similar_chars", true, "length", "20"},
		"b1b1a0aa0bba":         {"seed", "", "ignore_similar_chars", true, "override_all", "01ab", "min_upper", "2", "length", "12"},
		"999_-_SQlT": {
			"seed", "a", "ignore_similar_chars", true, "similar_chars", "012345678_", "override_special", "_-",
			"min_numeric", "3", "min_special", "3", "length", "10",
		},
	} {
		wantText(t, newFolder(t).call("random_string", nil, options...), value.Repr(value.NewList(want)))
	}
}
