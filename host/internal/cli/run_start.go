package cli

import (
	"context"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/project"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// announce tells the report what was asked for. It costs two runs of git, so a run without a report does without.
func (f *runFlags) announce(a *app) {
	if f.watch.page == "" {
		return
	}
	run := event.RunStart{
		Playbooks: a.output.playbooks, Resumed: a.output.resumed, Inventory: f.inventory.sources, User: operator(), Check: f.options.Check,
		Generation: a.generation.String(),
	}
	if len(run.Inventory) == 0 {
		run.Inventory = a.config.List("DEFAULT_HOST_LIST")
	}
	if len(run.Playbooks) > 0 {
		run.Commit, run.Modified = commitOf(run.Playbooks[0])
	}
	for _, flag := range [][2]string{
		{"--limit", f.inventory.limit},
		{"--slice", f.options.Slice.String()},
		{"--tags", strings.Join(f.options.Tags.Only, ",")},
		{"--skip-tags", strings.Join(f.options.Tags.Skip, ",")},
		{"--start-at-task", f.options.StartAt},
	} {
		if flag[1] != "" {
			run.Selection = append(run.Selection, flag[0]+" "+flag[1])
		}
	}
	a.output.Emit(run)
}

// operator is user@machine, and names whoever called sudo.
func operator() string {
	name := "uid " + strconv.Itoa(os.Getuid())
	if account, err := user.Current(); err == nil {
		name = account.Username
	}
	if machine, err := os.Hostname(); err == nil {
		name += "@" + machine
	}
	if caller := os.Getenv("SUDO_USER"); caller != "" {
		name += " (sudo by " + caller + ")"
	}
	return name
}

// commitOf returns the commit that is checked out around a file, or "" if git knows of none.
// modified says that a tracked file differs from it, or that this file is not tracked.
func commitOf(path string) (commit string, modified bool) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	git := func(args ...string) ([]byte, error) {
		cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "--literal-pathspecs"}, args...)...)
		cmd.Dir = filepath.Dir(path)
		return cmd.Output()
	}
	status, err := git("status", "--porcelain=v2", "--branch", "--untracked-files=no")
	if err != nil {
		return "", false
	}
	for line := range strings.Lines(string(status)) {
		if id, isHead := strings.CutPrefix(line, "# branch.oid "); isHead {
			commit = strings.TrimSpace(id)
		}
		modified = modified || !strings.HasPrefix(line, "#")
	}
	if commit == "(initial)" {
		return "", false
	}
	_, err = git("ls-files", "--error-unmatch", "--", filepath.Base(path))
	return commit, modified || err != nil
}

func planOf(playbooks []project.Playbook) (plan event.Plan) {
	for _, book := range playbooks {
		for _, play := range book.Plays {
			var patterns []string
			for _, pattern := range playbook.Listed(play.Root.Own("hosts")) {
				patterns = append(patterns, value.Str(pattern))
			}
			plan.Plays = append(plan.Plays, event.PlannedPlay{Name: value.Str(play.Name()), Pattern: strings.Join(patterns, ","), Pos: play.Root.Pos})
		}
	}
	return plan
}
