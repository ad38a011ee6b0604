// Package docs holds the manual against the code.
package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const root = "../.."

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestArchitectureCoversEveryPackage(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "./...")
	list.Dir = root
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	page := read(t, root+"/docs/architecture.md")
	for path := range strings.FieldsSeq(string(out)) {
		name := strings.TrimPrefix(strings.TrimPrefix(path, "github.com/wasible/wasible/"), "host/internal/")
		covered := strings.Contains(page, "`"+name+"`")
		for parent := filepath.Dir(name); parent != "."; parent = filepath.Dir(parent) {
			covered = covered || strings.Contains(page, "`"+parent+"/*`")
		}
		if !covered {
			t.Errorf("docs/architecture.md lacks the package %s", name)
		}
	}
}

var (
	link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\w\- ]`)
)

func anchors(page string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func TestLinksLeadSomewhere(t *testing.T) {
	var pages []string
	for _, pattern := range []string{"/*.md", "/docs/*.md", "/test/*/README.md"} {
		found, _ := filepath.Glob(root + pattern)
		pages = append(pages, found...)
	}
	if len(pages) < 10 {
		t.Fatalf("found only %s", pages)
	}
	for _, page := range pages {
		for _, match := range link.FindAllStringSubmatch(read(t, page), -1) {
			file, anchor := page, match[2]
			if match[1] != "" {
				file = filepath.Join(filepath.Dir(page), match[1])
			}
			if _, err := os.Stat(file); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(read(t, file)), anchor) {
				t.Errorf("%s: %s has no heading %s", page, file, anchor)
			}
		}
	}
}
