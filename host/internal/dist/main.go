// Command dist builds the archives, the Debian packages and their checksums. `make dist` runs it.
package main

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

func main() {
	out := flag.String("out", "dist", "the folder to write to")
	links := flag.String("links", "", "the names of Ansible's commands, with spaces between")
	formats := flag.String("formats", "tar.gz deb", "what to write, with spaces between")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*out, flag.Args(), strings.Fields(*formats), strings.Fields(*links)); err != nil {
		log.Fatal("dist: ", err)
	}
}

func run(out string, platforms, formats, links []string) error {
	for _, format := range formats {
		if format != "tar.gz" && format != "deb" {
			return fmt.Errorf("unknown format %q; choose from tar.gz, deb", format)
		}
	}
	made, version := map[string][]byte{}, ""
	for _, platform := range platforms {
		log.Print("building for ", platform)
		r, err := newRelease(platform, links)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		version = cmp.Or(version, r.version)
		if r.version != version {
			return fmt.Errorf("the source changed from %s to %s during the build", version, r.version)
		}
		if slices.Contains(formats, "tar.gz") {
			if made[r.archiveName()+".tar.gz"], err = r.archive(); err != nil {
				return err
			}
		}
		if slices.Contains(formats, "deb") && r.os == "linux" {
			if made[r.debName()], err = r.deb(); err != nil {
				return err
			}
		}
	}
	return write(out, made)
}

// write replaces the files of the last run, and leaves all else in the folder alone.
func write(out string, made map[string][]byte) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	earlier, _ := os.ReadFile(filepath.Join(out, "SHA256SUMS"))
	for _, name := range regexp.MustCompile(`\bwasible_[^\s/]+`).FindAllString(string(earlier), -1) {
		_ = os.Remove(filepath.Join(out, name)) // it may be gone already
	}
	var sums bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(made)) {
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(made[name]), name)
		if err := os.WriteFile(filepath.Join(out, name), made[name], 0o644); err != nil {
			return err
		}
		log.Print(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums.Bytes(), 0o644)
}
