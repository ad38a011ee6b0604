package manifest

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/wasible/wasible/sdk/protocol"
)

// version1 is a whole plugin file as protocol 1 stores it. It must always be read.
const version1 = header + "\x00\x6b\x10wasible.manifest" +
	`{"protocol":1,"name":"motd","modules":{"motd":{"needs":{"write":["{path}"]},"open":true}}}`

func TestReadsVersion1(t *testing.T) {
	want, err := FromYAML([]byte("\ufeffname: motd\r\nmodules:\r\n  motd: {open: yes, needs: {write: ['{path}']}}\r\n"), "m.yml")
	if err != nil {
		t.Fatal(err)
	}
	for _, wasm := range []string{header, version1} {
		if got, err := Embed([]byte(wasm), want); err != nil || string(got) != version1 {
			t.Errorf("Embed gave %q, %v", got, err)
		}
	}
	want.Protocol = 1
	if got, err := Read([]byte(version1)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("Read gave %+v, %v", got, err)
	}
}

func TestBadFiles(t *testing.T) {
	for wasm, want := range map[string]string{
		"":                                    "not a WebAssembly module",
		"version https://git-lfs.github.com/": "not a WebAssembly module",
		header:                                "no wasible.manifest section",
		version1[:40]:                         "cut short",
		version1 + version1[len(header):]:     "two manifests",
		strings.Replace(version1, `1,"name"`, `2,"nome"`, 1): "speaks protocol 2",
		strings.Replace(version1, `"write"`, `"wrote"`, 1):   `modules.motd.needs: unknown field "wrote"`,
	} {
		if _, err := Read([]byte(wasm)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v; want %s", wasm, err, want)
		}
	}
}

func TestBadManifests(t *testing.T) {
	for entry, want := range map[string]string{
		"options: {a: {type: text}}":           `unknown type "text"`,
		"options: {a: {default: no}}":          "quote yes, no",
		"required_if: [[a]]":                   "required_if takes",
		"free_form: cmd":                       "not an option",
		"input: text":                          "go with export",
		"aliases: ['a b']":                     "not a valid alias",
		"needs: {read: [etc]}":                 "must start with",
		"needs: {exec: [{argv: [a, ..., b]}]}": "only last",
		"check_mode: sure":                     "modules.m.check_mode: expected true or false",
	} {
		m, err := FromYAML([]byte("name: p\nmodules: {m: {"+entry+"}}"), "m.yml")
		if err == nil {
			_, err = Embed([]byte(header), m)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v; want %s", entry, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(version1))
	f.Add([]byte(header + "\x01\x04\x01\x60\x00\x00" + version1[len(header):]))
	f.Fuzz(func(t *testing.T, wasm []byte) {
		m, err := Read(wasm)
		if errors.Is(err, ErrMissing) {
			m = &protocol.Manifest{Name: "p"}
		} else if err != nil {
			return
		}
		repacked, err := Embed(wasm, m)
		if err != nil {
			t.Fatal(err)
		}
		if again, err := Read(repacked); err != nil || again.Name != m.Name {
			t.Fatalf("the repacked file gave %+v, %v", again, err)
		}
	})
}
