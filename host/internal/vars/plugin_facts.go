package vars

import (
	"errors"
	"slices"

	"github.com/wasible/wasible/sdk/value"
)

// Marks that only the host knows. They are outside the SDK, since no plugin meets them.
const (
	fromPlugin       value.Marks = 1 << 7 // made from a fact or a file of an outside plugin
	holdsPluginFacts value.Marks = 1 << 6 // ansible_facts, with such a fact among others
)

// Join is Marks.Join that also passes on the mark of a plugin's fact.
func Join(a, b value.Marks) value.Marks { return a.Join(b) | (a|b)&fromPlugin }

var errPluginSteers = errors.New("it is made from a fact or a file of an outside plugin, " +
	"and those cannot steer where, how or as whom a task runs")

// CheckMaySteer fails for a value that must not shape a connection.
func (r Rendered) CheckMaySteer() error {
	if r.Marks&fromPlugin != 0 {
		return errPluginSteers
	}
	return nil
}

// Counted defines a variable by a number that was worked out from a value with these marks. It is trusted, and may yet be a plugin's choice.
func Counted(n int, from value.Marks) Rendered {
	return Rendered{int64(n), value.Trusted | from&fromPlugin}
}

// CheckMaySteer is the same for all that has been read so far.
func (e *Evaluation) CheckMaySteer() error { return Rendered{Marks: e.marks}.CheckMaySteer() }

// ReadFromPlugin notes that a file which an outside plugin has written went into the result.
func (e *Evaluation) ReadFromPlugin() { e.Read(e.marks | fromPlugin) }

// NotePluginFacts learns the names of facts that an outside plugin has set. They count for all hosts, to the end of the run.
func (r *Renderer) NotePluginFacts(facts *value.Dict) {
	for key := range facts.All() {
		r.pluginFacts.Store(value.Str(key), true)
		r.anyPluginFacts.Store(true)
	}
}

// NotePluginFact is the same for a fact that is made from one.
func (s *Scope) NotePluginFact(name string) { s.renderer.NotePluginFacts(value.NewDict(name, nil)) }

func (r *Renderer) isPluginFact(name string) bool {
	if !r.anyPluginFacts.Load() {
		return false
	}
	_, found := r.pluginFacts.Load(name)
	return found
}

// ReadNames notes that the names of some variables went into the result, since a plugin chooses those of its facts. It returns them.
func (e *Evaluation) ReadNames(names ...string) []string {
	if r := e.Scope.renderer; r.anyPluginFacts.Load() && slices.ContainsFunc(names, func(name string) bool { return r.isPluginFact(name) || r.isPluginFact("ansible_"+name) }) {
		e.ReadFromPlugin()
	}
	return names
}

// Fact defines a variable by a fact.
func (r *Renderer) Fact(name string, fact value.Value) Rendered {
	if r.isPluginFact(name) {
		return Rendered{fact, fromPlugin}
	}
	return Rendered{Value: fact}
}

// Facts defines ansible_facts, whose keys lack the prefix ansible_.
func (r *Renderer) Facts(facts *value.Dict) Rendered {
	if r.anyPluginFacts.Load() {
		return Rendered{facts, holdsPluginFacts}
	}
	return Rendered{Value: facts}
}

// factsView lets a template read the other facts in ansible_facts without taking a plugin's mark.
type factsView struct {
	reader *Evaluation
	facts  *value.Dict
}

func (v factsView) Keys() []string {
	names := make([]string, 0, v.facts.Len())
	for key := range v.facts.All() {
		names = append(names, value.Str(key))
	}
	return v.reader.ReadNames(names...)
}

func (v factsView) Missing(name string) value.Undefined {
	return value.Undefined{Message: "'dict object' has no attribute " + value.Repr(name)}
}

func (v factsView) Lookup(name string) (value.Value, bool, error) {
	fact, found := v.facts.Get(name)
	if r := v.reader.Scope.renderer; found && (r.isPluginFact(name) || r.isPluginFact("ansible_"+name)) {
		v.reader.Read(fromPlugin)
	}
	return fact, found, nil
}
