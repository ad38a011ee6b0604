package grant

import (
	"crypto/rand"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func (r *Review) query(op *protocol.Op) {
	// The links below the folder can lead anywhere.
	if op.Op == protocol.OpList && op.Follow && r.policy.Trust.MayEvadeGrant() {
		r.require(r.policy.own(r.controller).Scopes(fence.Reading).AreEverything(), "read", "/**")
	}
}

// Shows reports whether a path that a glob has matched may be shown.
func (p *Policy) Shows(glob *protocol.Op, path string) bool {
	r := &Review{policy: p, controller: glob.Controller}
	return (!p.Trust.MayEvadeGrant() || r.allows(path, fence.Looking)) && (p.Callee == nil || p.Callee.Shows(glob, path))
}

func (r *Review) change(op *protocol.Op) {
	switch n := r.policy.Needs; op.Op {
	case protocol.OpTemp:
		if r.controller {
			r.requireFlag(n.Controller.Temp, "temp")
		} else {
			r.require(n.Shell != "" || len(n.Write)+len(n.Exec) > 0, "write", "{path}")
		}
		if strings.ContainsAny(op.Name, "/"+fence.Wild) {
			r.refuse(&Refusal{Reason: "the name of a temporary folder cannot hold '/'"})
		}
	case protocol.OpWrite:
		r.validate(op)
		r.backup(op)
	case protocol.OpRemove:
		r.backup(op)
	case protocol.OpLink:
		r.link(op)
	case protocol.OpMkdir:
		if op.Mode != nil && *op.Mode&0o022&^r.policy.askedMode() != 0 && r.policy.Trust.MayEvadeGrant() {
			r.Confinement |= fence.NoParents
		}
	case protocol.OpAttrs, protocol.OpRename:
	default:
		r.refuse(&Refusal{Reason: "there is no such operation"})
	}
	r.attributes(op)
	// The needs for links and special bits are the target's.
	if r.controller && (op.Op == protocol.OpLink || op.Carry != "" || op.Owner+op.Group != "" || op.Mode != nil && *op.Mode&(setuid|setgid) != 0) {
		r.refuse(&Refusal{Reason: "on the controller a plugin makes no links, and sets no owners or special modes"})
	}
}

// backup allows one that the task asks for, or whose name the grant covers whatever it comes to be.
func (r *Review) backup(op *protocol.Op) {
	p := r.policy
	if !op.Backup || !p.Trust.MayEvadeGrant() {
		return
	}
	if last := path.Base(op.Path); last == "." || last == ".." { // the copy would lie beside whatever a link leads to
		r.refuse(&Refusal{Reason: "the path of a backup must end in a name"})
		return
	}
	isAsked := slices.Contains([]string{"true", "yes", "on", "1", "y", "t"}, strings.ToLower(value.Str(p.Given.At("backup"))))
	isAsked = isAsked && !p.mentionsTemp(path.Base(op.Path)) // a file in place of the folder: its copy would outlast the task
	if name := fence.StepsOf(op.Path).String() + "." + rand.Text() + "~"; !r.allows(name, fence.Writing) && (!isAsked || p.Check) {
		r.refuse(&Refusal{"the task does not ask for a backup", fence.Outside(op.Path+".*", fence.Writing).Grant})
	}
}

const setuid, setgid = 0o4000, 0o2000

func (r *Review) attributes(op *protocol.Op) {
	p := r.policy
	if op.Mode != nil && *op.Mode&(setuid|setgid)&^p.specialBits() != 0 {
		r.refuse((*Refusal)(fence.NoSetuid))
	} else if op.Mode != nil && *op.Mode&(setuid|setgid) != 0 && !p.Needs.Setuid && p.Trust.MayEvadeGrant() && !r.isProgramAskedFor(op) {
		if op.Op == protocol.OpAttrs {
			r.Confinement |= fence.FoldersOnly
		} else if op.Op != protocol.OpMkdir {
			r.refuse(&Refusal{"a setuid or setgid file must be the one that the task names, with its mode, owner and group", fence.NoSetuid.Grant})
		}
	}
	if op.Carry == protocol.CarryAll && !p.Needs.Setuid && p.Trust.MayEvadeGrant() {
		r.refuse(&Refusal{"that would copy a program's capabilities", fence.NoSetuid.Grant})
	}
	if !p.Needs.Owners && (op.Owner != "" && !p.asks("owner", op.Owner) || op.Group != "" && !p.asks("group", op.Group)) {
		r.refuse((*Refusal)(fence.NoOwner))
	}
}

// isProgramAskedFor reports whether an operation gives a file just the powers that the task describes.
func (r *Review) isProgramAskedFor(op *protocol.Op) bool {
	p, names := r.policy, fence.StepsOf(op.Path)
	isNamed := slices.ContainsFunc(p.own(false).Write, func(s fence.Scope) bool { return len(s.Rest) == 0 && slices.Equal(s.Root, names) })
	has := func(option, text string) bool { return p.Given.At(option) == nil || p.asks(option, text) }
	number, isNumber := octal(p.Given.At("mode"))
	return isNamed && p.Given.At("mode") != nil && !p.asks("state", "directory") &&
		has("owner", op.Owner) && has("group", op.Group) && (!isNumber || *op.Mode&^number == 0)
}

// askedMode has the bits of the task's modes, or all if one is symbolic.
func (p *Policy) askedMode() (bits int) {
	for _, option := range []string{"mode", "directory_mode"} {
		number, isNumber := octal(p.Given.At(option))
		if !isNumber && p.Given.At(option) != nil {
			return 0o7777
		}
		bits |= number
	}
	return bits
}

func octal(mode value.Value) (_ int, isNumber bool) {
	text, _ := value.AsString(mode)
	if number, err := strconv.ParseInt(strings.TrimPrefix(text, "0o"), 8, 32); err == nil {
		return int(number), true
	}
	number, isNumber := mode.(int64)
	return int(number), isNumber
}

// specialBits returns those of setuid and setgid that the grant has, or the task asks for.
func (p *Policy) specialBits() (bits int) {
	for _, option := range []string{"mode", "directory_mode"} {
		mode := p.Given.At(option)
		if p.Needs.Setuid || mode != nil && p.Trust.IsBelieved() {
			return setuid | setgid
		}
		text, _ := value.AsString(mode)
		number, _ := octal(mode)
		bits |= number&(setuid|setgid) | symbolicBits(text)
	}
	return bits
}

// symbolicBits returns those that a mode such as "u+x,g=rs" adds.
func symbolicBits(mode string) (bits int) {
	for clause := range strings.SplitSeq(mode, ",") {
		actions := strings.TrimLeft(clause, "ugoa")
		who, adding := clause[:len(clause)-len(actions)], false
		for _, c := range actions {
			if strings.ContainsRune("+=-", c) {
				adding = c != '-'
			}
			if c == 's' && adding && (who == "" || strings.ContainsAny(who, "ua")) {
				bits |= setuid
			}
			if c == 's' && adding && (who == "" || strings.ContainsAny(who, "ga")) {
				bits |= setgid
			}
		}
	}
	return bits
}

// link leaves it to the host to check where one leads.
func (r *Review) link(op *protocol.Op) {
	p := r.policy
	if p.Check && p.Trust.MayEvadeGrant() {
		r.refuse(p.heldBack(""))
	}
	isAsked := slices.Contains(p.sources(op.Hard), op.From) || p.Trust.IsBelieved() && p.asks("src", op.From)
	if !isAsked && !p.Needs.Links {
		r.refuse((*Refusal)(fence.NoLinks))
	}
}

// sources returns what the task wants linked. It takes src alone for no such wish: a module that copies src to dest could then write to src.
func (p *Policy) sources(hard bool) []string {
	if hard && p.asks("state", "hard") || !hard && (p.Needs.Links || p.asks("state", "link")) {
		return Texts(p.Given.At("src"))
	}
	return nil
}
