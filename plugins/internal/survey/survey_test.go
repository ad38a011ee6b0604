package survey

import (
	"maps"
	"testing"
)

func TestParseFiles(t *testing.T) {
	got := parseFiles("/a:x:y\n/a:\n/pci/0:1.0/f:z\n", []string{"/a", "/pci/0:1.0/f", "/missing"})
	if want := map[string]string{"/a": "x:y\n\n", "/pci/0:1.0/f": "z\n", "/missing": ""}; !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestParseLinks(t *testing.T) {
	got := parseLinks("lrwxrwxrwx 1 0 0 9 Jan  1 00:00 /dev/a b -> /dev/vda\nbrw-rw---- 1 0 6 254, 0 Jan  1 00:00 /dev/vda\n", nil)
	if want := map[string]string{"/dev/a b": "/dev/vda"}; !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
