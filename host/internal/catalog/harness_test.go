package catalog

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasible/wasible/internal/manifest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// pluginWith returns a .wasm file that has a manifest and no code.
func pluginWith(manifestText string) string {
	const emptyModule = "\x00asm\x01\x00\x00\x00"
	return string(must(manifest.Embed([]byte(emptyModule), must(manifest.FromYAML([]byte(manifestText), "plugin.yml")))))
}

func write(t *testing.T, file, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := fmt.Sprint(got); !strings.Contains(text, part) {
			t.Errorf("%q is not in: %s", part, text)
		}
	}
}
