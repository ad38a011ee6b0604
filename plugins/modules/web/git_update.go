package web

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/protocol"
)

var errEdited = errors.New("Local modifications exist in the destination")

func (c *checkout) clone() error {
	if err := c.learnRefs(); err != nil {
		return err
	}
	args := []string{"clone", "--origin", c.remote}
	if c.Bool("bare") {
		args = []string{"clone", "--bare"}
	}
	named := c.isBranch() || c.isTag()
	if named || c.version == "HEAD" || c.refspec() != nil {
		args = append(args, c.depth()...)
	} else if c.depth() != nil {
		c.Warn("Ignoring depth argument. Shallow clones are only available for HEAD, branches, tags or in combination with refspec.")
	}
	if c.Bool("single_branch") {
		args = append(args, "--single-branch")
	}
	if named && (c.depth() != nil || c.Bool("single_branch")) {
		args = append(args, "--branch", c.version)
	}
	for _, option := range []string{"reference", "separate_git_dir"} {
		if c.String(option) != "" {
			args = append(args, "--"+strings.ReplaceAll(option, "_", "-")+"="+c.String(option))
		}
	}
	if _, err := c.exec(c.op("", false, append(args, "--", c.repo, c.dest)...), ""); err != nil {
		return err
	}
	if c.Bool("bare") && c.remote != "origin" {
		if err := c.run("", "remote", "add", c.remote, c.repo); err != nil {
			return err
		}
	}
	if c.refspec() != nil {
		if err := c.run("", slices.Concat([]string{"fetch"}, c.depth(), []string{c.remote}, c.refspec())...); err != nil {
			return err
		}
	}
	return c.switchVersion()
}

func (c *checkout) update() error {
	state, err := program.Do(c.Task, c.op(c.dest, true, "rev-parse", "HEAD"), c.op(c.dest, true, "status", "--porcelain", "--untracked-files=no"),
		c.op(c.dest, true, "ls-remote", "--get-url", c.remote), c.op(c.dest, true, "--version"))
	if err != nil {
		return err
	}
	before := strings.TrimSpace(string(state[0].Stdout))
	if state[0].RC != 0 && before != "HEAD" { // it prints HEAD if there is no commit yet
		return errors.New("cannot read the repository in " + c.dest + ": " + strings.TrimSpace(string(state[0].Stderr)))
	}
	c.Set("before", before)
	if len(state[1].Stdout) > 0 {
		if err := c.discardEdits(); err != nil {
			return err
		}
	}
	if err := c.setRemote(strings.TrimSpace(string(state[2].Stdout))); err != nil {
		return err
	}
	if c.Check {
		return c.predict(before)
	}
	if err := c.fetch(string(state[3].Stdout)); err != nil {
		return err
	}
	return c.switchVersion()
}

func (c *checkout) discardEdits() error {
	if !c.Bool("force") {
		return fmt.Errorf("%w: %s (force=no).", errEdited, c.dest)
	}
	if c.Check {
		return nil
	}
	c.Changed()
	c.Set("msg", errEdited.Error()+": "+c.dest)
	return c.run("", "reset", "--hard", "HEAD")
}

func (c *checkout) setRemote(old string) error {
	differs := path.Clean(old) != path.Clean(c.repo)
	c.Set("remote_url_changed", differs)
	if differs {
		c.Changed()
	}
	if !differs || c.Check {
		return nil
	}
	return c.step("Failed to set a new url "+c.repo+" for "+c.remote, "remote", "set-url", c.remote, c.repo)
}

func (c *checkout) moveGitDir() error {
	if c.String("separate_git_dir") == "" {
		return nil
	}
	wanted, err := c.One(protocol.Op{Op: protocol.OpResolve, Path: c.String("separate_git_dir")})
	if err != nil {
		return err
	}
	gitDir, err := c.ask("rev-parse", "--git-dir")
	if err != nil {
		return err
	}
	seen, err := c.Do(protocol.Op{Op: protocol.OpResolve, Path: fileattr.Join(c.dest, gitDir)}, program.Stat(c.String("separate_git_dir")))
	if err != nil || seen[0].Path == wanted.Path {
		return err
	}
	if c.Check {
		c.Changed()
		return nil
	}
	if seen[1].Info.Exists() {
		return errors.New("Separate-git-dir path " + wanted.Path + " already exists.")
	}
	c.Changed()
	c.Set("git_dir_before", seen[0].Path)
	c.Set("git_dir_now", wanted.Path)
	return c.run("", "init", "--separate-git-dir="+wanted.Path)
}

func (c *checkout) refspec() []string {
	if c.String("refspec") == "" {
		return nil
	}
	return []string{c.String("refspec")}
}

// shallowRefspecs names the least that a fetch with a depth needs. A bare commit cannot be fetched that way.
func (c *checkout) shallowRefspecs() []string {
	switch from := "+refs/heads/" + c.version; {
	case c.depth() == nil:
		return nil
	case c.refspec() != nil:
		return c.refspec()
	case c.Bool("bare") && c.version == "HEAD":
		branch := "refs/heads/" + c.headBranch()
		return []string{"+" + branch + ":" + branch}
	case c.Bool("bare") && c.isBranch():
		return []string{from + ":refs/heads/" + c.version}
	case c.version == "HEAD":
		return []string{c.headBranch()}
	case c.isBranch():
		return []string{from + ":" + c.tracking(c.version)}
	case c.isTag():
		return []string{"+refs/tags/" + c.version + ":refs/tags/" + c.version}
	}
	return nil
}

func (c *checkout) tracking(branch string) string { return "refs/remotes/" + c.remote + "/" + branch }

// fetch leaves the choice of branches to the clone's own settings, so one of a single branch stays so.
func (c *checkout) fetch(gitVersion string) error {
	refsErr := c.learnRefs()
	if refsErr != nil && c.depth() != nil { // without a depth, Ansible reports the fetch's failure
		return refsErr
	}
	command := slices.Concat([]string{"fetch"}, program.Flags(c.Task, "force", "--force"), []string{c.remote})
	var fetches [][]string
	switch shallow := c.shallowRefspecs(); {
	case shallow != nil:
		fetches = [][]string{slices.Concat(c.depth(), shallow)}
	case c.Bool("bare"):
		fetches = [][]string{append([]string{"+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"}, c.refspec()...)}
	case strings.HasPrefix(gitVersion, "git version 1."): // before 1.9, --tags fetched nothing else
		fetches = [][]string{nil, append([]string{"--tags"}, c.refspec()...)}
	default:
		fetches = [][]string{append([]string{"--tags"}, c.refspec()...)}
	}
	for _, args := range fetches {
		if err := c.step("Failed to download remote objects and refs", slices.Concat(command, args)...); err != nil {
			return err
		}
	}
	return refsErr
}

func (c *checkout) switchVersion() error {
	branch, failure := c.version, "Failed to checkout "+c.version
	switch {
	case c.Bool("bare"):
		return nil
	case c.version == "HEAD":
		branch = c.headBranch()
		failure = "Failed to checkout branch " + branch
	case !c.isBranch() && (c.isTag() || c.has("ls-files", "--error-unmatch", "--", c.version)):
		return c.run(failure, "checkout", "--force", c.version, "--") // or git could take version for a file, and succeed
	case !c.isBranch():
		return c.run(failure, "checkout", "--force", c.version)
	case c.has("rev-parse", "-q", "--verify", "refs/heads/"+branch):
	case c.depth() == nil:
		// Without --force, git refuses to write over files that it does not track.
		return c.run(failure, "checkout", "--track", "-b", branch, c.tracking(branch), "--")
	default:
		if err := c.run("Failed to fetch branch from remote: "+branch, slices.Concat([]string{"fetch"}, c.depth(),
			[]string{c.remote, "+refs/heads/" + branch + ":refs/heads/" + branch, "+refs/heads/" + branch + ":" + c.tracking(branch)})...); err != nil {
			return err
		}
	}
	if err := c.run(failure, "checkout", "--force", branch, "--"); err != nil {
		return err
	}
	return c.run(failure, "reset", "--hard", c.tracking(branch), "--")
}

// updateSubmodules leaves them alone, edits and all, while each is at its commit.
func (c *checkout) updateSubmodules() error {
	if listed, err := c.Stat(fileattr.Join(c.dest, ".gitmodules")); err != nil || !listed.Exists() {
		return err
	}
	status := c.op(c.dest, true, "submodule", "status")
	before, err := program.Must(c.Task, status)
	if err != nil {
		return err
	}
	behind := slices.ContainsFunc(slices.Collect(strings.Lines(before)), func(line string) bool { return line[0] != ' ' })
	if !behind && !c.Bool("track_submodules") {
		return nil
	}
	if err := c.run("", "submodule", "sync"); err != nil {
		return err
	}
	flags := program.Flags(c.Task, "track_submodules", "--remote", "force", "--force")
	if err := c.step("Failed to init/update submodules", append([]string{"submodule", "update", "--init", "--recursive"}, flags...)...); err != nil {
		return err
	}
	after, err := program.Must(c.Task, status)
	if after != before {
		c.Changed()
		c.Set("submodules_changed", true)
	}
	return err
}
