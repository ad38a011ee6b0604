package main

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/wasible/wasible/internal/gobuild"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/protocol"
)

const pluginsPackage = "github.com/wasible/wasible/plugins/"

// mergeManifests joins the .yml files of every package below plugins/ that a pack imports.
func mergeManifests(ctx context.Context, pack, dir string) (*protocol.Manifest, error) {
	imports, err := gobuild.Guest.Go(ctx, dir, "list", "-deps", ".")
	if err != nil {
		return nil, err
	}
	merged := &protocol.Manifest{Name: pack}
	shared := fragments{} // go list names a package after those that it imports
	for imported := range strings.FieldsSeq(string(imports)) {
		folder, ours := strings.CutPrefix(imported, pluginsPackage)
		if !ours {
			continue
		}
		for _, file := range manifestsIn(filepath.Join("plugins", folder)) {
			if err := mergeFile(merged, shared, file); err != nil {
				return nil, err
			}
		}
	}
	return merged, nil
}

func manifestsIn(folder string) (files []string) {
	names, _ := fs.Glob(os.DirFS(folder), "*.yml") // the pattern is well formed
	for _, name := range names {
		files = append(files, filepath.Join(folder, name))
	}
	return files
}

func mergeFile(merged *protocol.Manifest, shared fragments, file string) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	loaded, err := yaml.Load(data, file, 0)
	if err != nil {
		return err
	}
	piece := &protocol.Manifest{}
	if err := cmp.Or(shared.expand(asDict(loaded)), manifest.FromValue(loaded, piece)); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	for _, kind := range manifest.Kinds {
		all := manifest.Entries(merged, kind)
		for name, entry := range *manifest.Entries(piece, kind) {
			if *all == nil {
				*all = map[string]*protocol.Entry{}
			}
			if (*all)[name] != nil {
				return fmt.Errorf("%s: the pack already has a %s named %s", file, kind, name)
			}
			entry.Collection = cmp.Or(entry.Collection, piece.Collection, "ansible.builtin")
			(*all)[name] = entry
		}
	}
	return nil
}
