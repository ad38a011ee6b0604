package cli

import (
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/wasible/wasible/host/internal/engine"
	"github.com/wasible/wasible/host/internal/journal"
)

type journalFlags struct {
	record, resume string
	how            engine.Resumption
	flags          *pflag.FlagSet
	journal        *journal.Journal
}

func (f *journalFlags) addTo(flags *pflag.FlagSet) {
	f.flags = flags
	flags.StringVar(&f.record, "journal", "", "keep what has run in `FILE`, so that the run can be resumed")
	flags.StringVar(&f.resume, "resume", "", "go on from where the run in the journal `FILE` stopped")
	flags.Var(&f.how.IfUnknown, "if-unknown", "with --resume, do not ask about tasks of unknown outcome: run them again, take them as done, or stop")
	flags.BoolVar(&f.how.ReloadVars, "reload-vars", false, "with --resume, run a finished include_vars again if its file has changed")
}

// open gives the engine its journal, if it is to have one, and reports whether there is anything to run.
func (f *journalFlags) open(e *engine.Engine, playbooks []string) (goOn bool, err error) {
	switch {
	case (f.flags.Changed("journal") && f.record == "") || (f.flags.Changed("resume") && f.resume == ""):
		return false, usagef("--journal and --resume need the name of a file")
	case f.resume != "" && f.record != "" && filepath.Clean(f.record) != filepath.Clean(f.resume):
		return false, usagef("--resume goes on writing the same journal, so --journal cannot name another")
	case f.resume != "":
		var past *journal.Past
		if f.journal, past, err = journal.Open(f.resume); err != nil {
			return false, err
		}
		return e.Resume(f.journal, past, playbooks, f.how)
	case f.how != engine.Resumption{}:
		return false, usagef("--if-unknown and --reload-vars need --resume")
	case f.record != "":
		if f.journal, err = journal.Create(f.record); err != nil {
			return false, err
		}
		return true, e.Record(f.journal, playbooks)
	}
	return true, nil
}

func (f *journalFlags) close(a *app) {
	if f.journal == nil {
		return
	}
	if err := f.journal.Close(); err != nil {
		a.warn("The end of the journal may not have reached the disk: " + err.Error())
	}
}
