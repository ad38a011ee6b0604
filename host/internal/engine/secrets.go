package engine

import (
	"slices"
	"sync"

	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// secrets are the texts that must stay out of all output.
type secrets struct {
	set      *redact.Set
	searched sync.Map // hostInPlay
}

type hostInPlay struct {
	play *playbook.Play
	host *host
}

// shareWith takes the set in which the loader keeps what it decrypts, so that a run has only one.
func (s *secrets) shareWith(files *datafile.Loader) {
	if s.set, _ = files.Secrets.(*redact.Set); s.set == nil {
		s.set = &redact.Set{}
		files.Secrets = s.set
	}
}

func (s *secrets) add(texts ...string)       { s.set.Add(texts...) }
func (s *secrets) addAll(v value.Value)      { s.set.AddValue(v) }
func (s *secrets) redact(text string) string { return s.set.Text(text) }

// derive learns what a filter has made of its subject, unless it only picked another argument.
func (s *secrets) derive(args []value.Value, made value.Value) {
	if !slices.ContainsFunc(args[1:], func(arg value.Value) bool { return value.Equal(arg, made) }) {
		s.set.Derive(args[0], made)
	}
}

// addPasswords learns a host's passwords before anything connects, or if nothing ever does.
// One that is a template is left until it is needed, since rendering may fail or run a lookup.
func (s *secrets) addPasswords(play *playbook.Play, h *host, scope *vars.Scope) {
	if _, done := s.searched.LoadOrStore(hostInPlay{play, h}, true); done {
		return
	}
	for _, name := range connvars.Passwords() {
		definition, _ := scope.Definition(name)
		if text, ok := value.AsString(definition); ok && !vars.HasTemplate(definition) {
			s.add(text)
		}
	}
}

// addPasswordsAmong learns those that a task defines.
func (s *secrets) addPasswordsAmong(variables *value.Dict) {
	for _, name := range connvars.Passwords() {
		if text, ok := value.AsString(variables.At(name)); ok {
			s.add(text)
		}
	}
}
