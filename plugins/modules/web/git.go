package web

import (
	"cmp"
	"errors"
	"path"
	"strconv"
	"strings"

	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/plugins/internal/webclient"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// checkout is one run of the git module.
type checkout struct {
	*plugin.Task
	repo, dest, remote, version string
	env                         map[string]string
	umask                       string
	exists                      bool              // dest had a repository, whose settings say how to reach the remote
	refs                        map[string]string // the remote's, once asked for
}

func git(t *plugin.Task) error {
	err := syncCheckout(t)
	if err != nil && !errors.Is(err, errEdited) { // Ansible's other failures say nothing of what came before them
		for _, key := range []string{"before", "after", "remote_url_changed", "git_dir_before", "git_dir_now", "diff"} {
			t.Result.Delete(key)
		}
		t.Set("changed", false)
	}
	return err
}

func syncCheckout(t *plugin.Task) error {
	c, err := newCheckout(t)
	if err != nil {
		return err
	}
	found, err := c.find()
	if err != nil {
		return err
	}
	t.Set("before", nil)
	switch {
	case !found && (t.Check || !t.Bool("clone")):
		return c.predict("")
	case !found:
		err = c.clone()
	case !t.Bool("update"):
		return c.leave()
	default:
		err = c.update()
	}
	if err != nil || t.Check {
		return err
	}
	return c.finish()
}

// find reports whether dest holds a repository. Without this care, git would go on to one in a folder above.
func (c *checkout) find() (bool, error) {
	if c.dest == "" {
		return false, nil
	}
	gitDir := c.dest
	if !c.Bool("bare") {
		gitDir = fileattr.Join(c.dest, ".git")
	}
	seen, _ := c.Do(program.Stat(gitDir), program.Stat(gitDir+"/config"))
	if seen[0].Error != nil {
		return false, seen[0].Error
	}
	isPointer := seen[0].Info.Exists() && seen[0].Info.Type == protocol.TypeFile && !c.Bool("bare")
	if !isPointer && !seen[1].Info.Exists() {
		return false, nil
	}
	c.exists = true
	return true, c.moveGitDir()
}

func newCheckout(t *plugin.Task) (*checkout, error) {
	c := &checkout{Task: t, repo: t.String("repo"), dest: t.String("dest"), remote: t.String("remote"), version: t.String("version")}
	if c.dest == "" && t.Bool("clone") {
		return nil, errors.New("the destination directory must be specified unless clone=no")
	}
	if c.dest != "" {
		c.dest = path.Clean(c.dest)
	}
	for _, option := range []string{"repo", "remote", "version", "refspec"} {
		if strings.HasPrefix(t.String(option), "-") {
			return nil, errors.New(option + " must not start with a dash")
		}
	}
	host, err := t.Do(protocol.Op{Op: protocol.OpEnv, Name: "GIT_SSH*"}, protocol.Op{Op: protocol.OpIdentity})
	if err != nil {
		return nil, err
	}
	if below, atHome := strings.CutPrefix(c.repo, "~/"); atHome {
		c.repo = fileattr.Join(host[1].Identity.Home, below)
	}
	if strings.HasPrefix(c.repo, "/") {
		c.repo = "file://" + c.repo // or git would ignore depth
	}
	if t.Has("umask") {
		text, isText := t.Options.At("umask").(string)
		if !isText {
			return nil, errors.New("umask must be defined as a quoted octal integer")
		}
		bits, err := strconv.ParseUint(strings.TrimPrefix(text, "0o"), 8, 12)
		if err != nil {
			return nil, errors.New("umask must be an octal integer")
		}
		c.umask = fileattr.Octal(int(bits), 4)
	}
	variables, _ := host[0].Value.(*value.Dict)
	c.env = map[string]string{"LC_ALL": "C", "LANGUAGE": "C", "GIT_TERMINAL_PROMPT": "0", "GIT_SSH_COMMAND": sshCommand(t, variables)}
	return c, nil
}

// sshCommand adds the task's options to the command that the environment names. Of two settings, ssh takes the first.
func sshCommand(t *plugin.Task, variables *value.Dict) string {
	getenv := func(name string) string {
		text, _ := variables.At(name).(string)
		return text
	}
	words := program.Args{cmp.Or(getenv("GIT_SSH"), getenv("GIT_SSH_COMMAND"), "ssh"), getenv("GIT_SSH_OPTS"), t.String("ssh_opts")}
	words.When(t.Bool("accept_hostkey"), "-o StrictHostKeyChecking=no")
	words.When(t.Bool("accept_newhostkey"), "-o StrictHostKeyChecking=accept-new")
	words.When(true, "-o BatchMode=yes")
	words.When(t.String("key_file") != "", "-i", shlex.Quote(t.String("key_file")), "-o IdentitiesOnly=yes")
	for i := range words {
		words[i] = strings.TrimSpace(words[i]) // a folded scalar's newline would end the command
	}
	return strings.Join(words, " ")
}

func (c *checkout) op(dir string, query bool, args ...string) protocol.Op {
	argv := append([]string{cmp.Or(c.String("executable"), "git")}, args...)
	if c.umask != "" && !query {
		argv = append([]string{"sh", "-c", `umask "$0" && exec "$@"`, c.umask}, argv...)
	}
	return protocol.Op{Op: protocol.OpExec, Argv: argv, Dir: dir, Env: c.env, Query: query}
}

// exec runs git and returns what it prints. failure opens the message if it fails.
func (c *checkout) exec(op protocol.Op, failure string) (string, error) {
	out, err := program.Run(c.Task, op)
	if err != nil || out.RC == 0 {
		return strings.TrimSpace(out.Stdout), err
	}
	out.Stderr = c.withoutPassword(out.Stderr)
	c.Set("cmd", c.withoutPassword(shlex.Join(op.Argv)))
	return "", out.Fail(c.Task, cmp.Or(failure, strings.TrimSpace(out.Stderr)))
}

func (c *checkout) withoutPassword(text string) string {
	if strings.HasPrefix(c.repo, "http") {
		return strings.ReplaceAll(text, c.repo, webclient.Shown(c.repo))
	}
	return text
}

func (c *checkout) ask(args ...string) (string, error) {
	return c.exec(c.op(c.dest, true, args...), "")
}

func (c *checkout) run(failure string, args ...string) error {
	_, err := c.exec(c.op(c.dest, false, args...), failure)
	return err
}

// step is run for a command whose failure has its output in the message, and nowhere else.
func (c *checkout) step(failure string, args ...string) error {
	op := c.op(c.dest, false, args...)
	out, err := program.Run(c.Task, op)
	if err != nil || out.RC == 0 {
		return err
	}
	for _, key := range []string{"rc", "stdout", "stderr"} { // of an earlier command
		c.Result.Delete(key)
	}
	c.Set("cmd", c.withoutPassword(shlex.Join(op.Argv)))
	return errors.New(c.withoutPassword(failure + ": " + out.Stdout + " " + out.Stderr))
}

// has reports whether a query succeeds.
func (c *checkout) has(args ...string) bool {
	result, err := c.One(c.op(c.dest, true, args...))
	return err == nil && result.RC == 0
}

// learnRefs asks the remote what version is there.
func (c *checkout) learnRefs() (err error) {
	if c.refs == nil && (c.version != "HEAD" || !c.exists) {
		c.refs, err = c.listRemote("refs/heads/"+c.version, "refs/tags/"+c.version, "refs/tags/"+c.version+"^{}")
	}
	return err
}

func (c *checkout) listRemote(names ...string) (map[string]string, error) {
	dir, remote := "", c.repo
	if c.exists {
		dir, remote = c.dest, c.remote
	}
	listing, err := c.exec(c.op(dir, true, append([]string{"ls-remote", remote}, names...)...), "")
	refs := map[string]string{}
	for line := range strings.SplitSeq(listing, "\n") {
		commit, name, _ := strings.Cut(line, "\t")
		refs[name] = commit
	}
	return refs, err
}

func (c *checkout) isBranch() bool { return c.refs["refs/heads/"+c.version] != "" }
func (c *checkout) isTag() bool    { return c.refs["refs/tags/"+c.version] != "" }

// headBranch is the branch that is checked out or, if none is, the one that the clone began with.
func (c *checkout) headBranch() string {
	heads, _ := c.Do(c.op(c.dest, true, "symbolic-ref", "-q", "HEAD"), c.op(c.dest, true, "symbolic-ref", "-q", "refs/remotes/"+c.remote+"/HEAD"))
	return cmp.Or(strings.TrimPrefix(strings.TrimSpace(string(heads[0].Stdout)), "refs/heads/"),
		strings.TrimPrefix(strings.TrimSpace(string(heads[1].Stdout)), "refs/remotes/"+c.remote+"/"))
}

// predict reports the commit that version names, and leaves the checkout as it is.
func (c *checkout) predict(before string) error {
	if err := c.learnRefs(); err != nil {
		return err
	}
	after := cmp.Or(c.refs["refs/heads/"+c.version], c.refs["refs/tags/"+c.version+"^{}"], c.refs["refs/tags/"+c.version], c.version)
	if c.version == "HEAD" {
		name := "HEAD"
		if before != "" {
			name = "refs/heads/" + c.headBranch()
		}
		refs, err := c.listRemote(name)
		after = refs[name]
		if after == "" {
			return cmp.Or(err, errors.New("Could not determine remote revision for HEAD"))
		}
	}
	c.Set("after", after)
	if before == after {
		return nil
	}
	c.Changed()
	if c.Diff && before != "" {
		c.has("fetch", "--dry-run", c.remote) // it gets the commits, and moves no ref
	}
	c.showDiff(before, after)
	return nil
}

func (c *checkout) leave() error {
	commit, err := c.ask("rev-parse", "HEAD")
	if err != nil {
		return err
	}
	c.Set("before", commit)
	c.Set("after", commit)
	return c.archive()
}

func (c *checkout) depth() []string {
	if c.Int("depth") <= 0 {
		return nil
	}
	return []string{"--depth", strconv.Itoa(c.Int("depth"))}
}

func (c *checkout) finish() error {
	if c.Bool("verify_commit") {
		if err := c.verify(); err != nil {
			return err
		}
	}
	if c.Bool("recursive") && !c.Bool("bare") {
		if err := c.updateSubmodules(); err != nil {
			return err
		}
	}
	after, err := c.ask("rev-parse", "HEAD")
	if err != nil {
		return err
	}
	c.Set("after", after)
	if before, _ := c.Result.At("before").(string); before != after {
		c.Changed()
		c.showDiff(before, after)
	}
	return c.archive()
}

func (c *checkout) showDiff(before, after string) {
	if !c.Diff {
		return
	}
	text := ">> Newly checked out " + after
	if before != "" {
		result, err := c.One(c.op(c.dest, true, "diff", before, after))
		text = cmp.Or(string(result.Stdout), ">> No visual differences between "+before+" and "+after)
		if err != nil || result.RC != 0 { // a shallow clone may lack the older commit
			text = ">> Failed to get proper diff between " + before + " and " + after + ":\n>> " + string(result.Stderr)
		}
	}
	c.Set("diff", value.NewDict("prepared", text))
}
