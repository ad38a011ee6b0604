package cli

import (
	"cmp"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/wasible/wasible/host/internal/project"
	"github.com/wasible/wasible/host/internal/resume"
)

type journalFlags struct {
	record, resume string
	options        resume.Options
	flags          *pflag.FlagSet
}

func (f *journalFlags) addTo(flags *pflag.FlagSet) {
	f.flags = flags
	flags.StringVar(&f.record, "journal", "", "keep what has run in `FILE`, so that the run can be resumed")
	flags.StringVar(&f.resume, "resume", "", "go on from where the run in the journal `FILE` stopped")
	flags.Var(&f.options.IfUnknown, "if-unknown", "with --resume, do not ask about tasks of unknown outcome: run them again, take them as done, or stop")
	flags.BoolVar(&f.options.ReloadVars, "reload-vars", false, "with --resume, run a finished include_vars again if its file has changed")
	flags.BoolVar(&f.options.NewVars, "allow-new-vars", false, "with --resume, go on although the values of -e have changed")
}

// applyTo checks the flags against each other, and gives a run its journal.
func (f *journalFlags) applyTo(how *project.RunOptions) error {
	switch {
	case (f.flags.Changed("journal") && f.record == "") || (f.flags.Changed("resume") && f.resume == ""):
		return usagef("--journal and --resume need the name of a file")
	case f.resume != "" && f.record != "" && filepath.Clean(f.record) != filepath.Clean(f.resume):
		return usagef("--resume goes on writing the same journal, so --journal cannot name another")
	case f.resume == "" && f.options != resume.Options{}:
		return usagef("--if-unknown, --reload-vars and --allow-new-vars need --resume")
	}
	how.Journal, how.Resuming, how.Resume = cmp.Or(f.resume, f.record), f.resume != "", f.options
	return nil
}
