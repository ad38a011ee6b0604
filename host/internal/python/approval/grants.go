package approval

import (
	"fmt"
	"slices"

	"github.com/wasible/wasible/host/internal/installer"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/needs"
	"github.com/wasible/wasible/sdk/protocol"
)

// An entry is one plugin's place in the lock.
type entry struct {
	*Exam
	names        []string // that are used, where a file offers several
	old          *lock.Python
	next         lock.Python
	asked, grant needs.List
	noAddress    string // how to give the one that it needs
}

func (e *entry) hasTarget() bool {
	return e.Key.Kind == protocol.KindModule || e.Key.Kind == protocol.KindAction
}

func (e *entry) changes() bool {
	return e.old == nil || e.old.Local != e.next.Local || e.old.Unconfined != e.next.Unconfined || e.old.Shadows != e.next.Shadows ||
		differ(needs.Split(e.old.Grant), e.grant) || differ(needs.Split(e.old.Asked), e.asked)
}

func differ(a, b needs.List) bool { return len(a.Without(b))+len(b.Without(a)) > 0 }

func (p *Plan) planGrants(request Request) (err error) {
	for _, exam := range request.Exams {
		at := slices.IndexFunc(p.entries, func(e *entry) bool { return e.Key == exam.Key })
		if at < 0 {
			at, p.entries = len(p.entries), append(p.entries, newEntry(exam, p.lock.Python[exam.Key], request))
		}
		p.entries[at].names = append(p.entries[at].names, exam.Definition.Name)
	}
	if err := p.narrow(request.Terms); err != nil {
		return err
	}
	for _, e := range p.entries {
		if e.hasTarget() {
			set(&e.next.Local, request.Terms.Local)
		}
		set(&e.next.Unconfined, request.Terms.Unconfined)
		if p.catalog.Find(e.Definition.Kind, e.Key.Name) != nil {
			set(&e.next.Shadows, request.Installed)
		}
		if e.next.Asked, err = e.asked.Join(); err != nil {
			return err
		}
		if e.next.Grant, err = e.grant.Join(); err != nil {
			return err
		}
	}
	return nil
}

func set(flag, given *bool) {
	if given != nil {
		*flag = *given
	}
}

// ask adds to the default what a well-known plugin needs. An earlier init may have seen an environment or a source that this one has not.
func (e *entry) ask(request Request) {
	proposal := request.Seen.Propose(e.Key, e.Description.Documentation)
	proposed := needs.Split(protocol.Needs{Controller: proposal.ControllerNeeds})
	isUnseen := request.IsProject && len(request.Seen.Calls[e.Key]) == 0
	if e.old != nil && len(e.old.Asked.Controller.Connect) > 0 && (proposal.NoAddress != "" || isUnseen) {
		before := needs.Split(e.old.Asked)
		proposed = slices.Concat(proposed.Drop("controller.connect").Drop("controller.read"), before.Only("controller.connect"), before.Only("controller.read"))
	}
	e.asked, e.noAddress = needs.Split(e.DefaultGrant(e.Description)), proposal.NoAddress
	e.asked = append(e.asked, proposed.Without(e.asked)...)
}

// newEntry grants the default, but carries over what the operator has added or taken away. A need that was narrowed gets nothing new.
func newEntry(exam *Exam, old *lock.Python, request Request) *entry {
	e := &entry{Exam: exam, old: old}
	e.ask(request)
	if e.grant = e.asked; old == nil {
		return e
	}
	e.next = *old
	askedBefore, granted := needs.Split(old.Asked), needs.Split(old.Grant)
	if exam.Description.Failure != "" { // what it declares is not known
		e.asked, e.grant = askedBefore, granted
		return e
	}
	added := e.asked.Without(askedBefore).Without(granted)
	if len(askedBefore) == 0 { // the entry was written by hand, so whatever it lacks may have been withheld
		added = nil
	}
	for _, withheld := range askedBefore.Without(granted) {
		added = added.Drop(withheld.Need)
	}
	e.grant = append(granted.Without(askedBefore.Without(e.asked)), added...)
	return e
}

// narrow carries out --allow, --deny and --grant, in that order. Few plugins ask for an address or a program, so --grant may name any need.
func (p *Plan) narrow(terms installer.Terms) error {
	given, err := terms.Granted()
	if err != nil {
		return err
	}
	if len(p.entries) == 0 && len(given) > 0 {
		return fmt.Errorf("a package has no grant; give --grant to the plugin that imports it")
	}
	for _, need := range slices.Concat(terms.Allow, terms.Deny) {
		if !slices.ContainsFunc(p.entries, func(e *entry) bool { return e.asked.Has(need) || e.grant.Has(need) }) {
			return fmt.Errorf("no plugin here has the need %q", need)
		}
	}
	for _, e := range p.entries {
		for _, need := range terms.Allow {
			e.grant = append(e.grant.Drop(need), e.asked.Only(need)...)
		}
		for _, need := range terms.Deny {
			e.grant = e.grant.Drop(need)
		}
		own := slices.DeleteFunc(slices.Clone(given), func(item needs.Item) bool { return len(p.entries) > 1 && !e.isMeant(item) })
		for _, item := range own {
			e.grant = e.grant.Drop(item.Need)
		}
		e.grant = append(e.grant, own...)
	}
	return nil
}

// isMeant keeps an address for a collection's lookups from reaching its modules too.
func (e *entry) isMeant(item needs.Item) bool {
	if item.IsOf("controller") {
		return e.Key.Kind != protocol.KindModule
	}
	return e.asked.Has(item.Need) || e.hasTarget()
}
