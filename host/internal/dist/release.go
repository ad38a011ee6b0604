package main

import (
	"bytes"
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/wasible/wasible/host/internal/cli"
)

const program = "./host/cmd/wasible"

// release is what is shipped for one platform.
type release struct {
	os, arch    string
	version     string    // without the v
	date        time.Time // of the commit, so that building it again gives the same bytes
	binary      []byte
	links       []string
	completions map[string][]byte // by shell
	papers      []entry           // the licences and the manual
}

func newRelease(platform string, links []string) (*release, error) {
	r := &release{links: links, completions: map[string][]byte{}}
	var found bool
	r.os, r.arch, found = strings.Cut(platform, "/")
	if !found {
		return nil, errors.New("a platform is written like linux/amd64")
	}
	for _, step := range []func() error{r.build, r.readStamp, r.writeCompletions, r.gatherPapers} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func goTool(goos, goarch string, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return strings.TrimSpace(string(output)), nil
}

func (r *release) build() error {
	dir, err := os.MkdirTemp("", "wasible-dist")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "wasible")
	if _, err := goTool(r.os, r.arch, "build", "-trimpath", "-buildvcs=auto", "-ldflags=-s -w", "-o", path, program); err != nil {
		return err
	}
	r.binary, err = os.ReadFile(path)
	return err
}

// readStamp takes the version that Go put in the binary, so that file names and --version cannot disagree.
func (r *release) readStamp() error {
	info, err := buildinfo.Read(bytes.NewReader(r.binary))
	if err != nil {
		return err
	}
	var known bool
	r.version, known = strings.CutPrefix(info.Main.Version, "v")
	if !known {
		r.version = "0.0.0-devel"
	}
	r.date = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC) // for a tree without git; tar warns of 1970
	for _, setting := range info.Settings {
		if setting.Key == "vcs.time" {
			r.date, err = time.Parse(time.RFC3339, setting.Value)
		}
	}
	return err
}

func (r *release) writeCompletions() error {
	for _, shell := range []string{"bash", "zsh", "fish"} {
		var script bytes.Buffer
		if status := cli.Main([]string{"wasible", "completion", shell}, nil, &script, os.Stderr); status != 0 {
			return fmt.Errorf("wasible completion %s: exit status %d", shell, status)
		}
		r.completions[shell] = script.Bytes()
	}
	return nil
}

func (r *release) gatherPapers() error {
	notices, err := thirdPartyNotices(r.os, r.arch)
	if err != nil {
		return err
	}
	r.papers = []entry{{name: "THIRD-PARTY-NOTICES", content: notices}}
	manual, _ := filepath.Glob("docs/*.*")
	for _, name := range append(manual, "LICENSE", "README.md") {
		content, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		r.papers = append(r.papers, entry{name: name, content: content})
	}
	return nil
}
