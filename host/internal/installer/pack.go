package installer

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/wasible/wasible/host/internal/pluginsource"
	"github.com/wasible/wasible/host/internal/sandbox/guest"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/sdk/protocol"
)

// Pack writes a copy of a WebAssembly module with a manifest inside, once the two are seen to fit.
func Pack(ctx context.Context, in, manifestFile, out string) error {
	m, err := manifest.Load(manifestFile)
	if err != nil {
		return err
	}
	if m.Protocol == 0 {
		m.Protocol = protocol.Version
	}
	if err := manifest.Check(m); err != nil {
		return fmt.Errorf("%s: %w", manifestFile, err)
	}
	wasm, err := pluginsource.Fetch(ctx, in, "")
	if err != nil {
		return err
	}
	if wasm, err = manifest.Embed(wasm, m); err != nil {
		return fmt.Errorf("%s: %w", in, err)
	}
	count := 0
	for _, kind := range manifest.Kinds {
		entries := *manifest.Entries(m, kind)
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			if err := guest.CheckExport(wasm, entries[name].Export); err != nil {
				return fmt.Errorf("%s: %s %s: %w", manifestFile, kind, name, err)
			}
			count++
		}
	}
	if count == 0 {
		return fmt.Errorf("%s offers no module, filter, test or lookup", manifestFile)
	}
	return write(out, wasm)
}
