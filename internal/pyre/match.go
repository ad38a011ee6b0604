package pyre

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const (
	maxPending    = 8_000_000
	stepsPerCheck = 1 << 16
)

type pendingKind uint8

const (
	restore pendingKind = iota // put at back in the register pc
	resume                     // go on from pc and at
	shorten                    // give back a character of a greedy run, down to bound
	extend                     // add a character to a lazy run, at most bound more
)

// pending is a step to take back, or a choice still to try.
type pending struct {
	kind          pendingKind
	pc, at, bound int32
}

type matcher struct {
	*Regexp
	text     string
	values   []int // of the registers
	stack    []pending
	minEnd   int // a match that ends before this does not count
	steps    int
	deadline time.Time
	err      error
}

func (re *Regexp) matcher(text string) *matcher {
	m := &matcher{Regexp: re, text: text, values: make([]int, re.registers)}
	m.clear()
	if len(text) >= unbounded {
		m.text, m.err = "", ErrLimit
	}
	return m
}

func (m *matcher) clear() {
	for i := range m.values {
		m.values[i] = -1
	}
	m.stack = m.stack[:0]
}

func (m *matcher) search(at int) *Match {
	first := m.code[0]
	for m.err == nil {
		if first.op == opText {
			skip := strings.Index(m.text[at:], first.text)
			if skip < 0 {
				break
			}
			at += skip
		}
		if found := m.try(at); found != nil {
			return found
		}
		if at == len(m.text) || (first.op == opAnchor && first.anchor == 'A') {
			break
		}
		_, size := decode(m.text[at:], m.flags&Bytes != 0)
		at += size
	}
	return nil
}

func (m *matcher) try(at int) *Match {
	end := m.run(0, at)
	if end < 0 || m.err != nil {
		return nil
	}
	m.values[0], m.values[1] = at, end
	found := &Match{m.Regexp, m.text, slices.Clone(m.values[:2*len(m.names)])}
	m.clear()
	return found
}

func (m *matcher) push(kind pendingKind, pc, at, bound int) {
	m.stack = append(m.stack, pending{kind, int32(pc), int32(at), int32(bound)})
}

func (m *matcher) set(register, v int) {
	m.push(restore, register, m.values[register], 0)
	m.values[register] = v
}

func (m *matcher) checkLimits() {
	m.steps = 0
	if m.deadline.IsZero() {
		m.deadline = time.Now().Add(m.limit)
	} else if len(m.stack) > maxPending || time.Now().After(m.deadline) {
		m.err = ErrLimit
	}
}

// run returns where the code from pc ends its match, or -1.
func (m *matcher) run(pc, at int) int {
	base := len(m.stack)
	for m.err == nil {
		m.steps++
		if m.steps > stepsPerCheck {
			m.checkLimits()
		}
		if op := m.code[pc].op; op == opDone || (op == opMatch && at >= m.minEnd) {
			return at
		}
		pc, at = m.step(pc, at)
		if at < 0 {
			pc, at = m.backtrack(base)
			if at < 0 {
				break
			}
		}
	}
	return -1
}

// step carries out one instruction. A negative offset says that it failed.
func (m *matcher) step(pc, at int) (int, int) {
	switch in := &m.code[pc]; in.op {
	case opText:
		return pc + 1, when(strings.HasPrefix(m.text[at:], in.text), at+len(in.text))
	case opClass:
		return pc + 1, m.after(in.class, at)
	case opRun:
		return pc + 1, m.repeatClass(pc, at)
	case opAnchor:
		return pc + 1, when(m.anchored(in.node, at), at)
	case opBackref:
		return pc + 1, m.repeatGroup(in.node, at)
	case opFork:
		m.push(resume, in.target, at, 0)
	case opJump:
		return in.target, at
	case opIf:
		if m.values[2*in.group+1] < 0 {
			return in.target, at
		}
	case opOpen:
		m.set(in.register, at)
	case opClose:
		m.set(2*in.group, m.values[in.register])
		m.set(2*in.group+1, at)
	case opLoopEnter:
		m.set(in.register, 0)
		m.set(in.register+1, -1)
	case opLoop:
		return m.loop(pc, at), at
	case opLoopRound:
		if m.values[in.register] >= in.min {
			m.set(in.register+1, at)
		}
		if m.values[in.register] < in.min || in.max != unbounded {
			m.set(in.register, m.values[in.register]+1)
		}
	case opAtomic:
		return in.target, m.once(pc+1, at)
	case opLook:
		return in.target, when(m.look(pc, at) != in.negated, at)
	case opMatch, opDone:
		return pc, -1
	}
	return pc + 1, at
}

func when(ok bool, at int) int {
	if ok {
		return at
	}
	return -1
}

func (m *matcher) backtrack(base int) (pc, at int) {
	for len(m.stack) > base {
		top := m.stack[len(m.stack)-1]
		m.stack = m.stack[:len(m.stack)-1]
		pc, at, bound := int(top.pc), int(top.at), int(top.bound)
		switch top.kind {
		case restore:
			m.values[pc] = at
		case resume:
			return pc, at
		case shorten:
			at = m.before(at)
			if at > bound {
				m.push(shorten, pc, at, bound)
			}
			return pc + 1, at
		case extend:
			at = m.after(m.code[pc].class, at)
			if at >= 0 {
				if bound > 1 {
					m.push(extend, pc, at, bound-1)
				}
				return pc + 1, at
			}
		}
	}
	return 0, -1
}

// after returns the offset past a character of c, or -1.
func (m *matcher) after(c *class, at int) int {
	if at == len(m.text) {
		return -1
	}
	if b := m.text[at]; b < utf8.RuneSelf {
		return when(c.ascii[b], at+1)
	}
	r, size := decode(m.text[at:], m.flags&Bytes != 0)
	return when(c.has(r), at+size)
}

func (m *matcher) before(at int) int {
	if m.flags&Bytes != 0 {
		return at - 1
	}
	_, size := utf8.DecodeLastRuneInString(m.text[:at])
	return at - size
}

func (m *matcher) repeatClass(pc, at int) int {
	in := &m.code[pc]
	count, shortest := 0, at
	for count < in.min || (!in.lazy && count < in.max) {
		next := m.after(in.class, at)
		if next < 0 {
			break
		}
		at, count = next, count+1
		if count == in.min {
			shortest = at
		}
	}
	m.steps += count
	switch {
	case count < in.min:
		return -1
	case in.lazy && in.max > in.min:
		m.push(extend, pc, at, in.max-in.min)
	case at > shortest:
		m.push(shorten, pc, at, shortest)
	}
	return at
}

// loop chooses between another round and what follows. As in Python, a round
// that matched nothing is the last.
func (m *matcher) loop(pc, at int) int {
	in := &m.code[pc]
	switch count := m.values[in.register]; {
	case count < in.min:
	case count >= in.max || m.values[in.register+1] == at:
		return in.target
	case in.lazy:
		m.push(resume, pc+1, at, 0)
		return in.target
	default:
		m.push(resume, in.target, at, 0)
	}
	return pc + 1
}

// once runs nested code and forgets the choices that it left open.
func (m *matcher) once(pc, at int) int {
	base := len(m.stack)
	end := m.run(pc, at)
	kept := slices.DeleteFunc(m.stack[base:], func(p pending) bool { return p.kind != restore })
	m.stack = m.stack[:base+len(kept)]
	return end
}

func (m *matcher) look(pc, at int) bool {
	if in := &m.code[pc]; in.behind {
		for range in.children[0].minWidth {
			if at == 0 {
				return false
			}
			at = m.before(at)
			m.steps++
		}
	}
	return m.once(pc+1, at) >= 0
}

func (m *matcher) anchored(n *node, at int) bool {
	end := len(m.text)
	switch n.anchor {
	case 'A':
		return at == 0
	case 'Z':
		return at == end
	case '^':
		return at == 0 || m.text[at-1] == '\n'
	case '$':
		return at == end || (m.text[at] == '\n' && (at == end-1 || n.flags&Multiline != 0))
	}
	wordAt := func(at int) bool {
		r, _ := decode(m.text[at:], m.flags&Bytes != 0)
		return isWord(r, n.flags&ASCII != 0)
	}
	boundary := (at > 0 && wordAt(m.before(at))) != (at < end && wordAt(at))
	return end > 0 && boundary == (n.anchor == 'b')
}

func (m *matcher) repeatGroup(n *node, at int) int {
	if m.values[2*n.group+1] < 0 {
		return -1
	}
	for want := m.text[m.values[2*n.group]:m.values[2*n.group+1]]; want != ""; m.steps++ {
		if at == len(m.text) {
			return -1
		}
		a, wantSize := decode(want, m.flags&Bytes != 0)
		b, size := decode(m.text[at:], m.flags&Bytes != 0)
		folds := n.flags&IgnoreCase != 0 && (n.flags&ASCII == 0 || max(a, b) < utf8.RuneSelf)
		if a != b && (!folds || unicode.ToLower(a) != unicode.ToLower(b)) {
			return -1
		}
		want, at = want[wantSize:], at+size
	}
	return at
}
