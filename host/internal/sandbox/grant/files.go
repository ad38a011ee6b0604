package grant

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func when(condition bool, how use) use {
	if condition {
		return how
	}
	return 0
}

func (r *Review) query(op *protocol.Op) {
	switch op.Op {
	case protocol.OpStat:
		r.access(op.Path, when(op.Checksum == "", looking|orParent)|when(op.Follow || op.Checksum != "", following))
	case protocol.OpRead:
		r.access(op.Path, reading|following)
	case protocol.OpResolve:
		r.access(op.Path, looking|orParent)
	case protocol.OpGlob:
		r.access(op.Path, looking)
	case protocol.OpList:
		r.access(op.Path, when(op.Checksum == "", looking)|following|when(op.Depth != 1 || op.Checksum != "", wholeTree))
		if op.Follow && r.policy.Trust.MayEvadeGrant() {
			// The links below the folder can lead anywhere.
			patterns, need := r.patterns(reading)
			r.require(slices.ContainsFunc(patterns, isEverything), need, "/**")
		}
	}
}

// Match decides whether a path that a glob has matched may be shown.
func (p *Policy) Match(glob *protocol.Op, path string) *Review {
	r := &Review{policy: p, controller: glob.Controller}
	if p.Trust.MayEvadeGrant() {
		r.access(path, looking)
	}
	return r
}

func (r *Review) change(op *protocol.Op) {
	switch n := r.policy.Needs; op.Op {
	case protocol.OpTemp:
		r.require(!r.controller && (n.Shell != "" || len(n.Write)+len(n.Exec) > 0), "write", "{path}")
		if strings.ContainsAny(op.Name, "/"+wild) {
			r.refuse(&Refusal{Reason: "the name of a temporary folder cannot hold '/'"})
		}
	case protocol.OpWrite:
		r.access(op.Path, writing|following)
		if op.From != "" {
			r.access(op.From, reading|following)
		}
		r.validate(op)
	case protocol.OpMkdir:
		r.access(op.Path, writing|following|orParent)
	case protocol.OpAttrs:
		r.access(op.Path, writing|when(op.Follow || op.Mode != nil, following)|when(op.Recursive, wholeTree))
	case protocol.OpRemove:
		r.access(op.Path, writing|when(op.Backup, following)|when(op.Recursive, wholeTree))
	case protocol.OpLink:
		r.link(op)
	case protocol.OpRename:
		r.rename(op)
	default:
		r.refuse(&Refusal{Reason: "there is no such operation"})
	}
	r.attributes(op)
}

func (r *Review) attributes(op *protocol.Op) {
	p := r.policy
	if op.Mode != nil && *op.Mode&0o6000 != 0 && !p.Needs.Setuid && !p.asksSetuid(*op.Mode&0o6000) {
		r.refuse(&Refusal{"the task does not ask for a setuid or setgid mode", "setuid: true"})
	}
	if !p.Needs.Owners && (op.Owner != "" && !p.asks("owner", op.Owner) || op.Group != "" && !p.asks("group", op.Group)) {
		r.refuse(&Refusal{"the task does not ask for that owner or group", "owners: true"})
	}
}

func (p *Policy) asksSetuid(bits int) bool {
	return slices.ContainsFunc([]string{"mode", "directory_mode"}, func(option string) bool {
		mode := p.Given.At(option)
		text, _ := value.AsString(mode)
		if octal, err := strconv.ParseInt(strings.TrimPrefix(text, "0o"), 8, 32); err == nil {
			mode = octal
		}
		if number, ok := mode.(int64); ok && !p.Trust.IsBelieved() {
			return int(number)&bits == bits
		}
		return mode != nil && (p.Trust.IsBelieved() || addsSetuid(text))
	})
}

// addsSetuid reports whether a symbolic mode has an s after + or =.
func addsSetuid(mode string) bool {
	adding := false
	for _, c := range mode {
		if strings.ContainsRune("+=-,", c) {
			adding = c == '+' || c == '='
		} else if c == 's' && adding {
			return true
		}
	}
	return false
}

// validate allows the task's own validate command, or one that the grant has.
func (r *Review) validate(op *protocol.Op) {
	argv := op.Validate
	if len(argv) == 0 {
		return
	}
	r.surroundings(op)
	if text, ok := r.policy.Given.At("validate").(string); ok && !r.policy.Check {
		if words, err := shlex.Split(text); r.policy.Trust.IsBelieved() || err == nil && slices.Equal(words, argv) {
			return
		}
	}
	r.command(argv, false)
}

func (r *Review) link(op *protocol.Op) {
	p := r.policy
	r.access(op.Path, writing)
	if p.Check && p.Trust.MayEvadeGrant() {
		r.refuse(r.policy.heldBack("")) // in place of the temporary folder, it would lead writes elsewhere
	}
	if p.asksLink(op) {
		return
	}
	if !p.Needs.Links {
		r.refuse(&Refusal{"the task does not ask for that link", "links: true"})
	}
	if !p.Trust.MayEvadeGrant() || r.Refusal != nil {
		return
	}
	target := op.From
	if names := steps(op.Path); !op.Hard && !strings.HasPrefix(target, "/") && len(names) > 0 {
		target = joinSteps(names[:len(names)-1]) + "/" + target
	}
	if op.Hard {
		r.access(target, writing|following)
		r.requireFile(target, "a hard link is only for a regular file")
		return
	}
	// A link in place of a granted path would carry that grant, in later tasks too, to its target.
	r.keepRoots(op.Path, func([]protocol.Result) bool { return false })
	r.accessResolvedOnly(target, reading|following)
}

// asksLink takes src alone for no such wish: a module that copies src to dest could then write to src.
func (p *Policy) asksLink(op *protocol.Op) bool {
	state := "link"
	if op.Hard {
		state = "hard"
	}
	return p.asks("src", op.From) && (p.Trust.IsBelieved() || p.asks("state", state) || p.Needs.Links && !op.Hard)
}

// accessResolvedOnly is access for a path that may rightly hold "..".
func (r *Review) accessResolvedOnly(path string, how use) {
	if patterns, need := r.patterns(how); !slices.ContainsFunc(patterns, isEverything) {
		r.accessResolved(path, how, r.scopes(patterns), need)
	}
}

func (r *Review) rename(op *protocol.Op) {
	r.access(op.From, writing)
	r.access(op.Path, writing)
	if r.Refusal != nil || !r.policy.Trust.MayEvadeGrant() || r.writesEverything() {
		return
	}
	patterns, need := r.patterns(writing)
	scopes, source := r.scopes(patterns), r.probe(protocol.OpStat, op.From)
	r.conditions = append(r.conditions, func(results []protocol.Result) *Refusal {
		info := results[source].Info
		if info.Exists() && info.Type == protocol.TypeLink {
			return &Refusal{Reason: "a link cannot be renamed, since it might then lead elsewhere"}
		}
		for _, path := range []string{op.From, op.Path} {
			if info.Exists() && info.Type == protocol.TypeDir && !anyCovers(scopes, steps(path), wholeTree) {
				return r.refusePath(need, path, writing|wholeTree)
			}
		}
		return nil
	})
	if r.policy.Needs.Links {
		// A folder may hold links of the plugin's making.
		r.keepRoots(op.Path, func(results []protocol.Result) bool { return isFile(results[source].Info) })
	}
}

func isFile(info *protocol.FileInfo) bool { return info.Exists() && info.Type == protocol.TypeFile }

func (r *Review) requireFile(path, reason string) {
	i := r.probe(protocol.OpStat, path)
	r.conditions = append(r.conditions, func(results []protocol.Result) *Refusal {
		if !isFile(results[i].Info) {
			return &Refusal{Reason: reason}
		}
		return nil
	})
}

func (r *Review) writesEverything() bool {
	patterns, _ := r.patterns(writing)
	return slices.ContainsFunc(patterns, isEverything)
}

// keepRoots refuses, unless it is harmless, to replace a path that a grant is fixed to.
func (r *Review) keepRoots(path string, harmless func([]protocol.Result) bool) {
	if r.writesEverything() {
		return
	}
	patterns, _ := r.patterns(reading)
	scopes := r.scopes(patterns)
	entry, resolved := r.resolveEntry(path), r.resolveScopes(scopes)
	r.conditions = append(r.conditions, func(results []protocol.Result) *Refusal {
		if !harmless(results) && (leadsToRoot(scopes, steps(path)) || leadsToRoot(resolved(results), entry(results))) {
			return &Refusal{Reason: "its grant is fixed to that path, so only the task's src option can make it a link"}
		}
		return nil
	})
}
