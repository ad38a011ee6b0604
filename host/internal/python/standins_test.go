package python_test

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"
)

// seenInSandbox runs a probe of testdata/standins as a module, in the current project, and returns what it has written down.
func seenInSandbox(t *testing.T, probe string) string {
	t.Helper()
	write(t, "library/probe.py", probe)
	write(t, "site.yml", localPlay("probe: {}"))
	expect(t, "init --yes --local", 0)
	expect(t, "playbook site.yml", 0)
	return read(t, "seen.txt")
}

func expectSameLines(t *testing.T, got, want string) {
	t.Helper()
	gotLines, wantLines, differences := strings.Split(got, "\n"), strings.Split(want, "\n"), 0
	if len(gotLines) != len(wantLines) || len(wantLines) < 50 {
		t.Errorf("the stand-in gives %d lines, and the real library %d", len(gotLines), len(wantLines))
	}
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			if differences++; differences <= 10 {
				t.Errorf("line %d\n got %.900s\nwant %.900s", i+1, gotLines[i], wantLines[i])
			}
		}
	}
	t.Logf("%d of %d lines differ", differences, len(wantLines))
}

// quotingOnly makes postgres.py write what quoting.txt has.
const quotingOnly = `{"folder": %q, "port": %d, "values": 400, "parts": ["quoting"]}`

// The real driver has made quoting.txt, and TestPsycopgBesideTheRealDriver holds it to that.
func TestPsycopgQuotesAsRecorded(t *testing.T) {
	probe, recorded := read(t, "testdata/standins/postgres.py"), read(t, "testdata/standins/quoting.txt")
	folder := shortFolder(t)
	server, err := net.Listen("unix", folder+"/.s.PGSQL.1")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = server.Close() }()
	go greet(server)
	inProject(t, map[string]string{"place.json": fmt.Sprintf(quotingOnly, folder, 1)})
	expectSameLines(t, seenInSandbox(t, probe), recorded)
}

// shortFolder is for a socket, whose path must be short.
func shortFolder(t *testing.T) string {
	folder, err := os.MkdirTemp("/tmp", "pg")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	return folder
}

// greet lets one client of PostgreSQL in, and says no more.
func greet(server net.Listener) {
	client, err := server.Accept()
	if err != nil {
		return
	}
	defer func() { _ = client.Close() }()
	for _, message := range []string{"R\x00\x00\x00\x00", "SDateStyle\x00ISO\x00", "Sstandard_conforming_strings\x00on\x00", "ZI"} {
		_, _ = client.Write(append(binary.BigEndian.AppendUint32([]byte{message[0]}, uint32(len(message)+3)), message[1:]...))
	}
	_, _ = io.Copy(io.Discard, client)
}

func TestPsycopgCountsAsProvided(t *testing.T) {
	inProject(t, map[string]string{
		"site.yml":          localPlay("either: {}", "newer: {}"),
		"library/either.py": "try:\n    import psycopg\nexcept ImportError:\n    import psycopg2.extras\n",
		"library/newer.py":  "try:\n    import psycopg\nexcept ImportError:\n    pass\n",
	})
	lacks(t, expect(t, "check site.yml", 0, "site.yml:5: warning", "imports psycopg, which needs a C extension"), "site.yml:4: warning")
}

// fewDocuments makes markup.py write what markup.txt has.
const fewDocuments = `{"documents": 40}`

// The real library has made markup.txt, and TestLxmlBesideTheRealLibrary holds it to that.
func TestLxmlAsRecorded(t *testing.T) {
	probe, recorded := read(t, "testdata/standins/markup.py"), read(t, "testdata/standins/markup.txt")
	inProject(t, map[string]string{"place.json": fewDocuments})
	expectSameLines(t, seenInSandbox(t, probe), recorded)
}

const bcryptModule = `import bcrypt, json
if __name__ == "__main__":
    print(json.dumps({"hashes": [bcrypt.hashpw(word, bcrypt.gensalt(4)).decode() for word in (b"", b"\xff\xc3\xa9", b"x" * 80)]}))
`

func TestBcryptRestsOnTheFilter(t *testing.T) {
	withModules(t, map[string]string{"library/hashes.py": bcryptModule},
		"{hashes: {}, register: r}", `copy: {dest: hashes, content: "{{ r.hashes | join(' ') }}"}`)
	expect(t, "playbook site.yml", 0)
	expect(t, "plugin add --yes library/hashes.py --deny filters", 0)
	expect(t, "playbook site.yml", 2, "bcrypt without a grant", "filters: [password_hash]")
	hashes := strings.Fields(read(t, "hashes"))
	for i, password := range []string{"", "\xffé", strings.Repeat("x", 72)} {
		if err := bcrypt.CompareHashAndPassword([]byte(hashes[i]), []byte(password)); err != nil {
			t.Errorf("%q: %v", password, err)
		}
	}
}

func TestPasslibNeedsNoGrantForOtherHashes(t *testing.T) {
	needCore(t)
	withModules(t, map[string]string{"library/users.py": `import passlib.apache
if __name__ == "__main__":
    print('{"msg": "%s"}' % passlib.apache.htpasswd_context.hash("word", scheme="apr_md5_crypt"))`}, "users: {}")
	expect(t, "playbook site.yml -v", 0, "$apr1$")
}
