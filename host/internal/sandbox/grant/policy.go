// Package grant decides whether a plugin may carry out an operation. It does no
// I/O: where a path leads, and what a command does, the host checks against a fence.
//
//   - policy.go: a Policy, and its decision.
//   - files.go, paths.go, play.go, exec.go, connect.go, http.go, stream.go: the rules for each kind of operation.
//   - pattern.go: the patterns of a grant.
package grant

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/needs"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Policy is a grant, bound to one task or call.
type Policy struct {
	Needs *protocol.Needs
	Given *value.Dict // the options that the task itself set
	Host  string
	// Check holds back every change. ReadOnly says that the reason is the manifest's read_only, and not check mode.
	Check, ReadOnly bool
	Trust           catalog.Trust
	// OffLimits says that the target is the controller and the grant does not cover it.
	OffLimits bool
	// Unconfined says that the lock lets commands run on a host that cannot confine them.
	Unconfined bool
	// Home expands a pattern's leading ~ or ~user, on the target or the controller.
	Home func(path string, controller bool) string
	// Shut gives what the run keeps to itself on the target or the controller.
	Shut func(controller bool) fence.Scopes
	// Callee, after a handover, is the policy of the module that has the task now. Both must allow what it does.
	Callee *Policy

	onTarget, onController, lent *fence.Fence

	temps, controllerTemps fence.Scopes
	level                  *needs.Level    // of Needs, once it is known
	unlent                 *protocol.Needs // Needs, before a handover added to them

	programs []string // what which has found
	streams  streams
}

// Refusal is why an operation may not run.
type Refusal fence.Breach

func outside(need string, scope any) *Refusal {
	return &Refusal{"that is outside its grant", fmt.Sprintf("%s: [%q]", need, scope)}
}

// OnController refuses a grant that is only for managed hosts.
var OnController = &Refusal{"the target is the controller itself", "local: true"}

// Refusals that no grant lifts.
var (
	NoPasswords = &Refusal{Reason: "keys and passwords never enter a plugin"}
	NoSteering  = &Refusal{Reason: "a fact cannot steer the connection"}
)

// heldBack refuses a change under Check.
func (p *Policy) heldBack(detail string) *Refusal {
	if p.ReadOnly {
		return &Refusal{Reason: "its manifest says read_only" + detail}
	}
	return &Refusal{Reason: "the task is in check mode" + detail}
}

// Review is the decision on one operation.
type Review struct {
	Refusal *Refusal
	// Confinement is for its command, if it has one.
	Confinement fence.Confinement

	policy     *Policy
	controller bool
}

func (r *Review) refuse(refusal *Refusal) {
	if r.Refusal == nil {
		r.Refusal = refusal
	}
}

func (r *Review) require(allowed bool, need string, scope any) {
	if !allowed {
		r.refuse(outside(r.qualified(need), scope))
	}
}

func (r *Review) qualified(need string) string {
	if r.controller {
		return "controller: " + need
	}
	return need
}

// Review decides on an operation.
func (p *Policy) Review(op *protocol.Op) *Review {
	r := &Review{policy: p, controller: op.Controller}
	switch op.Op {
	case protocol.OpLog, protocol.OpSleep, protocol.OpSecret:
	case protocol.OpVar, protocol.OpVars, protocol.OpLoad, protocol.OpSetting, protocol.OpShow:
		r.play(op)
	case protocol.OpFilter, protocol.OpTest, protocol.OpLookup, protocol.OpModule:
		r.call(op)
	case protocol.OpSource:
		r.option("source", p.Needs.Source, op.Option)
	case protocol.OpRender:
		r.option("render", p.Needs.Render, op.Option)
	case protocol.OpSave:
		r.save(op)
	default:
		r.machine(op)
	}
	r.refuse(misplaced(op))
	if p.Callee != nil {
		r.and(p.Callee.Review(op))
	}
	return r
}

// misplaced refuses a field that the operation would pass over, and that its sender may count on.
func misplaced(op *protocol.Op) *Refusal {
	var field string
	switch {
	case len(op.Validate) > 0 && op.Op != protocol.OpWrite:
		field = "validate"
	case op.Backup && op.Op != protocol.OpWrite && op.Op != protocol.OpRemove:
		field = "backup"
	case op.From != "" && (op.Op == protocol.OpStreamSend || op.Op == protocol.OpConnect):
		field = "from"
	case op.Path != "" && op.Op == protocol.OpStreamReceive:
		field = "path"
	default:
		return nil
	}
	return &Refusal{Reason: op.Op + " takes no " + field}
}

// and makes a decision rest on the callee's as well.
func (r *Review) and(callee *Review) {
	r.refuse(callee.Refusal)
	ours, theirs := r.Confinement, callee.Confinement
	switch {
	case !callee.policy.Trust.MayEvadeGrant():
	case ours.Has(fence.Confined) && theirs.Has(fence.Confined):
		r.Confinement = ours & theirs
	case ours.Has(fence.Confined):
		r.Confinement = ours & (theirs | ^fence.GoesAnywhere)
	default:
		r.Confinement = theirs
	}
}

func (r *Review) machine(op *protocol.Op) {
	if !op.Controller {
		r.reachTarget()
	}
	if r.touch(fence.FileTouches(op)...); r.policy.Trust.MayEvadeGrant() {
		r.touch(fence.SideTouches(op)...)
	}
	switch op.Op {
	case protocol.OpStat, protocol.OpRead, protocol.OpList, protocol.OpGlob, protocol.OpResolve:
		r.query(op)
	case protocol.OpWhich, protocol.OpIdentity:
		r.require(r.hasAnyAccess(), "read", "/")
	case protocol.OpEnv:
		r.require(op.Name == "" || r.policy.SeesEnv(op.Name, op.Controller), "env", op.Name)
	case protocol.OpExec:
		r.exec(op)
	case protocol.OpHTTP:
		r.http(op)
	case protocol.OpConnect:
		r.connect(op.Address, false)
	case protocol.OpReconnect:
		r.requireFlag(r.policy.Needs.Reconnect && !op.Controller, "reconnect")
	default:
		if IsStream(op) {
			r.stream(op)
		} else {
			r.change(op)
		}
	}
}

func (r *Review) reachTarget() {
	if r.policy.OffLimits {
		r.refuse(OnController)
	}
}

func (r *Review) hasAnyAccess() bool {
	n := r.policy.Needs
	if r.controller {
		return !n.Controller.Empty()
	}
	return n.Shell != "" || len(n.Read)+len(n.Write)+len(n.Exec)+len(n.Env)+len(n.Connect) > 0
}

func (r *Review) option(need string, options []string, option string) {
	r.controller = false
	r.require(slices.Contains(options, option), need, option)
}

func (r *Review) save(op *protocol.Op) {
	r.option("save", r.policy.Needs.Save, op.Option)
	if r.policy.Check {
		r.refuse(r.policy.heldBack(""))
	}
	if op.Path != "" {
		r.reachTarget()
		r.touch(fence.Touch{Path: op.Path})
	}
}

// SeesEnv reports whether the plugin may read an environment variable.
func (p *Policy) SeesEnv(name string, controller bool) bool {
	if p.Callee != nil && !p.Callee.SeesEnv(name, controller) {
		return false
	}
	if controller {
		return p.matchName(p.Needs.Controller.Env, name)
	}
	return p.matchName(p.Needs.Env, name)
}

// SetsFact decides on one key of a result's ansible_facts.
func (p *Policy) SetsFact(name string) *Refusal {
	switch {
	case connvars.Steers(name):
		return NoSteering
	case !p.matchName(p.Needs.Facts, name):
		return outside("facts", name)
	case p.Callee != nil:
		return p.Callee.SetsFact(name)
	}
	return nil
}

// HandsOver decides on a handover to another module.
func (p *Policy) HandsOver(module string) *Refusal {
	if p.Callee != nil {
		return p.Callee.HandsOver(module) // this grant will hold for that module too
	}
	short := fqcn.Short(module)
	switch {
	case !p.matchName(p.Needs.Handover, module) && !p.matchName(p.Needs.Handover, short):
		return outside("handover", module)
	case p.OffLimits:
		return OnController
	}
	return nil
}

// Observe learns from a result: a temporary folder may be used, a program
// that which has found goes by its name, and a stream may have ended.
func (p *Policy) Observe(op *protocol.Op, result *protocol.Result) {
	if p.Callee != nil {
		p.Callee.Observe(op, result)
	}
	switch {
	case IsStream(op):
		p.streams.observe(op, result)
	case result.Error != nil || result.Path == "":
	case op.Op == protocol.OpTemp && op.Controller:
		p.controllerTemps = append(p.controllerTemps, fence.Tree(result.Path))
	case op.Op == protocol.OpTemp:
		p.temps = append(p.temps, fence.Tree(result.Path))
	case op.Op == protocol.OpWhich && !strings.Contains(op.Name, "/") && !op.Controller:
		p.programs = append(p.programs, result.Path)
	}
}

// asks reports whether the task gave an option this very value. Code that is believed may
// have put the value in another form, such as an owner's number for its name.
func (p *Policy) asks(option, text string) bool {
	texts := Texts(p.Given.At(option))
	return len(texts) > 0 && (p.Trust.IsBelieved() || slices.Contains(texts, text))
}

// isTop reports whether the grant must be taken for all that the task's user has.
func (p *Policy) isTop() bool {
	if p.level == nil {
		p.level = new(needs.Split(*p.Needs).Level())
	}
	return *p.level == needs.Top
}

// Regranted returns the policy alone, as it would be with another grant.
func (p Policy) Regranted(grant *protocol.Needs) Policy {
	p.Needs, p.Callee, p.level, p.onTarget, p.onController, p.lent = grant, nil, nil, nil, nil, nil
	return p
}

// Lending returns a policy that holds a callee to this one too, with another grant in place of its own.
func (p Policy) Lending(grant *protocol.Needs, callee *Policy) Policy {
	p.unlent = cmp.Or(p.unlent, p.Needs)
	p.Needs, p.Callee, p.level, p.streams = grant, callee, nil, streams{}
	return p
}
