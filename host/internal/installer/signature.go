package installer

import (
	"context"
	"fmt"

	"github.com/wasible/wasible/host/internal/cosign"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/pluginsource"
)

// PinnedKey returns the key that must have signed a plugin, or nil.
func PinnedKey(pinned *lock.Plugin) (*cosign.PublicKey, error) {
	if pinned == nil || pinned.Key == "" {
		return nil, nil
	}
	key, err := cosign.DecodePublicKey(pinned.Key)
	if err != nil {
		return nil, fmt.Errorf("the key in %s: %w", lock.Name, err)
	}
	return key, nil
}

// checkSignature holds the plugin to the key that is given, or else to the one that is pinned.
func (p *Plan) checkSignature(ctx context.Context, artifact string, terms Terms) (err error) {
	if terms.Unsigned {
		return nil
	}
	advice := ""
	if p.key = terms.Key; p.key == nil {
		if p.key, err = PinnedKey(p.predecessor()); p.key == nil {
			return err
		}
		// The same bytes from a file, as when only the grant is changed, were verified when they came.
		if artifact == "" && p.old != nil && p.old.Key != "" && p.old.Digest == p.Pinned.Digest {
			p.Pinned.Source, p.Pinned.Key, p.Pinned.Artifact = p.old.Source, p.old.Key, p.old.Artifact
			return nil
		}
		advice = ". " + lock.Name + " pins a key for it: name another with --key, or do without with --unsigned"
	}
	if err := pluginsource.Verify(ctx, p.origin, artifact, p.key); err != nil {
		return fmt.Errorf("%w%s", err, advice)
	}
	p.Pinned.Key, p.Pinned.Artifact = p.key.Encode(), artifact
	return nil
}

// predecessor returns the signed plugin that this one follows. It goes by the repository too,
// since whoever overwrites a tag also chooses the name in the manifest.
func (p *Plan) predecessor() *lock.Plugin {
	if p.old != nil && p.old.Key != "" {
		return p.old
	}
	for _, name := range p.project.Names() {
		if other := p.project.Lock.Plugins[name]; other.Key != "" && pluginsource.SameRepository(other.Source, p.origin) {
			return other
		}
	}
	return nil
}

func (p *Plan) signatureLines() []string {
	lines := []string{"  signed: not checked"}
	if p.key != nil {
		lines[0] = "  signed: by the key " + p.key.String()
	}
	if before := p.predecessor(); before != nil && before.Key != p.Pinned.Key {
		lines = append(lines, "  [!] The key that "+lock.Name+" pins for it no longer counts.")
	}
	return lines
}

// fetchPinned fetches a plugin again, from the artifact that was signed if there is one. The caller compares the bytes.
func fetchPinned(ctx context.Context, pinned *lock.Plugin) ([]byte, error) {
	key, err := PinnedKey(pinned)
	if err != nil {
		return nil, err
	} else if key == nil {
		return pluginsource.Fetch(ctx, pinned.Source, pinned.Digest)
	}
	if err := pluginsource.Verify(ctx, pinned.Source, pinned.Artifact, key); err != nil {
		return nil, err
	}
	return pluginsource.Fetch(ctx, pluginsource.At(pinned.Source, pinned.Artifact), "")
}
