package galaxy

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/sdk/value"
)

const (
	manifestFile = "MANIFEST.json"
	filesFile    = "FILES.json"
)

// buildIgnore says which files of a collection's source, in dir, are not installed into folder.
func buildIgnore(info *value.Dict, dir, folder string) func(name string) bool {
	patterns := []string{"galaxy.yml", "galaxy.yaml", "*.pyc", "*.retry", "tests/output", field(info, "namespace") + "-" + field(info, "name") + "-*.tar.gz"}
	listed, _ := value.AsSlice(info.At("build_ignore"))
	for _, pattern := range listed {
		patterns = append(patterns, value.Str(pattern))
	}
	return func(name string) bool {
		absolute, _ := filepath.Abs(filepath.Join(dir, name))
		return absolute == folder || slices.Contains([]string{".git", ".hg", ".svn", ".tox", "__pycache__"}, path.Base(name)) ||
			slices.ContainsFunc(patterns, func(pattern string) bool { return pyre.Fnmatch(name, pattern) })
	}
}

func digestOf(root *os.Root, name string) (string, error) {
	f, err := root.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, f)
	return hex.EncodeToString(hash.Sum(nil)), err
}

func fileEntry(root *os.Root, name string) (*value.Dict, error) {
	if info, err := root.Stat(name); err != nil || info.IsDir() {
		return value.NewDict("name", name, "ftype", "dir", "chksum_type", nil, "chksum_sha256", nil, "format", 1), err
	}
	digest, err := digestOf(root, name)
	return value.NewDict("name", name, "ftype", "file", "chksum_type", "sha256", "chksum_sha256", digest, "format", 1), err
}

// writeManifest adds the two files by which Ansible knows an installed collection.
func writeManifest(root *os.Root, source *value.Dict) error {
	files := value.NewList()
	err := fs.WalkDir(root.FS(), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		entry, err := fileEntry(root, name)
		if errors.Is(err, fs.ErrNotExist) { // a dangling link
			return nil
		}
		files.Items = append(files.Items, entry)
		return err
	})
	if err := errors.Join(err, writeJSON(root, filesFile, value.NewDict("files", files, "format", 1))); err != nil {
		return err
	}
	info := value.NewDict("dependencies", &value.Dict{})
	for key, v := range source.All() {
		if v != nil && key != "build_ignore" && key != "manifest" {
			info.Set(key, v)
		}
	}
	entry, err := fileEntry(root, filesFile)
	return errors.Join(err, writeJSON(root, manifestFile, value.NewDict("collection_info", info, "file_manifest_file", entry, "format", 1)))
}

func writeJSON(root *os.Root, name string, content value.Value) error {
	text, err := pyjson.Dumps(content, pyjson.Options{Indent: " "})
	return errors.Join(err, root.WriteFile(name, []byte(text), 0o644))
}

// verifyFiles checks a built collection against the checksums that it lists.
func verifyFiles(root *os.Root) error {
	var listing struct {
		Files []struct {
			Name   string
			Digest string `json:"chksum_sha256"`
		}
	}
	data, err := root.ReadFile(filesFile)
	if err == nil {
		err = json.Unmarshal(data, &listing)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", filesFile, err)
	}
	for _, file := range listing.Files {
		if file.Digest == "" {
			continue
		}
		if digest, err := digestOf(root, file.Name); err != nil {
			return err
		} else if digest != file.Digest {
			return fmt.Errorf("Checksum mismatch for '%s' inside collection", file.Name)
		}
	}
	return nil
}
