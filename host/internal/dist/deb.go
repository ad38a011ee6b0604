package main

import (
	"bytes"
	"crypto/md5"
	"fmt"
	"strings"
)

const controlFile = `Package: wasible
Version: %s
Architecture: %s
Maintainer: The wasible project
Installed-Size: %d
Recommends: ca-certificates
Section: admin
Priority: optional
Homepage: https://github.com/wasible/wasible
Description: run Ansible playbooks, with every plugin in a WebAssembly sandbox
 wasible runs existing Ansible playbooks from one static binary, without Python.
 .
 It can be installed beside Ansible. To have it answer to ansible-playbook and
 the like, put /usr/lib/wasible/ansible-links on PATH.
`

// debVersion writes a pre-release with a tilde, which dpkg sorts before the release.
func debVersion(version string) string {
	return strings.ReplaceAll(strings.Replace(version, "-", "~", 1), "-", ".")
}

func (r *release) debName() string { return fmt.Sprintf("wasible_%s_%s.deb", r.version, r.arch) }

func (r *release) installedFiles() []entry {
	entries := []entry{
		{name: "usr/bin/wasible", content: r.binary, executable: true},
		{name: "usr/share/bash-completion/completions/wasible", content: r.completions["bash"]},
		{name: "usr/share/zsh/vendor-completions/_wasible", content: r.completions["zsh"]},
		{name: "usr/share/fish/vendor_completions.d/wasible.fish", content: r.completions["fish"]},
	}
	// Systems that leave out documentation keep this one file.
	copyright := entry{name: "usr/share/doc/wasible/copyright"}
	for _, paper := range r.papers {
		switch paper.name {
		case "LICENSE":
			copyright.content = fmt.Appendf(nil, "%s\n%s", paper.content, copyright.content)
		case "THIRD-PARTY-NOTICES":
			copyright.content = append(copyright.content, paper.content...)
			continue
		}
		entries = append(entries, entry{name: "usr/share/doc/wasible/" + paper.name, content: paper.content})
	}
	for _, link := range r.links {
		entries = append(entries, entry{name: "usr/lib/wasible/ansible-links/" + link, target: "../../../bin/wasible"})
	}
	return append(entries, copyright)
}

// deb is an ar archive of three members, as deb(5) has it.
func (r *release) deb() ([]byte, error) {
	files := r.installedFiles()
	var sums []byte
	size := 0
	for _, file := range files {
		size += len(file.content)/1024 + 1
		if file.target == "" {
			sums = fmt.Appendf(sums, "%x  %s\n", md5.Sum(file.content), file.name)
		}
	}
	control, err := tarball(".", []entry{
		{name: "control", content: fmt.Appendf(nil, controlFile, debVersion(r.version), r.arch, size)},
		{name: "md5sums", content: sums},
	}, r.date)
	if err != nil {
		return nil, err
	}
	data, err := tarball(".", files, r.date)
	if err != nil {
		return nil, err
	}
	ar := bytes.NewBufferString("!<arch>\n")
	for _, member := range []entry{
		{name: "debian-binary", content: []byte("2.0\n")}, {name: "control.tar.gz", content: control}, {name: "data.tar.gz", content: data},
	} {
		fmt.Fprintf(ar, "%-16s%-12d%-6d%-6d%-8s%-10d`\n", member.name, r.date.Unix(), 0, 0, "100644", len(member.content))
		ar.Write(member.content)
		if len(member.content)%2 == 1 {
			ar.WriteByte('\n')
		}
	}
	return ar.Bytes(), nil
}
