package grant

import (
	"path"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/needs"
)

// scopesOf binds path patterns to the task.
func (p *Policy) scopesOf(patterns []string, controller bool) (scopes fence.Scopes) {
	if slices.Contains(patterns, "/**") || slices.Contains(patterns, "**") {
		return fence.Everything
	}
	for _, pattern := range patterns {
		var home string
		if strings.HasPrefix(pattern, "~") {
			user, rest, _ := strings.Cut(pattern, "/")
			home, pattern = p.Home(user, controller), "/"+rest
		}
		first := len(scopes)
		for _, bound := range bind(pattern, p.Given) {
			scopes = append(scopes, fence.NewScope(home+bound))
		}
		if p.Trust.MayEvadeGrant() && !p.isTop() {
			p.anchor(scopes[first:], pattern)
		}
	}
	return scopes
}

// anchor notes which names in the scopes of a narrow pattern are the manifest's choice.
func (p *Policy) anchor(scopes fence.Scopes, pattern string) {
	anchor, isBeside := needs.Anchor(pattern)
	known := map[string]bool{}
	for _, bound := range bind(anchor, p.Given) {
		if isBeside {
			bound = path.Dir(bound)
		}
		known[fence.StepsOf(bound).String()] = true
	}
	for i := range scopes {
		scopes[i].IsFixed = !strings.Contains(anchor, "{")
		for s := &scopes[i]; len(s.Anchor()) > 0 && s.Anchor().String() != "/" && !known[s.Anchor().String()]; {
			s.Chosen++
		}
	}
}

// own is the fence of this policy alone. Its paths are bound when one is first needed, since a home may cost a round trip.
func (p *Policy) own(controller bool) *fence.Fence {
	n := p.Needs
	if controller {
		if p.onController == nil {
			c := n.Controller
			p.onController = &fence.Fence{Look: p.scopesOf(c.Stat, true), Read: p.scopesOf(c.Read, true), Write: p.scopesOf(c.Write, true), Shut: p.shut(true)}
			if p.Check {
				p.onController = readOnly(p.onController)
			}
		}
		return p.onController
	}
	if p.onTarget == nil {
		p.onTarget = &fence.Fence{
			Read: p.scopesOf(n.Read, false), Write: p.scopesOf(n.Write, false), Shut: p.shut(false),
			Links: n.Links || n.Shell != "", Sources: p.sources(false), HardSources: p.sources(true), Setuid: n.Setuid,
			AnyOwner: n.Owners, Owners: Texts(p.Given.At("owner")), Groups: Texts(p.Given.At("group")),
		}
		if f := p.onTarget; (f.Links || f.Sources != nil) && p.Trust.MayEvadeGrant() && !p.isTop() {
			f.Known = p.scopesOf(needs.WritableAnchors(), false)
		}
		if p.Check {
			*p.onTarget = *readOnly(p.onTarget)
		}
	}
	return p.onTarget
}

func (p *Policy) shut(controller bool) fence.Scopes {
	if p.Shut == nil || !p.Trust.MayEvadeGrant() {
		return nil
	}
	return p.Shut(controller)
}

func readOnly(f *fence.Fence) *fence.Fence {
	kept := *f
	kept.Read, kept.Write, kept.HardSources = slices.Concat(f.Write, f.Read), nil, nil
	return &kept
}

// Fence is what the host must hold the operations to, or nil for a built-in's own. It is the same for the whole task.
func (p *Policy) Fence(controller bool) *fence.Fence {
	if !p.Trust.MayEvadeGrant() {
		return nil
	}
	// A handover lends the whole target, and none of the controller.
	if p.Callee != nil && p.Callee.Trust.MayEvadeGrant() && !controller {
		if p.lent == nil {
			if p.lent = p.Callee.Fence(false); p.Check {
				p.lent = readOnly(p.lent)
			}
		}
		return p.lent
	}
	return p.own(controller)
}

// allows reports whether the grant covers a path as it is written. Where it leads is for the host to check.
func (r *Review) allows(name string, how fence.Use) bool {
	p := r.policy
	if !p.Trust.MayEvadeGrant() {
		how &^= fence.WholeTree
	}
	temps := p.temps
	if r.controller {
		temps = p.controllerTemps
	}
	scopes := slices.Concat(p.own(r.controller).Scopes(how), temps)
	return scopes.AreEverything() || scopes.Allow(fence.StepsOf(name), how)
}

func (r *Review) touch(touches ...fence.Touch) {
	for _, t := range touches {
		switch {
		case strings.Contains(t.Path, fence.Wild):
			r.refuse(&Refusal{Reason: "a path cannot hold a NUL byte"})
		case r.Refusal == nil && !r.allows(t.Path, t.Use):
			breach := fence.Outside(t.Path, t.Use)
			if r.controller && t.Use.Has(fence.Looking) {
				breach.Grant = "stat" + strings.TrimPrefix(breach.Grant, "read")
			}
			r.refuse(r.policy.Explain(breach, r.controller))
		}
	}
}

// Explain words a breach of the fence, be it found here or on the host.
func (p *Policy) Explain(breach *fence.Breach, controller bool) *Refusal {
	switch {
	case p.Check && strings.HasPrefix(breach.Grant, "write: "):
		return p.heldBack("")
	case p.Check && breach.Grant == fence.Free:
		return &Refusal{Reason: p.heldBack(", and "+breach.Reason).Reason + "; to ask a daemon, its grant needs exec with query: true and the subcommand spelt out"}
	case p.Check && breach.Grant == fence.Unconfined:
		return &Refusal{Reason: p.heldBack(", and "+breach.Reason).Reason + "; only the grant's queries run there, and under a narrow grant only with " + fence.Unconfined}
	case controller && breach.Grant != "":
		return &Refusal{breach.Reason, "controller: " + breach.Grant}
	}
	return &Refusal{breach.Reason, breach.Grant}
}
