// Package galaxy installs roles and collections from git, archives, folders and Galaxy servers.
//
//   - requirements.go, resolve.go, version.go: what is asked for, and which versions meet it.
//   - server.go, fetch.go: Galaxy's API, and the other sources.
//   - roles.go, collections.go, manifest.go, files.go: putting them in place.
package galaxy

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
)

// Installer holds the choices of one install command.
type Installer struct {
	Servers []*Server
	Client  *http.Client
	// Say reports progress, and Warn what was skipped.
	Say, Warn func(message string)

	Force, ForceDeps, NoDeps bool
	IgnoreErrors             bool // go on after a role or collection fails
	IgnoreCerts              bool // for git; Client has its own setting
	KeepGit                  bool // keep a role's .git folder
	Upgrade, Pre, Offline    bool // for collections

	scratch string
}

// withScratch runs work with a folder for downloads, which is removed afterwards.
func (in *Installer) withScratch(work func() error) (err error) {
	if in.scratch, err = os.MkdirTemp("", "wasible-galaxy-"); err != nil {
		return err
	}
	defer os.RemoveAll(in.scratch)
	return work()
}

func (in *Installer) sayf(format string, args ...any) { in.Say(fmt.Sprintf(format, args...)) }

// clone returns a folder that holds a repository at a branch, tag or commit.
func (in *Installer) clone(ctx context.Context, url, version string) (string, error) {
	if strings.HasPrefix(version, "-") {
		return "", fmt.Errorf("%q is not a branch, tag or commit", version)
	}
	dir, err := os.MkdirTemp(in.scratch, "git-")
	if err != nil {
		return "", err
	}
	steps := [][]string{{"clone", "--quiet", "--", url, dir}}
	if version != "" {
		steps = append(steps, []string{"-C", dir, "checkout", "--quiet", version, "--"})
	}
	for _, args := range steps {
		cmd := exec.CommandContext(ctx, "git", args...)
		if in.IgnoreCerts {
			cmd.Env = append(os.Environ(), "GIT_SSL_NO_VERIFY=true")
		}
		if output, err := cmd.CombinedOutput(); err != nil {
			return "", fmt.Errorf("git could not get %s (%w): %s", redact(url), err, redact(strings.TrimSpace(string(output))))
		}
	}
	return dir, nil
}

var credentials = regexp.MustCompile(`://[^/@\s]+@`)

// redact hides the passwords and tokens in the URLs of a message.
func redact(text string) string { return credentials.ReplaceAllString(text, "://***@") }

func isURL(source string) bool {
	return strings.HasPrefix(source, "http://") || strings.HasPrefix(source, "https://")
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
