// Build builds the executors that wasible embeds. Run it from the repository's root:
//
//	go run ./host/internal/executor/build [-check | -stale]
package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/wasible/wasible/host/internal/executor/built"
	"github.com/wasible/wasible/internal/gobuild"
)

const folder = "host/internal/executor/"

func main() {
	check := flag.Bool("check", false, "write nothing, and fail if an executor does not match its source")
	stale := flag.Bool("stale", false, "build only the executors whose source has changed")
	flag.Parse()
	var failures []error
	for _, e := range built.All() {
		failures = append(failures, update(context.Background(), e, *check, *stale))
	}
	if err := errors.Join(failures...); err != nil {
		fmt.Fprintln(os.Stderr, "executors:", err)
		os.Exit(1)
	}
}

func update(ctx context.Context, old *built.Executor, check, stale bool) error {
	platform, file := gobuild.Platform{OS: "linux", Arch: old.Arch}, folder+"built/linux-"+old.Arch+".gz"
	digest, err := platform.SourceDigest(ctx, folder+"program")
	source := hex.EncodeToString(digest)
	if err != nil || stale && old.Source == source {
		return err
	}
	program, err := platform.Build(ctx, folder+"program", "-tags=nethttpomithttp2")
	if err != nil {
		return err
	}
	packed, err := pack(ctx, program, source)
	switch {
	case err != nil || string(packed) == old.Packed:
		return err
	case check:
		return fmt.Errorf("%s does not match its source; run make executors", file)
	}
	fmt.Println("built", file)
	return os.WriteFile(file, packed, 0o644)
}

func pack(ctx context.Context, program []byte, source string) ([]byte, error) {
	cksum := exec.CommandContext(ctx, "cksum")
	cksum.Stdin = bytes.NewReader(program)
	printed, err := cksum.Output()
	if err != nil {
		return nil, fmt.Errorf("cksum: %w", err)
	}
	crc, _, _ := strings.Cut(string(printed), " ")
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // the level is valid
	w.Comment = built.Label{SHA256: fmt.Sprintf("%x", sha256.Sum256(program)), Cksum: crc, Size: int64(len(program)), Source: source}.String()
	_, err = w.Write(program)
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}
