package gobuild

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// sourceList prints a line for each package of a program: another module's version, or else its folder and files.
const sourceList = `{{with .Module}}{{if .Main}}{{$.Dir}}{{range $.GoFiles}}	{{.}}{{end}}{{range $.EmbedFiles}}	{{.}}{{end}}` +
	`{{else}}{{.Path}}@{{.Version}}{{end}}{{end}}`

// SourceDigest tells a stale program from a current one without building it, and whatever the
// version of Go. It covers the .yml files beside the source too, which are plugins' manifests.
func (p Platform) SourceDigest(ctx context.Context, dir string) ([]byte, error) {
	list, err := p.Go(ctx, dir, "list", "-deps", "-f", sourceList, ".")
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
		folder := fields[0]
		manifests, _ := fs.Glob(os.DirFS(folder), "*.yml") // the pattern is well formed
		for _, name := range append(fields[1:], manifests...) {
			content, err := os.ReadFile(filepath.Join(folder, name))
			if err != nil {
				return nil, err
			}
			digests = fmt.Appendf(digests, "%s %x\n", name, sha256.Sum256(content))
		}
	}
	digest := sha256.Sum256(digests)
	return digest[:], nil
}
