package inventory

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/wasible/wasible/sdk/value"
)

type tree map[string]string

// load writes files into a new working folder, and returns the warnings so far with the inventory.
func load(t testing.TB, files tree, options Options, sources ...string) (*Inventory, *string, error) {
	t.Helper()
	content := fstest.MapFS{}
	for name, text := range files {
		content[name] = &fstest.MapFile{Data: []byte(text)}
		if strings.HasSuffix(name, ".sh") {
			content[name].Mode = 0o755
		}
	}
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", content); err != nil {
		t.Fatal(err)
	}
	warnings := new(string)
	options.Warn = func(message string) { *warnings += message + "\n" }
	inv, err := Load(sources, options)
	return inv, warnings, err
}

func mustLoad(t testing.TB, files tree, options Options, sources ...string) *Inventory {
	t.Helper()
	inv, warnings, err := load(t, files, options, sources...)
	if err != nil || *warnings != "" {
		t.Fatal(err, *warnings)
	}
	return inv
}

func varsOf(t *testing.T, inv *Inventory, host string) string {
	t.Helper()
	layers, err := inv.Layers(host, nil)
	if err != nil {
		t.Fatal(err)
	}
	vars := &value.Dict{}
	for _, layer := range layers {
		if layer.Level != "inventory source" {
			vars.Update(layer.Vars)
		}
	}
	return value.Repr(vars)
}

func expect(t *testing.T, what string, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s is %v, want %s", what, got, want)
	}
}

func TestEveryFormatGivesTheSameInventory(t *testing.T) {
	const ini = "solo\n[prod:children]\nweb\n[web]\nw2 ansible_port=22 l=\"[1, 'a']\" # note\nw1\n[prod:vars]\nenv = x y\n"
	const listing = `{"ungrouped": ["solo"], "prod": {"children": ["web"], "vars": {"env": "x y"}}, "web": ["w2", "w1"]`
	const w2 = `{"ansible_port": 22, "l": [1, "a"]}`
	files := tree{
		"hosts":     ini,
		"windows":   "\ufeff" + strings.ReplaceAll(ini, "\n", " \r\n"),
		"hosts.yml": "all: {hosts: solo}\nprod:\n  vars: {env: x y}\n  children:\n    web:\n      hosts:\n        w2:22: {l: [1, a]}\n        w1:\n",
		"hosts.toml": "[ungrouped.hosts]\nsolo = {}\n[prod]\nchildren = ['web']\nvars = {env = 'x y'}\n" +
			"[web.hosts]\nw2 = {ansible_port = 22, l = [1, 'a']}\nw1 = {}\n",
		"meta.sh":  "#!/bin/sh\necho '" + listing + `, "_meta": {"hostvars": {"w2": ` + w2 + "}}}'",
		"plain.sh": "#!/bin/sh\ncase $2 in '') echo '" + listing + "}';; w2) echo '" + w2 + "';; esac",
	}
	for name := range files {
		t.Run(name, func(t *testing.T) {
			inv := mustLoad(t, files, Options{}, name)
			expect(t, "groups", value.Repr(inv.Groups()), "{'all': ['solo', 'w2', 'w1'], 'ungrouped': ['solo'], 'prod': ['w2', 'w1'], 'web': ['w2', 'w1']}")
			expect(t, "group_names", inv.GroupNames("w2"), "[prod web]")
			expect(t, "vars", varsOf(t, inv, "w2"), "{'env': 'x y', 'ansible_port': 22, 'l': [1, 'a']}")
		})
	}
}

func TestRanges(t *testing.T) {
	for pattern, want := range map[string]string{
		"w[08:10]:22":   "[w08 w09 w10] 22 <nil>",
		"w[1:5:2][a:b]": "[w1a w1b w3a w3b w5a w5b] 0 <nil>",
		"w[:1]":         "[w0 w1] 0 <nil>",
		"[::1]:22":      "[::1] 22 <nil>",
		"fe80::[1:2]":   "[fe80::1 fe80::2] 0 <nil>",
		"w[01:100]":     "[] 0 host range must specify equal-length begin and end formats",
		"w[1:2:0]":      "[] 0 host range must have a step of 1 or more",
		"w[1:2":         "[] 0 host range lacks its closing bracket",

		"w[0:99999999999]":  "[] 0 " + errTooManyHosts.Error(),
		"w[0:9999][0:9999]": "[] 0 " + errTooManyHosts.Error(),
	} {
		names, port, err := expandHosts(pattern)
		expect(t, pattern, fmt.Sprint(names, port, err), want)
	}
}

func TestPatterns(t *testing.T) {
	inv := mustLoad(t, tree{"hosts": "[web]\nw[1:3]\n[db]\nd1\nw3\n", "retry": "w2\r\n\r\nd1\r\n"}, Options{}, "hosts")
	for pattern, want := range map[string]string{
		"db:web": "[d1 w3 w1 w2]", "!db,web": "[w1 w2]", "&db:web": "[w3]", "!web": "[d1]", "w[!1]": "[w2 w3]", `~(?!w)\w1`: "[d1]",
		"web[-1]": "[w3]", "web[1:]": "[w2 w3]", "web[0:1]": "[w1 w2]", "d*": "[d1 w3]", "localhost": "[localhost]", "nobody": "[]",
	} {
		hosts, err := inv.Select(pattern)
		expect(t, pattern, fmt.Sprint(hosts, err), want+" <nil>")
	}
	for _, pattern := range []string{"web[7]", "~(", "all:!"} {
		if hosts, err := inv.Select(pattern); err == nil {
			t.Errorf("%s selects %v", pattern, hosts)
		}
	}
	if err := inv.SetLimit("@retry,w1"); err != nil {
		t.Fatal(err)
	}
	limited, _ := inv.Select("web")
	unlimited, _ := inv.SelectUnlimited("web")
	expect(t, "web", fmt.Sprint(limited, unlimited), "[w1 w2] [w1 w2 w3]")
}

func TestLayersComeInOrderOfPrecedence(t *testing.T) {
	files := tree{"inv/hosts": "[z]\nh x=host\n[a]\nh\n[top:children]\nb\n[b]\nh\n" +
		"[all:vars]\nx=all\n[a:vars]\nx=a\nansible_group_priority=2\n[z:vars]\nx=z\n[b:vars]\nx=b\n"}
	for name := range strings.FieldsSeq("inv/group_vars/all play/group_vars/all.yml inv/group_vars/b/f play/group_vars/z inv/host_vars/h.json play/host_vars/h") {
		files[name] = "x: " + name
	}
	layers, err := mustLoad(t, files, Options{}, "inv").Layers("h", []string{"play"})
	var order []string
	for _, layer := range layers {
		order = append(order, value.Str(layer.Vars.At("x")))
	}
	expect(t, "the order", fmt.Sprint(order, err), "[all z a b inv/group_vars/all play/group_vars/all.yml inv/group_vars/b/f play/group_vars/z "+
		"None host inv/host_vars/h.json play/host_vars/h] <nil>")
}

func TestChangesByPlays(t *testing.T) {
	inv := mustLoad(t, tree{"hosts": "a x=1\n"}, Options{}, "hosts")
	before, _ := inv.OwnLayers("a", nil)
	var wg sync.WaitGroup
	wg.Go(func() { inv.Groups() })
	for _, want := range []string{"true <nil>", "false <nil>"} {
		expect(t, "a new variable", fmt.Sprint(inv.AddHost("a", nil, value.NewDict("x", 2))), want)
		expect(t, "a new host", fmt.Sprint(inv.AddHost("b:2222", []string{"new"}, nil)), want)
		expect(t, "a new group", fmt.Sprint(inv.AddToGroup("a", "by", []string{"parent"})), want)
	}
	wg.Wait()
	expect(t, "a layer that was handed out", before[1].Vars.At("x"), "1")
	if err := os.WriteFile("hosts", []byte("a\nc\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	expect(t, "Refresh", inv.Refresh(), "<nil>")
	expect(t, "groups", value.Repr(inv.Groups()), "{'all': ['b', 'c', 'a'], 'ungrouped': ['c'], 'new': ['b'], 'by': ['a'], 'parent': ['a']}")
	expect(t, "vars", varsOf(t, inv, "b"), "{'ansible_ssh_port': 2222}")
}

func TestBadSourcesAreNamed(t *testing.T) {
	files := tree{
		"section": "[a b]\n", "child": "[a:children]\nb\n", "loop": "[a:children]\nb\n[b:children]\na\n", "word": "a\nb c\n", "utf16": "\xff\xfea\x00",
		"list.yml": "web:\n  hosts: [a]\n", "number.yml": "web:\n  hosts:\n    12:\n", "bad.toml": "a = 1\nb\n", "fails.sh": "#!/bin/sh\necho no token >&2; exit 3",
	}
	for name, want := range map[string]string{
		"section": "section:1: Invalid section entry", "child": "child:2: Section [a:children] includes undefined group: b",
		"loop": "loop:4: Adding group 'a' as child to 'b' creates", "word": "word:2: Expected key=value", "utf16": "utf16:1: this is not UTF-8",
		"list.yml": `list.yml:2: Invalid "hosts" entry`, "number.yml": "number.yml:3: Host pattern 12 must be a string",
		"bad.toml": "bad.toml:2: ", "fails.sh": "exit status 3: no token", "absent": "no such file",
	} {
		if _, warnings, err := load(t, files, Options{}, name); err != nil || !strings.Contains(*warnings, want) {
			t.Errorf("%s gives %v and %s; want %s", name, err, *warnings, want)
		}
		if _, _, err := load(t, files, Options{AnyUnparsedIsFailed: true}, "x,", name); err == nil {
			t.Errorf("%s passes with any_unparsed_is_failed", name)
		}
	}
}

func TestCloudPluginsAreRefused(t *testing.T) {
	_, _, err := load(t, tree{"inv/hosts": "a", "inv/aws.yml": "plugin: amazon.aws.aws_ec2"}, Options{}, "inv")
	if err == nil || !strings.Contains(err.Error(), "aws.yml:1: the inventory plugin amazon.aws.aws_ec2 is not supported") {
		t.Errorf("got %v", err)
	}
}

func FuzzSources(f *testing.F) {
	for _, seed := range []string{"[a]\nh[1:2]:22 x=1\n[b:children]\na\n[a:vars]\nk=[1]", "a: {hosts: {'h[a:b]': {x: 1}}, children: b}", "[a]\nchildren=['b']\nhosts.h={x=[{y=1}]}"} {
		f.Add(seed, "a[0:1]:!~h.:&*")
	}
	f.Fuzz(func(t *testing.T, content, pattern string) {
		options := Options{ReadFile: func(string) ([]byte, bool, error) { return []byte(content), false, nil }}
		options.setDefaults()
		for _, read := range []func(*graph, string) error{(*graph).readINI, (*graph).readYAML, (*graph).readTOML} {
			g := newGraph(&options)
			if read(g, "f") != nil || g.reconcile(g.groupOrder, g.hostOrder) != nil {
				continue
			}
			if all := g.all.allHosts(); len(all) != len(g.hosts) {
				t.Errorf("all holds %d of %d hosts", len(all), len(g.hosts))
			}
			_, _ = g.evaluate(splitPattern(pattern))
		}
	})
}

func BenchmarkList50000Hosts(b *testing.B) {
	var ini strings.Builder
	for i := range 50_000 {
		if i%100 == 0 {
			fmt.Fprintf(&ini, "[rack%d]\n", i/100)
		}
		fmt.Fprintf(&ini, "node%d ansible_host=10.0.%d.%d slot=%d\n", i, i/256, i%256, i%100)
	}
	inv := mustLoad(b, tree{"hosts": ini.String(), "group_vars/all.yml": "a: 1"}, Options{}, "hosts")
	for b.Loop() {
		if err := inv.Refresh(); err != nil {
			b.Fatal(err)
		}
		hosts, err := inv.Select("all")
		for i := 0; i < len(hosts) && err == nil; i++ {
			_, err = inv.Layers(hosts[i], nil)
		}
		if err != nil || len(hosts) != 50_000 {
			b.Fatal(len(hosts), err)
		}
	}
}
