package engine

import (
	"errors"
	"io/fs"

	"github.com/wasible/wasible/host/internal/journal"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// reloadsVars reports whether a finished include_vars is to run again, because a file that it read has changed.
// That is for the operator to say: the run itself may have changed the file, and then its old values are the right ones.
func (st *step) reloadsVars(past *journal.Entry) bool {
	if st.task.Builtin != "include_vars" || past.State != journal.Done || past.Data == nil {
		return false
	}
	stored, _ := st.decode(past.Data).(*value.Dict)
	for _, part := range append([]value.Value{stored}, playbook.Listed(stored.At("items"))...) {
		part, _ := part.(*value.Dict)
		sources, _ := part.At("sources").(*value.Dict)
		for path, digest := range sources.All() {
			now, err := st.files.LoadVars(value.Str(path))
			if errors.Is(err, fs.ErrNotExist) || (err == nil && journal.Digest(now) == digest) {
				continue
			}
			if st.journal.reloadVars {
				return true
			}
			what := " has changed since include_vars read it."
			if err != nil {
				what = " can no longer be read."
			}
			st.warn(value.Str(path) + what + " Its old values stand, unless you resume with --reload-vars.")
		}
	}
	return false
}
