package galaxy

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/wasible/wasible/host/internal/httpclient"
)

// tree maps names to content. In an archive, "-> x" is a link.
type tree map[string]string

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func archive(t *testing.T, files tree) []byte {
	t.Helper()
	var out bytes.Buffer
	zipper := gzip.NewWriter(&out)
	w := tar.NewWriter(zipper)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if target, isLink := strings.CutPrefix(files[name], "-> "); isLink {
			must(t, w.WriteHeader(&tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}))
			continue
		}
		must(t, w.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))}))
		_, err := w.Write([]byte(files[name]))
		must(t, err)
	}
	must(t, w.Close())
	must(t, zipper.Close())
	return out.Bytes()
}

// repository commits each tree in turn, tagged v1, v2 and so on.
func repository(t *testing.T, versions ...tree) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "repo")
	git := func(args ...string) {
		cmd := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatal(err, string(output))
		}
	}
	for i, files := range versions {
		content := fstest.MapFS{}
		for name, text := range files {
			content[name] = &fstest.MapFile{Data: []byte(text)}
		}
		must(t, os.CopyFS(dir, content))
		git("init")
		git("add", ".")
		git("commit", "-m", "change")
		git("tag", fmt.Sprint("v", i+1))
	}
	return dir
}

// galaxyServer offers the role acme.web and some collections, one version to a page, to the token "key".
func galaxyServer(t *testing.T) *Server {
	t.Helper()
	collections := map[string]tree{ // name → version → dependencies
		"app": {"1.0.0": `{"acme.lib": "<2"}`, "1.10.0": `{"acme.lib": ">=2.0.0"}`, "1.9.0": `{"acme.lib": "*"}`, "2.0.0-rc.1": `{}`},
		"lib": {"1.0.0": `{}`, "2.0.0": `{}`},
		"bad": {"1.0.0": `{}`},
	}
	answers := tree{
		"/api/": `{"available_versions": {"v1": "v1/", "v3": "v3/"}}`,
		"/api/v1/roles/?name=web&owner__username=acme": `{"results": [{"id": 7}]}`,
		"/api/v1/roles/7/versions/?page_size=50":       `{"results": [{"name": "v1.9", "download_url": "/old"}, {"name": "v1.10", "download_url": "/web"}]}`,
		"/web":                                         string(archive(t, tree{"web-1.10/meta/main.yml": "dependencies: [common]"})),
	}
	for name, versions := range collections {
		base, query := "/api/v3/collections/acme/"+name+"/versions/", "?limit=100"
		for version, dependencies := range versions {
			info := fmt.Sprintf(`{"namespace": "acme", "name": %q, "version": %q, "dependencies": %s}`, name, version, dependencies)
			file := archive(t, tree{manifestFile: `{"collection_info": ` + info + `}`, filesFile: `{"files": []}`})
			answers[base+version+"/"] = fmt.Sprintf(`{"download_url": "file", "artifact": {"sha256": "%x"}, "metadata": %s}`, sha256.Sum256(file), info)
			answers[base+version+"/file"] = string(file)
			answers[base+query] = fmt.Sprintf(`{"data": [{"version": %q}], "links": {"next": "?after=%[1]s"}}`, version)
			query = "?after=" + version
		}
		answers[base+query] = `{"data": [], "links": {"next": null}}`
	}
	answers["/api/v3/collections/acme/bad/versions/1.0.0/file"] += "changed"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if answer, ok := answers[r.RequestURI]; ok && r.Header.Get("Authorization") == "Token key" {
			fmt.Fprint(w, answer)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return &Server{URL: server.URL, Token: "key"}
}

func install(t *testing.T, in Installer, dir, requirements string) error {
	t.Helper()
	file := filepath.Join(t.TempDir(), "requirements.yml")
	must(t, os.WriteFile(file, []byte(requirements), 0o600))
	wanted, err := ReadRequirements(file)
	if err != nil {
		return err
	}
	in.Client, in.Say, in.Warn = httpclient.New(httpclient.Options{}), func(string) {}, func(string) {}
	if len(wanted.Roles) > 0 {
		return in.InstallRoles(t.Context(), wanted.Roles, dir)
	}
	return in.InstallCollections(t.Context(), wanted.Collections, []string{dir})
}

func TestRoles(t *testing.T) {
	repo := repository(t, tree{"meta/main.yml": "dependencies: [{role: acme.web, port: 80}]"}, tree{"later": ""})
	in, dir := Installer{Servers: []*Server{galaxyServer(t)}}, t.TempDir()
	check := func(want string, hasLater bool) {
		t.Helper()
		if got, err := ListRoles(dir); err != nil || fmt.Sprint(got) != want || isFile(dir+"/mine/later") != hasLater || isDir(dir+"/mine/.git") {
			t.Errorf("got %v, %v; want %s", got, err, want)
		}
	}
	must(t, install(t, in, dir, "- {src: '"+repo+"', scm: git, version: v1, name: mine}"))
	check("[{acme.web v1.10} {mine v1}]", false)
	must(t, install(t, in, dir, "roles: ['git+file://"+repo+",v2,mine']"))
	check("[{acme.web v1.10} {mine v1}]", false)
	in.Force = true
	must(t, install(t, in, dir, "roles: ['git+file://"+repo+",v2,mine']"))
	check("[{acme.web v1.10} {mine v2}]", true)
	for _, bad := range []string{"git+file://" + repo + ",v9,mine", "git+file://" + repo + ",--force,mine", "acme.web,v3", "acme.none", "acme.web,,../up"} {
		if err := install(t, in, dir, "- "+bad); err == nil {
			t.Errorf("%s was installed", bad)
		}
	}
	check("[{acme.web v1.10} {mine v2}]", true)
}

func TestArchivesStayInTheirFolder(t *testing.T) {
	outside := t.TempDir()
	for want, files := range map[string]tree{
		"":                    {"r/files/link": "-> ../meta/main.yml"},
		"lies outside":        {"../x": ""},
		"escapes":             {"r/a": "-> " + outside, "r/a/x": ""},
		"the link up leads":   {"r/up": "-> ../other"},
		"the link far leads":  {"r/far": "-> " + outside},
		"the link hops leads": {"r/d/back": "-> ..", "r/hops": "-> d/back/.."},
	} {
		files["r/meta/main.yml"] = ""
		file, dir := filepath.Join(t.TempDir(), "r.tar.gz"), t.TempDir()
		must(t, os.WriteFile(file, archive(t, files), 0o600))
		err := install(t, Installer{}, dir, "- "+file)
		left, _ := os.ReadDir(dir)
		if (want == "") != (err == nil) || err != nil && (!strings.Contains(err.Error(), want) || len(left) > 0) || isFile(outside+"/x") {
			t.Errorf("got %v, leaving %v; want %q", err, left, want)
		}
	}
}

func TestCollectionVersions(t *testing.T) {
	servers := []*Server{galaxyServer(t)}
	for _, c := range []struct {
		in                   Installer
		before, wanted, want string
	}{
		{Installer{}, "", "acme.app", "[{acme.app 1.10.0} {acme.lib 2.0.0}]"},
		{Installer{}, "", "acme.app, {name: acme.lib, version: 1.0.0}", "[{acme.app 1.9.0} {acme.lib 1.0.0}]"},
		{Installer{}, "", "'acme.app:>=1.0.0,<1.9'", "[{acme.app 1.0.0} {acme.lib 1.0.0}]"},
		{Installer{}, "", "'acme.app:2.0.0-rc.1'", "[{acme.app 2.0.0-rc.1}]"},
		{Installer{Pre: true}, "", "acme.app", "[{acme.app 2.0.0-rc.1}]"},
		{Installer{NoDeps: true}, "", "acme.app", "[{acme.app 1.10.0}]"},
		{Installer{}, "'acme.lib:1.0.0'", "acme.lib", "[{acme.lib 1.0.0}]"},
		{Installer{Upgrade: true}, "'acme.lib:1.0.0'", "acme.lib", "[{acme.lib 2.0.0}]"},
		{Installer{}, "'acme.lib:1.0.0'", "acme.app", "[{acme.app 1.10.0} {acme.lib 2.0.0}]"},
		{Installer{}, "", "'acme.app:1.0.0', 'acme.lib:2.0.0'", "* acme.lib:<2 (dependency of acme.app:1.0.0)"},
		{Installer{}, "", "acme.none", "* acme.none:* (direct request)"},
		{Installer{Offline: true}, "", "acme.lib", "* acme.lib:* (direct request)"},
		{Installer{}, "", "acme.bad", "does not have the SHA-256"},
	} {
		dir := t.TempDir()
		c.in.Servers = servers
		must(t, install(t, c.in, dir, "collections: ["+c.before+"]"))
		err := install(t, c.in, dir, "collections: ["+c.wanted+"]")
		if got := fmt.Sprint(ListCollections(dir)); err == nil && got != c.want || err != nil && (!strings.Contains(err.Error(), c.want) || got != "[]") {
			t.Errorf("%s gives %s, %v; want %s", c.wanted, got, err, c.want)
		}
	}
}

func TestCollectionFromSource(t *testing.T) {
	repo := repository(t, tree{
		"sub/galaxy.yml":       "{namespace: my, name: own, version: 0.1.0, dependencies: {acme.lib: '<2.0.0'}, build_ignore: ['*.tmp']}",
		"sub/roles/r/main.yml": "", "sub/roles/x.tmp": "",
	})
	for _, source := range []string{"git+file://" + repo + "#/sub,v1", repo + "/sub", repo} {
		dir := t.TempDir()
		must(t, install(t, Installer{Servers: []*Server{galaxyServer(t)}}, dir, "collections: ['"+source+"']"))
		root, err := os.OpenRoot(dir + "/ansible_collections/my/own")
		must(t, err)
		defer root.Close()
		var listing struct{ Files []struct{ Name string } }
		data, _ := root.ReadFile(filesFile)
		must(t, json.Unmarshal(data, &listing))
		if got := fmt.Sprint(ListCollections(dir), listing.Files); got != "[{acme.lib 1.0.0} {my.own 0.1.0}] [{.} {roles} {roles/r} {roles/r/main.yml}]" {
			t.Errorf("%s gives %s", source, got)
		}
		must(t, verifyFiles(root))
		must(t, root.WriteFile("roles/r/main.yml", []byte("changed"), 0o600))
		if verifyFiles(root) == nil {
			t.Error("a changed file passes")
		}
	}
}
