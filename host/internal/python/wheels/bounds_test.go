package wheels

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/python/packages"
)

// serving returns an index that gives one answer to every request.
func serving(t *testing.T, parts ...[]byte) *Index {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for _, part := range parts {
			_, _ = w.Write(part)
		}
	}))
	t.Cleanup(server.Close)
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	root, err := locate(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	return &Index{root: root, client: server.Client()}
}

func installServed(t *testing.T, parts ...[]byte) error {
	i := serving(t, parts...)
	return i.install(t.Context(), wheel{link: link{address: i.root}}, func(*packages.Search) error { return errors.New("it was unpacked") })
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestDownloadsAreBounded(t *testing.T) {
	over := func(mebibytes int) [][]byte {
		return append(slices.Repeat([][]byte{make([]byte, 1<<20)}, mebibytes), []byte{0})
	}
	_, err := serving(t, over(64)...).list(t.Context(), "a")
	wantError(t, err, "larger than 64 MiB")
	wantError(t, installServed(t, over(256)...), "larger than 256 MiB")
}

func TestWhatAWheelMayHold(t *testing.T) {
	withMode := func(mode fs.FileMode) []zip.FileHeader {
		header := zip.FileHeader{Name: "a.py"}
		header.SetMode(mode)
		return []zip.FileHeader{header}
	}
	const tooMuch, notPlain = "more than 100000 files or 1024 MiB", "no plain file"
	for name, c := range map[string]struct {
		files []zip.FileHeader
		want  string
	}{
		"a plain file":   {withMode(0o644), "it was unpacked"},
		"a link":         {withMode(fs.ModeSymlink), notPlain},
		"a device":       {withMode(fs.ModeDevice), notPlain},
		"a backslash":    {[]zip.FileHeader{{Name: `a\b.py`}}, notPlain},
		"too many bytes": {[]zip.FileHeader{{Name: "a", UncompressedSize64: 1 << 30}, {Name: "b", UncompressedSize64: 1}}, tooMuch},
		"too many files": {slices.Repeat([]zip.FileHeader{{Name: "a/"}}, 100_001), tooMuch},
	} {
		t.Run(name, func(t *testing.T) {
			var archive bytes.Buffer
			w := zip.NewWriter(&archive)
			for _, header := range c.files {
				if _, err := w.CreateRaw(&header); err != nil {
					t.Fatal(err)
				}
			}
			if err := w.Close(); err != nil {
				t.Fatal(err)
			}
			wantError(t, installServed(t, archive.Bytes()), c.want)
		})
	}
}

func TestAServerLinksOnlyToHTTP(t *testing.T) {
	local := "file://" + t.TempDir() + "/local.whl"
	for _, page := range []string{`<a href="%s"> <a href="%s"> <a href="%s">`, `{"files": [{"url": "%s"}, {"url": "%s"}, {"url": "%s"}]}`} {
		links, err := serving(t, fmt.Appendf(nil, page, local, "other:a.whl", "served.whl")).list(t.Context(), "a")
		if err != nil || len(links) != 1 || links[0].address.Path != "/a/served.whl" {
			t.Errorf("%s gave %v (%v)", page, links, err)
		}
	}
}

func TestAnIndexHasAKnownScheme(t *testing.T) {
	t.Setenv("PIP_CONFIG_FILE", os.DevNull)
	_, err := Open("other:///simple")
	wantError(t, err, "no http, https or file URL")
}
