package galaxy

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	maxArchiveBytes   = 2 << 30 // packed or unpacked
	maxArchiveEntries = 200_000
)

var errTooLarge = fmt.Errorf("an archive may hold at most %d GiB in %d files", maxArchiveBytes>>30, maxArchiveEntries)

// unpack extracts a tar archive into a new scratch folder.
func (in *Installer) unpack(archive string) (string, error) {
	f, err := os.Open(strings.TrimPrefix(archive, "file://"))
	if err != nil {
		return "", err
	}
	defer f.Close()
	dir, err := os.MkdirTemp(in.scratch, "tar-")
	if err != nil {
		return "", err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	buffered := bufio.NewReader(f)
	var stream io.Reader = buffered
	if magic, _ := buffered.Peek(3); bytes.HasPrefix(magic, []byte{0x1f, 0x8b}) {
		stream, err = gzip.NewReader(buffered)
	} else if string(magic) == "BZh" {
		stream = bzip2.NewReader(buffered)
	}
	if err == nil {
		err = extract(tar.NewReader(stream), root)
	}
	if err != nil {
		return "", fmt.Errorf("cannot unpack the archive as tar, tar.gz or tar.bz2: %w", err)
	}
	return dir, nil
}

func extract(archive *tar.Reader, root *os.Root) error {
	var size int64
	for range maxArchiveEntries {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		name := filepath.Clean(header.Name)
		if !filepath.IsLocal(name) {
			return fmt.Errorf("%s lies outside the archive's folder", header.Name)
		}
		if header.Size > maxArchiveBytes-size {
			return errTooLarge
		}
		size += header.Size
		if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		switch header.Typeflag {
		case tar.TypeDir:
			err = root.MkdirAll(name, 0o755)
		case tar.TypeReg:
			err = writeFile(root, name, archive, header.FileInfo().Mode())
		case tar.TypeSymlink:
			err = root.Symlink(header.Linkname, name)
		case tar.TypeLink:
			err = root.Link(header.Linkname, name)
		}
		if err != nil {
			return err
		}
	}
	return errTooLarge
}

// writeFile keeps only whether the file is executable from its mode.
func writeFile(root *os.Root, name string, content io.Reader, mode fs.FileMode) error {
	perm := fs.FileMode(0o644)
	if mode&0o100 != 0 {
		perm = 0o755
	}
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Close())
}

// place makes dest a copy of source, all or nothing. finish may add files to the copy.
func place(source, dest string, skip func(name string) bool, finish func(*os.Root) error) error {
	if err := os.MkdirAll(filepath.Dir(dest), 0o755); err != nil {
		return err
	}
	stage, err := os.MkdirTemp(filepath.Dir(dest), ".wasible-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	fresh, old := filepath.Join(stage, "new"), filepath.Join(stage, "old")
	if err := os.Mkdir(fresh, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(fresh)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := copyTree(source, root, stage, skip); err != nil {
		return err
	}
	if err := finish(root); err != nil {
		return err
	}
	if err := os.Rename(dest, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(fresh, dest); err != nil {
		return errors.Join(err, os.Rename(old, dest))
	}
	return nil
}

// copyTree refuses links that lead out of source. It passes over stage, which source may hold.
func copyTree(source string, to *os.Root, stage string, skip func(string) bool) error {
	from, err := os.OpenRoot(source)
	if err != nil {
		return err
	}
	defer from.Close()
	return fs.WalkDir(from.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch skipped := name != "." && (skip(name) || filepath.Base(name) == filepath.Base(stage)); {
		case err != nil:
			return err
		case skipped && entry.IsDir():
			return fs.SkipDir
		case skipped:
			return nil
		case entry.IsDir():
			return to.MkdirAll(name, 0o755)
		case entry.Type() == fs.ModeSymlink:
			return copyLink(from, to, name)
		case !entry.Type().IsRegular():
			return nil
		}
		f, err := from.Open(name)
		if err != nil {
			return err
		}
		defer f.Close()
		info, err := f.Stat()
		if err != nil {
			return err
		}
		return writeFile(to, name, f, info.Mode())
	})
}

func copyLink(from, to *os.Root, name string) error {
	target, err := from.Readlink(name)
	if err != nil {
		return err
	}
	// Stat follows chains of links, but stops at the first part that is missing.
	_, err = from.Stat(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) || !filepath.IsLocal(filepath.Join(filepath.Dir(name), target)) {
		return fmt.Errorf("the link %s leads outside its role or collection, to %s", name, target)
	}
	return to.Symlink(target, name)
}

// readInside reads a file of fetched content, whose links may lead anywhere.
func readInside(dir, name string) ([]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.ReadFile(name)
}
