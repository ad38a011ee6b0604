package main

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"
)

// entry is a file, or a link if it has a target.
type entry struct {
	name       string
	content    []byte
	executable bool
	target     string
}

func (r *release) archiveName() string {
	return fmt.Sprintf("wasible_%s_%s_%s", r.version, r.os, r.arch)
}

// archive keeps the links out of bin, so that putting that on PATH never hides an installed Ansible.
func (r *release) archive() ([]byte, error) {
	entries := append([]entry{
		{name: "bin/wasible", content: r.binary, executable: true},
		{name: "completions/wasible.bash", content: r.completions["bash"]},
		{name: "completions/_wasible", content: r.completions["zsh"]},
		{name: "completions/wasible.fish", content: r.completions["fish"]},
	}, r.papers...)
	for _, link := range r.links {
		entries = append(entries, entry{name: "ansible-links/" + link, target: "../bin/wasible"})
	}
	return tarball(r.archiveName(), entries, r.date)
}

// tarball packs entries and their folders below root, in order, owned by root and all of one date.
func tarball(root string, entries []entry, date time.Time) ([]byte, error) {
	headers := map[string]*tar.Header{root + "/": {Typeflag: tar.TypeDir, Mode: 0o755}}
	contents := map[string][]byte{}
	for _, e := range entries {
		header := &tar.Header{Typeflag: tar.TypeReg, Mode: 0o644, Size: int64(len(e.content))}
		if e.target != "" {
			header = &tar.Header{Typeflag: tar.TypeSymlink, Mode: 0o777, Linkname: e.target}
		} else if e.executable {
			header.Mode = 0o755
		}
		headers[root+"/"+e.name], contents[root+"/"+e.name] = header, e.content
		for dir := path.Dir(e.name); dir != "."; dir = path.Dir(dir) {
			headers[root+"/"+dir+"/"] = &tar.Header{Typeflag: tar.TypeDir, Mode: 0o755}
		}
	}
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	w := tar.NewWriter(zipper)
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		header := headers[name]
		// dpkg does not read PAX headers.
		header.Name, header.ModTime, header.Uname, header.Gname, header.Format = name, date, "root", "root", tar.FormatGNU
		headerErr := w.WriteHeader(header)
		if _, err := w.Write(contents[name]); headerErr != nil || err != nil {
			return nil, fmt.Errorf("%s: %w", name, cmp.Or(headerErr, err))
		}
	}
	err := errors.Join(w.Close(), zipper.Close())
	return packed.Bytes(), err
}
