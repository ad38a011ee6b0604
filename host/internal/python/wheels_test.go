package python_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/python/packages"
)

// testIndex wants a password, and keeps its files on another origin, which must not get it.
type testIndex struct {
	wheels       map[string][]byte
	attributes   map[string]string // of a wheel's link
	isJSON, lies bool
	asked        []string
}

func newIndex(t *testing.T) *testIndex {
	i := &testIndex{wheels: map[string][]byte{}, attributes: map[string]string{}}
	files := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the password has left its origin")
		}
		_, _ = w.Write(i.wheels[r.URL.Path[1:]])
	}))
	pages := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "hunter2" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		i.page(w, strings.Trim(strings.TrimPrefix(r.URL.Path, "/simple"), "/"), files.URL)
	}))
	t.Cleanup(files.Close)
	t.Cleanup(pages.Close)
	t.Setenv("PIP_NO_INDEX", "")
	t.Setenv("PIP_INDEX_URL", strings.Replace(pages.URL, "//", "//me:hunter2@", 1)+"/simple")
	t.Setenv("PATH", t.TempDir()) // a machine with no Python
	return i
}

func (i *testIndex) page(w http.ResponseWriter, name, filesURL string) {
	i.asked = append(i.asked, name)
	var links []map[string]any
	for _, file := range slices.Sorted(maps.Keys(i.wheels)) {
		sum := fmt.Sprintf("%x", sha256.Sum256(i.wheels[file]))
		if i.lies {
			sum = strings.Repeat("0", len(sum))
		}
		if distribution, _, _ := strings.Cut(file, "-"); packages.Normal(distribution) != name {
			continue
		} else if !i.isJSON {
			fmt.Fprintf(w, "<a href='%s/%s#sha256=%s' %s>x</a>\n", filesURL, file, sum, i.attributes[file])
		}
		links = append(links, map[string]any{"filename": file, "url": filesURL + "/" + file, "hashes": map[string]string{"sha256": sum}, "yanked": false})
	}
	if i.isJSON {
		_ = json.NewEncoder(w).Encode(map[string]any{"files": links})
	}
}

// add takes the names and contents of files in turn.
func (i *testIndex) add(file, headers string, files ...string) {
	parts := strings.Split(file, "-")
	var archive bytes.Buffer
	w, record, info := zip.NewWriter(&archive), "", parts[0]+"-"+parts[1]+".dist-info/"
	for pair := range slices.Chunk(files, 2) {
		record += pair[0] + ",,\n"
	}
	for pair := range slices.Chunk(append(files, info+"RECORD", record, info+"METADATA", "Name: "+parts[0]+"\nVersion: "+parts[1]+"\n"+headers), 2) {
		content, _ := w.Create(pair[0])
		_, _ = content.Write([]byte(pair[1]))
	}
	_ = w.Close()
	i.wheels[file] = archive.Bytes()
}

func TestWheelsAreFetchedPinnedAndRestored(t *testing.T) {
	inProject(t, map[string]string{
		"site.yml": localPlay(`debug: {msg: "{{ 'a' | own }}"}`),
		"filter_plugins/own.py": "from ansible.module_utils.word import WORD\nimport netaddr\ntry:\n    import stranger\nexcept ImportError:\n    pass\n" +
			"class FilterModule:\n    def filters(self):\n        return {'own': lambda _: WORD + netaddr.WORD}\n",
	})
	t.Setenv("WASIBLE_ANSIBLE_VERSION", "2.17.6")
	i := newIndex(t)
	for _, version := range []string{"2.17.6", "2.18.0"} {
		i.add("ansible_core-"+version+"-py3-none-any.whl", "Requires-Dist: cryptography\n",
			"ansible/module_utils/basic.py", "", "ansible/module_utils/word.py", "WORD = '"+version+"'", "ansible/release.py", "__version__ = '"+version+"'")
	}
	const requires = "Requires-Dist: PyYAML (>=6)\nRequires-Dist: native\nRequires-Dist: old; python_version < '3.8'\nRequires-Dist: more; extra == 'all'\n"
	for _, version := range strings.Fields("1.9 1.10 1.11 1.12 2.0rc1") {
		i.add("netaddr-"+version+"-py2.py3-none-any.whl", requires, "netaddr/__init__.py", "import yaml\nWORD = ' "+version+"' + yaml.WORD")
	}
	i.attributes["netaddr-1.11-py2.py3-none-any.whl"] = "data-yanked"
	i.attributes["netaddr-1.12-py2.py3-none-any.whl"] = `data-requires-python="&gt;=3.14"`
	const yamlWheel = "PyYAML-6.0.2-cp313-cp313-manylinux2014_x86_64.whl"
	i.add(yamlWheel, "", "yaml/__init__.py", "WORD = ' yaml'", "yaml/_yaml.cpython-313.so", "C")
	i.add("native-1-cp313-abi3-linux_x86_64.whl", "", "native.so", "C")

	expect(t, "init", 1, "to be fetched", "ansible-core==2.17.6")
	if len(i.asked) > 0 {
		t.Errorf("without approval the index was asked for %v", i.asked)
	}
	output := expect(t, "init --yes", 0, "netaddr 1.10 (", "yaml 6.0.2 (", "ansible-core 2.17.6 (", "native, which is left out")
	lacks(t, output+read(t, "wasible.lock"), "hunter2")
	lacks(t, strings.Join(i.asked, " "), "stranger", "cryptography", "old", "more")
	expect(t, "playbook site.yml", 0, "2.17.6 1.10 yaml")

	t.Setenv("XDG_DATA_HOME", t.TempDir()) // a fresh clone
	i.isJSON = true
	expect(t, "playbook site.yml", 2, "wasible plugin install")
	expect(t, "check site.yml", 0, "note", "wasible plugin install")
	genuine := i.wheels[yamlWheel]
	i.add(yamlWheel, "", "yaml/__init__.py", "WORD = ' replaced'")
	expect(t, "plugin install", 1, "netaddr: restored", "ERROR! yaml", "but wasible.lock pins")
	lacks(t, strings.Join(packages.Children(packages.Store()), " "), "pyyaml")
	i.wheels[yamlWheel] = genuine
	expect(t, "plugin install", 0, "netaddr: ok", "yaml: restored")
	expect(t, "plugin verify", 0, "ansible-core: ok")
	expect(t, "playbook site.yml", 0, "2.17.6 1.10 yaml")

	expect(t, "plugin add netaddr==1.9 --yes", 0, "netaddr has changed from 1.10")
	expect(t, "init", 0, "Nothing has changed")
	expect(t, "playbook site.yml", 0, "2.17.6 1.9 yaml")
}

func TestBadWheelsAreRefused(t *testing.T) {
	inProject(t, nil)
	i := newIndex(t)
	i.add("escaping-1-py3-none-any.whl", "", "../../escaped.py", "")
	i.add("fine-1-py3-none-any.whl", "", "fine.py", "", "fine.pth", "/")
	i.add("native-1-py3-none-any.whl", "", "native.py", "")
	i.add("native-2-cp313-abi3-linux_x86_64.whl", "", "native.so", "")
	for name, want := range map[string]string{"escaping": "no plain file", "native": "C extension", "absent": "no wheel", "fine>1": "such a version", "fine=1": "specifier"} {
		expect(t, "plugin add --yes "+name, 1, want)
	}
	i.lies = true
	expect(t, "plugin add --yes fine", 1, "sha256 is not")
	lacks(t, expect(t, "plugin add --yes fine --index-url "+strings.Replace(os.Getenv("PIP_INDEX_URL"), "hunter2", "wrong", 1), 1, "401"), "wrong")
	if left := packages.Children(packages.Store()); left != nil {
		t.Errorf("the store has %v", left)
	}
	i.lies = false
	expect(t, "plugin add --yes fine", 0, "fine 1 (")
	lacks(t, strings.Join(packages.Children(packages.Children(packages.Store())[0]), " "), ".pth")
}

func TestAFilterThatHidesItsNamesGetsItsPackage(t *testing.T) {
	inProject(t, map[string]string{
		"site.yml":              localPlay(`debug: {msg: "{{ 'a' | hidden }}"}`),
		"filter_plugins/own.py": "import netaddr\nclass FilterModule:\n    def filters(self):\n        return netaddr.FILTERS\n",
	})
	newIndex(t).add("netaddr-1-py3-none-any.whl", "", "netaddr.py", "FILTERS = {'hidden': str.upper}")
	lacks(t, expect(t, "init --yes", 0, "own.py (hidden)", "netaddr 1 ("), "Not found", "Skipping")
	expect(t, "playbook site.yml", 0, `"msg": "A"`)
}
