package admin

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// cronStore is a file in cron.d, or the table that the crontab program keeps for a user.
type cronStore struct {
	*plugin.Task
	file, digest string
	program      []string
}

func cron(t *plugin.Task) error {
	if err := checkCronOptions(t); err != nil {
		return err
	}
	for {
		if err := updateCron(t); plugin.Code(err) != protocol.Conflict {
			return err
		}
	}
}

func cronTimes(t *plugin.Task) string {
	return strings.Join([]string{t.String("minute"), t.String("hour"), t.String("day"), t.String("month"), t.String("weekday")}, " ")
}

func checkCronOptions(t *plugin.Task) error {
	file, present, isVariable := t.String("cron_file"), t.String("state") == "present", t.Bool("env")
	if name := path.Base(file); file != "" && pyre.Fnmatch(name, "*[!A-Za-z0-9_-]*") {
		t.Warn(`Filename portion of cron_file ("` + name + `") should consist solely of upper- and lower-case letters, digits, underscores, and hyphens`)
	}
	switch {
	case file == "/etc/crontab":
		return errors.New("Will not manage /etc/crontab via cron_file, see documentation.")
	case t.Has("special_time") && cronTimes(t) != "* * * * *":
		return errors.New("You must specify time and date fields or special time.")
	case present && file != "" && t.String("user") == "":
		return errors.New("To use cron_file=... parameter you must specify user=... as well")
	case present && !t.Has("job"):
		return errors.New("You must specify 'job' to install a new cron job or variable")
	case present && !isVariable && t.String("insertafter")+t.String("insertbefore") != "":
		return errors.New("Insertafter and insertbefore parameters are valid only with env=yes")
	case isVariable && strings.Contains(t.String("name"), " "):
		return errors.New("Invalid name for environment variable")
	case present && !isVariable && strings.ContainsAny(strings.Trim(t.String("job"), "\r\n"), "\r\n"):
		t.Warn("Job should not contain line breaks")
	}
	return nil
}

func updateCron(t *plugin.Task) error {
	store := &cronStore{Task: t}
	text, err := store.read()
	if err != nil {
		return err
	}
	table := parseCrontab(text)
	original, jobRemoved := table.String(), t.String("state") == "absent" && !t.Bool("env")
	changed, err := editCrontab(t, table)
	if err != nil {
		return err
	}
	deleteFile := changed && jobRemoved && store.file != "" && strings.TrimSpace(table.String()) == ""
	// cron ignores a last line that has no end.
	if changed || text != "" && !strings.HasSuffix(text, "\n") {
		if err := store.save(original, table.String(), deleteFile); err != nil {
			return err
		}
		store.showDiff(text, table.String(), deleteFile)
		t.Changed()
	}
	if store.file != "" {
		t.Set("cron_file", t.String("cron_file"))
	}
	if deleteFile {
		t.Set("state", "absent")
		return nil
	}
	jobs, variables := table.names()
	t.Set("jobs", jobs)
	t.Set("envs", variables)
	return nil
}

func editCrontab(t *plugin.Task, table *crontab) (bool, error) {
	name, present := t.String("name"), t.String("state") == "present"
	switch {
	case t.Bool("env") && present:
		return table.setVariable(name, t.String("job"), t.String("insertafter"), t.String("insertbefore"))
	case t.Bool("env"):
		return table.removeVariable(name), nil
	case !present:
		return table.removeJob(name), nil
	}
	line := cronTimes(t)
	if t.Has("special_time") {
		line = "@" + t.String("special_time")
	}
	if t.Bool("disabled") {
		line = "#" + line
	}
	if t.String("cron_file") != "" {
		line += " " + t.String("user")
	}
	return table.setJob(name, line+" "+strings.Trim(t.String("job"), "\r\n")), nil
}

func (s *cronStore) read() (string, error) {
	s.file = s.String("cron_file")
	if s.file != "" {
		if !path.IsAbs(s.file) {
			s.file = "/etc/cron.d/" + s.file
		}
		found, err := s.One(protocol.Op{Op: protocol.OpRead, Path: s.file})
		s.digest = cmp.Or(found.Digest, protocol.Absent)
		if plugin.Code(err) == protocol.NotFound {
			return "", nil
		}
		return string(found.Data), err
	}
	s.program = []string{"crontab"}
	if user := s.String("user"); user != "" {
		me, err := s.One(protocol.Op{Op: protocol.OpIdentity})
		if err != nil {
			return "", err
		}
		if me.Identity.User != user { // only root may pass -u
			s.program = []string{"crontab", "-u", user}
		}
	}
	listed, err := program.Run(s.Task, program.Query(append(slices.Clone(s.program), "-l")...))
	if err == nil && listed.RC != 0 && listed.RC != 1 { // 1: the user has no table yet
		err = errors.New("Unable to read crontab: " + listed.Stderr)
	}
	return listed.Stdout, err
}

func (s *cronStore) save(original, text string, deleteFile bool) error {
	if s.Check {
		return nil
	}
	if s.Bool("backup") {
		backup := "/tmp/crontab" + strconv.FormatUint(rand.Uint64(), 36)
		if _, err := s.One(protocol.Op{Op: protocol.OpWrite, Path: backup, Data: []byte(original), Mode: new(0o600), IfDigest: protocol.Absent}); err != nil {
			return err
		}
		s.Set("backup_file", backup)
	}
	if s.file == "" {
		done, err := program.Run(s.Task, program.WithInput(program.Change(append(s.program, "-")...), text))
		if err == nil && done.RC != 0 {
			err = errors.New(done.Stderr)
		}
		return err
	}
	op := protocol.Op{Op: protocol.OpWrite, Path: s.file, Data: []byte(text), IfDigest: s.digest, Follow: true}
	if deleteFile {
		op = protocol.Op{Op: protocol.OpRemove, Path: s.file}
	}
	_, err := s.One(op)
	return err
}

func (s *cronStore) showDiff(before, after string, deleteFile bool) {
	if !s.Diff {
		return
	}
	header := cmp.Or(s.file, "crontab")
	if s.file == "" && s.String("user") != "" {
		header += ` for user "` + s.String("user") + `"`
	}
	diff := value.NewDict("before", before, "after", after, "before_header", header, "after_header", header)
	if deleteFile {
		diff.Update(value.NewDict("after", "", "after_header", "/dev/null"))
	}
	s.Set("diff", diff)
}
