package web

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/plugins/internal/fileattr"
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
	refs                        map[string]string // the remote's, once asked for
	head                        string            // the remote's default branch
}

func git(t *plugin.Task) error {
	c, err := newCheckout(t)
	if err != nil {
		return err
	}
	marker := fileattr.Join(c.dest, ".git")
	if t.Bool("bare") {
		marker = fileattr.Join(c.dest, "config")
	}
	var found *protocol.FileInfo
	if c.dest != "" {
		if found, err = t.Stat(marker); err != nil {
			return err
		}
	}
	t.Set("before", nil)
	switch {
	case !found.Exists() && (t.Check || !t.Bool("clone")):
		return c.predict("")
	case !found.Exists():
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

func newCheckout(t *plugin.Task) (*checkout, error) {
	c := &checkout{Task: t, repo: t.String("repo"), dest: t.String("dest"), remote: t.String("remote"), version: t.String("version")}
	if c.dest == "" && t.Bool("clone") {
		return nil, errors.New("the destination directory must be specified unless clone=no")
	}
	for _, option := range []string{"repo", "remote", "version", "refspec"} {
		if strings.HasPrefix(t.String(option), "-") {
			return nil, errors.New(option + " must not start with a dash")
		}
	}
	if strings.HasPrefix(c.repo, "/") {
		c.repo = "file://" + c.repo // or git would ignore depth
	}
	if t.Has("umask") {
		mode, err := fileattr.ParseMode(t.Options.At("umask"))
		if err != nil || mode == nil || mode.Symbolic() {
			return nil, errors.New("umask must be an octal integer")
		}
		c.umask = fileattr.Octal(mode.Bits(0, false, 0), 4)
	}
	c.env = map[string]string{"LC_ALL": "C", "LANGUAGE": "C", "GIT_TERMINAL_PROMPT": "0"}
	if options := sshOptions(t); options != "" {
		c.env["GIT_SSH_COMMAND"] = "ssh" + options + " -o BatchMode=yes"
	}
	return c, nil
}

func sshOptions(t *plugin.Task) (options string) {
	if t.Has("ssh_opts") {
		options += " " + t.String("ssh_opts")
	}
	if t.Bool("accept_hostkey") {
		options += " -o StrictHostKeyChecking=no"
	}
	if t.Bool("accept_newhostkey") {
		options += " -o StrictHostKeyChecking=accept-new"
	}
	if t.Has("key_file") {
		options += " -i " + shlex.Quote(t.String("key_file")) + " -o IdentitiesOnly=yes"
	}
	return options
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
	result, err := c.One(op)
	if err != nil || result.RC == 0 {
		return strings.TrimSpace(string(result.Stdout)), err
	}
	c.Result.Update(value.NewDict("rc", result.RC, "cmd", op.Argv, "stdout", string(result.Stdout), "stderr", string(result.Stderr)))
	return "", errors.New(cmp.Or(failure, strings.TrimSpace(string(result.Stderr))))
}

func (c *checkout) ask(args ...string) (string, error) {
	return c.exec(c.op(c.dest, true, args...), "")
}

func (c *checkout) run(failure string, args ...string) error {
	_, err := c.exec(c.op(c.dest, false, args...), failure)
	return err
}

// has reports whether a query succeeds.
func (c *checkout) has(args ...string) bool {
	result, err := c.One(c.op(c.dest, true, args...))
	return err == nil && result.RC == 0
}

func (c *checkout) learnRefs() error {
	if c.refs != nil {
		return nil
	}
	listing, err := c.exec(c.op("", true, "ls-remote", "--symref", c.repo, "HEAD", "refs/heads/"+c.version, "refs/tags/"+c.version, "refs/tags/"+c.version+"^{}"), "")
	c.refs = map[string]string{}
	for line := range strings.SplitSeq(listing, "\n") {
		target, name, _ := strings.Cut(line, "\t")
		if branch, symbolic := strings.CutPrefix(target, "ref: refs/heads/"); !symbolic {
			c.refs[name] = target
		} else if name == "HEAD" {
			c.head = branch
		}
	}
	return err
}

// branch is the remote branch that version names, or "".
func (c *checkout) branch() string {
	if c.version == "HEAD" {
		return c.head
	}
	if c.refs["refs/heads/"+c.version] != "" {
		return c.version
	}
	return ""
}

func (c *checkout) isTag() bool { return c.refs["refs/tags/"+c.version] != "" }

// predict reports the commit that version names, without fetching it.
func (c *checkout) predict(before string) error {
	if err := c.learnRefs(); err != nil {
		return err
	}
	after := cmp.Or(c.refs[c.version], c.refs["refs/heads/"+c.version], c.refs["refs/tags/"+c.version+"^{}"], c.refs["refs/tags/"+c.version], c.version)
	if before != "" && strings.HasPrefix(before, after) {
		after = before
	} else {
		c.Changed()
	}
	c.Set("after", after)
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
		if c.Diff {
			c.showDiff(before, after)
		}
	}
	return c.archive()
}

func (c *checkout) showDiff(before, after string) {
	text := ">> Newly checked out " + after
	if before != "" {
		result, _ := c.One(c.op(c.dest, true, "diff", before, after)) // a shallow clone may lack the older commit
		text = cmp.Or(string(result.Stdout), ">> Failed to get proper diff between "+before+" and "+after)
	}
	c.Set("diff", value.NewDict("prepared", text))
}
