package web

import (
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/protocol"
)

func (c *checkout) clone() error {
	if err := c.learnRefs(); err != nil {
		return err
	}
	args := []string{"clone", "--origin", c.remote}
	if c.Bool("bare") {
		args = []string{"clone", "--bare"}
	}
	named := c.version != "HEAD" && (c.branch() != "" || c.isTag())
	if named || c.version == "HEAD" || c.Has("refspec") {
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
		if c.Has(option) {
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
	if c.Has("refspec") {
		if err := c.run("", slices.Concat([]string{"fetch"}, c.depth(), []string{c.remote, c.String("refspec")})...); err != nil {
			return err
		}
	}
	return c.switchVersion()
}

func (c *checkout) update() error {
	state, err := c.Do(c.op(c.dest, true, "rev-parse", "HEAD"), c.op(c.dest, true, "status", "--porcelain", "--untracked-files=no"),
		c.op(c.dest, true, "ls-remote", "--get-url", c.remote))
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
	if err := c.moveGitDir(); err != nil {
		return err
	}
	if err := c.fetch(); err != nil {
		return err
	}
	return c.switchVersion()
}

func (c *checkout) discardEdits() error {
	if !c.Bool("force") {
		return errors.New("Local modifications exist in the destination: " + c.dest + " (force=no).")
	}
	c.Changed()
	c.Set("msg", "Local modifications exist in the destination: "+c.dest)
	if c.Check {
		return nil
	}
	return c.run("", "reset", "--hard", "HEAD")
}

func (c *checkout) setRemote(old string) error {
	differs := old != c.repo && "file://"+old != c.repo
	if c.Set("remote_url_changed", differs); differs {
		c.Changed()
	}
	if !differs || c.Check {
		return nil
	}
	return c.run("Failed to set a new url "+c.repo+" for "+c.remote, "remote", "set-url", c.remote, c.repo)
}

func (c *checkout) moveGitDir() error {
	if !c.Has("separate_git_dir") {
		return nil
	}
	wanted, err := c.One(protocol.Op{Op: protocol.OpResolve, Path: c.String("separate_git_dir")})
	if err != nil {
		return err
	}
	old, err := c.ask("rev-parse", "--absolute-git-dir")
	if err != nil || old == wanted.Path {
		return err
	}
	c.Changed()
	c.Set("git_dir_before", old)
	c.Set("git_dir_now", wanted.Path)
	return c.run("", "init", "--separate-git-dir="+wanted.Path)
}

func (c *checkout) fetch() error {
	if err := c.learnRefs(); err != nil {
		return err
	}
	var refspecs []string
	if c.Has("refspec") {
		refspecs = append(refspecs, c.String("refspec"))
	}
	args := []string{"fetch"}
	switch branch := c.branch(); {
	case c.Bool("bare"):
		refspecs = append(refspecs, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
	case branch != "" && (c.depth() != nil || c.Bool("single_branch")):
		refspecs = append(refspecs, "+refs/heads/"+branch+":refs/remotes/"+c.remote+"/"+branch)
		args = append(args, c.depth()...)
	case c.isTag() && c.depth() != nil:
		refspecs = append(refspecs, "+refs/tags/"+c.version+":refs/tags/"+c.version)
		args = append(args, c.depth()...)
	case c.Has("refspec") && c.depth() != nil:
		args = append(args, c.depth()...)
	default:
		refspecs = append(refspecs, "+refs/heads/*:refs/remotes/"+c.remote+"/*")
		args = append(args, "--tags")
	}
	if c.Bool("force") {
		args = append(args, "--force")
	}
	if err := c.run("", slices.Concat(args, []string{c.remote}, refspecs)...); err != nil {
		return errors.New("Failed to download remote objects and refs: " + err.Error())
	}
	return nil
}

func (c *checkout) switchVersion() error {
	failure, branch := "Failed to checkout "+c.version, c.branch()
	if c.version == "HEAD" { // stay on the branch that is checked out, if the remote has it
		current, _ := c.One(c.op(c.dest, true, "symbolic-ref", "--short", "-q", "HEAD"))
		if name := strings.TrimSpace(string(current.Stdout)); name != "" && c.has("rev-parse", "-q", "--verify", "refs/remotes/"+c.remote+"/"+name) {
			branch = name
		}
	}
	switch {
	case c.Bool("bare"):
		return nil
	case branch != "":
		return c.run(failure, "checkout", "--force", "-B", branch, "refs/remotes/"+c.remote+"/"+branch, "--")
	}
	return c.run(failure, "checkout", "--force", c.version, "--")
}

func (c *checkout) updateSubmodules() error {
	if listed, err := c.Stat(fileattr.Join(c.dest, ".gitmodules")); err != nil || !listed.Exists() {
		return err
	}
	before, err := c.ask("submodule", "status", "--recursive")
	if err != nil {
		return err
	}
	args := []string{"submodule", "update", "--init", "--recursive"}
	if c.Bool("track_submodules") {
		args = append(args, "--remote")
	}
	if c.Bool("force") {
		args = append(args, "--force")
	}
	if err := c.run("", "submodule", "sync"); err != nil {
		return err
	}
	if err := c.run("", args...); err != nil {
		return errors.New("Failed to init/update submodules: " + err.Error())
	}
	after, err := c.ask("submodule", "status", "--recursive")
	if after != before {
		c.Changed()
		c.Set("submodules_changed", true)
	}
	return err
}

func (c *checkout) verify() error {
	command := "verify-commit"
	if c.isTag() && c.refs["refs/tags/"+c.version+"^{}"] != "" {
		command = "verify-tag"
	}
	result, err := c.One(c.op(c.dest, true, command, "--raw", c.version))
	if err != nil {
		return err
	}
	if result.RC != 0 {
		c.Set("stderr", string(result.Stderr))
		return errors.New(`Failed to verify GPG signature of commit/tag "` + c.version + `"`)
	}
	allowed := c.Strings("gpg_allowlist")
	for line := range strings.Lines(string(result.Stderr)) {
		// The last field of this line is the primary key's fingerprint.
		if fields := strings.Fields(line); len(fields) > 2 && fields[1] == "VALIDSIG" && slices.Contains(allowed, fields[len(fields)-1]) {
			return nil
		}
	}
	if len(allowed) > 0 {
		return errors.New("The gpg_allowlist does not include the public key used to sign " + c.version)
	}
	return nil
}

func (c *checkout) archive() error {
	path := c.String("archive")
	if path == "" {
		return nil
	}
	format := map[string]string{"zip": "zip", "tar": "tar", "gz": "tar.gz", "tgz": "tgz"}[path[strings.LastIndexByte(path, '.')+1:]]
	if format == "" {
		return errors.New("Unable to get file extension from archive file name : " + path)
	}
	if c.Check {
		c.Changed()
		return nil
	}
	temp, err := c.One(protocol.Op{Op: protocol.OpTemp, Name: "git"})
	if err != nil {
		return err
	}
	staged := temp.Path + "/archive"
	if err := c.run("", "archive", "--format", format, "--output", staged, "--prefix="+c.String("archive_prefix"), c.version); err != nil {
		return errors.New("Failed to perform archive operation: " + err.Error())
	}
	sums, err := c.Do(checksumOp(staged, "sha1"), checksumOp(path, "sha1"))
	if err != nil || sums[0].Info.Checksum == sums[1].Info.Checksum {
		return err
	}
	c.Changed()
	_, err = c.Do(protocol.Op{Op: protocol.OpMkdir, Path: fileattr.Dir(path), Parents: true}, protocol.Op{Op: protocol.OpWrite, Path: path, From: staged})
	return err
}
