package main

import (
	"context"

	"github.com/wasible/wasible/internal/gobuild"
	"github.com/wasible/wasible/internal/wasmfile"
)

const stampSection = "wasible.source"

// stampOf returns the custom section that ends a built pack: a digest of its source.
func stampOf(ctx context.Context, dir string) ([]byte, error) {
	digest, err := gobuild.Guest.SourceDigest(ctx, dir)
	return wasmfile.AppendSized([]byte{0}, wasmfile.AppendSized(nil, []byte(stampSection)), digest), err
}
