package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/wasible/wasible/internal/gobuild"
	"github.com/wasible/wasible/internal/wasmfile"
)

const stampSection = "wasible.source"

// sourceList prints a line for each package of a pack: another module's version, or else its folder and files.
const sourceList = `{{with .Module}}{{if .Main}}{{$.Dir}}{{range $.GoFiles}}	{{.}}{{end}}{{range $.EmbedFiles}}	{{.}}{{end}}` +
	`{{else}}{{.Path}}@{{.Version}}{{end}}{{end}}`

// stampOf returns the custom section that ends a built pack: a digest of its source. It tells
// a stale pack from a current one without building it, and whatever the version of Go.
func stampOf(ctx context.Context, dir string) ([]byte, error) {
	list, err := gobuild.Go(ctx, dir, "list", "-deps", "-f", sourceList, ".")
	if err != nil {
		return nil, err
	}
	var digests []byte
	for line := range strings.Lines(string(list)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if len(fields) == 1 {
			digests = append(digests, fields[0]...)
			continue
		}
		folder, names := fields[0], fields[1:]
		for _, manifest := range manifestsIn(folder) {
			names = append(names, filepath.Base(manifest))
		}
		for _, name := range names {
			content, err := os.ReadFile(filepath.Join(folder, name))
			if err != nil {
				return nil, err
			}
			digests = fmt.Appendf(digests, "%s %x\n", name, sha256.Sum256(content))
		}
	}
	digest := sha256.Sum256(digests)
	return wasmfile.AppendSized([]byte{0}, wasmfile.AppendSized(nil, []byte(stampSection)), digest[:]), nil
}
