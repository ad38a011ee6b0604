package admin

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

type svn struct {
	*plugin.Task
	repo, dest string
}

func subversion(t *plugin.Task) error {
	s := svn{t, t.String("repo"), t.String("dest")}
	checkout, export := t.Bool("checkout"), t.Bool("export")
	if !checkout && !export && !t.Bool("update") {
		remote, err := s.info(s.repo)
		t.Set("after", remote[0])
		return err
	}
	if s.dest == "" {
		return errors.New("the destination directory must be specified unless checkout=no, update=no, and export=no")
	}
	stat, err := t.One(protocol.Op{Op: protocol.OpStat, Path: s.dest, Follow: true})
	switch {
	case err != nil:
		return err
	case export || !stat.Info.Exists():
		return s.fetch()
	}
	probe, err := program.Run(t, s.op(true, "info", "--", s.dest))
	switch {
	case err != nil:
		return err
	case probe.RC == 0:
		return s.update(parseSvnInfo(probe.Stdout))
	case !t.Bool("in_place"):
		return errors.New("ERROR: " + s.dest + " folder already exists, but its not a subversion repository.")
	case t.Check:
		t.Changed()
		return nil
	}
	if err := s.change("checkout", "--force", "-r", t.String("revision"), "--", s.repo, s.dest); err != nil {
		return err
	}
	before, err := s.info(s.dest)
	if err != nil {
		return err
	}
	modified, err := s.modified()
	if err == nil && modified && t.Bool("force") {
		err = s.change("revert", "-R", "--", s.dest)
	}
	t.Result.Update(value.NewDict("changed", err == nil, "before", before, "after", before))
	return err
}

func (s svn) op(query bool, command string, args ...string) protocol.Op {
	argv := program.Args{cmp.Or(s.String("executable"), "svn"), command, "--non-interactive", "--no-auth-cache"}
	argv.When(!s.Bool("validate_certs"), "--trust-server-cert")
	argv.When(s.String("username") != "", "--username", s.String("username"))
	argv.When(s.String("password") != "", "--password-from-stdin")
	return program.WithInput(program.Command(query, append(argv, args...)...), s.String("password")+"\n")
}

func (s svn) change(command string, args ...string) error {
	_, err := program.Must(s.Task, s.op(false, command, args...))
	return err
}

// info gives the Revision and URL lines that describe a working copy or an address.
func (s svn) info(target string, flags ...string) ([]string, error) {
	output, err := program.Must(s.Task, s.op(true, "info", append(flags, "--", target)...))
	return parseSvnInfo(output), err
}

func parseSvnInfo(output string) []string {
	found := []string{"Unable to get revision", "Unable to get URL"}
	for _, line := range splitLines(output) {
		for i, label := range []string{"Revision: ", "URL: "} {
			if strings.HasPrefix(line, label) {
				found[i] = line
			}
		}
	}
	return found
}

func (s svn) modified() (bool, error) {
	output, err := program.Must(s.Task, s.op(true, "status", "--quiet", "--ignore-externals", "--", s.dest))
	return slices.ContainsFunc(splitLines(output), func(line string) bool { return line != "" && line[0] != '?' && line[0] != 'X' }), err
}

func (s svn) fetch() error {
	export := s.Bool("export")
	switch {
	case s.Check:
	case export:
		var args program.Args
		args.When(s.Bool("force"), "--force")
		if err := s.change("export", append(args, "-r", s.String("revision"), "--", s.repo, s.dest)...); err != nil {
			return err
		}
	case !s.Bool("checkout"):
		return nil
	default:
		if err := s.change("checkout", "-r", s.String("revision"), "--", s.repo, s.dest); err != nil {
			return err
		}
		after, err := s.info(s.dest)
		if err != nil {
			return err
		}
		s.Result.Update(value.NewDict("before", nil, "after", after))
	}
	s.Changed()
	return nil
}

func (s svn) update(before []string) error {
	revision := s.String("revision")
	if !s.Bool("update") {
		return nil
	}
	if s.Check {
		wanted, err := s.info(s.dest, "-r", revision)
		s.Result.Update(value.NewDict("changed", err == nil && wanted[0] != before[0], "before", before[0], "after", wanted[0]))
		return err
	}
	modified, err := s.modified()
	if err != nil {
		return err
	}
	if modified && !s.Bool("force") {
		return errors.New("ERROR: modified files exist in the repository.")
	}
	if s.Bool("switch") {
		err = s.change("switch", "--revision", revision, "--", s.repo, s.dest)
	}
	if err == nil && modified {
		err = s.change("revert", "-R", "--", s.dest)
	}
	if err != nil {
		return err
	}
	output, err := program.Must(s.Task, s.op(false, "update", "-r", revision, "--", s.dest))
	if err != nil {
		return err
	}
	touched := slices.ContainsFunc(splitLines(output), func(line string) bool { return pyre.Fnmatch(line, "[ABDUCGE ][ UCG][ B][ C] *") })
	after, err := s.info(s.dest)
	s.Result.Update(value.NewDict("changed", modified || touched || !slices.Equal(before, after), "before", before, "after", after))
	return err
}
