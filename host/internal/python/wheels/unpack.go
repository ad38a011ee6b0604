package wheels

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/wasible/wasible/host/internal/python/packages"
)

const (
	maxFiles    = 100_000
	maxUnpacked = 1 << 30
)

var hashes = map[string]func() hash.Hash{"sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New}

// install puts a wheel into the store, unless accept finds fault with it. Until then it lies where no run looks.
func (i *Index) install(ctx context.Context, w wheel, accept func(*packages.Search) error) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", w.file, err)
		}
	}()
	data, _, err := i.get(ctx, w.address, "*/*", maxWheel)
	if err != nil {
		return err
	}
	for algorithm, want := range w.hashes {
		if hashes[algorithm] == nil {
			continue
		}
		sum := hashes[algorithm]()
		if sum.Write(data); !strings.EqualFold(hex.EncodeToString(sum.Sum(nil)), want) {
			return fmt.Errorf("its %s is not the one that the index gives", algorithm)
		}
	}
	if err := os.MkdirAll(packages.Store(), 0o755); err != nil {
		return err
	}
	staged, err := os.MkdirTemp(filepath.Dir(packages.Store()), "unpacking-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staged) }()
	fresh, place := filepath.Join(staged, "new"), filepath.Join(packages.Store(), fmt.Sprintf("%s-%s-%.6x", w.name, w.version.text, sha256.Sum256(data)))
	if err := unpack(data, fresh); err != nil {
		return err
	}
	if err := accept(packages.SearchIn(fresh)); err != nil {
		return err
	}
	_ = os.Rename(place, filepath.Join(staged, "old")) // one that is there has been damaged, or it would not be fetched
	return os.Rename(fresh, place)
}

func unpack(data []byte, dir string) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	var size uint64
	for _, file := range archive.File {
		// The reader fails for a file that is longer than it says.
		if size += min(file.UncompressedSize64, maxUnpacked+1); size > maxUnpacked || len(archive.File) > maxFiles {
			return fmt.Errorf("it has more than %d files or %d MiB", maxFiles, maxUnpacked>>20)
		}
		if !filepath.IsLocal(file.Name) || strings.Contains(file.Name, `\`) || !file.Mode().IsRegular() && !file.Mode().IsDir() {
			return fmt.Errorf("%q is no plain file within it", file.Name)
		}
	}
	for _, file := range archive.File {
		if name := placeOf(path.Clean(file.Name)); name != "" && file.Mode().IsRegular() {
			if err := extract(file, filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// placeOf returns where pip would put a file among the libraries, or "". A .pth file would add any folder to the search.
func placeOf(name string) string {
	if top, rest, _ := strings.Cut(name, "/"); strings.HasSuffix(top, ".data") {
		scheme, within, _ := strings.Cut(rest, "/")
		if name = within; scheme != "purelib" && scheme != "platlib" {
			return ""
		}
	}
	if path.Dir(name) == "." && path.Ext(name) == ".pth" {
		return ""
	}
	return name
}

// extract leaves a C extension empty: only that it was there counts.
func extract(file *zip.File, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	content, err := file.Open()
	if err != nil {
		return err
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	if !packages.IsNative(to) {
		_, err = io.Copy(out, content)
	}
	return errors.Join(err, out.Close(), content.Close())
}
