package web

import (
	"testing"

	"github.com/wasible/wasible/plugins/internal/webclient"
	"github.com/wasible/wasible/sdk/protocol"
)

func TestServerCannotNameAPathOutsideDest(t *testing.T) {
	for disposition, want := range map[string]string{
		"":                                      "tool.bin",
		`attachment; filename="a b;c.tgz"`:      "a b;c.tgz",
		"attachment; filename=../../etc/passwd": "passwd",
		`attachment; filename=".."`:             "index.html",
	} {
		response := &webclient.Response{URL: "http://server/dir/tool.bin?v=1"}
		response.Headers = []protocol.Header{{Name: "content-disposition", Value: disposition}}
		d := &download{dest: "/srv", info: &protocol.FileInfo{Type: protocol.TypeDir}}
		d.name(downloadName(response))
		if got := d.dest; got != "/srv/"+want {
			t.Errorf("%s: got %q, want %q", disposition, got, want)
		}
	}
}

func TestListedChecksum(t *testing.T) {
	const list = "aa  one\r\nbb *two words\ncc  ./three\n"
	for name, want := range map[string]string{"one": "aa", "two words": "bb", "three": "cc", "four": ""} {
		if got := listedChecksum(list, name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestProcAddress(t *testing.T) {
	for text, want := range map[string]string{
		"0100007F:1F90":                         "127.0.0.1:8080",
		"0000000000000000FFFF00000100007F:0016": "127.0.0.1:22",
		"00000000000000000000000001000000:0016": "[::1]:22",
	} {
		if got := procAddress(text).String(); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
