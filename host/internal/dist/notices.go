package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var noticeName = regexp.MustCompile(`^(LICEN[CS]E|COPYING|NOTICE|PATENTS)([.-].*)?$`)

// thirdPartyNotices joins the licences of Go and of each library in the binary or in the packs that it embeds.
func thirdPartyNotices(goos, goarch string) ([]byte, error) {
	goroot, err := goTool(goos, goarch, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	files := map[string]string{"CPython, and the C libraries in it": "plugins/python/built/LICENSES"} // by title
	if !findNotices(files, "Go and its standard library", goroot, goroot) {
		return nil, fmt.Errorf("%s has no licence file; use a toolchain from go.dev", goroot)
	}
	for _, target := range [][3]string{{goos, goarch, program}, {"wasip1", "wasm", "./plugins/packs/..."}} {
		const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}"
		list, err := goTool(target[0], target[1], "list", "-deps", "-f", format, target[2])
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(list) {
			if fields := strings.Split(strings.TrimSpace(line), "\t"); !findNotices(files, fields[0], fields[1], fields[2]) {
				return nil, fmt.Errorf("%s has no licence file", fields[0])
			}
		}
	}
	all := bytes.NewBufferString("wasible contains the following software, under these terms.\n")
	for _, title := range slices.Sorted(maps.Keys(files)) {
		text, err := os.ReadFile(files[title])
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(all, "\n%s\n%s\n\n%s", strings.Repeat("=", 79), title, text)
	}
	return all.Bytes(), nil
}

// findNotices adds those in a package's folder and in each above it, up to its module's.
func findNotices(files map[string]string, module, root, dir string) (found bool) {
	for ; len(dir) >= len(root); dir = filepath.Dir(dir) {
		entries, _ := os.ReadDir(dir)
		for _, file := range entries {
			if path := filepath.Join(dir, file.Name()); !file.IsDir() && noticeName.MatchString(file.Name()) {
				files[module+": "+path[len(root)+1:]], found = path, true
			}
		}
	}
	return found
}
