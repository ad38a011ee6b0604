package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/wasible/wasible/internal/gobuild"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/sdk/protocol"
)

const pluginsPackage = "github.com/wasible/wasible/plugins/"

// mergeManifests joins the .yml files of every package below plugins/ that a pack imports.
func mergeManifests(ctx context.Context, pack, dir string) (*protocol.Manifest, error) {
	imports, err := gobuild.Go(ctx, dir, "list", "-deps", ".")
	if err != nil {
		return nil, err
	}
	merged := &protocol.Manifest{Name: pack}
	for imported := range strings.FieldsSeq(string(imports)) {
		folder, ours := strings.CutPrefix(imported, pluginsPackage)
		if !ours {
			continue
		}
		files, _ := filepath.Glob(filepath.Join("plugins", folder, "*.yml")) // an import path has no pattern in it
		for _, file := range files {
			if err := mergeFile(merged, file); err != nil {
				return nil, err
			}
		}
	}
	return merged, nil
}

func mergeFile(merged *protocol.Manifest, file string) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	piece, err := manifest.FromYAML(data, file)
	if err != nil {
		return err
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
